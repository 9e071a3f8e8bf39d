"""Checking finished drafts against the rules of a draft.

Nothing here comes from the composer or from the bank's stored labels: each sentence is read
again, and looked up again in its source.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import combinations, product
from typing import Literal, get_args

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.evaluation.statement import family
from cxrdraft.language import Assertion, ParsedSentence, read_sentence
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.report import Report
from cxrdraft.reports.sentence import Sentence
from cxrdraft.reports.value import Value

Rule = Literal["quoted", "stands_alone", "supported", "complete", "consistent", "own_report"]
SourceReport = Callable[[str], Mapping[str, str] | None]
Listed = Mapping[str, Finding]

OWN_WORDS = ("phrasebook", "template")
_EXAMPLES = 5
_TOPICS = ("lungs", "pleura", "heart", "mediastinum", "bones")
_LOBE = re.compile(r"\b(lobes?|lobar|lingula\w*|[rl][uml]l)\b", re.IGNORECASE)


class Breach(Value):
    """One way in which a draft breaks a rule."""

    study: str
    rule: Rule
    detail: str
    sentence: str = ""


class Audit(Value):
    """`broken` counts drafts by rule; `examples` holds the first breaches of each."""

    drafts: int
    broken: dict[Rule, int]
    examples: tuple[Breach, ...]


def audit(reports: Mapping[str, Report], source_report: SourceReport) -> Audit:
    """Audit drafts, given by study id."""
    found = [b for study, r in reports.items() for b in breaches(study, r, source_report)]
    by_rule = {rule: [b for b in found if b.rule == rule] for rule in get_args(Rule)}
    return Audit(
        drafts=len(reports),
        broken={rule: len({b.study for b in own}) for rule, own in by_rule.items()},
        examples=tuple(breach for own in by_rule.values() for breach in own[:_EXAMPLES]),
    )


def breaches(study: str, report: Report, source_report: SourceReport) -> list[Breach]:
    """Every breach in one draft."""
    listed = {finding.name: finding for finding in report.findings}
    sections = (report.sections.findings, report.sections.impression)
    found: list[tuple[Rule, str, str]] = []
    for sentence in (*sections[0], *sections[1]):
        text, parsed, source = sentence.text, read_sentence(sentence.text), sentence.source
        if not (source and source.corpus in OWN_WORDS):
            if not _verbatim(sentence, source_report):
                found.append(("quoted", "is not the cited span of its source", text))
            if source and source.report_id == study:
                found.append(("own_report", "is from the study's own report", text))
            found += [("stands_alone", objection, text) for objection in parsed.objections]
        whys = (*_unsupported(parsed, listed, sentence.checked), *unchecked(text, listed))
        found += [("supported", why, text) for why in whys]
        if parsed.names_side and any(warning.code == "mirrored" for warning in report.warnings):
            found.append(("supported", "names a side of a mirrored film", text))
    for first, second in (pair for section in sections for pair in combinations(section, 2)):
        if first.text == second.text or _repeats(*map(read_sentence, (first.text, second.text))):
            found.append(("consistent", f"repeats {first.text!r}", second.text))
    for one, other in combinations((s.text for section in sections for s in section), 2):
        ones, others = read_sentence(one).assertions, read_sentence(other).assertions
        # Two instances that both sentences name do not contradict each other.
        pairs = ((a, b) for a, b in product(ones, others) if a not in others or b not in ones)
        if any(_conflict(a, b) or _conflict(b, a) for a, b in pairs):
            found.append(("consistent", f"conflicts with {one!r}", other))
    found += [("complete", why, "") for why in _missing(report)]
    return [Breach(study=study, rule=rule, detail=why, sentence=text) for rule, why, text in found]


def unchecked(text: str, listed: Listed) -> Iterator[str]:
    """The sides, levels, sizes, lobes, kinds and causes in a statement that the list lacks."""
    parsed = read_sentence(text)
    claims = [claim for claim in parsed.assertions if claim.polarity == "affirmed"]
    if claims:
        yield from (f"says {word}" for word in (*parsed.embellishments, *_LOBE.findall(text)))
    for claim in (claim for claim in claims if claim.finding in listed):
        finding, words = listed[claim.finding], CATALOGUE[claim.finding].words
        # "Calcified granuloma" and "nodule or mass" are those findings' own names.
        own_name = claim.kind and claim.kind in words and (" or " in text or " or " not in words)
        for detail in ("side", "level", "size", *(() if own_name else ("kind",))):
            said, held = getattr(claim, detail), getattr(finding, detail)
            if said and said not in (held, *(getattr(each, detail) for each in finding.instances)):
                yield f"calls {finding.name} {said}, and the list says {held}"


def _verbatim(sentence: Sentence, source_report: SourceReport) -> bool:
    if not (source := sentence.source):
        return False
    section = (source_report(source.report_id) or {}).get(source.section, "")
    return section[source.start : source.end] == sentence.text


def _unsupported(parsed: ParsedSentence, listed: Listed, checked: bool) -> Iterator[str]:
    """A default may deny what nothing judged. A checked line may only imply its absence."""
    states = {name: finding.state for name, finding in listed.items()}
    absent = {name for name, state in states.items() if state == "absent"}
    unjudged = {name for name in CATALOGUE if states.get(name, "not_assessed") == "not_assessed"}
    for claim in parsed.assertions:
        name = claim.finding
        if claim.polarity == "denied":
            deniable = absent | unjudged if claim.sweeping or not checked else absent
            for judge in set(CATALOGUE[name].judged_by or [name]) - deniable:
                yield f"denies {name}, and {judge} is {states.get(judge, 'not predicted')}"
        elif states.get(name) != "present":
            yield f"affirms {name}, which is {states.get(name, 'not predicted')}"
    for name, state in states.items() if "overall" in parsed.topics else ():
        if CATALOGUE[name].acute and state in ("present", "indeterminate"):
            yield f"reassures, and {name} is {state}"


def _missing(report: Report) -> Iterator[str]:
    parsed = [read_sentence(sentence.text) for sentence in report.sections.findings]
    claims = [claim for each in parsed for claim in each.assertions if claim.polarity == "affirmed"]
    worded = {name for claim in claims for name in (claim.finding, family(claim))}
    asked = {question.finding for question in report.questions if question.text in report.text}
    for finding in report.findings:
        if finding.state == "present" and finding.name not in worded:
            yield f"{finding.name} is present and has no sentence"
        if finding.state == "indeterminate" and finding.name not in asked:
            yield f"{finding.name} is open and has no question"
    spoken = {topic for each in parsed for topic in each.topics}
    hidden = {name for warning in report.warnings for name in warning.hides}
    spoken |= {CATALOGUE[name].topic for name in (asked | hidden) & CATALOGUE.keys()}
    spoken |= {q.topic for q in report.questions if q.topic and q.finding in asked}
    yield from (f"nothing is said of the {topic}" for topic in _TOPICS if topic not in spoken)


def _repeats(first: ParsedSentence, second: ParsedSentence) -> bool:
    """Both make one claim outright, or they speak of the same parts to the same effect."""
    outright = [
        {(family(claim), claim.polarity) for claim in parsed.assertions if not claim.sweeping}
        for parsed in (first, second)
    ]
    alike = (set(first.assertions), first.topics) == (set(second.assertions), second.topics)
    return alike or bool(outright[0] & outright[1])


def _conflict(claim: Assertion, other: Assertion) -> bool:
    """`claim` affirms what `other` denies, excludes, or places or grades otherwise."""
    if claim.polarity != "affirmed":
        return False
    if other.polarity == "denied":
        return other.finding in (claim.finding, family(claim))
    if other.finding != claim.finding:
        return other.finding in CATALOGUE[claim.finding].conflicts
    details = ((claim.side, other.side), (claim.level, other.level), (claim.size, other.size))
    return any(ours and theirs and ours != theirs for ours, theirs in details)
