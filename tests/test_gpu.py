"""`cxrdraft check-gpu`: on a GPU where there is one, and always with the CPU in its place."""

import numpy as np
import pytest
from typer.testing import CliRunner

from cxrdraft import CxrdraftError, Drafter, cli
from cxrdraft.cli import bench
from cxrdraft.inference.runtime.devices import choose_device
from cxrdraft.lab.gpu_check import serving, training
from cxrdraft.retrieval.torch_scanner import TorchScanner

needs_gpu = pytest.mark.skipif(choose_device("auto") == "cpu", reason="needs a CUDA device")


def check(*arguments):
    return CliRunner().invoke(cli.build(), ["check-gpu", *arguments])


@pytest.fixture
def benchmarks(monkeypatch):
    asked = []
    monkeypatch.setattr(bench, "command", lambda **options: asked.append(options["device"]))
    return asked


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_every_part_agrees_and_the_benchmark_follows(device, benchmarks):
    result = check("--device", device)
    assert result.exit_code == 0, result.output
    for part in ("encoder", "index in torch", "training"):
        assert f"ok     {part}" in result.stdout
    assert benchmarks == [device]


def test_a_wrong_answer_and_a_crash_each_fail_and_hide_nothing(monkeypatch, benchmarks):
    def crash(*_):
        raise RuntimeError("no C compiler")

    scan = TorchScanner.scan
    monkeypatch.setattr(
        TorchScanner,
        "scan",
        lambda self, queries, k, among, effort: scan(self, queries, k, np.abs(among - 1), effort),
    )
    monkeypatch.setattr(serving, "Ensemble", crash)
    monkeypatch.setattr(training, "finetune", crash)
    result = check("--device", "cpu")
    assert isinstance(result.exception, CxrdraftError) and not benchmarks
    lines = [line.partition(",")[0] for line in result.stdout.splitlines()]
    assert lines == [
        "FAILED encoder",
        *["ok     index in FAISS"] * 2,
        *["FAILED index in torch"] * 2,
        "FAILED training",
    ]


@needs_gpu
def test_both_parts_move():
    assert Drafter.load(device="cuda").devices == {"model": "cuda", "index": "cuda"}
