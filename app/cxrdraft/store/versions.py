"""What readers save. A version is added and never changed. Every method blocks."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import sqlalchemy as sa

from cxrdraft.errors import CxrdraftError
from cxrdraft.reports.pairs import pair
from cxrdraft.reports.report import Report
from cxrdraft.reports.version import ReportVersion, without_maps
from cxrdraft.store.audit import Actor, record
from cxrdraft.store.database import equals, transaction, upsert
from cxrdraft.store.jobs import enqueue_deliveries
from cxrdraft.store.reviews import review_row
from cxrdraft.store.stored import StoredVersion, last_saved, last_signed, load, read_version
from cxrdraft.store.tables import drafts, reviews, studies, versions, worklist
from cxrdraft.store.worklist import relist, searchable

FORMAT = 1

_PAGE = 100


class StaleError(CxrdraftError):
    """The version that was edited is not the newest. Nothing was written."""


class SupersededError(CxrdraftError):
    """A draft that is no longer its study's current one cannot be signed. Nothing was written."""


@dataclass(frozen=True, repr=False)
class Save:
    """`report` is to follow version `after`. `request` is the same on each retry of one save."""

    report: Report
    after: int
    actor: Actor
    request: str | None = None
    organization: str | None = None


class History:
    """The versions of each draft."""

    def __init__(self, database: sa.Engine) -> None:
        self._database = database

    def get(self, report_id: str, number: int | None = None) -> StoredVersion | None:
        """One version; by default the newest."""
        with transaction(self._database) as connection:
            return read_version(connection, report_id, number)

    def saved(self, report_id: str) -> list[ReportVersion]:
        """All but the model's draft, oldest first."""
        query = sa.select(versions.c.report).where(equals(versions.c.report_id, report_id))
        with transaction(self._database) as connection:
            documents = connection.scalars(query.order_by(versions.c.number)).all()
        return [load(ReportVersion, document) for document in documents]

    def saved_by(self, report_id: str, request: str) -> StoredVersion | None:
        """The version that this request has stored already."""
        with transaction(self._database) as connection:
            of_draft = equals(versions.c.report_id, report_id)
            return last_saved(connection, of_draft, versions.c.request == request)

    def last_signed(self, report_id: str) -> StoredVersion | None:
        """The signed report of this draft's study, on whichever of its drafts; or of an upload."""
        with transaction(self._database) as connection:
            first = read_version(connection, report_id, 0)
            if first and first.study_uid:
                return last_signed(connection, first.study_uid)
            return last_saved(connection, versions.c.report_id == report_id, versions.c.signed)

    def earlier(self, stored: StoredVersion) -> StoredVersion | None:
        """What a reader last saved on another draft of the same study."""
        if stored.study_uid is None:
            return None
        others = versions.c.study_uid == stored.study_uid, versions.c.report_id != stored.report.id
        with transaction(self._database) as connection:
            return last_saved(connection, *others)

    def add(self, save: Save, destinations: Sequence[str]) -> StoredVersion:
        """Store a version, log it and, if it is signed, queue its deliveries: all or none.

        A signature after another, on any draft of the study, is an amendment.
        """
        report_id, signing = save.report.id, save.report.status != "draft"
        with transaction(self._database) as connection:
            _lock(connection, report_id)
            newest = read_version(connection, report_id)
            if newest is None or newest.report.version != save.after:
                raise StaleError
            if signing and newest.superseded:
                raise SupersededError
            study_uid, number = newest.study_uid, save.after + 1
            replaced = _replaced(connection, newest)
            organization = save.organization if signing else None
            report = ReportVersion.of(
                without_maps(save.report), number, save.actor.name, organization
            )
            if signing and replaced and replaced.report.status != "draft":
                report = report.model_copy(update={"status": "amended"})
            added = replace(newest, report=report, predecessor=replaced.uid if replaced else None)
            _insert(connection, added, save.request)
            about: dict[str, str | int | None] = {
                "report_id": report_id,
                "version": number,
                "study_uid": study_uid,
            }
            if signing:
                record(connection, save.actor, "signed", detail=report.status, **about)
                connection.execute(
                    drafts.update().where(drafts.c.id == report_id).values(signed=True)
                )
            else:
                record(connection, save.actor, "changed", **about)
            if study_uid:
                relist(connection, study_uid)
            if study_uid and signing:
                enqueue_deliveries(
                    connection, destinations, report_id, version=number, urgent=report.urgent
                )
            return added

    def signed_reports(
        self,
        patient: tuple[str, str] | None = None,
        accession: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> Iterator[StoredVersion]:
        """The signed report of each study that matches, the last to be signed first.

        `patient` is an ID and its issuer. A report is left out if its study has since been
        withdrawn, or moved from the patient or accession that is asked for.
        """
        later = versions.alias()
        amended = sa.exists().where(
            later.c.study_uid == versions.c.study_uid, later.c.signed, later.c.id > versions.c.id
        )
        query = (
            sa.select(versions.c.id, versions.c.report_id, versions.c.number)
            .join(worklist, worklist.c.study_uid == versions.c.study_uid)
            .where(versions.c.signed, ~amended, worklist.c.report_id.is_not(None))
            .order_by(versions.c.id.desc())
            .limit(_PAGE)
        )
        if patient:
            query = query.where(worklist.c.patient_id == searchable(patient[0]))
        if accession is not None:
            query = query.where(worklist.c.accession == searchable(accession))
        if since:
            query = query.where(versions.c.created >= since.timestamp())
        if until:
            query = query.where(versions.c.created < until.timestamp())
        for found in self._pages(query):
            known = found.identity
            of_patient = known and patient in (None, (known.patient_id, known.issuer))
            if known and of_patient and accession in (None, known.accession):
                yield found

    def _pages(self, query: sa.Select[int, str, int]) -> Iterator[StoredVersion]:
        page = query
        while True:
            with transaction(self._database) as connection:
                rows = connection.execute(page).all()
                found = [read_version(connection, row.report_id, row.number) for row in rows]
            yield from filter(None, found)
            if len(rows) < _PAGE:
                return
            page = query.where(versions.c.id < rows[-1].id)


def _lock(connection: sa.Connection, report_id: str) -> None:
    """The study and then the draft, as a push locks them. The draft's retention starts again."""
    its_study = sa.select(drafts.c.study_uid).where(drafts.c.id == report_id).scalar_subquery()
    lock = studies.update().where(studies.c.study_uid == its_study)
    connection.execute(lock.values(touched=studies.c.touched))
    connection.execute(drafts.update().where(drafts.c.id == report_id).values(touched=time.time()))


def _replaced(connection: sa.Connection, newest: StoredVersion) -> StoredVersion | None:
    """What receivers hold: the last signed report, or else the draft that they were sent."""
    report_id, study_uid = newest.report.id, newest.study_uid
    if study_uid is None:
        return last_saved(connection, versions.c.report_id == report_id, versions.c.signed)
    sent = connection.scalar(sa.select(studies.c.sent_id).where(studies.c.study_uid == study_uid))
    return last_signed(connection, study_uid) or read_version(connection, sent or report_id, 0)


def _insert(connection: sa.Connection, added: StoredVersion, request: str | None) -> None:
    report = added.report
    connection.execute(
        versions.insert().values(
            report_id=report.id,
            number=report.version,
            study_uid=added.study_uid,
            created=report.created.timestamp(),
            signed=report.status != "draft",
            request=request,
            predecessor=added.predecessor,
            format=FORMAT,
            report=report.model_dump_json(),
        )
    )
    draft = connection.execute(drafts.select().where(drafts.c.id == report.id)).one()
    if not draft.practice:
        first = Report.model_validate_json(draft.report)
        upsert(
            connection, reviews, **review_row(pair(first, report, draft.length, draft.sensitivity))
        )
