"""How well probabilities rank, and whether they mean what they say."""

from collections.abc import Mapping, Sequence

import numpy as np

from cxrdraft.corpora import Study
from cxrdraft.evaluation.bootstrap import Estimate, Floats, divide, estimate, mean
from cxrdraft.evaluation.truth import Flags, Truth
from cxrdraft.reports.value import Value

_BINS = 10
_AGES = ((40, "0-39"), (60, "40-59"), (200, "60+"))


class Bin(Value):
    """One tenth of the probability scale."""

    count: int
    predicted: float
    observed: float


class Calibration(Value):
    """`ece` is the mean gap between predicted and observed, with each bin weighted by its count."""

    predicted: float
    observed: float
    brier: Estimate
    ece: float
    bins: tuple[Bin, ...]


class Ranking(Value):
    """AUROC of the findings that have both true and false cases among some studies."""

    studies: int
    macro_auroc: Estimate
    auroc: dict[str, Estimate]


class ProbabilityScores(Value):
    """`within_strata` compares only films of one source and projection, as `strata` do."""

    overall: Ranking
    within_strata: Ranking | None
    strata: dict[str, Ranking]
    subgroups: dict[str, Ranking]  # by age, sex and projection
    calibration: dict[str, Calibration]  # by finding, and "all"


def score_probabilities(truth: Truth, given: Sequence[Mapping[str, float]]) -> ProbabilityScores:
    """Score a mapping from finding to probability for each study; a missing one is left out."""
    scores = np.array([[row.get(name, np.nan) for name in truth.findings] for row in given])
    usable = np.isfinite(scores) & (truth.present | truth.absent)
    kinds = np.array([_stratum(study) for study in truth.studies])
    strata = {str(kind): usable & (kinds == kind)[:, None] for kind in np.unique(kinds)}
    strata = strata if len(strata) > 1 else {}
    parts = {"all": usable} | {
        name: usable & (np.array(truth.findings) == name) for name in truth.findings
    }
    groups = [_subgroups(study) for study in truth.studies]
    members = {name: np.array([name in own for own in groups]) for name in set().union(*groups)}
    return ProbabilityScores(
        subgroups={
            name: _ranking(truth, scores, [usable & members[name][:, None]])
            for name in sorted(members)
            if not members[name].all()
        },
        overall=_ranking(truth, scores, [usable]),
        within_strata=_ranking(truth, scores, list(strata.values())) if strata else None,
        strata={kind: _ranking(truth, scores, [cases]) for kind, cases in strata.items()},
        calibration={n: _calibration(truth, scores, c) for n, c in parts.items() if c.any()},
    )


def _stratum(study: Study) -> str:
    projection = study.frontals[0].projection if study.frontals else None
    return " ".join(filter(None, (study.source, projection))) or "other"


def _subgroups(study: Study) -> set[str]:
    bands = (band for below, band in _AGES if study.age is not None and study.age < below)
    projection = study.frontals[0].projection if study.frontals else None
    known = {"age": next(bands, None), "sex": study.sex, "projection": projection}
    return {f"{name} {value}" for name, value in known.items() if value}


def _ranking(truth: Truth, scores: Floats, strata: Sequence[Flags]) -> Ranking:
    weights = truth.bootstrap.weights
    won, pairs = np.zeros((2, len(weights), len(truth.findings)))
    for stratum in strata:
        for n, cases in enumerate(stratum.T):
            true, false = cases & truth.present[:, n], cases & truth.absent[:, n]
            won[:, n] += _wins(
                scores[true, n], weights[:, true], scores[false, n], weights[:, false]
            )
            pairs[:, n] += weights[:, true].sum(1) * weights[:, false].sum(1)
    auroc = divide(won, pairs)
    return Ranking(
        studies=sum(stratum.any(1).sum() for stratum in strata),
        macro_auroc=estimate(mean(auroc)),
        auroc={name: estimate(auroc[:, n]) for n, name in enumerate(truth.findings) if pairs[0, n]},
    )


def _wins(true: Floats, true_weights: Floats, false: Floats, false_weights: Floats) -> Floats:
    """The weight of the pairs in which the true case scores higher, a tie counting half."""
    order = np.argsort(false)
    below = np.pad(false_weights[:, order].cumsum(1), ((0, 0), (1, 0)))
    beaten = below[:, np.searchsorted(false[order], true, "left")]
    not_losing = below[:, np.searchsorted(false[order], true, "right")]
    wins: Floats = (true_weights * (beaten + not_losing)).sum(1) / 2
    return wins


def _calibration(truth: Truth, scores: Floats, cases: Flags) -> Calibration:
    predicted, observed = scores[cases], truth.present[cases]
    place = np.minimum((predicted * _BINS).astype(int), _BINS - 1)
    bins = tuple(
        Bin(
            count=inside.sum(), predicted=predicted[inside].mean(), observed=observed[inside].mean()
        )
        for inside in (place == number for number in np.unique(place))
    )
    errors = np.where(cases, (scores - truth.present) ** 2, 0)
    return Calibration(
        predicted=predicted.mean(),
        observed=observed.mean(),
        brier=estimate(truth.bootstrap.ratios(errors.sum(1), cases.sum(1))),
        ece=sum(b.count * abs(b.predicted - b.observed) for b in bins) / len(predicted),
        bins=bins,
    )
