"""One run of the benchmark, and its tables."""

import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Literal

from cxrdraft.errors import CxrdraftError, RefusalError
from cxrdraft.evaluation.films import read_films
from cxrdraft.evaluation.selection import Cohort, sample
from cxrdraft.evaluation.tables import table
from cxrdraft.imaging import read_identity, read_radiograph
from cxrdraft.inference.runtime.devices import cpu_threads
from cxrdraft.lab.bench import large_bank, large_store, timing
from cxrdraft.lab.bench.agreement import Agreement, agreement
from cxrdraft.lab.bench.baseline import Baseline
from cxrdraft.lab.bench.offers import OfferLatency, offer_latency
from cxrdraft.lab.bench.replica import Replica, launched, post, unseen
from cxrdraft.lab.bench.saves import save_latency
from cxrdraft.pipeline import Drafter
from cxrdraft.reports.report import Versions
from cxrdraft.reports.value import Value

_SMALL = 256
_SMALL_FILMS = 48
_SEARCHED_FILMS = 12


@dataclass(frozen=True)
class Plan:
    """What to measure. A `large_bank`, `stored_drafts` or `soak` of 0 is left out."""

    films: Sequence[Path]
    index: Path | None
    selection: Cohort | None
    rounds: int
    large_bank: int
    soak: int
    agreement: bool
    stored_drafts: int = 0


class LargeBank(Value):
    """Latency is that of the first film, uncached, in milliseconds."""

    sentences: int
    latency: float
    default_latency: float
    offer: OfferLatency
    recall_at_10: dict[str, float]
    findings_lost: tuple[str, ...]
    start_seconds: float
    memory_mb: float


class Benchmark(Value):
    """`save` is in milliseconds. `soak` is memory in MB by the number of requests so far."""

    format: Literal[1] = 1
    versions: Versions
    devices: dict[str, str]
    threads: int
    start_seconds: float
    memory_mb: float
    latency: tuple[timing.Latency, ...]
    save: float
    throughput: timing.Throughput
    large_bank: LargeBank | None
    store: large_store.LargeStore | None
    soak: dict[int, float]
    agreement: dict[str, Agreement]


def run(plan: Plan, drafter: Drafter) -> Benchmark:
    """Serve `drafter`'s model and bank from a second process, and measure it from this one."""
    files = {path.name: path.read_bytes() for path in plan.films}
    for name, file in files.items():
        if read_identity(file) is None:
            raise CxrdraftError(f"{name} is not DICOM, which is all that the baseline reads.")
    pngs = _small_pngs(plan, drafter, [*files.values()])
    baseline = Baseline(drafter.bank.index.rows()[0][:, : drafter.model.config.dimensions].copy())
    with launched(_arguments(drafter, plan.index)) as replica:
        latency = [timing.latency(*film, replica, baseline, plan.rounds) for film in files.items()]
        save = save_latency(replica, next(iter(files.values())), 3 * plan.rounds)
        throughput = timing.throughput(pngs, replica, drafter, plan.rounds)
        memory = replica.memory_mb()
        large = _large_bank(plan, drafter, replica, pngs) if plan.large_bank else None
        soak = timing.soak(pngs, replica, plan.soak) if plan.soak else {}
    count = plan.stored_drafts
    store = large_store.measure(drafter.draft(pngs[0]), count) if count else None
    return Benchmark(
        versions=drafter.versions,
        devices=drafter.devices,
        threads=cpu_threads(),
        start_seconds=replica.start_seconds,
        memory_mb=memory,
        latency=tuple(latency),
        save=save,
        throughput=throughput,
        large_bank=large,
        store=store,
        soak=soak,
        agreement=agreement(plan.selection, drafter) if plan.agreement and plan.selection else {},
    )


