"""Each outside detector alone, our model alone, and all together, finding by finding."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from cxrdraft.evaluation.bootstrap import Estimate
from cxrdraft.evaluation.probabilities import score_probabilities
from cxrdraft.evaluation.truth import Truth
from cxrdraft.findings.outside.calibration import MODEL, TOGETHER
from cxrdraft.reports.finding import Finding, State
from cxrdraft.reports.report import Report
from cxrdraft.reports.value import Value

Said = Mapping[str, Mapping[str, tuple[State, float]]]  # of one study, by source and finding


class SourceScores(Value):
    """What one source did with the `true` cases of a finding, and with the other studies.

    `judged` counts the studies that it gave a score, over which the AUROC is taken.
    """

    judged: int
    auroc: Estimate | None
    true: int
    stated: int
    asked: int
    denied: int
    wrongly_stated: int
    needlessly_asked: int


Compared = dict[str, dict[str, SourceScores]]  # by finding and source


def said_of(findings: Iterable[Finding]) -> Said:
    """Where no detector spoke, the draft's word is the model's."""
    said: dict[str, dict[str, tuple[State, float]]] = {MODEL: {}, TOGETHER: {}}
    for finding in findings:
        said[TOGETHER][finding.name] = finding.state, finding.probability
        for each in finding.opinions:
            said.setdefault(each.source, {})[finding.name] = each.state, each.probability
        if not finding.opinions:
            said[MODEL][finding.name] = finding.state, finding.probability
    return said


def compare_sources(truth: Truth, studies: Sequence[Said]) -> Compared:
    """For the labelled findings that a detector spoke of. `studies` go with those of `truth`."""
    detectors = sorted({source for said in studies for source in said} - {MODEL, TOGETHER})
    spoken = {name for said in studies for source in detectors for name in said.get(source, ())}
    compared: Compared = {name: {} for name in truth.findings if name in spoken}
    for source in (MODEL, *detectors, TOGETHER) if compared else ():
        own = [said.get(source, {}) for said in studies]
        chances = [{name: chance for name, (_, chance) in each.items()} for each in own]
        aurocs = score_probabilities(truth, chances).overall.auroc
        for name, by_source in compared.items():
            column = truth.findings.index(name)
            states = np.array([each[name][0] if name in each else "" for each in own])
            true, other = (Counter(states[f[:, column]]) for f in (truth.present, truth.absent))
            if judged := (true + other).total() - true[""] - other[""]:
                by_source[source] = SourceScores(
                    judged=judged,
                    auroc=aurocs.get(name),
                    true=true.total(),
                    stated=true["present"],
                    asked=true["indeterminate"],
                    denied=true["absent"],
                    wrongly_stated=other["present"],
                    needlessly_asked=other["indeterminate"],
                )
    return {name: by_source for name, by_source in compared.items() if by_source}


def absences(reports: Iterable[Report | None]) -> Iterator[str]:
    """A note for each detector that some drafts went without."""
    warnings = (warning for report in reports if report for warning in report.warnings)
    counts = Counter(each.message for each in warnings if each.code == "detector_unavailable")
    return (f'WARNING: {count} drafts say "{message}"' for message, count in counts.items())
