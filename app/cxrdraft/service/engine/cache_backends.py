"""Where cached bytes are kept. A store may forget or fail at any time, and never raises."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from cachetools import TTLCache
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError, ResponseError

from cxrdraft.service.monitoring.metrics import Metrics
from cxrdraft.service.settings import MIB, Settings

log = logging.getLogger(__name__)


class CacheBackend(Protocol):
    """Bytes by key, for a limited time."""

    name: str
    up: bool

    async def get(self, key: str) -> bytes | None: ...

    async def put(self, key: str, value: bytes) -> None: ...

    async def close(self) -> None: ...


def open_backend(settings: Settings, metrics: Metrics) -> CacheBackend:
    """Redis if one is configured, else this process's memory."""
    if settings.redis_url is None:
        return MemoryBackend(settings.cache_mb * MIB, settings.cache_ttl_seconds)
    return RedisBackend(settings.redis_url.get_secret_value(), settings, metrics)


class MemoryBackend:
    """At most `size` bytes; the least recently used go first."""

    name = "memory"
    up = True

    def __init__(self, size: int, ttl: float) -> None:
        self._values: TTLCache[str, bytes] = TTLCache(size, ttl, getsizeof=len)

    async def get(self, key: str) -> bytes | None:
        return self._values.get(key)

    async def put(self, key: str, value: bytes) -> None:
        if len(value) <= self._values.maxsize:
            self._values[key] = value

    async def close(self) -> None:
        self._values.clear()


class RedisBackend:
    """Redis behind a circuit breaker.

    When a command goes unanswered, Redis is bypassed, and now and then one command finds out
    whether it is back. So an outage delays few requests, each by one timeout.
    """

    name = "redis"

    def __init__(self, url: str, settings: Settings, metrics: Metrics) -> None:
        # The one retry replaces a pooled connection that a restart of Redis has closed.
        self._redis = Redis.from_url(url, retry=Retry(NoBackoff(), 1))
        self._settings = settings
        self._errors = metrics.cache_errors
        self._next_try = 0.0
        self.up = True

    async def get(self, key: str) -> bytes | None:
        value = await self._ask(lambda: self._redis.get(key))
        return value if isinstance(value, bytes) else None

    async def put(self, key: str, value: bytes) -> None:
        await self._ask(lambda: self._redis.set(key, value, ex=self._settings.cache_ttl_seconds))

    async def close(self) -> None:
        await self._redis.aclose()

    async def _ask(self, command: Callable[[], Awaitable[Any]]) -> object:
        if not self.up:
            if time.monotonic() < self._next_try:
                return None
            self._put_off()
        try:
            async with asyncio.timeout(self._settings.redis_timeout_seconds):
                answer = await command()
        except ResponseError:  # full, read-only or a key of another type: the rest still works
            self._errors.labels("rejected").inc()
            answer = None
        except (RedisError, OSError) as error:
            self._errors.labels("timeout" if isinstance(error, TimeoutError) else "down").inc()
            if self.up:
                log.warning("Redis failed (%s): drafting without it", type(error).__name__)
            self.up = False
            self._put_off()
            return None
        if not self.up:
            log.info("Redis is back")
        self.up = True
        return answer

    def _put_off(self) -> None:
        self._next_try = time.monotonic() + self._settings.redis_retry_seconds
