"""The drafter for many callers at once: admit, look up or read and encode in batches, compose."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from cxrdraft.errors import RefusalError
from cxrdraft.findings.outside.answers import NO_ANSWERS, Answers
from cxrdraft.imaging import Identity, read_identity
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.exam.study import Exam
from cxrdraft.inference.outline import EncodedStudy, Outline
from cxrdraft.inference.preprocess import Square
from cxrdraft.pipeline import Drafter
from cxrdraft.reports.report import Caution, Report
from cxrdraft.reports.requests import Options
from cxrdraft.reports.retrieval import Query, Retrieval
from cxrdraft.service.engine.cache import StudyCache
from cxrdraft.service.engine.cache_backends import open_backend
from cxrdraft.service.engine.stages import Batcher, Stage
from cxrdraft.service.http.problems import OverloadedError
from cxrdraft.service.monitoring.metrics import Metrics
from cxrdraft.service.settings import Settings
from cxrdraft.store.priors import Prior

__all__ = ["Context", "Drafted", "Engine", "OverloadedError", "overrules_model"]

Result = TypeVar("Result")


@dataclass(frozen=True)
class Context:
    """What the hospital knows of a study beyond its images. `identity` overrules the films'."""

    prior: Prior | None = None
    warnings: tuple[Caution, ...] = ()
    identity: Identity | None = None
    documents: Sequence[bytes] = field(default=(), repr=False)  # the SRs of vendors' detectors


@dataclass(frozen=True)
class Drafted:
    """A draft, and the images and the earlier study that it was made from."""

    report: Report
    exam: Exam
    prior: Prior | None
    options: Options = field(repr=False)
    away: tuple[str, ...] = ()  # the detectors that are services, and gave no answer

    def lacks_detector_of(self, earlier: Report) -> bool:
        """Whether it went without a service that an earlier draft had."""
        return any(f" and {name} and " in f" and {earlier.detector} and " for name in self.away)


