"""The loop that takes jobs of one kind from the queue until it is cancelled."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress

from cxrdraft.errors import CxrdraftError, RefusalError
from cxrdraft.exchange.transport.peers import PeerError
from cxrdraft.service.http.problems import OverloadedError
from cxrdraft.service.monitoring.metrics import Metrics
from cxrdraft.store.database import StoreUnavailableError
from cxrdraft.store.jobs import Job, Queue

log = logging.getLogger(__name__)

_POLL_S = 0.5
_OUTAGE_S = 2.0

Handler = Callable[[Job], Awaitable[None]]


class Workers:
    """Loops that run from now until they are stopped."""

    def __init__(self, loops: Iterable[Coroutine[object, object, None]]) -> None:
        self._tasks = [asyncio.create_task(loop) for loop in loops]

    async def stop(self) -> None:
        """Cancel each, and wait until it has given back its job."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


async def work(queue: Queue, kind: str, handle: Handler, metrics: Metrics) -> None:
    """`handle` completes its job. If it raises, the job is tried again, or parked if in vain."""
    for outcome in ("done", "retried", "parked"):
        metrics.jobs.labels(kind, outcome)
    while True:
        try:
            if job := await asyncio.to_thread(queue.claim, kind):
                if outcome := await _attempt(queue, job, handle):
                    metrics.jobs.labels(kind, outcome).inc()
            else:
                await asyncio.sleep(_POLL_S)
        except StoreUnavailableError as error:
            log.warning("%s", error)
            await asyncio.sleep(_OUTAGE_S)
        except Exception:  # a bug, but studies already acknowledged depend on this loop
            log.exception("the queue failed", extra={"step": kind})
            await asyncio.sleep(_OUTAGE_S)


async def _attempt(queue: Queue, job: Job, handle: Handler) -> str:
    """How it ended; blank if it does not count as an attempt."""
    context = {"step": job.kind, "attempt": job.attempts}
    heartbeat = asyncio.create_task(_renew(queue, job))
    try:
        await handle(job)
    except OverloadedError:
        await asyncio.to_thread(queue.release, job, 0)
        await asyncio.sleep(_POLL_S)
        return ""
    except asyncio.CancelledError:
        with suppress(StoreUnavailableError):
            await asyncio.to_thread(queue.release, job, 0)
        raise
    except CxrdraftError as error:
        detail = error.detail if isinstance(error, PeerError) else str(error)
        if isinstance(error, RefusalError) or (isinstance(error, PeerError) and error.lasting):
            log.error("%s It is parked.", error, extra=context)
            await asyncio.to_thread(queue.park, job, detail)
            return "parked"
        log.warning("%s It will be tried again.", error, extra=context)
        await asyncio.to_thread(queue.failed, job, detail)
        return "retried"
    except Exception as error:
        log.exception("a job failed, and will be tried again", extra=context)
        await asyncio.to_thread(queue.failed, job, f"A bug, {type(error).__name__}: see the log.")
        return "retried"
    finally:
        heartbeat.cancel()
    return "done"


async def _renew(queue: Queue, job: Job) -> None:
    while True:
        await asyncio.sleep(queue.lease / 3)
        with suppress(StoreUnavailableError):
            await asyncio.to_thread(queue.renew, job)
