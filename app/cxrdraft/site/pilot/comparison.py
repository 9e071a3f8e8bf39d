"""Two models on the same later patients, and whether the new one should serve."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.evaluation.bootstrap import Estimate, Floats, estimate
from cxrdraft.evaluation.truth import Truth
from cxrdraft.reports.finding import State
from cxrdraft.reports.value import Value

States = Sequence[Mapping[str, State]]  # for each study; empty where it was refused

FEWEST_FINDINGS = 20  # that are true; with fewer, a bootstrap's interval means little

GOAL = "corrections_vs_template"
# Each other measure, and the sign of a change for the worse. Without them, a model could win by
# stating nothing, or by denying what it used to ask.
GUARDS = {"f1": -1, "true_findings_denied": 1, "urgent_findings_denied": 1}


class Measure(Value):
    """`change` is new less current, resampled in pairs."""

    current: Estimate
    new: Estimate
    change: Estimate


class Comparison(Value):
    """The content of comparison.json. `reason` says why the new model is `recommended` or not."""

    format: Literal[1] = 1
    current: str
    new: str
    studies: int
    true_findings: int
    measures: dict[str, Measure]
    recommended: bool
    reason: str
    notes: tuple[str, ...] = ()


def compare(truth: Truth, current: States, new: States, versions: tuple[str, str]) -> Comparison:
    """The new model must be surely better at the goal, and surely worse at no guard."""
    before, after = _measures(truth, current), _measures(truth, new)
    measures = {
        name: Measure(
            current=estimate(before[name]),
            new=estimate(after[name]),
            change=estimate(after[name] - before[name]),
        )
        for name in before
    }
    worse = [name for name, sign in GUARDS.items() if _is_surely(measures[name].change, sign)]
    objections = {
        f"the test split has fewer than {FEWEST_FINDINGS} true findings": (
            truth.present.sum() < FEWEST_FINDINGS
        ),
        "it needs more corrections": _is_surely(measures[GOAL].change, 1),
        f"it is worse in {' and '.join(worse).replace('_', ' ')}": bool(worse),
        "it is not shown to need fewer corrections": not _is_surely(measures[GOAL].change, -1),
    }
    objection = next((text for text, applies in objections.items() if applies), None)
    return Comparison(
        current=versions[0],
        new=versions[1],
        studies=len(truth.studies),
        true_findings=truth.present.sum(),
        measures=measures,
        recommended=objection is None,
        reason=objection or "it needs fewer corrections, and is not shown to be less safe",
    )


def render(comparison: Comparison) -> str:
    """As a table."""

    def cell(figure: Estimate, sign: str = "") -> str:
        if figure.value is None or figure.low is None:
            return "-".ljust(24)
        return f"{figure.value:{sign}.2f} ({figure.low:.2f} to {figure.high:.2f})".ljust(24)

    title = f"{comparison.studies} studies, 95% intervals"
    lines = [f"{title:32}{'current':24}{'new':24}change"]
    for name, measure in comparison.measures.items():
        cells = cell(measure.current) + cell(measure.new) + cell(measure.change, "+")
        lines.append(f"{name.replace('_', ' '):32}{cells}".rstrip())
    return "\n".join([*lines, "", *comparison.notes])


def _is_surely(change: Estimate, sign: int) -> bool:
    return all(end is not None and end * sign > 0 for end in (change.low, change.high))


def _measures(truth: Truth, states: States) -> dict[str, Floats]:
    """Each for the data, and then for every resample."""

    def flagged(state: State) -> NDArray[np.bool_]:
        return truth.flags([frozenset(n for n in one if one[n] == state) for one in states])

    def ratio(counts: NDArray[np.generic], totals: NDArray[np.generic]) -> Floats:
        by_study = (np.reshape(x, (len(states), -1)).sum(1) for x in (counts, totals))
        return truth.bootstrap.ratios(*by_study)

    stated, denied, true = flagged("present"), flagged("absent"), truth.present
    urgent = true & np.array([CATALOGUE[name].urgent for name in truth.findings])
    right, wrong = stated & true, stated & truth.absent
    questions = np.array([list(one.values()).count("indeterminate") for one in states])
    return {
        GOAL: ratio(truth.corrections(stated), true),
        "f1": ratio(2 * right, (right | wrong).astype(int) + true),
        "true_findings_denied": ratio(denied & true, true),
        "urgent_findings_denied": ratio(denied & urgent, urgent),
        "normals_given_a_finding": ratio(wrong.any(1) & truth.normal, truth.normal),
        "questions_a_study": ratio(questions, np.ones(len(states))),
    }
