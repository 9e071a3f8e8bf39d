"""Numbering and writing a version. Each function needs its draft locked."""

from dataclasses import replace

import sqlalchemy as sa

from cxrdraft.reports.pairs import pair
from cxrdraft.reports.report import Report
from cxrdraft.reports.version import MODEL_AUTHOR, ReportVersion, without_maps
from cxrdraft.store.audit import Action, Actor, record
from cxrdraft.store.database import upsert
from cxrdraft.store.reviews import review_row
from cxrdraft.store.stored import StoredVersion, last_saved, last_signed, load, read_version
from cxrdraft.store.tables import drafts, reviews, studies, versions

FORMAT = 1

CARRIED = "carried over"  # in place of the digest of a request


def next_version(
    connection: sa.Connection,
    newest: StoredVersion,
    report: Report,
    author: str,
    organization: str | None = None,
) -> StoredVersion:
    """`report` as it follows `newest`, and what it replaces at the receivers."""
    replaced = _replaced(connection, newest)
    version = ReportVersion.of(
        without_maps(report), newest.report.version + 1, author, organization
    )
    if report.status != "draft" and replaced and replaced.report.status != "draft":
        version = version.model_copy(update={"status": "amended"})
    return replace(newest, report=version, predecessor=replaced.uid if replaced else None)


def insert_version(
    connection: sa.Connection,
    added: StoredVersion,
    actor: Actor,
    request: str | None,
    action: Action = "changed",
    detail: str | None = None,
) -> None:
    """Store a version with its entry in the audit log, and its review."""
    report = added.report
    about = {"report_id": report.id, "study_uid": added.study_uid, "detail": detail}
    record(connection, actor, action, version=report.version, **about)
    row = {
        "report_id": report.id,
        "number": report.version,
        "study_uid": added.study_uid,
        "created": report.created.timestamp(),
        "signed": action == "signed",
        "request": request,
        "predecessor": added.predecessor,
        "format": FORMAT,
        "report": report.model_dump_json(),
    }
    connection.execute(versions.insert(), row)
    draft = connection.execute(drafts.select().where(drafts.c.id == report.id)).one()
    if not draft.practice:
        first = load(Report, draft.report)
        upsert(
            connection, reviews, **review_row(pair(first, report, draft.length, draft.sensitivity))
        )


def add_carried(connection: sa.Connection, report_id: str, report: Report, author: str) -> None:
    """Give a new draft, as its version 1, a reader's work on the draft that it replaces."""
    if first := read_version(connection, report_id):
        report = report.model_copy(update={"id": report_id, "created": first.report.created})
        added = next_version(connection, first, report, author)
        insert_version(
            connection, added, Actor(name=MODEL_AUTHOR), CARRIED, detail="edits carried over"
        )


def own_signature(
    connection: sa.Connection, report_id: str, *where: sa.ColumnElement[bool]
) -> StoredVersion | None:
    """The last signed version of this very draft."""
    return last_saved(connection, versions.c.report_id == report_id, versions.c.signed, *where)


def _replaced(connection: sa.Connection, newest: StoredVersion) -> StoredVersion | None:
    """What receivers hold: the last signed report, or else the draft that they were sent."""
    report_id, study_uid = newest.report.id, newest.study_uid
    if study_uid is None:
        return own_signature(connection, report_id)
    sent = connection.scalar(sa.select(studies.c.sent_id).where(studies.c.study_uid == study_uid))
    return last_signed(connection, study_uid) or read_version(connection, sent or report_id, 0)
