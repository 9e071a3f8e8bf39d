"""What a pilot is judged by: the outcome of each pushed study, and the reports that came back."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from cxrdraft.exchange.incoming import IncomingReport, comparable
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.report import Report
from cxrdraft.store.database import transaction, upsert
from cxrdraft.store.outside import dated
from cxrdraft.store.patients import merged_numbers
from cxrdraft.store.stored import load
from cxrdraft.store.tables import drafts, outcomes, reported_elsewhere, returned_reports

_PAGE = 200


@dataclass(frozen=True, repr=False)
class StudyOutcome:
    """A pushed study has either the model's `draft` or the code of a `refusal`."""

    study_uid: str
    identity: Identity
    seen: datetime
    silent: bool
    draft: Report | None
    refusal: str | None


def note_outcome(
    connection: sa.Connection,
    study_uid: str,
    identity: Identity | None,
    silent: bool,
    report_id: str | None = None,
    refusal: str | None = None,
) -> None:
    """Record a study's newest outcome."""
    known = identity or Identity()
    upsert(
        connection,
        outcomes,
        study_uid=study_uid,
        accession=comparable(known.accession.replace("\0", "")) or None,
        seen=time.time(),
        silent=silent,
        identity=known.model_dump_json(),
        report_id=report_id,
        refusal=refusal,
    )


def in_silent_pilot(study_uid: sa.ColumnElement[str]) -> sa.Exists:
    """Such a study is spared by retention, and stays off the worklist."""
    return sa.exists().where(outcomes.c.study_uid == study_uid, outcomes.c.silent)


def expire_pilot(database: sa.Engine, silent: bool, before: float) -> None:
    """Delete what is older than `before`. A silent pilot goes as one, once all of it is."""
    old, kept = outcomes.c.seen < before, returned_reports.c
    with transaction(database) as connection:
        running = silent or connection.scalar(sa.select(sa.exists().where(outcomes.c.silent, ~old)))
        if not running:
            over = sa.select(outcomes.c.study_uid).where(outcomes.c.silent)
            its = reported_elsewhere.c.study_uid.in_(over)
            connection.execute(reported_elsewhere.delete().where(its))
        connection.execute(outcomes.delete().where(old & ~outcomes.c.silent if running else old))
        strays = (
            ~sa.exists().where(table.c[name] == kept.number)
            for table in (outcomes, reported_elsewhere)
            for name in ("study_uid", "accession")
        )
        connection.execute(returned_reports.delete().where(kept.received < before, *strays))


def read_outcomes(database: sa.Engine) -> Iterator[StudyOutcome]:
    """All of them, a page at a time."""
    joined = outcomes.outerjoin(drafts, drafts.c.id == outcomes.c.report_id)
    query = sa.select(outcomes, drafts.c.report).select_from(joined)
    for row in _paged(database, query, outcomes.c.study_uid):
        if row.report or row.refusal:
            yield StudyOutcome(
                row.study_uid,
                Identity.model_validate_json(row.identity),
                datetime.fromtimestamp(row.seen),
                row.silent,
                load(Report, row.report) if row.report else None,
                row.refusal,
            )


def read_returned(database: sa.Engine) -> Iterator[IncomingReport]:
    """Each that can be read, once, under every number that its patient has had."""
    with transaction(database) as connection:
        merged = merged_numbers(connection)
    kept = returned_reports.c
    query = sa.select(kept.id, kept.report, sa.func.min(kept.received).label("received"))
    for row in _paged(database, query.group_by(kept.id, kept.report), kept.id):
        report = dated(row.report, row.received)
        if not (report.text or report.withdrawn):
            continue
        numbers = (number for own in report.patients for number in merged.get(own, [own]))
        yield report.model_copy(update={"patients": tuple(numbers)})


def _paged(database: sa.Engine, query: sa.Select[Any], key: sa.Column[str]) -> Iterator[Any]:
    last = ""
    while True:
        with transaction(database) as connection:
            page = connection.execute(query.where(key > last).order_by(key).limit(_PAGE)).all()
        if not page:
            return
        yield from page
        last = page[-1][0]
