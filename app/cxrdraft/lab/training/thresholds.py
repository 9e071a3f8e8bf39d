"""From which probability a finding is stated, and from which it is asked about.

Each function takes `chances` and `truth` as films by findings, with NaN for an unknown label.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit, ndtri

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.lab.training.probabilities import FEWEST_OF_EACH, Array, Flags

_GRID = np.arange(0.02, 0.9, 0.005)
_LEAST = 0.002
_ROUNDING = 0.0015  # the most by which rounding a threshold and a probability lowers the threshold
_SOFTNESS = 0.3  # in log odds: a film near a threshold counts partly on either side
_PULL = 4.0  # corrections that a step of 1 in log odds from an even chance must save
_LOWEST_STATED = 0.35
# An urgent finding, and a grave one such as a nodule, are stated or asked about on the first share
# of their true cases, unless that takes more than the second share of other films.
_URGENT, _GRAVE = (0.96, 0.25), (0.85, 0.24)
# They are asked about from here at the latest; then any other finding, and an incidental one.
_LATEST, _OTHER, _INCIDENTAL = 0.2, 0.35, 0.45
_DEVICE = 0.13  # tubes are rare where most labels come from, and the rule on a ward


def state_from(chances: Array, truth: Array) -> Array:
    """For each finding, the threshold that saves most corrections.

    For calibrated probabilities that is one half, and it moves only as far as the films insist.
    """
    grid = _GRID[_GRID >= _LOWEST_STATED]
    stated = expit((logit(chances.clip(1e-6, 1 - 1e-6)) - logit(grid)[:, None, None]) / _SOFTNESS)
    saved = np.nansum(stated * (2 * truth - 1), axis=1)
    return np.asarray(grid[(saved - _PULL * logit(grid)[:, None] ** 2).argmax(0)])


def sparing(stated: Array, normal_films: Array, share: float) -> Array:
    """The thresholds, raised until at most this share of normal films gets a finding."""
    for floor in (0, *_GRID):
        raised = np.maximum(stated, floor)
        if (normal_films.round(3) >= raised).any(1).sum() <= share * len(normal_films):
            break
    return raised


def best_f1_from(chances: Array, truth: Array) -> float:
    """The threshold with the best F1.

    One threshold serves all findings, as is best for calibrated probabilities. F1 is the one
    that those probabilities expect, which is far steadier than a count on a few hundred films.
    """
    counted = np.where(np.isnan(truth), 0, chances)
    calls = counted >= _GRID[:, None, None]
    f1 = 2 * (calls * counted).sum((1, 2)) / (calls.sum((1, 2)) + np.nansum(truth) + 1e-9)
    return float(_GRID[f1.argmax()])


def ask_from(
    names: Sequence[str], chances: Array, truth: Array, home: Flags, denied: float
) -> Array:
    """Questions are few, so they go to what must not be missed.

    Those findings are denied on the share `denied` of their true cases among the `home`
    films. Each one's threshold goes with the root of its prevalence: one threshold for all would
    deny most cases of a rare finding, and one share of misses would ask about it on most films.
    """
    facts = [CATALOGUE[name] for name in names]
    shape = np.sqrt(chances[home].mean(0))
    true = (truth[home] == 1) & np.array([each.must_not_miss for each in facts])
    ratios = np.sort((chances[home] / shape)[true])
    scale = ratios[int(len(ratios) * denied)] if len(ratios) >= FEWEST_OF_EACH else 0.25
    asked = []
    for i, each in enumerate(facts):
        if each.urgent or each.never_reassuring:
            sicker, shares = home if home.all() else ~home, _URGENT if each.urgent else _GRAVE
            asked.append(_not_to_miss(chances[:, i], truth[:, i], sicker, *shares))
        elif each.topic == "devices":
            asked.append(_DEVICE)
        elif each.must_not_miss:
            asked.append(min(scale * shape[i], _OTHER))
        else:
            asked.append(_OTHER if each.in_impression else _INCIDENTAL)
    shown = np.floor(np.array(asked) * 1000) / 1000  # states follow from rounded probabilities
    return np.asarray(np.maximum(shown, _LEAST))


def _not_to_miss(chances: Array, truth: Array, sicker: Flags, found: float, burden: float) -> float:
    """Such a finding is unlikely even on the films that have it, so only its rank can count.

    The lowest of a few dozen true cases is a matter of luck, so a bell curve through the log odds
    of them all says how low the next ones may lie.
    """
    true, others = logit(chances[truth == 1].clip(1e-6, 1 - 1e-6)), chances[(truth == 0) & sicker]
    bearable = np.quantile(others if others.size else chances, 1 - burden) + _ROUNDING
    has_enough = len(true) >= FEWEST_OF_EACH
    enough = expit(true.mean() - ndtri(found) * true.std(ddof=1)) if has_enough else 0
    return float(min(max(enough, bearable), _LATEST))
