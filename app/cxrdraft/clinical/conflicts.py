"""The one rule for conflicts: when a sentence and the findings list cannot both be believed."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from cxrdraft.clinical.assertions import Assertion, ParsedSentence, Topic
from cxrdraft.clinical.catalogue import CATALOGUE, describe
from cxrdraft.reports.finding import Finding

Findings = Mapping[str, Finding]


def conflicts(parsed: ParsedSentence, findings: Findings) -> dict[str, str]:
    """For each finding about which the sentence disagrees with the list, how it does."""
    found = {}
    for name in ruled_out(parsed):
        if is_reported(findings.get(name)):
            found[name] = f"This rules out {describe(name)}, which the report holds."
    for claim in parsed.assertions:
        if message := next(_disagreements(claim, findings), None):
            found[claim.finding] = message
    return found


def is_reported(finding: Finding | None) -> bool:
    """Present, or called possible by the reader."""
    if finding is None:
        return False
    return finding.state == "present" or (finding.state == "indeterminate" and finding.settled)


def stands_for(finding: Finding | None) -> str | None:
    """The narrower finding for whose sake a wider one is listed, as an opacity for a pneumonia."""
    facts = CATALOGUE.get(finding.kind or "") if finding else None
    return finding.kind if finding and facts and facts.kind_of == finding.name else None


@lru_cache(16384)
def ruled_out(parsed: ParsedSentence) -> tuple[str, ...]:
    """The findings for which a sentence leaves no room, whether it names them or not."""
    denials = [a for a in parsed.assertions if a.polarity == "denied" and not is_partial(a)]
    names = {denial.finding for denial in denials}
    # "The lungs are clear" leaves room for nothing in them, not even a granuloma.
    clear = "lungs" in parsed.topics and any(
        denial.implied and denial.finding == "lung_opacity" for denial in denials
    )
    reassures = "overall" in parsed.topics and bool(denials)
    affirmed = {a.finding for a in parsed.assertions if a.polarity == "affirmed"}
    return tuple(
        name
        for name, facts in CATALOGUE.items()
        if name not in affirmed
        and (
            name in names
            or facts.kind_of in names
            or (clear and facts.topic == "lungs" and facts.has_side)
            or (reassures and (facts.acute or facts.urgent or facts.never_reassuring))
        )
    )


def is_partial(denial: Assertion) -> bool:
    """Whether it denies one side, level, size or kind only, as "no large effusion" does."""
    facts = CATALOGUE[denial.finding]
    one_kind = denial.kind and denial.kind not in facts.plain_terms and not facts.kind_of
    placed = denial.level or denial.side in ("left", "right")
    of_change = denial.change not in (None, "resolved")
    return bool(one_kind or placed or denial.size or not denial.certain or of_change)


def _disagreements(claim: Assertion, findings: Findings) -> Iterator[str]:
    finding, words = findings.get(claim.finding), describe(claim.finding)
    if finding is None or not is_reported(finding):
        if claim.polarity == "affirmed":
            yield f"This reports {words}, which the report does not hold."
        return
    details: list[tuple[str | None, str | None]]
    details = [(claim.side, finding.side), (claim.level, finding.level), (claim.size, finding.size)]
    if claim.polarity == "denied":
        kind_and_change = (claim.kind, finding.kind), (claim.change, finding.change)
        details = [pair for pair in (*details, *kind_and_change) if pair[0]]
        if details and all(held in (said, "bilateral") for said, held in details):
            yield f"This rules out {words} as the report holds it."
        return
    for said, held in details:
        if said and held and held not in (said, "bilateral"):
            yield f"This calls the {words} {said}, and the report holds it as {held}."
    for other in CATALOGUE[claim.finding].conflicts:
        if is_reported(findings.get(other)):
            yield f"This reports {words}, which excludes {describe(other)}."


def contradicts(parsed: ParsedSentence, instance: Assertion) -> bool:
    """Whether a reader's sentence denies an instance that another sentence reports."""
    if parsed.otherwise or not instance.certain:
        return False
    denials = (claim for claim in parsed.assertions if claim.polarity == "denied")
    return any(claim.finding == instance.finding and not is_partial(claim) for claim in denials)


def speaks_for(parsed: ParsedSentence, topics: tuple[Topic, ...]) -> bool:
    """Whether a normal line vouches for any of these parts of the chest, or for all of it."""
    denies = any(claim.polarity == "denied" for claim in parsed.assertions)
    return denies and bool(topics) and not {"overall", *topics}.isdisjoint(parsed.topics)
