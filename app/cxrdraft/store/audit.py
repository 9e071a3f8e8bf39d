"""Who opened, changed, signed or exported what. An entry names no patient, and never changes."""

import time
from datetime import datetime
from typing import Literal

import sqlalchemy as sa
from pydantic import AwareDatetime, Field

from cxrdraft.reports.value import Value
from cxrdraft.store.database import equals, transaction
from cxrdraft.store.tables import audit

Action = Literal["opened", "changed", "signed", "exported"]


class Actor(Value):
    """Whoever sent a request. `subject` is the sign-on provider's lasting name for a person.

    A reader can sign, a program can only edit, and a viewer can do neither. `barred` says why
    someone whom the provider knows may not even look.
    """

    name: str
    subject: str | None = None
    can_sign: bool = False
    can_edit: bool = True
    barred: str | None = None


class AuditEntry(Value):
    """`detail` is the format of an export, the status that a signature gave, or a remark."""

    id: int
    time: datetime
    actor: str
    subject: str | None
    action: Action
    report_id: str
    version: int
    study_uid: str | None
    detail: str | None


class AuditQuery(Value):
    """Entries must match every field that is given."""

    report_id: str | None = None
    study_uid: str | None = None
    actor: str | None = None
    action: Action | None = None
    since: AwareDatetime | None = None
    until: AwareDatetime | None = None
    before: int | None = Field(None, ge=0, lt=2**31, description="The last `id` of a page.")
    limit: int = Field(100, ge=1, le=1000)


def record(
    connection: sa.Connection, actor: Actor, action: Action, **about: str | int | None
) -> None:
    """Add an entry `about` a `report_id`, `version` and `study_uid`, with any `detail`."""
    who = {"actor": actor.name, "subject": actor.subject}
    connection.execute(audit.insert(), {"time": time.time(), "action": action, **who, **about})


def read_audit(database: sa.Engine, asked: AuditQuery) -> list[AuditEntry]:
    """A page of entries, newest first."""
    query = audit.select().order_by(audit.c.id.desc()).limit(asked.limit)
    for name in ("report_id", "study_uid", "actor", "action"):
        if (value := getattr(asked, name)) is not None:
            query = query.where(equals(audit.c[name], value))
    if asked.since:
        query = query.where(audit.c.time >= asked.since.timestamp())
    if asked.until:
        query = query.where(audit.c.time < asked.until.timestamp())
    if asked.before is not None:
        query = query.where(audit.c.id < asked.before)
    with transaction(database) as connection:
        rows = connection.execute(query).all()
    return [AuditEntry.model_validate(row._asdict()) for row in rows]
