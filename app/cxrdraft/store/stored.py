"""Drafts and their versions, as rows hold them."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

import sqlalchemy as sa

from cxrdraft.exchange.uids import analysed, document_uid
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.report import Report
from cxrdraft.reports.version import ReportVersion
from cxrdraft.store.tables import drafts, versions

Stored = TypeVar("Stored", bound=Report)

_PATIENT = ("patient_id", "issuer", "patient_name", "birth_date", "sex", "accession")
_LAST = 2**31 - 1
# Built once: every save and every opening runs it, and building it costs more than running it.
_VERSION = (
    sa.select(drafts, versions.c.report.label("saved"), versions.c.predecessor.label("replaces"))
    .outerjoin(
        versions,
        (versions.c.report_id == drafts.c.id)
        & versions.c.number.between(sa.bindparam("first"), sa.bindparam("last")),
    )
    .where(drafts.c.id == sa.bindparam("id"))
    .order_by(versions.c.number.desc())
    .limit(1)
)


@dataclass(frozen=True)
class StoredDraft:
    """A draft as the model made it.

    Each pushed or pulled study has one `current` draft; that of an upload has no `study_uid`.
    `predecessor` is the UID of the SR that this draft's SR replaces.
    """

    report: Report = field(repr=False)
    identity: Identity | None
    study_uid: str | None = field(repr=False)
    current: bool
    predecessor: str | None

    @property
    def superseded(self) -> bool:
        """Whether its study has another draft now, or was withdrawn."""
        return self.study_uid is not None and not self.current

    @property
    def uid(self) -> str:
        """The UID of its SR."""
        return document_uid(self.report, self.identity or Identity(), self.predecessor)

    @property
    def patient(self) -> list[str]:
        """What a receiver files it under."""
        return [getattr(self.identity or Identity(), name) for name in _PATIENT]

    @property
    def films(self) -> set[str]:
        """The UIDs of the images that it rests on."""
        return {i.sop_uid for i in analysed(self.report, self.identity or Identity()).values()}


@dataclass(frozen=True)
class StoredVersion(StoredDraft):
    """The same, with one of the draft's versions and that version's predecessor."""

    report: ReportVersion = field(repr=False)


def load(kind: type[Stored], document: str) -> Stored:
    """A stored report or version. One that an earlier release wrote is upgraded."""
    report = kind.model_validate_json(document)
    if report.basis is not None:
        return report
    from cxrdraft.editing.upgrade import upgraded  # it loads the lexicon, which takes a while

    return upgraded(report)


def stored_draft(row: Any) -> StoredDraft:
    """A row of `drafts`."""
    return StoredDraft(
        report=load(Report, row.report),
        identity=Identity.model_validate_json(row.identity) if row.identity else None,
        study_uid=row.study_uid,
        current=row.is_current,
        predecessor=row.predecessor,
    )


def read_version(
    connection: sa.Connection, report_id: str, number: int | None = None
) -> StoredVersion | None:
    """One version of a draft; by default the newest."""
    first, last = (0, _LAST) if number is None else (number, number)
    asked = {"id": report_id, "first": first, "last": last}
    row = None if "\0" in report_id else connection.execute(_VERSION, asked).first()
    if row is None or (number and row.saved is None):
        return None
    identity = Identity.model_validate_json(row.identity) if row.identity else None
    if row.saved is None:
        report, predecessor = ReportVersion.of(load(Report, row.report)), row.predecessor
    else:
        report, predecessor = load(ReportVersion, row.saved), row.replaces
    return StoredVersion(report, identity, row.study_uid, row.is_current, predecessor)


def last_saved(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> StoredVersion | None:
    """The last of the readers' versions that match."""
    query = sa.select(versions.c.report_id, versions.c.number).where(*where)
    row = connection.execute(query.order_by(versions.c.id.desc()).limit(1)).first()
    return read_version(connection, row.report_id, row.number) if row else None


def last_signed(connection: sa.Connection, study_uid: str) -> StoredVersion | None:
    """A study's signed report, on whichever of its drafts."""
    return last_saved(connection, versions.c.study_uid == study_uid, versions.c.signed)
