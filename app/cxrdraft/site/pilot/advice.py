"""Whether a pilot's figures are reason to go live, and how many more studies would tell."""

import math
from typing import Literal

import numpy as np
from scipy.stats import beta

from cxrdraft.evaluation.bootstrap import Estimate
from cxrdraft.reports.value import Value
from cxrdraft.site.pilot.comparison import FEWEST_FINDINGS

Outcome = Literal["passed", "failed", "open"]
Decision = Literal["go", "no", "wait"]

MOST_DENIED = 0.2  # of the urgent findings
_USUALLY_URGENT = 0.01  # of studies, until the pilot has seen one
_USUAL_FINDINGS = 0.5  # a study, until the pilot has seen one
_TOO_MANY = 50_000  # more studies


class Check(Value):
    """One condition for going live.

    If it is open, and the results go on as they are, `more_studies` with a signed report would
    settle it as `leaning`. None means that no pilot of a sensible size would.
    """

    outcome: Outcome
    leaning: Literal["passed", "failed"]
    more_studies: int | None = 0


class Advice(Value):
    """Go once both checks have passed, and not if either has failed."""

    decision: Decision
    more_studies: int | None
    fewer_corrections: Check
    urgent_findings: Check
    urgent_denied: int
    urgent_judged: int


def advise(signed: int, corrections: Estimate, denied: int, urgent: int) -> Advice:
    """Of the `urgent` findings that were reported and that a draft judged, it `denied` some."""
    checks = _corrections(signed, corrections), _urgent(signed, denied, urgent)
    outcomes = {check.outcome for check in checks}
    decision: Decision = "no" if "failed" in outcomes else "wait" if "open" in outcomes else "go"
    needs = [check.more_studies for check in checks]
    to_fail = [c.more_studies for c in checks if c.leaning == "failed" and c.more_studies]
    more = min(to_fail) if to_fail else None if None in needs else max(n or 0 for n in needs)
    return Advice(
        decision=decision,
        more_studies=more if decision == "wait" else 0,
        fewer_corrections=checks[0],
        urgent_findings=checks[1],
        urgent_denied=denied,
        urgent_judged=urgent,
    )


def _corrections(signed: int, ratio: Estimate) -> Check:
    """An interval narrows with the square root of the number of studies."""
    found = ratio.of or 0
    enough = FEWEST_FINDINGS / (found / signed if found else _USUAL_FINDINGS)
    if ratio.value is None or ratio.low is None or ratio.high is None:
        return Check(outcome="open", leaning="passed", more_studies=_more(signed, enough))
    is_better = ratio.value < 1
    leaning: Literal["passed", "failed"] = "passed" if is_better else "failed"
    if found >= FEWEST_FINDINGS and (ratio.high < 1 or ratio.low > 1):
        return Check(outcome=leaning, leaning=leaning)
    margin = ratio.high - ratio.value if is_better else ratio.value - ratio.low
    if ratio.value != 1:
        enough = max(enough, signed * (margin / (1 - ratio.value)) ** 2)
    elif found >= FEWEST_FINDINGS:
        enough = math.inf
    return Check(outcome="open", leaning=leaning, more_studies=_more(signed, enough))


def _urgent(signed: int, denied: int, urgent: int) -> Check:
    """By the exact (Clopper-Pearson) interval, since the counts are small."""
    share = denied / urgent if urgent else 0
    cases = np.arange(max(urgent, 1), urgent + 5000)
    denials = share * cases
    if share < MOST_DENIED:
        leaning: Literal["passed", "failed"] = "passed"
        settles = beta.ppf(0.975, denials + 1, cases - denials) < MOST_DENIED
    else:
        leaning, settles = "failed", beta.ppf(0.025, denials, cases - denials + 1) > MOST_DENIED
    if urgent and settles[0]:
        return Check(outcome=leaning, leaning=leaning)
    needed = cases[settles.argmax()] if settles.any() else math.inf
    studies = needed * signed / urgent if urgent else signed + needed / _USUALLY_URGENT
    return Check(outcome="open", leaning=leaning, more_studies=_more(signed, studies))


def _more(signed: int, needed: float) -> int | None:
    """Rounded up to two digits: it is an estimate."""
    if (more := max(needed - signed, 1)) > _TOO_MANY:
        return None
    step: int = 10 ** max(len(str(math.ceil(more))) - 2, 1)
    return math.ceil(more / step) * step
