"""Logits → probabilities → states."""

import math
from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from cxrdraft.reports.finding import State
from cxrdraft.reports.requests import Sensitivity
from cxrdraft.reports.value import Value

# What each sensitivity does to the odds at which a finding is called present or absent. Low
# sensitivity calls less present and denies no more: a false denial is worse than silence.
_ODDS: dict[Sensitivity, tuple[float, float]] = {
    "low": (2.0, 1.0),
    "normal": (1.0, 1.0),
    "high": (0.5, 0.5),
}


class FindingCalibration(Value):
    """p = sigmoid(slope * the finding's logit + normal_weight * the "normal" logit + intercept).

    A prior report adds `prior_present` or `prior_absent` to the sum. A finding is stated from
    `present_from`, or at high sensitivity from `high_from`, and asked about from `absent_below`.
    `routine_negative` lets a finding that is not assessed be denied in passing, as "no acute
    bony abnormality" does a fracture. `miss_rate` is the share of deniable films that had the
    finding; it, `auroc` and `positives` were measured on the films calibrated on.
    """

    slope: float
    normal_weight: float
    intercept: float
    prior_present: float = 0
    prior_absent: float = 0
    high_from: float | None = Field(default=None, gt=0, lt=1)
    present_from: float = Field(gt=0, lt=1)
    absent_below: float = Field(gt=0, lt=1)
    assessed: bool
    routine_negative: bool
    auroc: float | None
    miss_rate: float | None
    positives: int

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.absent_below > self.present_from:
            raise ValueError("absent_below lies above present_from")
        return self

    def probability(self, logit: float, normal_logit: float, prior: float = 0) -> float:
        """To three decimals, so that the state follows from the number that is shown.

        `prior` runs from 1, for a fresh report that affirms the finding, to -1 if it is silent.
        """
        odds = self.slope * logit + self.normal_weight * normal_logit + self.intercept
        odds += abs(prior) * (self.prior_present if prior > 0 else self.prior_absent)
        return round((1 + math.tanh(odds / 2)) / 2, 3)

    def state(self, probability: float, sensitivity: Sensitivity = "normal") -> State:
        """By this finding's own thresholds."""
        if not self.assessed:
            return "not_assessed"
        state = state_between(probability, self.absent_below, self.present_from, sensitivity)
        if sensitivity != "high" or self.high_from is None:
            return state
        if probability >= self.high_from:
            return "present"
        return "absent" if state == "absent" else "indeterminate"


class Calibration(Value):
    """The content of `calibration.json`.

    In format 1, no finding is present on a study where none reaches `first_from`.
    `films` are digests of the films that were calibrated on, so that an evaluation can warn.
    From the logit `ap_from`, a film looks AP; None for a model that cannot tell.
    """

    format: Literal[1, 2] = 1
    fitted_on: str
    findings: Mapping[str, FindingCalibration]
    first_from: float = Field(default=0, ge=0, lt=1)
    ap_from: float | None = None
    films: str = ""

    def states(
        self, probabilities: Mapping[str, float], sensitivity: Sensitivity = "normal"
    ) -> dict[str, State]:
        """The model's verdicts on one study."""
        states = {n: self.findings[n].state(p, sensitivity) for n, p in probabilities.items()}
        first = _scale_odds(self.first_from, _ODDS[sensitivity][0])
        if any(states[n] == "present" and p >= first for n, p in probabilities.items()):
            return states
        return {n: "indeterminate" if state == "present" else state for n, state in states.items()}


def state_between(
    probability: float, absent_below: float, present_from: float, sensitivity: Sensitivity
) -> State:
    """The state that two thresholds give, once the sensitivity has moved them."""
    present, absent = _ODDS[sensitivity]
    if probability >= _scale_odds(present_from, present):
        return "present"
    return "absent" if probability < _scale_odds(absent_below, absent) else "indeterminate"


def _scale_odds(probability: float, factor: float) -> float:
    return probability * factor / (1 + probability * (factor - 1))
