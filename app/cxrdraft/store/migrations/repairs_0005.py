"""What migration 0005 works out from the rows. Plain SQL, since later schemas have more columns."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import sqlalchemy as sa

from cxrdraft.exchange.patients import misfiled
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.report import Report
from cxrdraft.store.stored import stored_draft
from cxrdraft.store.worklist import name_words_of, patient_columns, priority_of

_LAST_SIGNED = "SELECT max(id) FROM versions WHERE signed AND study_uid = :study"


def repair(connection: sa.Connection) -> None:
    """Bring each study that has rows up to the rules that it was not stored under."""
    run = partial(_run, connection)
    for study in _pages(connection, "studies"):
        _void_drafts(connection, study)
    for row in _pages(connection, "worklist"):
        if row.identity:
            for word in name_words_of(Identity.model_validate_json(row.identity)):
                run("INSERT INTO name_words VALUES (:word, :study)", word=word, study=row.study_uid)
        if row.report_id and row.state != "signed":
            priority = priority_of(_newest(connection, row.report_id))
            change = "UPDATE worklist SET priority = :priority WHERE study_uid = :study"
            run(change, priority=priority, study=row.study_uid)
    _order_deliveries(connection)


def _void_drafts(connection: sa.Connection, study: Any) -> None:
    run = partial(_run, connection, study=study.study_uid)
    superseded = "SELECT count(*) FROM drafts WHERE study_uid = :study AND NOT is_current"
    if not (study.withdrawn or study.refusal_code or run(superseded).scalar()):
        return
    kept = [stored_draft(row) for row in run("SELECT * FROM drafts WHERE study_uid = :study")]
    now = next((draft.identity for draft in kept if draft.current), None)
    counting = {}
    for draft in kept:
        void = None
        if draft.films & set((study.withdrawn or "").split()):
            void = "withdrawn"
        elif study.refusal_code == "mixed_patients" or misfiled(
            filed := draft.identity or Identity(), now or filed
        ):
            void = "misfiled"
        if void:
            change = "UPDATE drafts SET void = :void, is_current = :no WHERE id = :id"
            run(change, void=void, no=False, id=draft.report.id)
            change = "UPDATE worklist SET report_id = NULL, state = 'refused', priority = 1"
            run(f"{change} WHERE report_id = :id", id=draft.report.id)
        else:
            counting[draft.report.id] = draft
    # Retention took a signed study off the worklist when a later draft of it expired unread.
    signed = run(f"SELECT report_id FROM versions WHERE id = ({_LAST_SIGNED})").scalar()
    if signed in counting and not run("SELECT 1 FROM worklist WHERE study_uid = :study").first():
        draft, report = counting[signed], _newest(connection, signed)
        row = {
            "study_uid": study.study_uid,
            "report_id": signed,
            "state": "edited" if report.status == "draft" else "signed",
            "priority": priority_of(report),
            "created": draft.report.created.timestamp(),
            **patient_columns(draft.identity),
        }
        run(f"INSERT INTO worklist ({', '.join(row)}) VALUES (:{', :'.join(row)})", **row)
        run("UPDATE drafts SET is_current = :yes WHERE id = :id", yes=True, id=signed)


def _order_deliveries(connection: sa.Connection) -> None:
    """Drafts go before signatures. What a delivered signature has overtaken is dropped."""
    waiting = _run(
        connection,
        "SELECT kind, subject, version, d.study_uid, coalesce(v.id, 0) AS saved FROM jobs"
        " JOIN drafts d ON d.id = subject"
        " LEFT JOIN versions v ON v.report_id = subject AND v.number = version"
        " ORDER BY saved, d.created",
    ).all()
    queued = {(job.kind, job.saved) for job in waiting}
    its = "WHERE kind = :kind AND subject = :subject AND version = :version"
    for place, job in enumerate(waiting, 1):
        run = partial(
            _run,
            connection,
            study=job.study_uid,
            kind=job.kind,
            subject=job.subject,
            version=job.version,
        )
        last = run(_LAST_SIGNED).scalar()
        if last and (job.kind, last) not in queued:
            run(f"DELETE FROM jobs {its}")
        else:
            run(f"UPDATE jobs SET study_uid = :study, place = :place {its}", place=place)


def _newest(connection: sa.Connection, report_id: str) -> Report:
    saved = "SELECT report FROM versions WHERE report_id = :id ORDER BY number DESC LIMIT 1"
    query = f"SELECT coalesce(({saved}), report) FROM drafts WHERE id = :id"
    return Report.model_validate_json(_run(connection, query, id=report_id).scalar_one())


def _pages(connection: sa.Connection, table: str) -> Iterator[Any]:
    query, last = f"SELECT * FROM {table} WHERE study_uid > :last ORDER BY study_uid LIMIT 500", ""
    while page := _run(connection, query, last=last).all():
        yield from page
        last = page[-1].study_uid


def _run(connection: sa.Connection, statement: str, **values: object) -> sa.CursorResult[Any]:
    return connection.execute(sa.text(statement), values)
