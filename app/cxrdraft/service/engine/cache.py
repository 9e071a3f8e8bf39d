"""What the encoder made of a study, by the content of its files. No pixel or tag is kept."""

from collections.abc import Sequence

from blake3 import blake3

from cxrdraft.inference import preprocess
from cxrdraft.inference.outline import EncodedStudy
from cxrdraft.reports.report import Versions
from cxrdraft.service.engine.cache_backends import CacheBackend
from cxrdraft.service.monitoring.metrics import Metrics

_FORMAT = 1
_SEAL_BYTES = 32


class StudyCache:
    """Each value is sealed with a digest of itself and its key, so a damaged one is a miss."""

    def __init__(
        self, store: CacheBackend, versions: Versions, device: str, metrics: Metrics
    ) -> None:
        self._store = store
        self._metrics = metrics
        # A GPU rounds otherwise than a CPU, and a draft must not depend on who filled the cache.
        parts = (versions.service, versions.model, preprocess.VERSION, device.partition(":")[0])
        self._prefix = ":".join(map(str, ("cxrdraft", _FORMAT, *parts, "")))
        for result in ("hit", "miss", "corrupt"):
            metrics.cache.labels(result)

    def key(self, files: Sequence[bytes]) -> str:
        """It takes milliseconds, so call it off the event loop."""
        digests = (blake3(file, max_threads=blake3.AUTO).digest() for file in files)
        return self._prefix + blake3(b"".join(digests)).hexdigest()

    async def get(self, key: str) -> EncodedStudy | None:
        """What was put under this key, if it is there and whole."""
        with self._metrics.stage_seconds.labels("cache").time():
            value = await self._store.get(key)
        known = None if value is None else _unseal(key, value)
        result = "miss" if value is None else "corrupt" if known is None else "hit"
        self._metrics.cache.labels(result).inc()
        return known

    async def put(self, key: str, sight: EncodedStudy) -> None:
        """Remember a study, if the store will have it."""
        payload = sight.to_bytes()
        await self._store.put(key, _seal(key, payload) + payload)


def _seal(key: str, payload: bytes) -> bytes:
    return blake3(key.encode() + payload).digest()


def _unseal(key: str, value: bytes) -> EncodedStudy | None:
    seal, payload = value[:_SEAL_BYTES], value[_SEAL_BYTES:]
    if seal != _seal(key, payload):
        return None
    try:
        return EncodedStudy.from_bytes(payload)
    except ValueError:  # written by a release with another layout
        return None
