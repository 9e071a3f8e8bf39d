"""The cache, in memory and in a real Redis that is made to fail in each way."""

import asyncio
import io
import signal

import pydicom
import pytest

from cxrdraft.service.engine.cache import StudyCache
from cxrdraft.service.engine.cache_backends import MemoryBackend
from cxrdraft.service.monitoring.metrics import Metrics
from serving import serving, until


@pytest.fixture
def cached(drafter, redis_server):
    """A service that is patient with Redis, as a busy test machine needs, and quick to retry."""
    patience = {"redis_timeout_seconds": 1, "redis_retry_seconds": 0.05}
    with serving(drafter, redis_url=redis_server.url, cache_ttl_seconds=600, **patience) as service:
        yield service


@pytest.fixture(scope="module")
def drafts(drafter, png, content):
    """Sends the film, and checks that its draft is the one that needs no cache."""
    expected = drafter.draft(png).model_dump(mode="json", exclude={"id", "created"})

    def drafts(service):
        assert content(service.client.post("/report", content=png)) == expected
        return service

    return drafts


def lookups(service, result):
    return service.metric("cxrdraft_cache_lookups_total", result=result)


def resumes(service, drafts):
    """Whether hits begin again, with nothing done but sending films."""
    before = lookups(service, "hit")
    until(lambda: lookups(drafts(service), "hit") > before)
    return service.client.get("/readyz").json()["cache"] == {"store": "redis", "up": True}


def test_without_redis_memory_serves(service, drafts):
    drafts(drafts(service))
    assert (lookups(service, "miss"), lookups(service, "hit")) == (1, 1)
    assert service.metric("cxrdraft_batch_size_sum") == 1


def test_one_uid_with_other_pixels_is_another_film(service, dicom, content):
    dataset = pydicom.dcmread(io.BytesIO(dicom))
    pixels = dataset.pixel_array[20:]
    dataset.Rows, dataset.PixelData = len(pixels), pixels.tobytes()
    dataset.save_as(other := io.BytesIO())
    first, second = (
        content(service.client.post("/report", content=file)) for file in (dicom, other.getvalue())
    )
    assert first["study"] == second["study"]
    assert first["findings"] != second["findings"]


def test_memory_is_bounded():
    async def scenario():
        store = MemoryBackend(size=25, ttl=60)
        for key, size in [("a", 10), ("b", 10), ("c", 10), ("huge", 26)]:
            await store.put(key, bytes(size))
        return [key for key in ("a", "b", "c", "huge") if await store.get(key)]

    assert asyncio.run(scenario()) == ["b", "c"]


def test_another_model_release_or_kind_of_device_has_other_keys(drafter, png):
    def key(device, **changed):
        versions = drafter.versions.model_copy(update=changed)
        return StudyCache(MemoryBackend(1, 1), versions, device, Metrics()).key([png])

    assert key("cuda:0") == key("cuda:1", index="another")
    assert len({key("cuda"), key("cpu"), key("cpu", model="b"), key("cpu", service="9")}) == 4


def test_a_hit_decodes_nothing_and_gives_the_same_study(hold, dicom, pngs, content):
    held = hold("read")
    held.release.set()
    files = [("file", file) for file in (b"no image", dicom, pngs[3], dicom)]
    with serving(held) as service:
        first, second = (content(service.client.post("/report", files=files)) for _ in range(2))
    assert first == second
    assert first["study"]["accession"] == "PRIVATE-ACC"
    skipped = [image["skipped"] for image in first["study"]["images"]]
    assert skipped == ["unsupported_format", None, "no_identity", "duplicate"]
    assert len(held.calls) == 1


def test_replicas_share_redis(drafter, redis_server, cached, drafts):
    drafts(cached)
    with serving(drafter, redis_url=redis_server.url, redis_timeout_seconds=30) as other:
        assert lookups(drafts(other), "hit") == 1
        assert other.metric("cxrdraft_batch_size_sum") == 0


def test_redis_holds_no_identifier_and_forgets(redis_server, cached, dicom):
    cached.client.post("/report?indication=PRIVATE", content=dicom).raise_for_status()
    (key,) = redis_server.client.keys()
    held = key + redis_server.client.get(key)
    assert b"PRIVATE" not in held and b"73737373" not in held
    assert pydicom.dcmread(io.BytesIO(dicom)).SOPInstanceUID.encode() not in held
    assert 0 < redis_server.client.ttl(key) <= 600


def test_the_same_pixels_carry_nothing_over_from_another_patient(cached, dicom):
    cached.client.post("/report", content=dicom)
    answer = cached.client.post("/report?format=hl7", content=dicom.replace(b"PRIVATE", b"ANOTHER"))
    assert "ANOTHER-ID" in answer.text and "PRIVATE" not in answer.text


def test_corrupt(redis_server, cached, drafts, pngs):
    drafts(cached)
    (key,) = redis_server.client.keys()
    value = redis_server.client.get(key)
    cached.client.post("/report", content=pngs[5])
    (other,) = set(redis_server.client.keys()) - {key}
    flipped = value[:-99] + bytes([value[-99] ^ 0x40]) + value[-98:]
    for count, damaged in enumerate([b"", value[:-2], flipped, redis_server.client.get(other)], 1):
        redis_server.client.set(key, damaged)
        assert lookups(drafts(cached), "corrupt") == count
        assert redis_server.client.get(key) == value
    redis_server.client.delete(key)
    redis_server.client.lpush(key, "another type")
    drafts(cached)
    assert redis_server.client.get(key) == value


def test_full(redis_server, cached, drafts):
    redis_server.client.config_set("maxmemory", 1)
    drafts(drafts(cached))
    assert cached.metric("cxrdraft_cache_errors_total", kind="rejected") >= 1
    assert redis_server.client.dbsize() == 0
    redis_server.client.config_set("maxmemory", 0)
    assert resumes(cached, drafts)


def test_slow(redis_server, cached, drafts):
    drafts(cached)
    redis_server.client.client_pause(60_000, all=False)  # writes wait; reads do not
    assert lookups(drafts(cached), "hit") == 1
    redis_server.client.client_unpause()
    redis_server.client.flushall()
    redis_server.client.client_pause(60_000, all=False)
    drafts(cached)
    assert cached.metric("cxrdraft_cache_errors_total", kind="timeout") == 1
    redis_server.client.client_unpause()
    assert resumes(cached, drafts)


def test_hung(redis_server, cached, drafts):
    drafts(cached)
    redis_server.process.send_signal(signal.SIGSTOP)
    assert drafts(cached).metric("cxrdraft_cache_up") == 0
    assert cached.client.get("/readyz").status_code == 200
    redis_server.process.send_signal(signal.SIGCONT)
    assert resumes(cached, drafts)


def test_only_the_first_request_waits_for_a_hung_redis(drafter, redis_server, drafts):
    redis_server.process.send_signal(signal.SIGSTOP)
    with serving(drafter, redis_url=redis_server.url, redis_retry_seconds=600) as service:
        drafts(drafts(drafts(service)))
        assert service.metric("cxrdraft_cache_errors_total") == 1


def test_gone_from_the_start_and_again_later(redis_server, cached, drafts):
    for _ in range(2):
        redis_server.kill()
        assert drafts(cached).metric("cxrdraft_cache_up") == 0
        redis_server.start()
        assert resumes(cached, drafts)


def test_a_password_that_changes(redis_server, cached, drafts):
    redis_server.client.config_set("requirepass", "changed")
    assert drafts(cached).metric("cxrdraft_cache_errors_total") >= 1
    redis_server.client.config_set("requirepass", "")
    assert resumes(cached, drafts)
