"""Sending a version of a report to the PACS, the webhook or an MLLP listener."""

import asyncio
import json
import logging
from dataclasses import dataclass, field
from typing import Self

import httpx

from cxrdraft.exchange.transport.acknowledgements import check_fhir, check_hl7
from cxrdraft.exchange.transport.dicomweb import DicomWeb
from cxrdraft.exchange.transport.mllp import send_mllp
from cxrdraft.service.engine.worker import Workers, work
from cxrdraft.service.http.media_types import content_type
from cxrdraft.service.monitoring.metrics import Metrics
from cxrdraft.service.pacs.settings import PacsSettings
from cxrdraft.store.drafts import Store
from cxrdraft.store.jobs import Job, Queue
from cxrdraft.store.voiding import why_void

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Parcel:
    """One version in one format."""

    body: bytes = field(repr=False)
    urgent: bool


class Courier:
    """While entered, it delivers what is queued.

    It does so at least once: a repeat carries the same UID, control ID or Idempotency-Key.
    """

    def __init__(
        self, settings: PacsSettings, store: Store, archive: DicomWeb | None, metrics: Metrics
    ) -> None:
        self._settings = settings
        self._store = store
        self._queue = Queue(store.database, settings.lease_seconds)
        self._archive = archive
        self._webhook = settings.webhook()
        self._metrics = metrics

    async def __aenter__(self) -> Self:
        kinds = self._settings.destinations
        self._workers = Workers(work(self._queue, k, self.deliver, self._metrics) for k in kinds)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._workers.stop()
        await self._webhook.aclose()

    async def deliver(self, job: Job) -> None:
        """Raises PeerError unless the destination has taken the report."""
        settings = self._settings
        if await asyncio.to_thread(why_void, self._store.database, job.subject):
            await asyncio.to_thread(self._queue.release, job, 0)  # void since it was claimed
            return
        format = {"webhook": settings.webhook_format, "mllp": "hl7"}.get(job.kind, job.kind)
        if parcel := await asyncio.to_thread(self._parcel, format, job):
            if job.kind == "webhook":
                await self._notify(job, parcel)
            elif job.kind == "mllp" and settings.mllp_address:
                await send_mllp(*settings.mllp_address, parcel.body, settings.pacs_timeout_seconds)
            elif self._archive:
                await self._archive.store(parcel.body)
            context = {"step": job.kind, "report_id": job.subject, "version": job.version}
            log.info("delivered", extra=context)
        await asyncio.to_thread(self._queue.done, job)

    async def _notify(self, job: Job, parcel: Parcel) -> None:
        format = self._settings.webhook_format
        method = "PUT" if self._settings.webhook_puts else "POST"
        url = httpx.URL(str(self._settings.webhook_url))
        if method == "PUT":
            base = url.path.rstrip("/").removesuffix("/DiagnosticReport")
            url = url.copy_with(path=f"{base}/DiagnosticReport/{json.loads(parcel.body)['id']}")
        headers = {
            "Content-Type": content_type(format),
            "Idempotency-Key": f"{job.subject}-{job.version}" if job.version else job.subject,
            "X-Draft-Priority": "urgent" if parcel.urgent else "routine",
        }
        answer = await self._webhook.request(method, str(url), headers, parcel.body)
        if format == "hl7":
            check_hl7(self._webhook.name, parcel.body, answer.body)
        if format == "fhir":
            check_fhir(self._webhook, answer)
        self._webhook.check(answer)

    def _parcel(self, format: str, job: Job) -> Parcel | None:
        """None if the report has expired, or is a draft that was queued under another DELIVER."""
        if not (job.version or job.kind in self._settings.draft_destinations):
            return None
        store = self._store
        kept = (
            store.history.get(job.subject, job.version) if job.version else store.get(job.subject)
        )
        if kept is None:
            return None
        if not job.version and (record := store.record(kept)) and record.final:
            return None  # an unverified draft must not follow the hospital's final report
        report, hl7 = kept.report, self._settings.hl7
        if format == "json":
            return Parcel(report.model_dump_json().encode(), report.urgent)
        body = store.export(format, kept, hl7)
        return Parcel(body, report.urgent)
