"""Does a pool with equally many sentences of each finding retrieve rare findings better?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
from scipy.stats import spearmanr

from cxrdraft.evaluation.bootstrap import Estimate, Floats, divide
from cxrdraft.evaluation.statement import family
from cxrdraft.evaluation.text import TextScores, score_texts
from cxrdraft.evaluation.truth import Flags, Truth
from cxrdraft.findings.zones import affirmed
from cxrdraft.lab.studies.retrievers import score_all, train_sentences
from cxrdraft.lab.studies.setting import Scope, Setting
from cxrdraft.language import read_sentence
from cxrdraft.pipeline import Drafter
from cxrdraft.reports.value import Value
from cxrdraft.retrieval.bank import Bank
from cxrdraft.retrieval.entries import Entry
from cxrdraft.retrieval.index import Numbers, Vectors
from cxrdraft.retrieval.pools import NO_FINDING, Pool, draw_pool, scaled_cap

DEPTH, AT = 10, 5
_DRAWS: dict[Pool, int] = {"original": 1, "balanced": 30, "random": 50}
_LOOSE_CAP = 100


class Curve(Value):
    """Micro figures for K from 1 to 10, as means over the pools of one kind."""

    recall: tuple[float, ...]
    precision: tuple[float, ...]
    f1: tuple[float, ...]


class Difference(Value):
    """Recall@5 of one finding. `random` is the mean and the middle 95% of the random pools."""

    original: float
    balanced: float
    random: Estimate
    beyond_random: Literal["above", "below", "within"]


class Pools(Value):
    """`curves` and `recall_at_5` go by retriever; `spearman` by kind of pool, then by pair."""

    format: Literal[1] = 1
    scope: Scope
    cap: int
    sizes: dict[str, int]
    curves: dict[str, dict[str, Curve]]
    recall_at_5: dict[str, dict[str, Difference]]
    spearman: dict[str, dict[str, float | None]]
    banks: dict[str, TextScores]


@dataclass(frozen=True)
class Retrieved:
    """One pool's results: recall, precision and F1 by K, and recall@5 by finding."""

    micro: Floats
    by_finding: Floats  # `truth.findings`, and then no finding


def study_pools(setting: Setting, cap: int | None = None) -> Pools:
    """Every retriever on every pool, and then the product's drafts from banks of such pools."""
    truth, sentences = setting.truth, train_sentences(setting)
    named = [
        frozenset(family(a) for a in reading.assertions if a.polarity == "affirmed")
        & frozenset(truth.findings)
        for reading in sentences.readings
    ]
    cap, labels = cap or scaled_cap(len(named)), truth.flags(named)
    pools = {k: [draw_pool(named, k, seed, cap) for seed in range(n)] for k, n in _DRAWS.items()}
    found = {
        retriever: {
            kind: [retrieve(scores, labels, pool, truth) for pool in drawn]
            for kind, drawn in pools.items()
        }
        for retriever, scores in score_all(setting, sentences).items()
    }
    return Pools(
        scope=setting.scope,
        cap=cap,
        sizes={kind: round(np.mean(list(map(len, drawn)))) for kind, drawn in pools.items()},
        curves={r: {kind: _curve(runs) for kind, runs in by.items()} for r, by in found.items()},
        recall_at_5={r: changes(by, (*truth.findings, NO_FINDING)) for r, by in found.items()},
        spearman={kind: agreement({r: by[kind] for r, by in found.items()}) for kind in pools},
        banks=_banks(setting, cap),
    )


def retrieve(scores: Vectors, labels: Flags, pool: Numbers, truth: Truth) -> Retrieved:
    """A film's K best sentences claim every finding that any of them affirms.

    A normal film counts as recalled if one of its five best affirms nothing.
    """
    best = np.argsort(-scores[:, pool], axis=1, kind="stable")[:, :DEPTH]
    allowed = np.isfinite(np.take_along_axis(scores[:, pool], best, 1))
    hits = labels[pool[best]] & allowed[..., None]
    claimed = np.logical_or.accumulate(hits, axis=1) & (truth.present | truth.absent)[:, None]
    right = claimed & truth.present[:, None]
    counts, calls = right.sum((0, 2)).astype(float), claimed.sum((0, 2)).astype(float)
    true = np.full(len(counts), float(truth.present.sum()))
    micro = np.array(
        [divide(counts, true), divide(counts, calls), divide(2 * counts, calls + true)]
    )
    plain = (allowed & ~hits.any(2))[:, :AT].any(1)
    recalled = np.append(right[:, :AT].any(1).sum(0), (plain & truth.normal).sum())
    cases = np.append(truth.present.sum(0), truth.normal.sum())
    return Retrieved(np.nan_to_num(micro), divide(recalled.astype(float), cases.astype(float)))


def changes(
    runs: Mapping[Pool, Sequence[Retrieved]], names: Sequence[str]
) -> dict[str, Difference]:
    """For each finding that the split has."""
    original, balanced, random = (np.array([r.by_finding for r in runs[kind]]) for kind in _DRAWS)
    found = {}
    for n in np.flatnonzero(np.isfinite(original[0])).tolist():
        spread = np.percentile(random[:, n], [2.5, 97.5])
        mean, low, high = np.round([balanced[:, n].mean(), *spread], 9)  # so that ties are ties
        found[names[n]] = Difference(
            original=original[0, n],
            balanced=mean,
            random=Estimate(value=random[:, n].mean(), low=low, high=high),
            beyond_random="above" if mean > high else "below" if mean < low else "within",
        )
    return found


def agreement(runs: Mapping[str, Sequence[Retrieved]]) -> dict[str, float | None]:
    """How alike each two retrievers rank the findings by recall@5, leaving out no finding."""
    recalls = {name: np.mean([r.by_finding[:-1] for r in rs], 0) for name, rs in runs.items()}
    known = {name: values[np.isfinite(values)] for name, values in recalls.items()}
    return {
        f"{a} / {b}": float(spearmanr(x, y).statistic) if np.ptp(x) and np.ptp(y) else None
        for (a, x), (b, y) in combinations(known.items(), 2)
    }


def _curve(runs: Sequence[Retrieved]) -> Curve:
    recall, precision, f1 = np.mean([run.micro for run in runs], 0).tolist()
    return Curve(recall=recall, precision=precision, f1=f1)


def _banks(setting: Setting, cap: int) -> dict[str, TextScores]:
    drafter, bank = setting.drafter, setting.drafter.bank
    entries = [Entry(e.text, read_sentence(e.text), e.uses, e.sources) for e in bank.entries]
    vectors = bank.index.rows()[0][:, : drafter.model.config.dimensions]
    labels = [affirmed(entry.reading) for entry in entries]
    kinds: dict[str, tuple[Pool, int]] = {
        "original": ("original", cap),
        f"balanced, cap {_LOOSE_CAP}": ("balanced", _LOOSE_CAP),
        f"balanced, cap {cap}": ("balanced", cap),
        f"random, cap {cap}": ("random", cap),
    }
    scores = {}
    for name, (kind, most) in kinds.items():
        pool = draw_pool(labels, kind, cap=most)
        part = Bank.of(bank.manifest, [entries[i] for i in pool], vectors[pool], bank.reports)
        drafts = setting.drafts(Drafter(drafter.model, part, drafter.encoder))
        scores[name] = score_texts(setting.truth, [draft.text for draft in drafts])
    return scores
