"""The normal impression, and when it cannot stay."""

import re
from collections.abc import Iterator
from functools import partial

from cxrdraft.clinical import phrasebook
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import is_reported
from cxrdraft.drafting.normal_lines import against_findings, against_uncoded
from cxrdraft.drafting.sentences import Part, family, line_id, parse
from cxrdraft.drafting.situation import Situation
from cxrdraft.drafting.template import read_template
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.sentence import Sentence

_SLIGHT = re.compile(
    r"\b(minim|mild|slight|subsegmental|linear|discoid|plate|band|streak|scar)", re.IGNORECASE
)


def is_urgent(finding: Finding) -> bool:
    """Whether it is reported, and must be read first."""
    facts = CATALOGUE[finding.name]
    kinds = {finding.kind, *(each.kind for each in finding.instances)}
    return is_reported(finding) and (facts.urgent or not kinds.isdisjoint(facts.urgent_kinds))


def normal_impression(now: Situation) -> Iterator[Sentence]:
    """The template's. A film that the model cannot judge gets no verdict."""
    if any(warning.unfamiliar for warning in now.report.warnings):
        return
    for line in now.report.normal_impression or read_template(phrasebook.TEMPLATE).impression:
        own = line if now.report.normal_impression else partial(now.wording.normal, line.text)
        yield now.line(line.id or line_id("normal", "impression", line.text), own)


def why_not_reassure(line: Sentence, now: Situation) -> str | None:
    """Why a normal impression cannot stay: never beside anything acute, even if open."""
    if "overall" in parse(line).topics:
        urgent = any(map(is_urgent, now.findings.values()))
        urgent |= any(part.parsed.urgent for part in (*now.body, *now.impression))
        why = against_findings(line, now, _slight(now)) or against_uncoded(line, now)
        return why or ("an urgent finding is reported" if urgent else None)
    # A line that the parser cannot place may reassure too, and so needs a clean film.
    found = any(f.state in ("present", "indeterminate") for f in now.findings.values())
    return "the film is not normal" if found or now.uncoded or now.unseen else None


def _slight(now: Situation) -> set[str]:
    """The findings that the reader reports only as a little atelectasis or a scar."""
    slight, other = set[str](), {finding.name for finding in now.listing.unsaid.values()}
    other |= {question.finding for question in now.questions}
    for part in (*now.body, *now.impression):
        names = family(*(claim.finding for claim in part.parsed.affirmed))
        (slight if _is_slight(part) else other).update(names)
    return slight - other


def _is_slight(part: Part) -> bool:
    claims = part.parsed.affirmed
    explained = any(CATALOGUE[a.finding].minor or a.kind == "scarring" for a in claims)
    rest = (a for a in claims if not CATALOGUE[a.finding].minor and CATALOGUE[a.finding].acute)
    plain = all(a.finding == "lung_opacity" and a.kind is None for a in rest)
    grave = any(
        a.change in ("new", "worse")
        or a.size in ("moderate", "large")
        or a.kind == "collapse"
        or CATALOGUE[a.finding].never_reassuring
        for a in claims
    )
    return explained and plain and not grave and bool(_SLIGHT.search(part.text))
