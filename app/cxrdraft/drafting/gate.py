"""The gate: a sentence passes only if the findings list holds all that it asserts."""

from cxrdraft.clinical.assertions import Assertion, ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE, MUST_NOT_MISS, describe
from cxrdraft.clinical.conflicts import Findings, ruled_out
from cxrdraft.reports.finding import Finding

_STATES = {"indeterminate": "open on this film", "not_assessed": "not assessed"}


def objection(parsed: ParsedSentence, findings: Findings, own: bool = False) -> str | None:
    """Why the list does not support a sentence, or None if it does.

    A template's `own` line may also deny what nobody judges, as it would without this program.
    """
    for claim in parsed.assertions:
        if claim.polarity == "affirmed":
            reason = _against_affirming(claim, findings)
        else:
            reason = _against_denying(claim, findings, own)
        if reason:
            return reason
    for name in ruled_out(parsed):
        if name in findings and findings[name].state in ("present", "indeterminate"):
            return _state_of(findings[name])
    if "overall" in parsed.topics and not own:
        # "No acute abnormality" reassures about more than the findings that it lists.
        return next((_unjudged(name) for name in MUST_NOT_MISS if name not in findings), None)
    return None


def supports(findings: Findings, parsed: ParsedSentence) -> bool:
    """Whether there is no `objection`."""
    return objection(parsed, findings) is None


def claimed_details(claim: Assertion) -> dict[str, str | None]:
    """What an affirmation says beyond the finding's own name, as the list spells it."""
    facts = CATALOGUE[claim.finding]
    its_name = claim.kind is not None and claim.kind in facts.words and " or " not in facts.words
    return {
        "side": claim.side,
        "level": claim.level,
        "size": claim.size,
        "kind": None if its_name else claim.kind,
        "change": claim.change,
    }


def _against_affirming(claim: Assertion, findings: Findings) -> str | None:
    finding = findings.get(claim.finding)
    if finding is None:
        return _unjudged(claim.finding)
    if finding.state != "present":
        return _state_of(finding)
    for detail, said in claimed_details(claim).items():
        if said and said != getattr(finding, detail):
            return f"the {detail} of the {describe(claim.finding)} is not known to be {said}"
    return None


def _against_denying(claim: Assertion, findings: Findings, own: bool) -> str | None:
    name = claim.finding
    judges = (name,) if name in findings else CATALOGUE[name].judged_by
    if not own and not (judges and findings.keys() >= set(judges)):
        return _unjudged(name)
    for finding in (findings[judge] for judge in judges if judge in findings):
        implied = finding.state == "not_assessed" and finding.routine and claim.implied
        if finding.state != "absent" and not implied:
            return _state_of(finding)
    return None


def _unjudged(name: str) -> str:
    return f"{describe(name)} is not judged by this model"


def _state_of(finding: Finding) -> str:
    return f"{describe(finding.name)} is {_STATES.get(finding.state, finding.state)}"
