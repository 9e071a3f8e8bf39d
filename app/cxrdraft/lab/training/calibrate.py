"""Fitting a calibration to labelled films that the network never trained on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.corpora.corpus import Study
from cxrdraft.corpora.marks import film_marks
from cxrdraft.findings.prior import weight_after
from cxrdraft.inference.calibration import Calibration, FindingCalibration
from cxrdraft.lab.training import thresholds
from cxrdraft.lab.training.probabilities import FEWEST_OF_EACH, Array, Flags, fit_lines, fit_prior
from cxrdraft.reports.value import Value

_LEAST_AUROC = 0.65
_FEW = 0.1  # of the true cases
_ROUTINE_MISS_RATE = 0.05
_PA_CALLED_AP = 0.01
_FILMS_REMEMBERED = 500


class Limits(Value):
    """What the thresholds may cost on the calibration films."""

    normal_films_given_a_finding: float = 0.13
    true_findings_denied: float = 0.18


@dataclass(frozen=True)
class Scored:
    """Films by labels. `truth` is NaN where unknown, and `studies` has each film's study.

    The first source's labels count, and those that radiologists confirmed in any other.
    """

    labels: Sequence[str]
    logits: Array
    truth: Array
    sources: Sequence[str]
    studies: Sequence[Study] = ()

    @property
    def home(self) -> Flags:
        """Which films are of the first source."""
        return np.asarray(np.array(self.sources) == self.sources[0])


def fit_calibration(
    scored: Scored,
    findings: Sequence[str],
    fitted_on: str,
    limits: Limits,
    start: Calibration | None = None,
) -> Calibration:
    """Calibrate `findings`. With `start`, they begin from its values, and its others are kept."""
    old = start.findings if start else {}
    columns = [scored.labels.index(finding) for finding in findings]
    home = scored.home
    truth, normal = trusted(scored, findings), scored.labels.index("normal")
    terms = np.broadcast_arrays(scored.logits[:, columns], scored.logits[:, normal, None], 1)
    inputs = np.stack(terms, axis=2)
    lines = fit_lines(inputs, truth, np.array([_line(old.get(name)) for name in findings]))
    odds = (inputs * lines).sum(2)
    chances = expit(odds)
    skills = [_skill(scored, truth[:, i], column) for i, column in enumerate(columns)]
    assessed = np.array([_is_assessed(*skills[i], old.get(n)) for i, n in enumerate(findings)])

    is_normal = scored.truth[:, normal]
    is_normal = home & np.where(np.isnan(is_normal), np.nansum(truth, 1) == 0, is_normal == 1)
    judged = chances * assessed
    stated = thresholds.state_from(judged, truth)
    stated = thresholds.sparing(stated, judged[is_normal], limits.normal_films_given_a_finding)
    high = thresholds.best_f1_from(judged[home], truth[home])
    asked = thresholds.ask_from(findings, chances, truth, home, limits.true_findings_denied)
    asked = np.minimum(asked, stated)
    # To call every true case absent is no judgement, however well the films are ranked.
    was_assessed = np.array([name in old and old[name].assessed for name in findings])
    assessed &= was_assessed | (
        ((chances >= asked) & (truth == 1)).sum(0) > _FEW * np.nansum(truth, 0)
    )

    fitted = {}
    for i, name in enumerate(findings):
        deniable = truth[(chances[:, i] < asked[i]) | ~assessed[i], i]
        known = deniable[~np.isnan(deniable)]
        miss_rate = round(float(known.mean()), 4) if known.size else None
        rare = bool(skills[i][1]) and miss_rate is not None and miss_rate <= _ROUTINE_MISS_RATE
        grave = CATALOGUE[name].urgent or CATALOGUE[name].must_not_miss
        kept = (old[name].prior_present, old[name].prior_absent) if name in old else (0, 0)
        said = _priors(scored, name)
        prior = fit_prior(odds[:, i], said, truth[:, i], CATALOGUE[name].urgent) or kept
        fitted[name] = FindingCalibration(
            slope=round(lines[i, 0], 4),
            normal_weight=round(lines[i, 1], 4),
            intercept=round(lines[i, 2], 4),
            prior_present=prior[0],
            prior_absent=prior[1],
            high_from=round(min(high, stated[i]), 4),
            present_from=round(stated[i], 4),
            absent_below=round(asked[i], 4),
            assessed=bool(assessed[i]),
            routine_negative=rare and not grave and not assessed[i],
            auroc=skills[i][0],
            miss_rate=miss_rate,
            positives=skills[i][1],
        )
    used = (s for s, row in zip(scored.studies, truth, strict=False) if not np.isnan(row).all())
    ap_from = _ap_from(scored)
    return Calibration(
        format=2,
        fitted_on=fitted_on,
        findings={**old, **fitted},
        first_from=start.first_from if start and old.keys() - fitted.keys() else 0,
        ap_from=start.ap_from if start and ap_from is None else ap_from,
        films=" ".join(sorted(film_marks(used))[:_FILMS_REMEMBERED]),
    )


def trusted(scored: Scored, findings: Sequence[str]) -> Array:
    """The labels that count, as films by findings."""
    truth = scored.truth[:, [scored.labels.index(finding) for finding in findings]]
    if not scored.studies:
        return truth
    confirmed = np.array([[name in s.confirmed for name in findings] for s in scored.studies])
    # A source's mined labels are better than none, for a finding that the first source lacks.
    counts = confirmed | scored.home[:, None]
    lacking = (np.where(counts, truth, 0) == 1).sum(0) < FEWEST_OF_EACH
    return np.where(counts | lacking, truth, np.nan)


def _priors(scored: Scored, name: str) -> Array:
    def said(study: Study) -> float:
        if name not in (labels := study.prior_labels or {}):
            return 0
        days = (study.date - study.prior_date).days if study.date and study.prior_date else 0
        return weight_after(name, days) * (1 if labels[name] else -1)

    return np.array([said(study) for study in scored.studies] or [0] * len(scored.truth), float)


def _line(fit: FindingCalibration | None) -> tuple[float, float, float]:
    return (fit.slope, fit.normal_weight, fit.intercept) if fit else (1, 0, 0)


def _ap_from(scored: Scored) -> float | None:
    """The logit that few PA films reach, if most AP films do."""
    if "ap_projection" not in scored.labels:
        return None
    column = scored.labels.index("ap_projection")
    pa, ap = (scored.logits[scored.truth[:, column] == kind, column] for kind in (0, 1))
    if min(pa.size, ap.size) < FEWEST_OF_EACH:
        return None
    threshold = round(float(np.quantile(pa, 1 - _PA_CALLED_AP)), 3)
    return threshold if np.median(ap) > threshold else None


def _skill(scored: Scored, truth: Array, column: int) -> tuple[float | None, int]:
    """AUROC within each source, averaged by positives, and the number of positives."""
    aurocs, positives = [], []
    for source in dict.fromkeys(scored.sources):
        rows = (np.array(scored.sources) == source) & ~np.isnan(truth)
        if 0 < truth[rows].sum() < rows.sum():
            aurocs.append(roc_auc_score(truth[rows], scored.logits[rows, column]))
            positives.append(int(truth[rows].sum()))
    return round(float(np.average(aurocs, weights=positives)), 3) if aurocs else None, sum(
        positives
    )


def _is_assessed(auroc: float | None, positives: int, old: FindingCalibration | None) -> bool:
    """It takes evidence to call a finding assessed, and as much to take that away again."""
    was = old is not None and old.assessed
    if auroc is None or positives < FEWEST_OF_EACH:
        return was
    # Twice the standard error of a chance AUROC, where negatives are many.
    margin = 2 / np.sqrt(12 * positives)
    return bool(auroc + margin >= _LEAST_AUROC if was else auroc >= max(_LEAST_AUROC, 0.5 + margin))
