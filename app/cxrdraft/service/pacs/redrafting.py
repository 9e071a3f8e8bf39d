"""Bringing an unsigned draft up to date when its prior or its order's indication has changed."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace

from cxrdraft.errors import RefusalError, TryAgainError
from cxrdraft.exchange.identity import conform
from cxrdraft.inference.exam.study import Exam
from cxrdraft.reports.requests import Options
from cxrdraft.service.engine.drafting import Context, Drafted, Engine
from cxrdraft.service.http.problems import Problem
from cxrdraft.service.pacs.films import Films
from cxrdraft.service.pacs.inbox import Inbox
from cxrdraft.service.pacs.priors import UNAVAILABLE, Priors
from cxrdraft.store.current import NewDraft
from cxrdraft.store.drafts import Store, StoredDraft
from cxrdraft.store.jobs import Job
from cxrdraft.store.priors import is_outdated

log = logging.getLogger(__name__)


class Redrafter:
    """Does the jobs of the kind PRIOR."""

    def __init__(
        self, store: Store, inbox: Inbox, priors: Priors, films: Films, engine: Engine
    ) -> None:
        self._store = store
        self._inbox = inbox
        self._priors = priors
        self._films = films
        self._engine = engine

    async def update(self, job: Job) -> None:
        """Seek the study's prior again and, if it is another, give the study a new draft."""
        found = await asyncio.to_thread(self._store.find, job.subject)
        if found and (new := await self._redrafted(found[0])):
            if await asyncio.to_thread(self._inbox.redrafted, job, found[0], new):
                log.info(
                    "a draft has a new prior or indication", extra={"replaces": found[0].report.id}
                )
        else:
            await asyncio.to_thread(self._inbox.queue.done, job)

    async def _redrafted(self, kept: StoredDraft) -> NewDraft | None:
        before = await self._priors.of(kept.report.id)
        record = await asyncio.to_thread(self._store.record, kept)
        if kept.identity is None or record is None:
            return None
        identity = kept.identity.model_copy(update={"indication": record.indication})
        is_ordered_anew = identity != kept.identity
        options = await asyncio.to_thread(self._store.options, kept.report.id)
        context = Context(before)
        if not (before and before.source == "request"):
            context = await self._priors.find(identity, options)
        if context.warnings:
            asked = self._store.database, conform(identity), before
            if not await asyncio.to_thread(is_outdated, *asked):
                if not is_ordered_anew:
                    raise TryAgainError(UNAVAILABLE.message)
                context = replace(context, prior=before)
        if context.prior == before and not is_ordered_anew:
            return None
        partial = [w for w in kept.report.warnings if w.code == "incomplete_study"]
        context = replace(context, warnings=(*partial, *context.warnings), identity=identity)
        drafted = await self.from_films(kept, options, context)
        if drafted and not drafted.lacks_detector_of(kept.report):
            report = drafted.report
        else:
            indication = options.indication or identity.indication or None
            sections = kept.report.sections.model_copy(update={"indication": indication})
            headed = kept.report.model_copy(update={"sections": sections})
            report = await self._engine.compare(headed, options, context)
        return NewDraft(report, identity, context.prior, options, self._engine.drafter.carry_over)

    async def from_films(
        self, kept: StoredDraft, options: Options, context: Context
    ) -> Drafted | None:
        """None unless all the films are still at hand. With them the model weighs the prior too."""

        async def consult(_: Exam) -> Context:
            return replace(context, documents=await self._films.results(kept.identity))

        try:
            files = await self._films.of_draft(kept)
        except Problem:
            return None
        if all(files):
            with suppress(RefusalError):
                return await self._engine.draft(files, options, consult)
        return None
