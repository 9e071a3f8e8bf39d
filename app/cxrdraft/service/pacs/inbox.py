"""Pushed studies, from their arrival to their queued deliveries. Every method blocks."""

import hashlib
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.dicom.incoming import read_sr
from cxrdraft.imaging.limits import check_study
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.report import Report
from cxrdraft.service.pacs.intake import Arrival
from cxrdraft.service.pacs.settings import PacsSettings
from cxrdraft.store.database import transaction, upsert
from cxrdraft.store.drafts import make_current
from cxrdraft.store.jobs import DRAFT, Job, Queue, complete, enqueue, enqueue_deliveries
from cxrdraft.store.pilot import keep_returned, note_outcome
from cxrdraft.store.priors import Prior, keep_prior
from cxrdraft.store.progress import Progress, read_progress
from cxrdraft.store.stored import last_signed, stored_draft
from cxrdraft.store.tables import drafts, images, jobs, studies
from cxrdraft.store.withdrawal import withdrawn_from
from cxrdraft.store.worklist import relist


class Inbox:
    """Each step is one transaction, so a process may be killed between any two lines."""

    def __init__(self, database: sa.Engine, settings: PacsSettings) -> None:
        self.database = database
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
            study = _lock(connection, study_uid)
            withdrawn = withdrawn_from(connection, study_uid)
            wanted = {d: a for d, a in by_digest.items() if a.instance.sop_uid not in withdrawn}
            held = set(connection.scalars(sa.select(images.c.digest).where(of_study)))
            for digest, arrival in wanted.items():
                if digest not in held:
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
        """The UIDs of the images that a study's drafts have rested on, unless withdrawn since."""
        with transaction(self.database) as connection:
            rows = connection.execute(drafts.select().where(drafts.c.study_uid == study_uid))
            seen = {uid for row in rows for uid in stored_draft(row).films}
            return seen - withdrawn_from(connection, study_uid)

    def drafted(
        self, job: Job, report: Report, identity: Identity, prior: Prior | None = None
    ) -> str | None:
        """Keep a draft and queue its deliveries, unless it says what was last sent.

        Returns its id; None if images arrived meanwhile, or another worker took over.
        """
        with transaction(self.database) as connection:
            sent_id = _lock(connection, job.subject).sent_id
            if not complete(connection, job):
                return None
            kept = make_current(connection, report, identity).report
            keep_prior(connection, kept, report, prior)
            _note(connection, job.subject, sent_id=kept.id, refusal_code=None, refusal_detail=None)
            note_outcome(connection, job.subject, identity, self._settings.silent, kept.id)
            # An unverified draft must not follow a signed report into the PACS or the RIS.
            if kept.id != sent_id and not last_signed(connection, job.subject):
                destinations = self._settings.draft_destinations
                enqueue_deliveries(connection, destinations, kept.id, urgent=kept.urgent)
            return kept.id

    def refused(self, job: Job, refusal: RefusalError, identity: Identity | None = None) -> None:
        """Record why a study has no new draft. A further image has it tried again."""
        with transaction(self.database) as connection:
            _lock(connection, job.subject)
            if complete(connection, job):
                code, detail = refusal.code, refusal.detail
                _note(connection, job.subject, refusal_code=code, refusal_detail=detail)
                relist(connection, job.subject, identity)
                note_outcome(connection, job.subject, identity, self._settings.silent, refusal=code)

    def receive_report(self, file: bytes) -> None:
        """Keep an SR if it is someone's signed report, for a pilot to judge the draft by."""
        with suppress(RefusalError):
            if (report := read_sr(file)).signed and report.text:
                keep_returned(self.database, [report])

    def progress(self, study_uid: str) -> Progress | None:
        """None for a study of which no radiograph was pushed."""
        return read_progress(self.database, study_uid, self._settings.destinations)


def _lock(connection: sa.Connection, study_uid: str) -> Any:
    upsert(connection, studies, study_uid=study_uid, touched=time.time())
    return connection.execute(studies.select().where(studies.c.study_uid == study_uid)).one()


def _note(connection: sa.Connection, study_uid: str, **values: object) -> None:
    connection.execute(studies.update().where(studies.c.study_uid == study_uid).values(**values))


def _drafting(study_uid: str) -> sa.Exists:
    return sa.exists().where(jobs.c.kind == DRAFT, jobs.c.subject == study_uid)
