"""The studies' results as Markdown."""

from collections.abc import Iterator, Mapping
from functools import singledispatch

from cxrdraft.evaluation.tables import table
from cxrdraft.evaluation.text import TextScores
from cxrdraft.lab.studies.evidence import Harm
from cxrdraft.lab.studies.generator import Generated
from cxrdraft.lab.studies.harm import Harms
from cxrdraft.lab.studies.pools import AT, Pools
from cxrdraft.lab.studies.ratings import Readers
from cxrdraft.lab.studies.retrieval import RetrievalResults
from cxrdraft.lab.studies.wording import Wordings

_SCORES = {
    "micro_f1": "micro-F1",
    "recall": "recall",
    "hallucination_per_finding": "hallucination per finding",
    "normals_given_a_finding": "normal films given a finding",
    "false_denials": "false denials",
    "coverage": "coverage of normal films",
}


def render(results: object) -> str:
    """Every table of one study."""
    return "\n\n".join(filter(None, _blocks(results)))


@singledispatch
def _blocks(results: object) -> Iterator[str]:
    raise TypeError(type(results))


@_blocks.register
def _(results: Pools) -> Iterator[str]:
    yield str(results.scope)
    yield table(["cap", *results.sizes], [[results.cap, *results.sizes.values()]])
    depths = [k for k in (1, AT, 10) if k <= len(results.curves["patch"]["original"].f1)]
    yield table(
        ["retriever", "pool", *(f"{n}@{k}" for k in depths for n in ("recall", "precision", "F1"))],
        [
            [retriever, kind, *(values[k - 1] for k in depths for _, values in curve)]
            for retriever, curves in results.curves.items()
            for kind, curve in curves.items()
        ],
    )
    for retriever, changes in results.recall_at_5.items():
        header = [f"recall@5, {retriever}", "original", "balanced", "random", "against random"]
        yield table(header, [[name, *dict(change).values()] for name, change in changes.items()])
    pairs = results.spearman["original"]
    rows = [[pair, *(by_pair[pair] for by_pair in results.spearman.values())] for pair in pairs]
    yield table(["Spearman", *results.spearman], rows)
    yield table(["drafts from a bank", *results.banks], _scores(results.banks))


@_blocks.register
def _(results: Harms) -> Iterator[str]:
    yield f"{results.scope} Reports retrieved for each study: {results.reports_retrieved}."
    yield table(["retrieval", *results.conditions], _harms(results.conditions))
    rows = [[kind, *dict(effect).values()] for kind, effect in results.gate.items()]
    yield table(["the gate removes", "unsupported findings", "true findings"], rows)
    rows = [[n, *dict(quartile).values()] for n, quartile in enumerate(results.quartiles, 1)]
    yield table(["quartile", "median similarity", "invented per draft", "the same, gated"], rows)
    rows = [
        ["normal films that retrieve abnormal evidence", results.normals_retrieving_abnormal],
        ["invented per gated draft, mismatched less relevant", results.mismatch_adds],
    ]
    yield table(["", "value"], rows)


@_blocks.register
def _(results: Generated) -> Iterator[str]:
    yield f"{results.scope} Val loss by epoch: {', '.join(f'{x:.3f}' for x in results.val_loss)}."
    copying = results.copying.values()
    rows = _harms(results.conditions)
    rows.append(["8-word spans from train reports", *(each.from_train for each in copying)])
    rows.append(["8-word spans from the prompt", *(each.from_prompt for each in copying)])
    yield table(["retrieval in the prompt", *results.conditions], rows)


@_blocks.register
def _(results: Readers) -> Iterator[str]:
    yield table(["rater", "drafts rated"], [*results.rated.items()])
    header = ["system", "no significant error", "minor", "major", "useful"]
    yield table(header, [[name, *shares.values()] for name, shares in results.systems.items()])
    rows = [[*dict(pair).values()] for pair in results.agreement]
    yield table(["raters", "drafts", "kappa, errors", "kappa, useful"], rows)


def _scores(systems: Mapping[str, TextScores]) -> list[list[object]]:
    return [[title, *(getattr(s, n) for s in systems.values())] for n, title in _SCORES.items()]


def _harms(conditions: Mapping[str, Harm]) -> list[list[object]]:
    harms = conditions.values()
    return [
        *_scores({name: harm.scores for name, harm in conditions.items()}),
        ["invented findings per draft", *(harm.invented for harm in harms)],
        ["of those, in the evidence", *(harm.induced for harm in harms)],
        ["the same by chance", *(harm.by_chance for harm in harms)],
    ]


@_blocks.register
def _(results: Wordings) -> Iterator[str]:
    yield f"{results.scope} Findings with a choice of wording: {results.choices}."
    rows = [[name, score, results.gain.get(name)] for name, score in results.overlap.items()]
    yield table(["chosen by", "overlap with the radiologist", "gain of the first"], rows)


@_blocks.register
def _(results: RetrievalResults) -> Iterator[str]:
    yield str(results.scope)
    yield table(["first three findings by", "share of true findings"], [*results.named.items()])
    yield table(["five hits", "different findings"], [*results.different.items()])
    yield table(["side, of findings that have one", "right"], [*results.sides.items()])
    if results.boxes:
        rows = [[name, *dict(rates).values()] for name, rates in results.boxes.items()]
        yield table(["five hits name", "at the box", "at its mirror image"], rows)
    yield table(
        ["keys from", "a report", "a finding that the draft lacks"],
        [
            [start, keys.per_report, keys.per_missing_finding]
            for start, keys in results.keys.items()
        ],
    )
