"""The service's side of the loop with a PACS."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import Annotated, Self

from fastapi import Depends, Request, Response

from cxrdraft import exchange
from cxrdraft.errors import RefusalError
from cxrdraft.exchange.uids import document_uid
from cxrdraft.imaging import read_identity
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.inference.exam.study import Exam
from cxrdraft.reports.report import Caution, Report
from cxrdraft.reports.requests import Options
from cxrdraft.service.engine.drafting import Context, Drafted, Engine
from cxrdraft.service.engine.worker import Workers, work
from cxrdraft.service.http.media_types import content_type
from cxrdraft.service.pacs.films import Films
from cxrdraft.service.pacs.inbox import Inbox
from cxrdraft.service.pacs.late_results import LateResults
from cxrdraft.service.pacs.priors import Priors
from cxrdraft.service.pacs.redrafting import Redrafter
from cxrdraft.service.pacs.settings import PacsSettings
from cxrdraft.store.current import NewDraft
from cxrdraft.store.database import StoreUnavailableError
from cxrdraft.store.drafts import Store, StoredDraft
from cxrdraft.store.hospital import read_record
from cxrdraft.store.jobs import DETECT, DRAFT, PRIOR, Job
from cxrdraft.store.retention import purge

log = logging.getLogger(__name__)

_DRAFTERS = 2
_ORDER_SECONDS = 2
_BETWEEN_BATCHES_S = 0.25  # a writer that waits for SQLite tries again every 0.1 s
_INCOMPLETE = Caution(
    code="incomplete_study",
    message="An earlier draft of this study analysed an image that this one did not.",
)
_PARTIAL = Caution(
    code="incomplete_study",
    message="The PACS left out some of this study's images, so they were not analysed.",
)


class Pacs:
    """While entered, it drafts pushed studies and deletes old ones."""

    def __init__(self, settings: PacsSettings, store: Store, engine: Engine) -> None:
        self.settings = settings
        self._engine = engine
        self.archive = settings.archive() if settings.pacs_url else None
        self.store = store
        self.inbox = Inbox(self.store.database, settings, engine.drafter.detectors)
        films = Films(self.store, self.archive, engine.drafter.detectors)
        self.films, self._pull, self._results = films.of_draft, films.pull, films.results
        seconds = settings.prior_timeout_seconds
        self.priors = Priors(self.store, self.archive, films, seconds, engine.metrics)
        self._redrafter = Redrafter(store, self.inbox, self.priors, films, engine)
        self._late = LateResults(store, self.inbox, self.priors, self._redrafter, engine)
        self._open = AsyncExitStack()

    async def __aenter__(self) -> Self:
        if self.archive:
            await self._open.enter_async_context(self.archive)
        queue, metrics = self.inbox.queue, self._engine.metrics
        drafters = (work(queue, DRAFT, self._draft, metrics) for _ in range(_DRAFTERS))
        updater = work(queue, PRIOR, self._redrafter.update, metrics)
        late = work(queue, DETECT, self._late.update, metrics)
        self._open.push_async_callback(Workers([*drafters, updater, late, self._expire()]).stop)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._open.aclose()

    async def pull(self, study_uid: str) -> list[bytes]:
        """The radiographs of a study, from the configured PACS."""
        return (await self._pull(study_uid)).files

    async def draft(
        self,
        files: Sequence[bytes],
        options: Options,
        fields: Mapping[str, str] | None = None,
        warnings: Callable[[Exam], Sequence[Caution]] = lambda _: (),
    ) -> Drafted:
        """Draft a study with its prior. A form's `fields` may say whose a picture is."""

        async def consult(exam: Exam) -> Context:
            identity = exam.identity
            try:
                identity = exchange.identity_from_fields(fields or {}, identity)
            except RefusalError:  # in doubt whose it is, and so whose prior
                identity = None
            context = await self.priors.find(identity, options)
            context = replace(context, documents=await self._results(exam.identity))
            ordered = exam.identity and await self._ordered(exam.identity)
            return replace(context, warnings=(*warnings(exam), *context.warnings), identity=ordered)

        return await self._engine.draft(files, options, consult)

    async def draft_pulled(self, study_uid: str, options: Options) -> Drafted:
        """Draft a study of the PACS, and warn if that sent only a part of it."""
        pulled = await self._pull(study_uid)
        warnings = () if pulled.complete else (_PARTIAL,)
        return await self.draft(pulled.files, options, warnings=lambda _: warnings)

    async def keep(self, drafted: Drafted) -> Report:
        """Make a pulled study's draft its current one. It is not delivered: the caller has it."""
        identity = drafted.exam.identity
        if identity is None or not identity.study_uid:
            return drafted.report
        made_with = drafted.prior, drafted.options, self._engine.drafter.carry_over
        kept = await asyncio.to_thread(self.store.keep, drafted.report, identity, *made_with)
        await self._late.expect(identity.study_uid, drafted)
        return kept.report

    def render(self, format: str, report: Report, identity: Identity | None) -> Response:
        """A draft as sr, sr-tid1500, fhir or hl7. Blocks.

        A kept draft gives the very object that was delivered; an edit of it names that object as
        its predecessor.
        """
        try:
            kept = self.store.get(report.id)
        except StoreUnavailableError:  # an upload's draft does not depend on the database
            kept = None
        predecessor = kept.predecessor if kept else None
        if kept and kept.study_uid and kept.identity and identity:
            kept_uid = document_uid(kept.report, kept.identity, predecessor)
            if document_uid(report, identity, predecessor) != kept_uid:
                predecessor = kept_uid
        asked = StoredDraft(report, identity, kept.study_uid if kept else None, True, predecessor)
        body = self.store.export(format, asked, self.settings.hl7)
        return Response(body, media_type=content_type(format))

    async def _ordered(self, film: Identity) -> Identity:
        """With its order's indication. An upload is drafted also while the database is down."""
        try:
            async with asyncio.timeout(_ORDER_SECONDS):
                record = await asyncio.to_thread(read_record, self.store.database, film)
        except (StoreUnavailableError, TimeoutError):
            return film
        return film.model_copy(update={"indication": record.indication})

    async def _draft(self, job: Job) -> None:
        files = await asyncio.to_thread(self.store.films, job.subject)
        seen = await asyncio.to_thread(self.inbox.analysed, job.subject)

        def warnings(exam: Exam) -> list[Caution]:
            """A draft that replaces one of further images must not pass for the whole study's."""
            return [_INCOMPLETE] if seen - {image.sop_uid for image in exam.images} else []

        try:
            drafted = await self.draft(files, Options(), warnings=warnings)
        except RefusalError as refusal:
            whose = await asyncio.to_thread(read_identity, files[0]) if files else None
            await asyncio.to_thread(self.inbox.refused, job, refusal, whose)
            self._engine.metrics.pushed_refusals.labels(refusal.code).inc()
            log.info("a pushed study was refused", extra={"code": refusal.code})
            return
        identity = drafted.exam.identity or Identity(study_uid=job.subject)
        carry_over = self._engine.drafter.carry_over
        new = NewDraft(drafted.report, identity, drafted.prior, carry_over=carry_over)
        if report_id := await asyncio.to_thread(self.inbox.drafted, job, new):
            log.info("a pushed study was drafted", extra={"report_id": report_id})
            await self._late.expect(job.subject, drafted)

    async def _expire(self) -> None:
        settings = self.settings
        shortest = min(settings.retention_days * 86400, settings.image_retention_hours * 3600)
        while True:
            try:
                while await asyncio.to_thread(purge, self.store.database, settings, time.time()):
                    await asyncio.sleep(_BETWEEN_BATCHES_S)
            except Exception:  # the next round must still come
                log.exception("old drafts could not be deleted")
            await asyncio.sleep(min(max(shortest / 10, 1), 600))


async def _pacs(request: Request) -> Pacs:
    pacs: Pacs = request.app.state.pacs
    return pacs


PacsDep = Annotated[Pacs, Depends(_pacs)]
