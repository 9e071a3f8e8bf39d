"""Which drafts of a study still count. Each function needs the study's lock.

A draft is void, with all its versions, while it rests on a withdrawn film or is filed under
another patient than its study. It is then not signed, exported or delivered, and is no prior.
"""

from collections.abc import Callable, Set
from typing import Literal

import sqlalchemy as sa

from cxrdraft.exchange.patients import misfiled
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.store.database import equals, transaction
from cxrdraft.store.patients import registered
from cxrdraft.store.stored import StoredDraft, last_signed, stored_draft
from cxrdraft.store.tables import drafts

Void = Literal["withdrawn", "misfiled"]


def why_void(database: sa.Engine, report_id: str) -> Void | None:
    """None for a draft that counts. This alone needs no lock."""
    with transaction(database) as connection:
        query = sa.select(drafts.c.void).where(equals(drafts.c.id, report_id))
        reason: Void | None = connection.scalar(query)
    return reason


def void_withdrawn(connection: sa.Connection, study_uid: str, films: Set[str]) -> bool:
    """Void for good what rests on these films. True if the current draft was among it."""
    return _void(connection, study_uid, "withdrawn", lambda kept: bool(kept.films & films))


def void_misfiled(
    connection: sa.Connection,
    study_uid: str,
    now: Identity,
    is_wrong: Callable[[Identity, Identity], bool] = misfiled,
) -> bool:
    """Void what is wrongly filed for a study that is `now` this patient's.

    A merge or a correction by the hospital makes nothing wrong. True if the current draft is void.
    """
    patient = registered(connection, now)

    def applies(kept: StoredDraft) -> bool:
        filed = kept.identity or Identity()
        return is_wrong(filed, now) and is_wrong(registered(connection, filed), patient)

    return _void(connection, study_uid, "misfiled", applies)


def file_under(connection: sa.Connection, study_uid: str, identity: Identity) -> None:
    """The study is this patient's: others' drafts are void, and their own count again."""
    doubted = drafts.update().where(drafts.c.study_uid == study_uid, drafts.c.void == "misfiled")
    connection.execute(doubted.values(void=None))
    void_misfiled(connection, study_uid, identity)


def return_to_signed(connection: sa.Connection, study_uid: str) -> bool:
    """Make the draft of the study's signed report its current one, if there is one that counts."""
    signed = last_signed(connection, study_uid)
    its = drafts.c.id == (signed.report.id if signed else "")
    if not connection.scalar(sa.select(sa.exists().where(its, drafts.c.void.is_(None)))):
        return False
    connection.execute(
        drafts.update().where(drafts.c.study_uid == study_uid).values(is_current=its)
    )
    return True


def _void(
    connection: sa.Connection, study_uid: str, reason: Void, applies: Callable[[StoredDraft], bool]
) -> bool:
    open_to_it = drafts.c.study_uid == study_uid, drafts.c.void.is_distinct_from("withdrawn")
    rows = connection.execute(drafts.select().where(*open_to_it))
    found = [kept for kept in map(stored_draft, rows) if applies(kept)]
    named = drafts.update().where(drafts.c.id.in_([kept.report.id for kept in found]))
    connection.execute(named.values(void=reason, is_current=False))
    return any(kept.current for kept in found)
