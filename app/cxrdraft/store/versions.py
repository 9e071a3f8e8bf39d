"""What readers save. A version is added and never changed. Every method blocks."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from cxrdraft.errors import CxrdraftError, RefusalError
from cxrdraft.reports.report import Report
from cxrdraft.reports.version import ReportVersion
from cxrdraft.store.audit import Actor
from cxrdraft.store.database import equals, transaction
from cxrdraft.store.hospital import hospital_record, lock_feed
from cxrdraft.store.jobs import PRIOR, enqueue, enqueue_deliveries
from cxrdraft.store.listing import relist
from cxrdraft.store.next_version import CARRIED, insert_version, next_version, own_signature
from cxrdraft.store.priors import rests_on_replaced_report
from cxrdraft.store.signed import has_signed_report
from cxrdraft.store.stored import StoredVersion, last_saved, last_signed, load, read_version
from cxrdraft.store.studies import study_changed
from cxrdraft.store.tables import drafts, studies, versions

_IS_DRAFT = drafts.c.id == sa.bindparam("draft")
_ITS_STUDY = sa.select(drafts.c.study_uid).where(_IS_DRAFT).scalar_subquery()
_LOCK_STUDY = (
    studies.update().where(studies.c.study_uid == _ITS_STUDY).values(touched=studies.c.touched)
)
_TOUCH_DRAFT = drafts.update().where(_IS_DRAFT)


class StaleError(CxrdraftError):
    """The version that was edited is not the newest. Nothing was written."""


class SupersededError(CxrdraftError):
    """A draft that is no longer its study's current one cannot be signed. Nothing was written."""


class ReportedElsewhereError(CxrdraftError):
    """The hospital has signed its own report of the study. Nothing was written."""


class NotAReaderError(RefusalError):
    """Only someone who can sign may change what was signed. Nothing was written."""

    def __init__(self) -> None:
        super().__init__("not_a_reader", "Only a named reader can change a signed report.")


class NotSignedError(CxrdraftError):
    """A draft that was never signed has no amendment to abandon. Nothing was written."""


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

    def last_signed(self, stored: StoredVersion) -> StoredVersion | None:
        """The signed report of this draft's study, on whichever of its drafts; or of an upload."""
        with transaction(self._database) as connection:
            if stored.study_uid:
                return last_signed(connection, stored.study_uid)
            return own_signature(connection, stored.report.id)

    def as_signed(self, stored: StoredVersion) -> StoredVersion:
        """The version itself or, if it abandoned an amendment, the one that it returned to."""
        if stored.report.status == "draft":
            return stored
        with transaction(self._database) as connection:
            until = versions.c.number <= stored.report.version
            return own_signature(connection, stored.report.id, until) or stored

    def earlier(self, stored: StoredVersion) -> StoredVersion | None:
        """What a reader last saved on another draft of the study, unless it was carried over."""
        if stored.study_uid is None:
            return None
        own = versions.c.report_id == stored.report.id
        with transaction(self._database) as connection:
            carried = sa.select(versions.c.id).where(own, versions.c.request == CARRIED)
            since = versions.c.id > (connection.scalar(carried) or 0)
            return last_saved(connection, versions.c.study_uid == stored.study_uid, ~own, since)

    def add(self, save: Save, destinations: Sequence[str]) -> StoredVersion:
        """Store a version, log it and, if it is signed, queue its deliveries: all or none.

        A signature after another, on any draft of the study, is an amendment.
        """
        with transaction(self._database) as connection:
            newest = _lock(connection, save.report.id, save.after, save.actor)
            if save.report.status == "draft":
                return _add_edit(connection, newest, save)
            if newest.superseded:
                raise SupersededError
            if _would_be_second_final(connection, newest):
                raise ReportedElsewhereError
            if not rests_on_replaced_report(connection, save.report.id):
                return _add_signature(connection, newest, save, destinations)
            enqueue(connection, PRIOR, str(newest.study_uid))
        raise SupersededError("The prior has changed. Open the study again in a moment.")

    def abandon(
        self, report_id: str, after: int, actor: Actor, request: str | None = None
    ) -> StoredVersion:
        """End an amendment with a copy of the draft's signed version. Nothing is delivered."""
        with transaction(self._database) as connection:
            newest = _lock(connection, report_id, after, actor)
            if (signed := own_signature(connection, report_id)) is None:
                raise NotSignedError
            added = replace(signed, report=signed.report.model_copy(update={"version": after + 1}))
            insert_version(connection, added, actor, request, detail="amendment abandoned")
            if newest.study_uid:
                relist(connection, newest.study_uid)
            return added


def _would_be_second_final(connection: sa.Connection, newest: StoredVersion) -> bool:
    """An amendment of what was signed here is none."""
    if not (newest.study_uid and newest.identity) or has_signed_report(
        connection, newest.study_uid
    ):
        return False
    lock_feed(connection)
    return hospital_record(connection, newest.identity).final is not None


def _add_edit(connection: sa.Connection, newest: StoredVersion, save: Save) -> StoredVersion:
    added = next_version(connection, newest, save.report, save.actor.name)
    insert_version(connection, added, save.actor, save.request)
    if added.study_uid:
        relist(connection, added.study_uid)
    return added


def _add_signature(
    connection: sa.Connection, newest: StoredVersion, save: Save, destinations: Sequence[str]
) -> StoredVersion:
    added = next_version(connection, newest, save.report, save.actor.name, save.organization)
    report = added.report
    detail = report.status + "; contradictions overruled" * bool(report.contradictions)
    insert_version(connection, added, save.actor, save.request, "signed", detail)
    connection.execute(drafts.update().where(drafts.c.id == report.id).values(signed=True))
    if added.study_uid:
        study_changed(connection, added.study_uid)
        enqueue_deliveries(connection, destinations, report.id, report.version, report.urgent)
    return added


def _lock(connection: sa.Connection, report_id: str, after: int, actor: Actor) -> StoredVersion:
    """Version `after`, if it is the newest and `actor` may change it.

    The study is locked and then the draft, as by a push. The draft's retention starts again.
    """
    connection.execute(_LOCK_STUDY, {"draft": report_id})
    connection.execute(_TOUCH_DRAFT, {"draft": report_id, "touched": time.time()})
    if not actor.can_sign and own_signature(connection, report_id):
        raise NotAReaderError
    newest = read_version(connection, report_id)
    if newest is None or newest.report.version != after:
        raise StaleError
    return newest
