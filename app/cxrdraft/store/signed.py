"""Each study's signed report: the last that was signed, unless it is void."""

from collections.abc import Iterator

import sqlalchemy as sa

from cxrdraft.store.database import transaction
from cxrdraft.store.stored import StoredVersion, read_version
from cxrdraft.store.tables import drafts, versions

_PAGE = 100

_later = versions.alias()
_amended = sa.exists().where(
    _later.c.study_uid == versions.c.study_uid, _later.c.signed, _later.c.id > versions.c.id
)
SIGNED_REPORTS = (
    sa.select(versions.c.id, versions.c.report_id, versions.c.number)
    .join(drafts, drafts.c.id == versions.c.report_id)
    .where(versions.c.signed, versions.c.study_uid.is_not(None), ~_amended, drafts.c.void.is_(None))
)


def has_signed_report(connection: sa.Connection, study_uid: str) -> bool:
    """Whether the study has one."""
    its = SIGNED_REPORTS.where(versions.c.study_uid == study_uid)
    return connection.execute(its).first() is not None


def signed_reports(database: sa.Engine) -> Iterator[StoredVersion]:
    """All of them, the last to be signed first. It blocks, a page at a time."""
    query = page = SIGNED_REPORTS.order_by(versions.c.id.desc()).limit(_PAGE)
    while True:
        with transaction(database) as connection:
            rows = connection.execute(page).all()
            found = [read_version(connection, row.report_id, row.number) for row in rows]
        yield from filter(None, found)
        if len(rows) < _PAGE:
            return
        page = query.where(versions.c.id < rows[-1].id)
