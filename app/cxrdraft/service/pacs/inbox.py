"""Pushed studies, from their arrival to their queued deliveries. Every method blocks."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress

import sqlalchemy as sa

from cxrdraft.detectors.panel import Panel
from cxrdraft.errors import RefusalError
from cxrdraft.exchange.dicom.incoming import read_sr
from cxrdraft.imaging.limits import check_study
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.report import Report
from cxrdraft.service.pacs.corrections import apply_corrections
from cxrdraft.service.pacs.intake import Arrival
from cxrdraft.service.pacs.settings import PacsSettings
from cxrdraft.store.current import NewDraft, make_current
from cxrdraft.store.database import transaction, upsert
from cxrdraft.store.detections import keep_detections
from cxrdraft.store.feed import keep_reports
from cxrdraft.store.jobs import DRAFT, Job, Queue, complete, enqueue, enqueue_deliveries
from cxrdraft.store.pilot import note_outcome
from cxrdraft.store.progress import Progress, read_progress
from cxrdraft.store.stored import StoredDraft, last_signed, stored_draft
from cxrdraft.store.studies import lock_study, study_changed, update_study
from cxrdraft.store.tables import drafts, images, jobs
from cxrdraft.store.withdrawal import replaced_in, withdrawn_from


class Inbox:
    """Each step is one transaction, so a process may be killed between any two lines."""

    def __init__(
        self, database: sa.Engine, settings: PacsSettings, detectors: Panel | None = None
    ) -> None:
        self.database = database
        self._detectors = detectors
        self._settings = settings
        self.queue = Queue(database, settings.lease_seconds)

    def receive(self, study_uid: str, arrivals: Sequence[Arrival]) -> None:
        """Write images to disk and, if any is new, have their study drafted once it settles.

        Raises RefusalError, and writes none, if the study would then be too large to draft.
        """
        by_digest = {hashlib.sha256(arrival.data).hexdigest(): arrival for arrival in arrivals}
        of_study = images.c.study_uid == study_uid
        room = sum(len(arrival.data) for arrival in arrivals)
        with transaction(self.database, room) as connection:
            study = lock_study(connection, study_uid)
            withdrawn = withdrawn_from(connection, study_uid)
            wanted = {d: a for d, a in by_digest.items() if a.instance.sop_uid not in withdrawn}
            held = set(connection.scalars(sa.select(images.c.digest).where(of_study)))
            new = {digest: arrival for digest, arrival in wanted.items() if digest not in held}
            if new:
                repeated = [arrival for digest, arrival in wanted.items() if digest in held]
                apply_corrections(connection, study_uid, list(new.values()), repeated)
            for digest, arrival in new.items():
                key = {"study_uid": study_uid, "sop_uid": arrival.instance.sop_uid}
                upsert(connection, images, **key, digest=digest, data=arrival.data)
            sizes = sa.select(sa.func.length(images.c.data)).where(of_study)
            check_study(list(connection.scalars(sizes)))
            answered = study.refusal_code or connection.scalar(
                sa.select(sa.exists().where(drafts.c.id == study.sent_id) | _drafting(study_uid))
            )
            if wanted and not (answered and held.issuperset(wanted)):
                enqueue(connection, DRAFT, study_uid, delay=self._settings.settle_seconds)

    def analysed(self, study_uid: str) -> set[str]:
        """The UIDs of the images that a study's drafts rested on, unless withdrawn or replaced."""
        with transaction(self.database) as connection:
            rows = connection.execute(drafts.select().where(drafts.c.study_uid == study_uid))
            seen = {uid for row in rows for uid in stored_draft(row).films}
            return (
                seen
                - withdrawn_from(connection, study_uid)
                - set(replaced_in(connection, study_uid))
            )

    def drafted(self, job: Job, new: NewDraft) -> str | None:
        """Keep a draft and queue its deliveries, unless it says what was last sent.

        Returns its id; None if images arrived meanwhile, or another worker took over.
        """
        with transaction(self.database) as connection:
            sent_id = lock_study(connection, job.subject).sent_id
            if not complete(connection, job):
                return None
            kept = make_current(connection, new).report
            update_study(connection, job.subject, refusal_code=None, refusal_detail=None)
            self._send(connection, kept, new.identity, sent_id)
            return kept.id

    def redrafted(self, job: Job, old: StoredDraft, new: NewDraft) -> bool:
        """Replace a draft with one that has another prior, unless it was signed or replaced."""
        unsigned = drafts.c.id == old.report.id, drafts.c.is_current, ~drafts.c.signed
        with transaction(self.database) as connection:
            sent_id = lock_study(connection, job.subject).sent_id
            if not complete(connection, job):
                return False
            if not connection.scalar(sa.select(sa.exists().where(*unsigned))):
                return False
            kept = make_current(connection, new, anyway=True).report
            if sent_id:  # a study that was only pulled is delivered nowhere
                self._send(connection, kept, new.identity, sent_id)
            return True

    def refused(self, job: Job, refusal: RefusalError, identity: Identity | None = None) -> None:
        """Record why a study has no new draft. A further image has it tried again."""
        with transaction(self.database) as connection:
            lock_study(connection, job.subject)
            if complete(connection, job):
                code, detail = refusal.code, refusal.detail
                update_study(connection, job.subject, refusal_code=code, refusal_detail=detail)
                study_changed(connection, job.subject, identity)
                note_outcome(connection, job.subject, identity, self._settings.silent, refusal=code)

    def receive_results(self, arrival: Arrival) -> bool:
        """Keep an SR if it holds a named detector's results. Raises RefusalError for too many."""
        if not (self._detectors and self._detectors.reads(arrival.data)):
            return False
        file = {arrival.instance.sop_uid: arrival.data}
        keep_detections(self.database, arrival.study_uid, file, self._settings.settle_seconds)
        return True

    def receive_report(self, arrival: Arrival) -> None:
        """Keep an SR if it is someone's signed report."""
        with suppress(RefusalError):
            if (report := read_sr(arrival.data)).signed and report.text:
                keep_reports(self.database, [report])

    def progress(self, study_uid: str) -> Progress | None:
        """None for a study of which no radiograph was pushed."""
        return read_progress(self.database, study_uid, self._settings.destinations)

    def _send(
        self, connection: sa.Connection, kept: Report, identity: Identity, sent_id: str | None
    ) -> None:
        study_uid, settings = identity.study_uid, self._settings
        update_study(connection, study_uid, sent_id=kept.id)
        note_outcome(connection, study_uid, identity, settings.silent, kept.id)
        # An unverified draft must not follow a signed report into the PACS or the RIS.
        if kept.id != sent_id and not last_signed(connection, study_uid):
            enqueue_deliveries(connection, settings.draft_destinations, kept.id, urgent=kept.urgent)


def _drafting(study_uid: str) -> sa.Exists:
    return sa.exists().where(jobs.c.kind == DRAFT, jobs.c.subject == study_uid)