def render(bench: Benchmark) -> str:
    """As Markdown."""
    rate, large = bench.throughput, bench.large_bank
    blocks = [
        f"Model {bench.versions.model} on {bench.devices['model']}, {bench.threads} threads. "
        f"Start: {bench.start_seconds:.1f} s. Memory after the load: {bench.memory_mb:.0f} MB.",
        table(["", *(film.film for film in bench.latency)], _latency_rows(bench.latency)),
        f"A reader's save: {bench.save:.1f} ms, which is "
        f"{bench.save / bench.latency[0].cached:.2f} times a cached draft.",
        f"{rate.clients} clients, small PNGs: {rate.service:.1f} films/s, which is "
        f"{rate.service / rate.bare_encoder:.0%} of the bare encoder's {rate.bare_encoder:.1f}.",
        f"Past capacity, with {rate.refused:.0f} refusals/s: {rate.overloaded:.1f} films/s, "
        f"which is {rate.overloaded / rate.service:.0%} of that.",
        f"CPU time a draft: {rate.service_cpu:.1f} ms, which is "
        f"{rate.service_cpu / rate.bare_encoder_cpu:.2f} times the bare encoder's "
        f"{rate.bare_encoder_cpu:.1f}.",
        _store_table(bench.store) if bench.store else "",
        table(["large bank", ""], [*large.model_dump().items()]) if large else "",
        table(["requests", "MB"], [(count, round(mb)) for count, mb in bench.soak.items()]),
        table(
            ["fast path", *Agreement.model_fields],
            [(n, *(f"{v or 0:.4f}" for _, v in a)) for n, a in bench.agreement.items()],
        ),
    ]
    return "\n\n".join(filter(None, blocks))


def _latency_rows(films: Sequence[timing.Latency]) -> list[list[str]]:
    def column(film: timing.Latency) -> Mapping[str, float]:
        return {
            "MB": film.megabytes,
            "baseline, ms": film.baseline,
            **{f"baseline: {stage}": ms for stage, ms in film.baseline_stages.items()},
            "uncached, ms": film.uncached,
            **{f"uncached: {stage}": ms for stage, ms in film.stages.items()},
            "neither encoder nor upload": film.uncached
            - film.stages["encode"]
            - film.stages["upload"],
            "cached, ms": film.cached,
            "times faster than the baseline": film.baseline / film.uncached,
            "times faster when cached": film.uncached / film.cached,
        }

    columns = [column(film) for film in films]
    return [[name, *(f"{values[name]:.2f}" for values in columns)] for name in columns[0]]


def _store_table(store: large_store.LargeStore) -> str:
    rows = {
        "worklist, first page": store.first_page,
        "worklist, last page": store.last_page,
        "search by name": store.search,
        f"reviews stats, of {store.reviews:,}": store.stats,
    }
    return table([f"{store.drafts:,} drafts", "ms"], [(n, f"{ms:.1f}") for n, ms in rows.items()])


def _arguments(drafter: Drafter, index: Path | None) -> list[str]:
    bank = ["--index", str(index)] if index else []
    return ["--model", str(drafter.model.location), "--device", drafter.devices["model"], *bank]


def _small_pngs(plan: Plan, drafter: Drafter, files: Sequence[bytes]) -> list[bytes]:
    """The corpus's films or, without one, those given."""

    def small(file: bytes) -> bytes:
        picture = read_radiograph(file).picture()
        picture.resize((_SMALL, _SMALL)).save(png := io.BytesIO(), "PNG")
        drafter.read([png.getvalue()])
        return png.getvalue()

    pngs = []
    for study in sample(plan.selection.studies, _SMALL_FILMS) if plan.selection else ():
        with suppress(RefusalError):
            pngs.append(small(read_films(study)[0]))
    return pngs or [small(file) for file in files]


def _large_bank(plan: Plan, drafter: Drafter, default: Replica, pngs: Sequence[bytes]) -> LargeBank:
    bank = large_bank.enlarge(drafter.bank, drafter.model.config.dimensions, plan.large_bank)
    large, file = Drafter(drafter.model, bank, drafter.encoder), plan.films[0].read_bytes()
    exams = [drafter.read([png]) for png in pngs[:_SEARCHED_FILMS]]
    films = [(exam, drafter.encode([exam.views[0].square])) for exam in exams]
    lost = large_bank.worded(drafter, films) - large_bank.worded(large, films)
    with TemporaryDirectory() as folder:
        bank.save(Path(folder, "bank"))
        with launched(_arguments(drafter, Path(folder, "bank"))) as replica:
            with replica.connect() as one, default.connect() as other:
                turns = range(3 * plan.rounds)
                pairs = [(post(one, unseen(file)), post(other, unseen(file))) for _ in turns]
            offer = offer_latency(replica, file)
            memory = replica.memory_mb()
    return LargeBank(
        sentences=len(bank.entries),
        latency=median(pair[0] for pair in pairs),
        default_latency=median(pair[1] for pair in pairs),
        offer=offer,
        recall_at_10=large_bank.recalls(large, films),
        findings_lost=tuple(sorted({name for _, name in lost})),
        start_seconds=replica.start_seconds,
        memory_mb=memory,
    )
