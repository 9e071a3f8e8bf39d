"""That the benchmark runs and compares rightly. No speed is asserted."""

import pytest

from cxrdraft.errors import CxrdraftError
from cxrdraft.lab.bench.run import Benchmark, render


def test_every_part_runs(run, site, chest):
    parts = ("--large-bank", 20_000, "--soak", 40, "--agreement", "--stored-drafts", 200)
    printed = run("bench", chest, "--corpus", site, "--rounds", 1, *parts, "--json")
    bench = Benchmark.model_validate_json(printed)
    (film,) = bench.latency
    assert set(film.baseline_stages) == {"read", "encode", "search"}
    assert {"upload", "read", "encode", "compose"} <= film.stages.keys()
    assert (bench.large_bank.sentences, bench.large_bank.findings_lost) == (20_000, ())
    assert min(bench.large_bank.recall_at_10.values()) > 0.95
    assert (bench.store.drafts, bench.store.reviews) == (200, 10)
    assert min(bench.throughput.service_cpu, bench.throughput.overloaded, bench.save) > 0
    assert max(bench.soak) == 40
    assert bench.agreement["eight bits"].largest_change < 0.1
    assert bench.agreement["reduced JPEG 2000"].largest_change < 0.03
    assert bench.agreement["reduced JPEG 2000"].largest_change > 0, "nothing was reduced"
    assert "times faster than the baseline" in render(bench)


def test_the_baseline_needs_dicom(run, site):
    with pytest.raises(CxrdraftError, match="not DICOM"):
        run("bench", site / "0.png")
