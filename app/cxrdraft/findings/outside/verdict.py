"""One finding's state, from the model's and the detectors' words on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.findings.outside.answers import ASK_FROM, STATE_FROM
from cxrdraft.findings.outside.calibration import MODEL, Fits, fit_for
from cxrdraft.findings.outside.claims import Claim
from cxrdraft.inference.calibration import state_between
from cxrdraft.reports.finding import Finding, Opinion, State
from cxrdraft.reports.requests import Sensitivity


@dataclass(frozen=True)
class Verdict:
    """With no `state`, the model's stays. If `disputed`, one source states what another denies."""

    opinions: tuple[Opinion, ...]
    state: State | None = None
    probability: float = 0
    disputed: bool = False


def is_grave(name: str) -> bool:
    """Whether missing it could harm the patient soon, or be missing a cancer."""
    facts = CATALOGUE[name]
    return facts.urgent or facts.never_reassuring or (facts.must_not_miss and facts.acute)


def state_of(probability: float, sensitivity: Sensitivity) -> State:
    """By a detector's own operating points."""
    return state_between(probability, ASK_FROM, STATE_FROM, sensitivity)


def verdict_on(
    name: str, held: Finding | None, claims: Sequence[Claim], fits: Fits, sensitivity: Sensitivity
) -> Verdict:
    """By a site's fit of just these sources, or else by the detector that is most concerned."""
    theirs = [_alone(name, claim, fits, sensitivity) for claim in claims]
    ours = [Opinion(source=MODEL, probability=held.probability, state=held.state)] if held else []
    opinions = (*ours, *theirs)
    said = {claim.answer.source: claim.probability for claim in claims if claim.whole}
    said |= {MODEL: held.probability} if held else {}
    fit = None if any(c.answer.from_caller for c in claims) else fit_for(fits, name, said)
    if not fit:
        return _by_rule(name, held, list(zip(claims, theirs, strict=True)), opinions)
    probability = fit.probability(said)
    state = fit.scale.state(probability, sensitivity)
    if state in ("absent", "not_assessed"):
        if any(each.source not in said and each.state != "absent" for each in theirs):
            return Verdict(opinions, "indeterminate", probability)
        if is_grave(name) and any(each.state == "present" for each in opinions):
            return Verdict(opinions, "indeterminate", probability, disputed=True)
    return Verdict(opinions, None if state == "not_assessed" else state, probability)


def _alone(name: str, claim: Claim, fits: Fits, sensitivity: Sensitivity) -> Opinion:
    source, probability = claim.answer.source, claim.probability
    said = {source: probability}
    if claim.whole and not claim.answer.from_caller and (fit := fit_for(fits, name, said)):
        probability = fit.probability(said)
        state = fit.scale.state(probability, sensitivity)
    else:
        state = state_of(probability, sensitivity)
    return Opinion(source=source, probability=probability, state=state)


def _by_rule(
    name: str,
    held: Finding | None,
    votes: Sequence[tuple[Claim, Opinion]],
    opinions: tuple[Opinion, ...],
) -> Verdict:
    order = ("not_assessed", "absent", "indeterminate", "present")
    claim, top = max(votes, key=lambda vote: (order.index(vote[1].state), vote[1].probability))
    ours, grave = held.state if held else "not_assessed", is_grave(name)
    if top.state == "not_assessed" or (not claim.whole and ours == "present" != top.state):
        return Verdict(opinions)
    if top.state == "absent" and grave and ours == "present":
        return Verdict(opinions, "indeterminate", held.probability if held else 0, disputed=True)
    by_caller = any(c.answer.from_caller and said.state == "present" for c, said in votes)
    if top.state != "present" or by_caller:
        return Verdict(opinions, top.state, top.probability)
    denied = (grave and ours == "absent") or any(each.state == "absent" for _, each in votes)
    return Verdict(opinions, "indeterminate" if denied else "present", top.probability, denied)
