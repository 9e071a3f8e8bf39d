"""The gauges that have to be read from the database."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from cxrdraft.service.monitoring.metrics import Metrics
from cxrdraft.store.database import StoreFullError, StoreUnavailableError, check_writable
from cxrdraft.store.jobs import DETECT, DRAFT, PRIOR, count_jobs

_PATIENCE_SECONDS = 2


@dataclass(frozen=True)
class _State:
    up: bool = False
    full: bool = False
    waiting: Mapping[str, int] = field(default_factory=dict)
    parked: Mapping[str, int] = field(default_factory=dict)


class Backlog:
    """One query at a time, waited for only briefly: a hung database must not hang /metrics."""

    def __init__(self, database: sa.Engine, destinations: Sequence[str], metrics: Metrics) -> None:
        self._database = database
        self._none = dict.fromkeys((DRAFT, PRIOR, DETECT, *destinations), 0)
        self._metrics = metrics
        self._asking: asyncio.Task[_State] | None = None

    async def refresh(self) -> None:
        """Bring the gauges up to date."""
        if self._asking is None or self._asking.done():
            self._asking = asyncio.create_task(asyncio.to_thread(self._ask))
        done, _ = await asyncio.wait([self._asking], timeout=_PATIENCE_SECONDS)
        state, metrics = done.pop().result() if done else _State(), self._metrics
        metrics.store_up.set(state.up)
        metrics.store_full.set(state.full)
        for gauge, counts in ((metrics.backlog, state.waiting), (metrics.parked, state.parked)):
            gauge.clear()
            for kind, count in counts.items():
                gauge.labels(kind).set(count)

    def _ask(self) -> _State:
        state = _State()
        try:
            waiting, parked = (self._none | count_jobs(self._database, p) for p in (False, True))
            state = _State(waiting=waiting, parked=parked)
            check_writable(self._database)
        except StoreUnavailableError as error:
            return replace(state, full=isinstance(error, StoreFullError))
        return replace(state, up=True)
