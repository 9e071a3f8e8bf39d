"""What a reader's new and removed sentences say of the findings."""

from collections.abc import Iterable, Sequence

from cxrdraft.clinical.assertions import Assertion
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings, is_partial, is_reported
from cxrdraft.clinical.decisions import DETAILS, Decision
from cxrdraft.drafting.sentences import family, parse
from cxrdraft.findings.reader import decision_of
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.sentence import Sentence


def read_edits(
    findings: Findings,
    body: Sequence[Sentence],
    new: Sequence[Sentence],
    removed: Sequence[Sentence],
    impression_leads: bool,
) -> dict[str, Decision]:
    """The decisions in `new` sentences of either section, and in those `removed` from `body`.

    Findings has the last word, unless only the impression was edited. Of a sentence that affirms
    and one that denies, the first counts: the other is then a contradiction, which blocks signing.
    """
    decisions = {}
    in_body, in_new = (_affirmations(lines) for lines in (body, new))
    for name in dict.fromkeys(name for line in (*new, *removed) for name in line.affirms):
        claims = (in_new.get(name) if impression_leads else None) or in_body.get(name)
        if claims := claims or in_new.get(name):
            decisions[name] = decision_of(claims)
    said = {name for line in (*body, *new) for name in line.affirms}
    for name, finding in findings.items():
        if is_reported(finding) and not finding.unworded and name not in said:
            decisions[name] = Decision(state="absent")
    for line in new:
        overall = "overall" in parse(line).topics
        for claim in parse(line).assertions:
            if claim.polarity != "denied" or is_partial(claim) or overall:
                continue
            denied = _answered(claim, findings)
            overruled = impression_leads and not claim.sweeping and denied not in in_new
            if denied and (denied not in said or overruled):
                change = "resolved" if claim.change == "resolved" else None
                decisions[denied] = Decision.model_validate({"state": "absent", "change": change})
    return {name: d for name, d in decisions.items() if _is_news(d, findings.get(name))}


def affirmed_in(sentence: Sentence) -> dict[str, Decision]:
    """What accepting one sentence decides."""
    return {name: decision_of(claims) for name, claims in _affirmations([sentence]).items()}


def _affirmations(lines: Iterable[Sentence]) -> dict[str, list[Assertion]]:
    found: dict[str, list[Assertion]] = {}
    for line in lines:
        for claim in parse(line).assertions:
            if claim.polarity == "affirmed":
                found.setdefault(claim.finding, []).append(claim)
    return found


def _answered(denial: Assertion, findings: Findings) -> str | None:
    """The finding that a denial settles. "No consolidation" answers the question of an opacity."""
    name, facts = denial.finding, CATALOGUE[denial.finding]
    if name in findings or denial.change == "resolved":
        return name
    for wider in facts.judged_by:
        is_open = wider in findings and findings[wider].state == "indeterminate"
        if is_open and facts.topic != "devices":
            return wider
    return None if denial.sweeping or facts.judged_by or len(family(name)) > 1 else name


def _is_news(decision: Decision, held: Finding | None) -> bool:
    if held is None or held.state != decision.state:
        return True
    if held.state == "indeterminate" and not held.settled:
        return True
    return any(getattr(held, detail) != getattr(decision, detail) for detail in DETAILS)
