"""Keeping a study's row of the worklist in step with its report, its order and its patient."""

import time

import sqlalchemy as sa

from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.version import ReportVersion
from cxrdraft.store.database import upsert
from cxrdraft.store.hospital import HospitalRecord, hospital_record, lock_feed
from cxrdraft.store.keys import study_number
from cxrdraft.store.outside import remember
from cxrdraft.store.signed import has_signed_report
from cxrdraft.store.stored import read_version
from cxrdraft.store.tables import drafts, name_words, worklist
from cxrdraft.store.worklist import (
    ReadingState,
    filmed,
    name_words_of,
    patient_columns,
    priority_of,
)


def relist(connection: sa.Connection, study_uid: str, identity: Identity | None = None) -> None:
    """Bring a study's row up to date. `identity` says whose a study without a draft is."""
    current = sa.select(drafts.c.id, drafts.c.created).where(
        drafts.c.study_uid == study_uid, drafts.c.is_current
    )
    draft = connection.execute(current).first()
    newest = read_version(connection, draft.id) if draft else None
    listed = connection.execute(worklist.select().where(worklist.c.study_uid == study_uid)).first()
    film = (newest.identity if newest else identity) or filmed(listed)
    lock_feed(connection)
    record = hospital_record(connection, film) if film else HospitalRecord(Identity())
    report, order = newest.report if newest else None, record.order
    row: dict[str, object] = {
        "report_id": report.id if report else None,
        "state": _state(connection, study_uid, report, record),
        "priority": priority_of(report, order.priority if order else None),
    }
    if film:
        row |= patient_columns(record.patient)
        row["filmed"] = film.model_dump_json(exclude={"instances"})
        row["number"] = study_number(film.accession)
        remember(connection, film, is_prior=bool(report and record.final))
        connection.execute(name_words.delete().where(name_words.c.study_uid == study_uid))
        for word in name_words_of(record.patient):
            connection.execute(name_words.insert().values(word=word, study_uid=study_uid))
    still_refused = listed and not (listed.report_id or identity)
    created = (
        draft.created if draft else listed.created if listed and still_refused else time.time()
    )
    upsert(connection, worklist, study_uid=study_uid, created=created, **row)


def _state(
    connection: sa.Connection, study_uid: str, report: ReportVersion | None, record: HospitalRecord
) -> ReadingState:
    if report and report.status != "draft":
        return "signed"
    cancelled = record.order and record.order.cancelled
    if (record.final or cancelled) and not has_signed_report(connection, study_uid):
        return "reported" if record.final else "cancelled"
    return "refused" if report is None else "edited" if report.version else "unread"
