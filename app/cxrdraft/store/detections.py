"""Detectors' results: their SRs, kept as long as the images, and what came after a signature."""

import json
from collections.abc import Mapping, Set

import sqlalchemy as sa

from cxrdraft.errors import RefusalError
from cxrdraft.reports.version import ReportVersion
from cxrdraft.store.database import equals, transaction, upsert
from cxrdraft.store.jobs import DETECT, DRAFT, enqueue
from cxrdraft.store.studies import lock_study
from cxrdraft.store.tables import detections, drafts, jobs
from cxrdraft.store.withdrawal import withdrawn_from

_MOST_BYTES = 8 * 1024 * 1024  # of one study


def keep_detections(
    database: sa.Engine, study_uid: str, files: Mapping[str, bytes], delay: float
) -> None:
    """Keep SRs by their UIDs. A new one has its study drafted again, after `delay` seconds.

    Raises RefusalError, and keeps none, if the study would then have too many.
    """
    with transaction(database, sum(map(len, files.values()))) as connection:
        lock_study(connection, study_uid)
        held = _held(connection, study_uid)
        if sum(map(len, {**held, **files}.values())) > _MOST_BYTES:
            raise RefusalError("too_large", "A study's detector results may fill at most 8 MB.")
        new = {uid: data for uid, data in files.items() if held.get(uid) != data}
        for uid, data in new.items():
            upsert(connection, detections, study_uid=study_uid, sop_uid=uid, data=data)
        if new:
            _draft_again(connection, study_uid, delay)


def read_detections(database: sa.Engine, study_uid: str) -> list[bytes]:
    """A study's, but for those that were withdrawn."""
    with transaction(database) as connection:
        if not (held := _held(connection, study_uid)):
            return []
        return [held[uid] for uid in sorted(held.keys() - withdrawn_from(connection, study_uid))]


def note_withdrawn(database: sa.Engine, study_uid: str, sop_uids: Set[str]) -> None:
    """Have a study drafted again if a rejection note names one of its SRs."""
    with transaction(database) as connection:
        if sop_uids & _held(connection, study_uid).keys():
            lock_study(connection, study_uid)
            _draft_again(connection, study_uid, 0)


def ask_again(database: sa.Engine, study_uid: str, delay: float) -> None:
    """Have the detectors asked once more about a study's current draft, unless that is in hand."""
    with transaction(database) as connection:
        lock_study(connection, study_uid)
        if not _has_job(connection, DETECT, study_uid):
            enqueue(connection, DETECT, study_uid, delay)


def keep_late_findings(database: sa.Engine, report_id: str, findings: Set[str]) -> None:
    """In place of any that the draft had."""
    its = drafts.update().where(drafts.c.id == report_id)
    with transaction(database) as connection:
        connection.execute(its.values(late_findings=json.dumps(sorted(findings))))


def late_findings(database: sa.Engine, report: ReportVersion) -> list[str]:
    """Those that this version does not state."""
    if report.status == "draft" and not report.amends:
        return []
    query = sa.select(drafts.c.late_findings).where(drafts.c.id == report.id)
    with transaction(database) as connection:
        kept = json.loads(connection.scalar(query) or "[]")
    stated = {finding.name for finding in report.findings if finding.state == "present"}
    return [name for name in kept if name not in stated]


def _held(connection: sa.Connection, study_uid: str) -> dict[str, bytes]:
    rows = connection.execute(detections.select().where(equals(detections.c.study_uid, study_uid)))
    return {row.sop_uid: row.data for row in rows}


def _has_job(connection: sa.Connection, kind: str, study_uid: str) -> bool:
    found = sa.exists().where(jobs.c.kind == kind, jobs.c.subject == study_uid)
    return bool(connection.scalar(sa.select(found)))


def _draft_again(connection: sa.Connection, study_uid: str, delay: float) -> None:
    """A draft that is being made starts over. An SR that comes before the films starts nothing."""
    if _has_job(connection, DRAFT, study_uid):
        enqueue(connection, DRAFT, study_uid, delay)
    current = sa.exists().where(drafts.c.study_uid == study_uid, drafts.c.is_current)
    if connection.scalar(sa.select(current)):
        enqueue(connection, DETECT, study_uid, delay)
