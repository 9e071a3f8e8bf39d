"""Bringing an unsigned draft up to date when a detector's results come after it."""

import asyncio
import logging
import time

from cxrdraft.reports.report import Report
from cxrdraft.service.engine.drafting import Context, Drafted, Engine
from cxrdraft.service.pacs.inbox import Inbox
from cxrdraft.service.pacs.priors import Priors
from cxrdraft.service.pacs.redrafting import Redrafter
from cxrdraft.store.current import NewDraft
from cxrdraft.store.detections import ask_again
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
        """Draft the study again, and keep that draft if it has news and has lost no detector."""
        queue, found = self._inbox.queue, await asyncio.to_thread(self._store.find, job.subject)
        if not found or not found[0].identity:
            return await asyncio.to_thread(queue.done, job)
        kept, identity, old = found[0], found[0].identity, found[0].report
        newest = await asyncio.to_thread(self._store.history.get, old.id)
        if not newest or newest.report.status != "draft":
            return await asyncio.to_thread(queue.done, job)
        options = await asyncio.to_thread(self._store.options, old.id)
        warnings = tuple(warning for warning in old.warnings if warning.code in _STILL_TRUE)
        context = Context(await self._priors.of(old.id), warnings, identity)
        if not (drafted := await self._redrafter.from_films(kept, options, context)):
            return await asyncio.to_thread(queue.done, job)
        carry_over = self._engine.drafter.carry_over
        new = NewDraft(drafted.report, identity, context.prior, options, carry_over)
        is_edited, has_lost = newest.report.version > 0, drafted.lacks_detector_of(old)
        has_news = _found(old) != _found(new.report) if is_edited else not new.says_the_same(kept)
        if has_news and not has_lost:
            if await asyncio.to_thread(self._inbox.redrafted, job, kept, new):
                log.info("a draft has a detector's late results", extra={"replaces": old.id})
                await self.expect(job.subject, drafted)
        elif has_lost or (
            drafted.away and time.time() < old.created.timestamp() + _GIVE_UP_AFTER_S
        ):
            await asyncio.to_thread(queue.release, job, _AGAIN_AFTER_S)
        else:
            await asyncio.to_thread(queue.done, job)


def _found(report: Report) -> set[object]:
    """What is worth taking a draft from under a reader's hands for."""
    stated = ((f.name, f.side, f.kind) for f in report.findings if f.state == "present")
    return {*stated, *(question.id for question in report.questions)}
