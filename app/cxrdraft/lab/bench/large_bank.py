"""A bank far larger than any at hand, made up from a real one, and what its search loses."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np

from cxrdraft.drafting.gate import supports
from cxrdraft.findings.zones import affirmed
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.exam.study import Exam
from cxrdraft.language import read_sentence
from cxrdraft.pipeline import Drafter
from cxrdraft.reports.requests import Options
from cxrdraft.retrieval.bank import Bank
from cxrdraft.retrieval.index import Hits
from cxrdraft.retrieval.search import BANK_EFFORT, GROUP_EFFORT, Search, places, places_of
from cxrdraft.retrieval.torch_scanner import TorchScanner

Seen = tuple[Exam, Sequence[Encoding]]

_RARE = 30  # sentences
_HITS = 10


def enlarge(bank: Bank, dimensions: int, sentences: int) -> Bank:
    """Copies of the bank's sentences, each with a new vector. Rare findings get no copies.

    A copy lies as far from its original, and in the same directions, as a real sentence lies
    from the mean of its group.
    """
    random, counts = np.random.default_rng(0), bank.composition()
    entries = [replace(entry, reading=read_sentence(entry.text)) for entry in bank.entries]
    rows, group_of = bank.index.rows()
    vectors, sizes = rows[:, :dimensions], np.bincount(group_of)
    means = np.array([vectors[group_of == group].mean(0) for group in range(len(sizes))])
    offsets = (vectors - means[group_of])[sizes[group_of] > 1]
    mixing = (np.linalg.qr(offsets, mode="r") / np.sqrt(len(offsets))).astype(np.float32)
    common = [all(counts[name] > _RARE for name in affirmed(e.reading)) for e in entries]
    parents = random.choice(np.flatnonzero(common), max(0, sentences - len(entries)))
    copies = random.standard_normal((len(parents), len(mixing)), np.float32) @ mixing
    copies += vectors[parents]
    copies /= np.linalg.norm(copies, axis=1, keepdims=True)
    entries += [entries[parent] for parent in parents.tolist()]
    return Bank.of(bank.manifest, entries, np.vstack([vectors, copies]), bank.reports)


def recalls(drafter: Drafter, films: Sequence[Seen]) -> dict[str, float]:
    """Recall@10 against exact search: on each supported group, and by zone in the whole bank."""
    bank = drafter.bank
    exact = copy(bank.index)
    exact.scanner = TorchScanner(*bank.index.rows(), "cpu")
    shares: dict[str, list[float]] = {"group": [], "zone": []}
    for exam, encodings in films:
        evidence = drafter.weigh(exam, encodings, Options())
        groups = Search(bank).passing(partial(supports, evidence.findings))
        searches = {
            "group": (
                places_of(bank.groups.readings(groups), evidence),
                groups[:, None],
                GROUP_EFFORT,
            ),
            "zone": (
                places("zone", *evidence.film),
                np.arange(len(bank.groups.all))[None],
                BANK_EFFORT,
            ),
        }
        for kind, (at, among, effort) in searches.items():
            asked = (np.array([p.query for p in at]), _HITS, among, effort, kind == "group")
            true = exact.search(*asked)
            shares[kind] += map(recall, bank.index.search(*asked), true)
    return {kind: float(np.mean(values)) for kind, values in shares.items()}


def recall(found: Hits, true: Hits) -> float:
    """The share of the true hits that were found."""
    return len(dict(found).keys() & dict(true).keys()) / len(true)


def worded(drafter: Drafter, films: Sequence[Seen]) -> set[tuple[int, str]]:
    """The films and findings that get a quotation when each finding in turn is called present."""
    return {
        (number, name)
        for number, film in enumerate(films)
        for name in drafter.model.calibration.findings
        for sentence in drafter.compose(*film, Options(settled={name: "present"})).sections.findings
        if name in sentence.affirms and sentence.score is not None
    }
