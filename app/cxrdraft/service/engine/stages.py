"""Where blocking work runs: in threads of its own, away from the event loop."""

import asyncio
import contextvars
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from cxrdraft.service.monitoring.metrics import Metrics

Item = TypeVar("Item")
Result = TypeVar("Result")


class Stage:
    """A pool of threads for one kind of job, first come first served."""

    def __init__(self, name: str, threads: int, metrics: Metrics) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._seconds = metrics.stage_seconds.labels(name)
        self.depth = metrics.queue_depth.labels(name)

    async def run(self, job: Callable[[], Result]) -> Result:
        """Wait for a thread, and run `job` in it."""
        context = contextvars.copy_context()  # so that what the job logs has the request's id

        def timed() -> Result:
            with self._seconds.time():
                return context.run(job)

        with self.depth.track_inprogress():
            return await asyncio.wrap_future(self._pool.submit(timed))

    def close(self) -> None:
        """Drop the jobs that have not begun."""
        self._pool.shutdown(wait=False, cancel_futures=True)


class Batcher(Generic[Item, Result]):
    """Gives `work` together the items that arrived while it was busy.

    It never waits for a batch to fill, so a lone request pays nothing, and batches grow with load.
    """

    def __init__(
        self, work: Callable[[list[Item]], Sequence[Result]], stage: Stage, max_batch: int
    ) -> None:
        self._work = work
        self._stage = stage
        self._max_batch = max_batch
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def run(self, item: Item) -> Result:
        """The result of `work` for this item."""
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, future))
        self._stage.depth.inc()
        if self._worker is None or self._worker.done():
            # In a context of its own: the worker outlives the request that happens to start it.
            self._worker = asyncio.create_task(self._drain(), context=contextvars.Context())
        return await future

    async def _drain(self) -> None:
        while self._waiting:
            taken = self._waiting[: self._max_batch]
            del self._waiting[: self._max_batch]
            self._stage.depth.dec(len(taken))
            if wanted := [(item, future) for item, future in taken if not future.done()]:
                await self._settle(wanted)

    async def _settle(self, batch: list[tuple[Item, asyncio.Future[Result]]]) -> None:
        items = [item for item, _ in batch]
        futures = [future for _, future in batch]
        try:
            results = await self._stage.run(lambda: self._work(items))
            pairs = list(zip(futures, results, strict=True))
        except Exception as error:  # not hidden: it is raised again in every request of the batch
            for future in futures:
                if not future.done():
                    future.set_exception(error)
        else:
            for future, result in pairs:
                if not future.done():
                    future.set_result(result)
