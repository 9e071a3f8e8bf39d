"""What does the learned patch-sentence score add to the choice among supported sentences?"""

import re
from collections.abc import Iterator

import numpy as np

from cxrdraft.drafting.sentences import sentence_of
from cxrdraft.evaluation.bootstrap import Estimate, estimate
from cxrdraft.evaluation.films import Case
from cxrdraft.evaluation.systems import own_reports
from cxrdraft.findings.evidence import Evidence
from cxrdraft.lab.studies.setting import Scope, Setting
from cxrdraft.language import split_sentences
from cxrdraft.reports.value import Value

_CHOOSERS = ("score and prior", "prior alone", "random")


class Wordings(Value):
    """The overlap of the chosen sentence with the radiologist's own, by how it was chosen.

    `choices` are the true findings for which the bank has more than one supported sentence.
    """

    scope: Scope
    choices: int
    overlap: dict[str, Estimate]
    gain: dict[str, Estimate]  # of "score and prior" over each other way, paired


def study_wording(setting: Setting) -> Wordings:
    """Word each true finding in three ways, as if a reader had confirmed it."""
    pairs = zip(setting.cases, setting.evidence, strict=True)
    rows = [np.reshape(list(_overlaps(setting, *pair)), (-1, len(_CHOOSERS))) for pair in pairs]
    counts = [len(row) for row in rows]
    sums = np.array([row.sum(0) for row in rows]).T
    means = {
        n: setting.truth.bootstrap.ratios(s, counts) for n, s in zip(_CHOOSERS, sums, strict=True)
    }
    return Wordings(
        scope=setting.scope,
        choices=sum(counts),
        overlap={name: estimate(values) for name, values in means.items()},
        gain={name: estimate(means[_CHOOSERS[0]] - means[name]) for name in _CHOOSERS[1:]},
    )


def overlap(one: str, other: str) -> float:
    """The F1 of two sentences' sets of words."""
    first, second = (set(re.findall(r"\w+", text.lower())) for text in (one, other))
    return 2 * len(first & second) / (len(first) + len(second))


def _overlaps(setting: Setting, case: Case, evidence: Evidence) -> Iterator[list[float]]:
    quotations, without = setting.drafter.quotations, own_reports(setting.drafter.bank, case.study)
    bodies = case.study.sections.values()
    written = [sentence_of(body[a:b]) for body in bodies for a, b in split_sentences(body)]
    for name, finding in evidence.findings.items():
        own = [sentence.text for sentence in written if name in sentence.affirms]
        if not (own and case.study.labels.get(name)):
            continue
        scores = [
            [max(overlap(c.entry.text, text) for text in own) for c in found]
            for place in (evidence.places[name], None)
            for found in [quotations.affirming(finding, place, "findings", without)]
        ]
        if min(map(len, scores)) > 1:
            yield [scores[0][0], scores[1][0], float(np.mean(scores[0]))]
