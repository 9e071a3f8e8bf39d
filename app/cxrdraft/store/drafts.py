"""Kept drafts. Every method blocks, and may be called from any thread."""

import time
import uuid
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any, Self

import sqlalchemy as sa

from cxrdraft.exchange.uids import fingerprint
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.report import Report
from cxrdraft.reports.requests import Options
from cxrdraft.store.database import equals, open_database, transaction, upsert
from cxrdraft.store.priors import Prior, keep_prior
from cxrdraft.store.stored import StoredDraft, stored_draft
from cxrdraft.store.tables import drafts, images, studies, versions
from cxrdraft.store.versions import History
from cxrdraft.store.worklist import relist

__all__ = ["Store", "StoredDraft", "make_current"]

_PAGE = 200


class Store:
    """The drafts in the database at `url`. Raises StoreUnavailableError while that is down."""

    def __init__(self, url: str) -> None:
        self.database = open_database(url)
        self.history = History(self.database)
        self.signed_reports = self.history.signed_reports

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Give back the connections."""
        self.database.dispose()

    def get(self, report_id: str) -> StoredDraft | None:
        """The draft with this id, as the model made it."""
        found = self._rows(drafts.select().where(equals(drafts.c.id, report_id)))
        return stored_draft(found[0]) if found else None

    def find(
        self, study_uid: str | None = None, accession: str | None = None, superseded: bool = False
    ) -> list[StoredDraft]:
        """The drafts of the pushed and pulled studies that match: current first, then newest."""
        query = drafts.select().where(drafts.c.study_uid.is_not(None))
        if study_uid is not None:
            query = query.where(equals(drafts.c.study_uid, study_uid))
        if accession is not None:
            query = query.where(equals(drafts.c.accession, accession))
        if not superseded:
            query = query.where(drafts.c.is_current)
        order = drafts.c.is_current.desc(), drafts.c.created.desc(), drafts.c.id
        return [stored_draft(row) for row in self._rows(query.order_by(*order).limit(_PAGE))]

    def between(
        self, since: datetime | None = None, until: datetime | None = None
    ) -> Iterator[StoredDraft]:
        """The current drafts that were made at or after `since` and before `until`, in order."""
        place = drafts.c.created, drafts.c.id
        query = drafts.select().where(drafts.c.is_current).order_by(*place).limit(_PAGE)
        if until:
            query = query.where(drafts.c.created < until.timestamp())
        last = since.timestamp() if since else 0.0, ""
        while page := self._rows(query.where(sa.tuple_(*place) > last)):
            yield from map(stored_draft, page)
            last = page[-1].created, page[-1].id

    def films(self, study_uid: str) -> list[bytes]:
        """The pushed images of a study, in the order that they are drafted; none once expired."""
        query = sa.select(images.c.sop_uid, images.c.data)
        rows = self._rows(query.where(equals(images.c.study_uid, study_uid)))
        return [row.data for row in sorted(rows, key=lambda row: row.sop_uid)]

    def keep(self, report: Report, identity: Identity, prior: Prior | None = None) -> StoredDraft:
        """Keep a pulled study's draft, as its current one unless a reader's work stands there."""
        with transaction(self.database) as connection:
            current = make_current(connection, report, identity)
            if _says_the_same(current, report, identity):
                keep_prior(connection, current.report, report, prior)
                known = {"id": current.report.id, "created": current.report.created}
                return replace(current, report=report.model_copy(update=known))
            return _insert(connection, report, identity, is_current=False)

    def keep_upload(
        self,
        report: Report,
        identity: Identity | None,
        options: Options | None = None,
        practice: bool = False,
    ) -> None:
        """Keep the draft of an upload, apart from any study. An id that is kept stays as it is.

        Edits of a `practice` film are left out of the reviews.
        """
        if self.get(report.id) is None:
            asked = (options or Options()).model_dump(include={"length", "sensitivity"})
            row = _row(report, identity) | asked
            with transaction(self.database) as connection:
                upsert(connection, drafts, **row, is_current=False, practice=practice)

    def _rows(self, query: sa.Executable) -> list[Any]:
        with transaction(self.database) as connection:
            return list(connection.execute(query))


def make_current(connection: sa.Connection, report: Report, identity: Identity) -> StoredDraft:
    """The study's current draft from now on: this one, or a kept one that stands for it.

    A kept draft stands if it says the same. One that a reader has worked on also stands if it is
    of the same patient and films, whatever another model or other options make of them.
    """
    study_uid = identity.study_uid
    upsert(connection, studies, study_uid=study_uid, touched=time.time())
    sent_id = connection.scalar(
        sa.select(studies.c.sent_id).where(studies.c.study_uid == study_uid)
    )
    of_study = drafts.c.study_uid == study_uid
    live = drafts.select().where(of_study, drafts.c.is_current | (drafts.c.id == sent_id))
    candidates = [stored_draft(row) for row in connection.execute(live)]
    sent = [kept for kept in candidates if kept.report.id == sent_id]
    new = StoredDraft(report, identity, study_uid, current=True, predecessor=None)
    worked_on = [
        kept
        for kept in candidates
        if kept.current
        and (kept.patient, kept.films) == (new.patient, new.films)
        and connection.scalar(sa.select(sa.exists().where(versions.c.report_id == kept.report.id)))
    ]
    alike = [kept for kept in (*sent, *candidates) if _says_the_same(kept, report, identity)]

    connection.execute(drafts.update().where(of_study).values(is_current=False))
    if standing := worked_on or alike:
        current = replace(standing[0], current=True)
        again = drafts.update().where(drafts.c.id == current.report.id)
        connection.execute(again.values(is_current=True, touched=time.time()))
    else:
        predecessor = sent[0].uid if sent else None
        current = _insert(connection, report, identity, is_current=True, predecessor=predecessor)
    relist(connection, study_uid)
    return current


def _says_the_same(kept: StoredDraft, report: Report, identity: Identity) -> bool:
    return fingerprint(kept.report, kept.identity or identity) == fingerprint(report, identity)


def _insert(
    connection: sa.Connection, report: Report, identity: Identity, **columns: object
) -> StoredDraft:
    """A new draft of a study, under a new id if its own is taken."""
    if connection.scalar(sa.select(drafts.c.id).where(drafts.c.id == report.id)):
        report = report.model_copy(update={"id": uuid.uuid4().hex})
    study = {
        "study_uid": identity.study_uid,
        "accession": identity.accession.replace("\0", "") or None,
    }
    insert = drafts.insert().values(_row(report, identity) | study | columns)
    return stored_draft(connection.execute(insert.returning(drafts)).one())


def _row(report: Report, identity: Identity | None) -> dict[str, object]:
    return {
        "id": report.id,
        "urgent": report.urgent,
        "created": report.created.timestamp(),
        "touched": time.time(),
        "report": report.model_dump_json(),
        "identity": identity.model_dump_json() if identity else None,
    }
