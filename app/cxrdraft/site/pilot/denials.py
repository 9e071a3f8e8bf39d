"""Keeping an adapted model from denying more than the one that it would replace.

Calibration spends its questions by its own limits. At a site that is sicker than the last, those
can mean fewer corrections and yet ten times the denied pneumothoraces.
"""

from collections.abc import Mapping, Sequence

from cxrdraft.corpora import Study
from cxrdraft.inference.calibration import Calibration
from cxrdraft.reports.finding import Finding

Judged = Sequence[Mapping[str, Finding]]  # for each study; empty where it was refused

_LEAST = 0.001  # the least probability that is shown


def denying_no_more(
    calibration: Calibration, studies: Sequence[Study], current: Judged, new: Judged
) -> Calibration:
    """Lower each finding's `absent_below` until it denies as few true cases as `current` did."""
    fits = dict(calibration.findings)
    for name, fit in calibration.findings.items():
        cases = [
            (study.labels[name], before[name].state, after[name].probability)
            for study, before, after in zip(studies, current, new, strict=True)
            if name in study.labels and name in before and name in after
        ]
        if any(state == "not_assessed" for _, state, _ in cases):
            continue
        chances = sorted(chance for is_true, _, chance in cases if is_true)
        allowed = sum(is_true and state == "absent" for is_true, state, _ in cases)
        if allowed < len(chances) and chances[allowed] < fit.absent_below:
            below = max(chances[allowed], _LEAST)
            denied = [is_true for is_true, _, chance in cases if chance < below]
            miss_rate = round(sum(denied) / len(denied), 4) if denied else None
            fits[name] = fit.model_copy(update={"absent_below": below, "miss_rate": miss_rate})
    return calibration.model_copy(update={"findings": fits})
