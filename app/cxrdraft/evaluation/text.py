"""How right the text of drafts is."""

from collections.abc import Sequence

import numpy as np
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

from cxrdraft.evaluation.bootstrap import Estimate, Floats, estimate, mean
from cxrdraft.evaluation.statement import Statement, merge_sides, read_draft
from cxrdraft.evaluation.truth import Flags, Truth
from cxrdraft.reports.value import Value

_ACUTE = frozenset({"cardiomegaly", "pleural_effusion", "edema", "lung_opacity"})
_COVERED = frozenset({"heart", "lungs", "pleura"})


class FindingScores(Value):
    """One finding. `hallucination` is of the drafts that affirm it, `denied` of its true cases."""

    positives: int
    precision: Estimate
    recall: Estimate
    f1: Estimate
    hallucination: Estimate
    false_positive_rate: Estimate
    denied: Estimate


class TextScores(Value):
    """One system. docs/evaluation.md defines each figure."""

    corrections_vs_template: Estimate
    micro_f1: Estimate
    micro_f1_certain: Estimate
    macro_f1: Estimate
    precision: Estimate
    recall: Estimate
    hallucination_per_finding: Estimate
    hallucination_per_report: Estimate
    normals_given_a_finding: Estimate
    false_denials: Estimate
    coverage: Estimate
    side_right: Estimate
    side_opposite: Estimate
    bleu_2: Estimate
    distinct_drafts: int
    findings: dict[str, FindingScores]


def score_texts(truth: Truth, texts: Sequence[str]) -> TextScores:
    """Score one text for each study. A hedged finding counts as affirmed."""
    read = {text: read_draft(text) for text in set(texts)}
    drafts = [read[text] for text in texts]
    affirmed = truth.flags([draft.affirmed for draft in drafts])
    certain = truth.flags([draft.affirmed - draft.hedged for draft in drafts])
    denied = truth.flags([draft.denied for draft in drafts]) & truth.present
    acute = truth.flags([_ACUTE] * len(drafts))
    covers = np.array([draft.topics >= _COVERED for draft in drafts])
    right, wrong = affirmed & truth.present, affirmed & truth.absent
    rate = truth.bootstrap.rate
    f1 = truth.bootstrap.ratios(*_f1_terms(truth, affirmed))
    side_right, side_opposite = _sides(truth, drafts)
    return TextScores(
        corrections_vs_template=rate(truth.corrections(affirmed), truth.present),
        micro_f1=_micro_f1(truth, affirmed),
        micro_f1_certain=_micro_f1(truth, certain),
        macro_f1=estimate(mean(f1[:, truth.present.any(0)])),
        precision=rate(right, right | wrong),
        recall=rate(right, truth.present),
        hallucination_per_finding=rate(wrong, right | wrong),
        hallucination_per_report=rate(wrong.any(1), np.ones(len(drafts))),
        normals_given_a_finding=rate(wrong.any(1) & truth.normal, truth.normal),
        false_denials=rate(denied & acute, truth.present & acute),
        coverage=rate(covers & truth.normal, truth.normal),
        side_right=side_right,
        side_opposite=side_opposite,
        bleu_2=_mean_bleu(truth, drafts),
        distinct_drafts=len({draft.wording for draft in drafts} - {""}),
        findings={
            name: FindingScores(
                positives=truth.present[:, n].sum(),
                precision=rate(right[:, n], (right | wrong)[:, n]),
                recall=rate(right[:, n], truth.present[:, n]),
                f1=estimate(f1[:, n]),
                hallucination=rate(wrong[:, n], (right | wrong)[:, n]),
                false_positive_rate=rate(wrong[:, n], truth.absent[:, n]),
                denied=rate(denied[:, n], truth.present[:, n]),
            )
            for n, name in enumerate(truth.findings)
        },
    )


def bleu_2(draft: str, reference: str) -> float:
    """In lower case, with full stops split off, and NLTK's first smoothing."""
    said, wanted = (text.lower().replace(".", " . ").split() for text in (draft, reference))
    return float(sentence_bleu([wanted], said, (0.5, 0.5), SmoothingFunction().method1))


def _f1_terms(truth: Truth, affirmed: Flags) -> tuple[Floats, Floats]:
    """F1 is 2 TP over (findings claimed + true findings)."""
    claimed = affirmed & (truth.present | truth.absent)
    return 2 * (claimed & truth.present).astype(float), claimed.astype(float) + truth.present


def _micro_f1(truth: Truth, affirmed: Flags) -> Estimate:
    above, below = _f1_terms(truth, affirmed)
    return estimate(truth.bootstrap.ratios(above.sum(1), below.sum(1)))


def _mean_bleu(truth: Truth, drafts: Sequence[Statement]) -> Estimate:
    references = [study.sections.get("findings", "") for study in truth.studies]
    scores = [bleu_2(d.wording, r) if r else 0 for d, r in zip(drafts, references, strict=True)]
    return estimate(truth.bootstrap.ratios(scores, [bool(text) for text in references]))


def _sides(truth: Truth, drafts: Sequence[Statement]) -> tuple[Estimate, Estimate]:
    """Right and opposite, of the findings to which both draft and corpus give a side."""
    right, opposite, total = [], [], []
    for study, draft in zip(truth.studies, drafts, strict=True):
        true = merge_sides((place.finding, place.side) for place in study.places if place.side)
        pairs = [{side, true[name]} for name, side in draft.sides.items() if name in true]
        right.append(sum(len(pair) == 1 for pair in pairs))
        opposite.append(pairs.count({"left", "right"}))
        total.append(len(pairs))
    return truth.bootstrap.rate(right, total), truth.bootstrap.rate(opposite, total)
