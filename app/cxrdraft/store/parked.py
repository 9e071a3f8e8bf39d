"""Deliveries that a receiver refused for good. They wait for an operator. Every function blocks."""

import time

import sqlalchemy as sa

from cxrdraft.reports.value import Value
from cxrdraft.store.database import transaction
from cxrdraft.store.jobs import is_wanted
from cxrdraft.store.tables import jobs

_LISTED = 200


class Parked(Value):
    """One version of a report, which `step` refused. Version 0 is the model's draft."""

    report_id: str
    version: int
    study_uid: str | None
    step: str
    attempts: int
    error: str


def list_parked(database: sa.Engine) -> list[Parked]:
    """The first 200: urgent first, then oldest."""
    query = (
        sa.select(jobs, jobs.c.subject.label("report_id"), jobs.c.kind.label("step"))
        .where(jobs.c.parked, is_wanted())
        .order_by(jobs.c.urgent.desc(), jobs.c.scheduled)
        .limit(_LISTED)
    )
    with transaction(database) as connection:
        return [Parked.model_validate(dict(row)) for row in connection.execute(query).mappings()]


def send_again(database: sa.Engine, report_id: str | None) -> int:
    """Queue the parked deliveries of one report, or of all. Returns how many."""
    now = time.time()
    change = jobs.update().values(parked=False, due=now, scheduled=now, attempts=0, error=None)
    with transaction(database) as connection:
        return connection.execute(change.where(*_parked(report_id))).rowcount


def give_up(database: sa.Engine, report_id: str) -> int:
    """Forget the parked deliveries of one report. Returns how many."""
    with transaction(database) as connection:
        return connection.execute(jobs.delete().where(*_parked(report_id))).rowcount


def _parked(report_id: str | None) -> list[sa.ColumnElement[bool]]:
    return [jobs.c.parked] if report_id is None else [jobs.c.parked, jobs.c.subject == report_id]
