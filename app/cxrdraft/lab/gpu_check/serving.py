"""The encoder and the two indexes on a device."""

import copy
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import faiss
import numpy as np

from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.ensemble import Ensemble
from cxrdraft.inference.exam.study import Exam
from cxrdraft.inference.preprocess import Square
from cxrdraft.lab.gpu_check.check import Check
from cxrdraft.pipeline import Drafter
from cxrdraft.reports.requests import Options

log = logging.getLogger(__name__)

_HITS = 10
_THREADS = 8


def check_encoder(cpu: Drafter, exam: Exam, device: str) -> Iterator[Check]:
    """Every network in torch on the device, against ONNX Runtime and against itself."""
    config = cpu.model.config.model_copy(update={"eight_bits": False})
    in_floats = Ensemble(replace(cpu.model, config=config), "cpu")
    encoder = Ensemble(cpu.model, device, in_torch=True)
    count = encoder.batch + 3  # a whole batch, and part of another
    squares = [_shifted(exam.views[0].square, by) for by in range(count)]
    ours, theirs = encoder.encode(squares), in_floats.encode(squares)

    def probabilities(encoding: Encoding) -> list[float]:
        findings = cpu.weigh(exam, [encoding], Options()).findings
        return [finding.probability or 0 for finding in findings.values()]

    moved = np.subtract(probabilities(ours[0]), probabilities(theirs[0]))
    limit = 0.03 if config.detectors else 0.01  # the CPU has those in eight bits
    yield Check("encoder, largest change of a probability", abs(moved).max(), limit)
    pairs = list(zip(ours, theirs, strict=True))
    patches = np.max([abs(a.patches - b.patches).max() for a, b in pairs])
    yield Check("encoder, largest change in a patch's vector", float(patches), 0.02)
    maps = np.max([abs(a.maps - b.maps).mean() for a, b in pairs])
    yield Check("encoder, mean change in the findings' maps", float(maps), 0.06)
    with ThreadPoolExecutor(_THREADS) as threads:
        alone = threads.map(lambda one: encoder.encode([one])[0], squares)
        unlike = sum(a.to_bytes() != b.to_bytes() for a, b in zip(ours, alone, strict=True))
    yield Check("encoder, films that differ in a batch and from several threads", unlike, 0)


def _shifted(square: Square, by: int) -> Square:
    """Another film for each network."""
    shown = tuple(_shifted(each, by) for each in square.for_detectors)
    return Square(np.roll(square.pixels, by), square.crop, shown)


def check_index(cpu: Drafter, exam: Exam, device: str, with_faiss: bool) -> Iterator[Check]:
    """A film's patches among every third assertion group, against plain arithmetic."""
    name = f"index in {'FAISS' if with_faiss else 'torch'}"
    if with_faiss and device != "cpu" and not faiss.get_num_gpus():
        log.warning("Not checked: the %s, which `make install-gpu` brings.", name)
        return
    index = copy.copy(cpu.bank.index)
    index.move_to(device, with_faiss)
    queries = cpu.encode([exam.views[0].square])[0].patches.astype(np.float32)
    rows, group_of = index.rows()
    among = np.arange(0, len(index.cells), 3)
    allowed = np.isin(group_of, among)
    exact = queries @ rows[allowed, : queries.shape[1]].T
    best = -np.sort(-exact)[:, :_HITS]
    hits = np.array(index.search(queries, _HITS, among[None], len(rows)))
    yield Check(f"{name}, largest change of a score", abs(hits[..., 1] - best).max(), 0.002)
    yield Check(f"{name}, hits outside their groups", (~allowed[hits[..., 0].astype(int)]).sum(), 0)
