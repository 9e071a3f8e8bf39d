"""Statistics with percentile bootstrap intervals.

A statistic is written once, as a function of how often each study is counted. The data is the
case where every study counts once, and each resample is another row of counts.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cxrdraft.reports.value import Value

Floats = NDArray[np.float64]


class Estimate(Value):
    """A statistic and its 95% interval; None where undefined. A rate is `count` out of `of`."""

    value: float | None
    low: float | None = None
    high: float | None = None
    count: int | None = None
    of: int | None = None


class Bootstrap:
    """Seeded resamples of patients. Statistics that share one are paired."""

    def __init__(self, patients: Sequence[str], rounds: int = 1000, seed: int = 0) -> None:
        """`patients` names the patient of each study."""
        names, patient = np.unique(patients, return_inverse=True)
        chances = np.full(len(names), 1 / len(names))
        drawn = np.random.default_rng(seed).multinomial(len(names), chances, rounds)
        self.weights: Floats = np.vstack([np.ones(len(patient)), drawn[:, patient]])

    def ratios(self, counts: ArrayLike, totals: ArrayLike) -> Floats:
        """Sum over sum, first for the data and then for each resample. Both go by study."""
        above, below = np.asarray(counts, float), np.asarray(totals, float)
        return divide(self.weights @ above, self.weights @ below)

    def rate(self, counts: ArrayLike, totals: ArrayLike) -> Estimate:
        """How many of how many. Both go by study, and further axes are summed."""
        above, below = (
            np.asarray(x, float).reshape(self.weights.shape[1], -1).sum(1) for x in (counts, totals)
        )
        sums = {"count": int(above.sum()), "of": int(below.sum())}
        return estimate(self.ratios(above, below)).model_copy(update=sums)


def divide(above: Floats, below: Floats) -> Floats:
    """NaN where there is nothing to divide by."""
    ratios = np.full(above.shape, np.nan)
    np.divide(above, below, out=ratios, where=below != 0)
    return ratios


def mean(columns: Floats) -> Floats:
    """The mean of each row, over the columns in which it is defined."""
    return divide(np.nansum(columns, 1), np.isfinite(columns).sum(1).astype(float))


def estimate(values: Floats) -> Estimate:
    """From a statistic of the data and of each resample. Undefined resamples are left out."""
    if np.isnan(values[0]):
        return Estimate(value=None)
    resampled = values[1:][np.isfinite(values[1:])]
    low, high = np.percentile(resampled, [2.5, 97.5]) if len(resampled) else (None, None)
    return Estimate(value=values[0], low=low, high=high)
