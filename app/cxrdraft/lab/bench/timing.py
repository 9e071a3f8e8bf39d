"""Latency, throughput and memory of a running service."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from statistics import median

from cxrdraft.errors import CxrdraftError
from cxrdraft.lab.bench.baseline import Baseline
from cxrdraft.lab.bench.replica import Replica, post, unseen
from cxrdraft.pipeline import Drafter
from cxrdraft.reports.value import Value

_CLIENTS = 16
_CROWD = 128  # twice what the service admits
_OVERLOAD_SECONDS = 0.7  # for each round
_BLOCKS = 3
_SETTLE_SECONDS = 0.3  # for the other side's threads to stop spinning


class Latency(Value):
    """One film, in milliseconds. Totals are medians; the service's stages are means."""

    film: str
    megabytes: float
    baseline: float
    baseline_stages: dict[str, float]
    uncached: float
    stages: dict[str, float]
    cached: float


class Throughput(Value):
    """Films a second, and CPU milliseconds a film.

    `overloaded` is with more clients than are admitted, of which `refused` get a 503 each second.
    The bare encoder has the better of one caller and two.
    """

    clients: int = _CLIENTS
    service: float
    overloaded: float
    refused: float
    bare_encoder: float
    service_cpu: float
    bare_encoder_cpu: float


def latency(name: str, file: bytes, replica: Replica, baseline: Baseline, rounds: int) -> Latency:
    """The two take turns in blocks, so that a change in the machine's load meets both."""
    plain, uncached, cached, spent = [], [], [], []
    with replica.connect() as connection:
        post(connection, file)
        baseline.run(file)
        for _ in range(_BLOCKS):
            plain += [baseline.run(file) for _ in range(max(1, rounds // 3))]
            time.sleep(_SETTLE_SECONDS)
            before = replica.stage_ms()
            uncached += [post(connection, unseen(file)) for _ in range(rounds)]
            spent.append({k: ms - before[k] for k, ms in replica.stage_ms().items()})
            cached += [post(connection, file) for _ in range(rounds)]
    return Latency(
        film=name,
        megabytes=len(file) / 1e6,
        baseline=median(sum(run.values()) for run in plain),
        baseline_stages={stage: median(run[stage] for run in plain) for stage in plain[0]},
        uncached=median(uncached),
        stages={stage: sum(s[stage] for s in spent) / len(uncached) for stage in spent[0]},
        cached=median(cached),
    )


def throughput(pngs: Sequence[bytes], replica: Replica, drafter: Drafter, each: int) -> Throughput:
    """Every client sends `each` uncached films, one after another."""
    batch = [drafter.read(pngs[:1]).views[0].square] * drafter.encoder.batch

    def encode(_: int) -> None:
        for _ in range(2 * each):
            drafter.encode(batch)

    def per_film(
        work: Callable[[int], None], workers: int, films: int, cpu: Callable[[], float]
    ) -> tuple[float, float]:
        before = cpu()
        rate = _rate(work, workers) * films
        return rate, (cpu() - before) * 1000 / (workers * films)

    send = partial(_send, pngs, replica, each)
    bare, served = [], []
    for _ in range(_BLOCKS):
        tries = [per_film(encode, n, 2 * each * len(batch), time.process_time) for n in (1, 2)]
        bare.append((max(rate for rate, _ in tries), min(cpu for _, cpu in tries)))
        served.append(per_film(send, _CLIENTS, each, replica.cpu_seconds))
    overloaded, refused = _overloaded(pngs, replica, each * _OVERLOAD_SECONDS)
    return Throughput(
        overloaded=overloaded,
        refused=refused,
        service=median(rate for rate, _ in served),
        bare_encoder=median(rate for rate, _ in bare),
        service_cpu=median(cpu for _, cpu in served),
        bare_encoder_cpu=median(cpu for _, cpu in bare),
    )


def soak(pngs: Sequence[bytes], replica: Replica, requests: int) -> dict[int, float]:
    """Memory in MB after each tenth of so many uncached requests."""
    each, memory = max(1, round(requests / 40)), {}
    for tenth in range(1, 11):
        _rate(partial(_send, pngs, replica, each), 4)
        memory[tenth * each * 4] = replica.memory_mb()
    return memory


def _overloaded(pngs: Sequence[bytes], replica: Replica, seconds: float) -> tuple[float, float]:
    """Drafts and refusals a second, from clients that come back when Retry-After says."""
    end, statuses = time.perf_counter() + seconds, list[int]()

    def insist(client: int) -> None:
        time.sleep(client / _CROWD)
        with replica.connect() as connection:
            while time.perf_counter() < end:
                connection.request("POST", "/report", unseen(pngs[len(statuses) % len(pngs)]))
                response = connection.getresponse()
                response.read()
                statuses.append(response.status)
                time.sleep(float(response.headers.get("retry-after", 0)))

    elapsed = _CROWD / _rate(insist, _CROWD)
    if others := set(statuses) - {200, 503}:
        raise CxrdraftError(f"Past its capacity, the service answered {min(others)}.")
    return statuses.count(200) / elapsed, statuses.count(503) / seconds


def _send(pngs: Sequence[bytes], replica: Replica, count: int, client: int) -> None:
    with replica.connect() as connection:
        for png in islice(cycle(pngs), client * count, (client + 1) * count):
            post(connection, unseen(png))


def _rate(work: Callable[[int], None], workers: int) -> float:
    """Calls a second, with one call by each worker."""
    start = time.perf_counter()
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(work, range(workers)))
    return workers / (time.perf_counter() - start)
