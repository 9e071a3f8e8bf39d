"""Kept drafts. Every method blocks, and may be called from any thread."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import sqlalchemy as sa

from cxrdraft.exchange import Hl7Options, render
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.report import Report
from cxrdraft.reports.requests import Options
from cxrdraft.store.current import CarryOver, NewDraft, draft_row, insert_draft, make_current
from cxrdraft.store.database import equals, open_database, transaction, upsert
from cxrdraft.store.hospital import HospitalRecord, read_record
from cxrdraft.store.priors import Prior
from cxrdraft.store.signed import signed_reports
from cxrdraft.store.stored import StoredDraft, StoredVersion, stored_draft
from cxrdraft.store.tables import drafts, images
from cxrdraft.store.versions import History

__all__ = ["Store", "StoredDraft"]

_MOST_FOUND = 200


class Store:
    """The drafts in the database at `url`. Raises StoreUnavailableError while that is down."""

    def __init__(self, url: str) -> None:
        self.database = open_database(url)
        self.history = History(self.database)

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
        return [stored_draft(row) for row in self._rows(query.order_by(*order).limit(_MOST_FOUND))]

    def films(self, study_uid: str) -> list[bytes]:
        """The pushed images of a study, in the order that they are drafted; none once expired."""
        query = sa.select(images.c.sop_uid, images.c.data)
        rows = self._rows(query.where(equals(images.c.study_uid, study_uid)))
        return [row.data for row in sorted(rows, key=lambda row: row.sop_uid)]

    def options(self, report_id: str) -> Options:
        """What a study's draft was asked for with."""
        found = self._rows(sa.select(drafts.c.options).where(equals(drafts.c.id, report_id)))
        return Options.model_validate_json((found and found[0].options) or "{}")

    def record(self, kept: StoredDraft) -> HospitalRecord | None:
        """What the hospital's systems have said of its study. An upload has no study."""
        return (
            read_record(self.database, kept.identity) if kept.study_uid and kept.identity else None
        )

    def export(self, format: str, kept: StoredDraft, options: Hl7Options) -> bytes:
        """In a hospital's format, for its study's order and its patient as they are now."""
        record = self.record(kept)
        now = (record.order, record.patient) if record else (None, None)
        return render(format, kept.report, kept.identity, kept.predecessor, options, *now)

    def signed_reports(self) -> Iterator[StoredVersion]:
        """The signed report of each study, unless it is void; the last to be signed first."""
        return signed_reports(self.database)

    def keep(
        self,
        report: Report,
        identity: Identity,
        prior: Prior | None = None,
        options: Options | None = None,
        carry_over: CarryOver | None = None,
    ) -> StoredDraft:
        """Keep a pulled study's draft, as its current one unless a reader has worked on that."""
        new = NewDraft(report, identity, prior, options or Options(), carry_over)
        with transaction(self.database) as connection:
            current = make_current(connection, new)
            if new.says_the_same(current):
                known = {"id": current.report.id, "created": current.report.created}
                return replace(current, report=report.model_copy(update=known))
            return insert_draft(connection, new, is_current=False)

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
            row = draft_row(report, identity) | asked
            with transaction(self.database) as connection:
                upsert(connection, drafts, **row, is_current=False, practice=practice)

    def _rows(self, query: sa.Executable) -> list[Any]:
        with transaction(self.database) as connection:
            return list(connection.execute(query))
