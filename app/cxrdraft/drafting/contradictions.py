"""The lines that disagree with the findings list. We warn, and the reader decides."""

from collections.abc import Collection, Iterator, Sequence

from cxrdraft.clinical.catalogue import describe
from cxrdraft.clinical.conflicts import conflicts, narrower_finding
from cxrdraft.drafting.sentences import Part, parts_of
from cxrdraft.drafting.situation import Situation
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.report import Contradiction
from cxrdraft.reports.sentence import Sentence


def contradictions_of(
    lines: Sequence[Sentence], wanted: Collection[str], unsaid: Sequence[Finding], now: Situation
) -> Iterator[Contradiction]:
    """The `wanted` lines were written from the list. The `unsaid` findings have no sentence."""
    flagged = set()
    for line in {line.text: line for line in lines if line.id not in wanted}.values():
        found: dict[str, str] = {}
        for part in parts_of([line]):
            found |= _one_sided(part, now) | conflicts(part.parsed, now.findings)
            found |= _reassures(part, line, now)
        for name, message in found.items():
            flagged.add(name)
            yield Contradiction(finding=name, sentence=line.text, message=message)
    for finding in unsaid:
        if finding.name not in flagged and not narrower_finding(finding):
            message = f"The report holds {describe(finding.name)}, and no sentence says so."
            yield Contradiction(finding=finding.name, sentence="", message=message)


def _one_sided(part: Part, now: Situation) -> dict[str, str]:
    both = (claim.finding for claim in part.parsed.affirmed if claim.side == "bilateral")
    sides = {name: now.findings[name].side for name in both if name in now.findings}
    return {
        name: f"This calls the {describe(name)} bilateral, and the report holds it as {side}."
        for name, side in sides.items()
        if side in ("left", "right")
    }


def _reassures(part: Part, line: Sentence, now: Situation) -> dict[str, str]:
    """The reader knows better than we what a sentence without a code means, unless it is grave."""
    if "overall" not in part.parsed.topics or part.parsed.otherwise or part.parsed.uncoded:
        return {}
    typed = {each.text for each in (*now.body, *now.impression)}
    grave = [each for each in (*now.body, *now.impression) if each.parsed.urgent]
    for other in (*now.uncoded, *grave * (line.owner == "draft")):
        if other.text in typed and (line.owner == "draft" or other.parsed.urgent):
            return {"uncoded": f'This reassures, and the report says "{other.text}"'}
    return {}
