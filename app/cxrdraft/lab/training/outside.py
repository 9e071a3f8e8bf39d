"""Fitting outside detectors on a site's films: each alone, and each set of them with the model."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from cxrdraft.corpora.corpus import Study
from cxrdraft.detectors.panel import Panel
from cxrdraft.errors import CxrdraftError
from cxrdraft.findings.outside.answers import Answers
from cxrdraft.findings.outside.calibration import MODEL, DetectorCalibration, Fit, log_odds
from cxrdraft.findings.outside.claims import claims_of
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.lab.training.calibrate import Limits, Scored, fit_calibration, trusted
from cxrdraft.lab.training.probabilities import FEWEST_OF_EACH, Array

log = logging.getLogger(__name__)

# How far a finding's weights may stray from those of all findings, as a standard deviation, in
# log odds for one standard deviation of a source's. A rare finding then borrows from the rest.
_SPREAD = 0.4
_FEWEST_TO_DISTRUST = 20  # true cases, before a poor showing takes a detector's say away


@dataclass(frozen=True)
class Heard:
    """A study of the corpus `origin`, with what the model and the detectors made of it."""

    study: Study
    origin: str
    probabilities: Mapping[str, float]
    answers: Answers


def check_answered(answers: Sequence[Answers]) -> None:
    """A detector that was mostly away would silently stay unfitted."""
    for name, count in Counter(name for each in answers for name in each.missing).items():
        if count == len(answers):
            raise CxrdraftError(
                f"{name} gave no answer for any of the {count} films. Check it, or take it out of "
                "CXRDRAFT_DETECTOR."
            )
        log.warning("%s gave no answer for %d of %d films.", name, count, len(answers))


def fit_detectors(
    heard: Sequence[Heard], panel: Panel, model: ModelFolder, limits: Limits
) -> DetectorCalibration:
    """Every set is fitted, since any detector may be away or silent on a finding."""
    said = [_said(each) for each in heard]
    sources, fits = (MODEL, *panel.fingerprints), dict[str, list[Fit]]()
    sets = (s for n in range(len(sources)) for s in combinations(sources, n + 1) if s != (MODEL,))
    for chosen in sets:
        rows = [n for n, each in enumerate(said) if each.keys() >= set(chosen)]
        fitted = _fit([heard[n] for n in rows], [said[n] for n in rows], chosen, limits)
        for name, fit in fitted.items():
            fits.setdefault(name, []).append(fit)
    return DetectorCalibration(
        fitted_on=model.calibration.fitted_on,
        model=model.version,
        detectors=panel.fingerprints,
        findings=fits,
    )


def _said(heard: Heard) -> dict[str, Mapping[str, float]]:
    theirs = {
        answer.source: {name: c.probability for name, c in claims_of(answer).items() if c.whole}
        for answer in heard.answers.given
    }
    return {MODEL: heard.probabilities, **theirs}


def _fit(
    heard: Sequence[Heard],
    said: Sequence[Mapping[str, Mapping[str, float]]],
    sources: Sequence[str],
    limits: Limits,
) -> dict[str, Fit]:
    """The thresholds share their limits with the findings that only the model judges."""
    if not (names := sorted({name for each in said for name in each[sources[0]]})):
        return {}
    labels, studies = (*names, "normal"), [each.study for each in heard]
    known = np.array([[study.labels.get(name, np.nan) for name in labels] for study in studies])
    scored = Scored(labels, np.zeros_like(known), known, [each.origin for each in heard], studies)
    odds = np.array(
        [[[log_odds(each[s].get(n, np.nan)) for s in sources] for n in names] for each in said]
    )
    truth = np.where(np.isnan(odds).any(2), np.nan, trusted(scored, names))
    enough = np.minimum((truth == 1).sum(0), (truth == 0).sum(0)) >= FEWEST_OF_EACH
    if not enough.any():
        return {}
    usual = np.nansum(odds, 0) / (~np.isnan(odds)).sum(0).clip(1)
    odds = np.where(np.isnan(odds), usual, odds)
    weights, offsets = _weights(odds[:, enough], truth[:, enough])
    columns = np.flatnonzero(enough)
    scored.logits[:, :-1] = odds[..., 0]
    scored.logits[:, columns] = (odds[:, enough] * weights).sum(2) + offsets
    known[:, columns] = truth[:, enough]
    fitted = [names[column] for column in columns]
    judged = names if sources[0] == MODEL else fitted
    scales = fit_calibration(scored, judged, "", limits).findings
    fits = {}
    for name, own, offset in zip(fitted, weights.round(4).tolist(), offsets, strict=True):
        scale = scales[name]
        folded = {"intercept": round(scale.intercept + scale.slope * offset, 4)}
        scale = scale.model_copy(update=folded | {"prior_present": 0, "prior_absent": 0})
        if scale.assessed or scale.positives >= _FEWEST_TO_DISTRUST:
            fits[name] = Fit(weights=dict(zip(sources, own, strict=True)), scale=scale)
    return fits


def _weights(odds: Array, truth: Array) -> tuple[Array, Array]:
    """A logistic regression for each finding, in which no source counts against itself.

    `odds` is films by findings by sources, and `truth` is NaN where unknown.
    """
    mean, spread = odds.mean(0), odds.std(0).clip(1e-3)
    inputs, known, targets = (odds - mean) / spread, ~np.isnan(truth), np.nan_to_num(truth)

    def cost(flat: Array) -> tuple[float, Array]:
        weights, offsets = flat[: mean.size].reshape(mean.shape), flat[mean.size :]
        total, apart = (inputs * weights).sum(2) + offsets, (weights - weights.mean(0)) / _SPREAD
        errors = (expit(total) - targets) * known
        loss = ((np.logaddexp(0, total) - targets * total) * known).sum()
        loss += (apart**2).sum() / 2 + (weights**2).sum() / 50
        slopes = np.einsum("nf,nfs->fs", errors, inputs) + apart / _SPREAD + weights / 25
        return loss, np.concatenate([slopes.ravel(), errors.sum(0)])

    bounds = [(0, None)] * mean.size + [(None, None)] * len(mean)
    flat = minimize(cost, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    weights = flat[: mean.size].reshape(mean.shape) / spread
    return weights, flat[mean.size :] - (weights * mean).sum(1)
