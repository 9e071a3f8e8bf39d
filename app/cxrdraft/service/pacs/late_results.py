"""Bringing an unsigned draft up to date when a detector's results come after it."""

import asyncio
import logging
import time

from cxrdraft.findings.outside.calibration import MODEL
from cxrdraft.findings.outside.verdict import is_grave
from cxrdraft.reports.report import Report
from cxrdraft.service.engine.drafting import Context, Drafted, Engine
from cxrdraft.service.pacs.inbox import Inbox
from cxrdraft.service.pacs.priors import Priors
from cxrdraft.service.pacs.redrafting import Redrafter
from cxrdraft.store.current import NewDraft
from cxrdraft.store.detections import ask_again, keep_late_findings
from cxrdraft.store.drafts import Store
from cxrdraft.store.jobs import Job

log = logging.getLogger(__name__)

_AGAIN_AFTER_S, _GIVE_UP_AFTER_S = 60, 3600
_STILL_TRUE = ("incomplete_study", "prior_unavailable")  # warnings that the films cannot give


class LateResults:
    """Does the jobs of the kind DETECT."""

    def __init__(
        self, store: Store, inbox: Inbox, priors: Priors, redrafter: Redrafter, engine: Engine
    ) -> None:
        self._store = store
        self._inbox = inbox
        self._priors = priors
        self._redrafter = redrafter
        self._engine = engine

    async def expect(self, study_uid: str, drafted: Drafted) -> None:
        """Have a service asked again later, if a kept draft went without it."""
        if drafted.away:
            await asyncio.to_thread(ask_again, self._store.database, study_uid, _AGAIN_AFTER_S)

    async def update(self, job: Job) -> None:
        """Draft the study again, and keep that draft if it has news and has lost nothing."""
        queue, found = self._inbox.queue, await asyncio.to_thread(self._store.find, job.subject)
        if not found or not found[0].identity:
            return await asyncio.to_thread(queue.done, job)
        kept, identity, old = found[0], found[0].identity, found[0].report
        newest = await asyncio.to_thread(self._store.history.get, old.id)
        if not newest:
            return await asyncio.to_thread(queue.done, job)
        options = await asyncio.to_thread(self._store.options, old.id)
        warnings = tuple(warning for warning in old.warnings if warning.code in _STILL_TRUE)
        context = Context(await self._priors.of(old.id), warnings, identity)
        if not (drafted := await self._redrafter.from_films(kept, options, context)):
            return await asyncio.to_thread(queue.done, job)
        is_awaited = drafted.away and time.time() < old.created.timestamp() + _GIVE_UP_AFTER_S
        if newest.report.status != "draft":
            missed = _alarms(drafted.report) - _alarms(old) - _stated(newest.report)
            if missed or not drafted.away:  # a service that is away takes nothing back
                await asyncio.to_thread(keep_late_findings, self._store.database, old.id, missed)
            if missed:
                self._engine.metrics.late_findings.inc()
                log.warning(
                    "a detector reports a grave finding that a signed report lacks",
                    extra={"report_id": old.id},
                )
            if missed or not is_awaited:
                return await asyncio.to_thread(queue.done, job)
            return await asyncio.to_thread(queue.release, job, _AGAIN_AFTER_S)
        carry_over = self._engine.drafter.carry_over
        new = NewDraft(drafted.report, identity, context.prior, options, carry_over)
        is_edited = newest.report.version > 0
        has_lost = drafted.lacks_detector_of(old) and not _only_adds(old, new.report)
        has_news = _found(old) != _found(new.report) if is_edited else not new.says_the_same(kept)
        if has_news and not has_lost:
            if await asyncio.to_thread(self._inbox.redrafted, job, kept, new):
                log.info("a draft has a detector's late results", extra={"replaces": old.id})
                await self.expect(job.subject, drafted)
        elif has_lost or is_awaited:
            await asyncio.to_thread(queue.release, job, _AGAIN_AFTER_S)
        else:
            await asyncio.to_thread(queue.done, job)


def _stated(report: Report) -> set[str]:
    return {finding.name for finding in report.findings if finding.state == "present"}


def _alarms(report: Report) -> set[str]:
    """The grave findings that a detector states, and its names that the catalogue lacks."""
    stated = {
        finding.name
        for finding in report.findings
        for opinion in finding.opinions
        if opinion.source != MODEL and opinion.state == "present" and is_grave(finding.name)
    }
    return stated | {w.message for w in report.warnings if w.code == "unknown_detection"}


def _only_adds(old: Report, new: Report) -> bool:
    """Whether a detector has a new alarm, and all that was stated or asked about still is."""
    asked, still = ({question.id for question in each.questions} for each in (old, new))
    kept = _stated(old) <= _stated(new) and asked <= still | _stated(new)
    return kept and _alarms(old) < _alarms(new)


def _found(report: Report) -> set[object]:
    """What is worth taking a draft from under a reader's hands for."""
    stated = ((f.name, f.side, f.kind) for f in report.findings if f.state == "present")
    return {*stated, *(question.id for question in report.questions)}