class Engine:
    """At most `max_pending` studies are admitted at once, which bounds the queue of every stage."""

    def __init__(self, drafter: Drafter, settings: Settings, metrics: Metrics) -> None:
        self.drafter = drafter
        self._template = settings.site_template()
        self.store = open_backend(settings, metrics)
        self.metrics = metrics
        self._cache = StudyCache(self.store, drafter.versions, drafter.devices["model"], metrics)
        self._hashing = Stage("hash", settings.decode_threads, metrics)
        self._reading = Stage("read", settings.decode_threads, metrics)
        self._encoding = Stage("encode", 1, metrics)
        self._detecting = Stage("detect", settings.max_pending, metrics)
        self._composing = Stage("compose", 2, metrics)
        batch = settings.max_batch or drafter.encoder.batch
        self._batcher = Batcher(self._encode_batch, self._encoding, batch)
        self._pending = 0
        self._max_pending = settings.max_pending
        devices = {f"{part}_device": device for part, device in drafter.devices.items()}
        metrics.build.info(drafter.versions.model_dump() | devices)
        metrics.capacity.set(settings.max_pending)
        metrics.pending.set_function(lambda: self._pending)
        metrics.cache_up.set_function(lambda: self.store.up)

    async def draft(
        self,
        files: Sequence[bytes],
        options: Options,
        consult: Callable[[Exam], Awaitable[Context]] | None = None,
    ) -> Drafted:
        """Draft one study. Raises RefusalError, TryAgainError or OverloadedError."""

        async def hear(exam: Exam) -> tuple[Context, Answers]:
            context = await consult(exam) if consult else Context()
            return context, await self._ask(exam, files, context.documents)

        with self._admitted():
            try:
                exam, encode = await self._read(files)
            except RefusalError:
                whose = await self._hashing.run(lambda: read_identity(files[0]) if files else None)
                self.metrics.scanners.refused(whose)
                raise
            hearing = asyncio.create_task(hear(exam))  # while the networks run
            try:
                encodings = await encode()
                context, answers = await hearing
            finally:
                hearing.cancel()
            warnings = (*exam.warnings, *context.warnings)
            exam = replace(exam, identity=context.identity or exam.identity, warnings=warnings)
            completed = self._completed(options, context.prior)
            report = await self._composing.run(
                lambda: self.drafter.compose(exam, encodings, completed, answers=answers)
            )
        if not (overrules_model(options) or options.detected):
            soon = asyncio.get_running_loop().call_soon  # once the answer is on its way
            soon(self.metrics.count, report)
            soon(self.metrics.scanners.drafted, exam.identity, report.findings)
        away = tuple(name for name in answers.missing if name in self.drafter.detectors.services)
        return Drafted(report, exam, context.prior, options, away)

    async def compare(self, report: Report, options: Options, context: Context) -> Report:
        """A draft with another prior, or with none, when its films are no longer at hand."""
        completed = self._completed(options, context.prior)
        kept = (warning for warning in report.warnings if warning.code != "prior_unavailable")
        warnings = tuple(dict.fromkeys((*kept, *context.warnings)))
        report = report.model_copy(update={"warnings": warnings})
        return await self._composing.run(lambda: self.drafter.with_prior(report, completed))

    async def retrieve(self, files: Sequence[bytes], query: Query) -> Retrieval:
        """Search the bank with one study. Raises RefusalError or OverloadedError."""
        return await self.examine(files, partial(self.drafter.search, query=query))

    async def examine(
        self, files: Sequence[bytes], job: Callable[[Exam, Sequence[Encoding]], Result]
    ) -> Result:
        """What `job` makes of a study once it is read and encoded. No metric counts it."""
        with self._admitted():
            exam, encode = await self._read(files)
            encodings = await encode()
            return await self._composing.run(lambda: job(exam, encodings))

    def check_capacity(self) -> None:
        """Raise OverloadedError if no further study would be admitted now."""
        if self._pending >= self._max_pending:
            raise OverloadedError

    async def aclose(self) -> None:
        """Release threads and connections."""
        stages = self._hashing, self._reading, self._encoding, self._detecting, self._composing
        for stage in stages:
            stage.close()
        await self.store.close()

    @contextmanager
    def _admitted(self) -> Iterator[None]:
        self.check_capacity()
        self._pending += 1
        try:
            yield
        finally:
            self._pending -= 1

    def _completed(self, options: Options, prior: Prior | None) -> Options:
        added: dict[str, object] = {"template": options.template or self._template}
        if prior:
            added.update(prior_report=prior.text, prior_date=prior.date, prior_id=prior.report_id)
        return options.model_copy(update=added)

    async def _read(
        self, files: Sequence[bytes]
    ) -> tuple[Exam, Callable[[], Awaitable[Sequence[Encoding]]]]:
        """The exam, and what to await for its encodings. Both come from the cache if they can."""
        key = await self._hashing.run(lambda: self._cache.key(files))
        if known := await self._cache.get(key):
            exam = await self._hashing.run(lambda: known.outline.recall(files))
        else:
            exam = await self._reading.run(lambda: self.drafter.read(files))

        async def encode() -> Sequence[Encoding]:
            if known:
                return known.encodings
            encodings = await asyncio.gather(*(self._batcher.run(v.square) for v in exam.views))
            await self._cache.put(key, EncodedStudy(Outline.of(exam), encodings))
            return encodings

        return exam, encode

    async def _ask(self, exam: Exam, files: Sequence[bytes], documents: Sequence[bytes]) -> Answers:
        """Apart from the cache, which so never holds a draft that went without a detector."""
        if not (detectors := self.drafter.detectors):
            return NO_ANSWERS
        return await self._detecting.run(lambda: detectors.ask(exam, files, documents))

    def _encode_batch(self, squares: list[Square]) -> list[Encoding]:
        self.metrics.batch_size.observe(len(squares))
        return self.drafter.encode(squares)


def overrules_model(options: Options) -> bool:
    """Whether the states are the caller's, and so fit for neither metrics nor the worklist.

    A template changes only words, and a prior report or a detector's results are evidence.
    """
    return bool(options.settled) or options.sensitivity != "normal"
