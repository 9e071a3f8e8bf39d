"""The draft's own lines in the impression. For a reader's finding it quotes the reader."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from cxrdraft.clinical.assertions import Assertion, ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import is_reported
from cxrdraft.drafting.normal_lines import with_checked
from cxrdraft.drafting.reassurance import is_urgent, normal_impression, why_not_reassure
from cxrdraft.drafting.sentences import Part, family, key_of, line_id, sentence_of
from cxrdraft.drafting.situation import Situation, doubted, statement_id
from cxrdraft.findings.instances import instance_of, may_be_same, says_all
from cxrdraft.findings.overlap import repeats
from cxrdraft.reports.finding import Finding, Instance
from cxrdraft.reports.sentence import Sentence

_LEAD_IN = re.compile(
    r"^\W*(?:(?:additionally|also|again|in addition|however|otherwise|of note),? )?"
    r"(?:there (?:is|are|has been|have been)(?: also| again)?|note is (?:also |again )?made of"
    r"|(?:also |again )?(?:noted|seen|present|identified) (?:is|are)) (?:an? )?(?=\w)",
    re.IGNORECASE,
)


def quotation_of(text: str, key: str, section: str) -> Sentence:
    """A reader's sentence as a line of the draft's, less a lead-in such as "There is"."""
    words = _LEAD_IN.sub("", text, 1)
    words = words[0].upper() + words[1:] if words != text else text
    return sentence_of(words).model_copy(update={"id": line_id(key, section, words)})


def impression_section(now: Situation, body: Sequence[Sentence]) -> list[Sentence]:
    """Also those that the reader has deleted. `body` is the draft's lines in Findings."""
    lines = [*_repeated(now, body, everything=False), *_quoted(now, everything=False)]
    if not any("overall" in part.parsed.topics for part in now.impression):
        lines += [
            with_checked(line, now.findings)
            for line in normal_impression(now)
            if not why_not_reassure(line, now)
        ]
    if not (lines or now.impression or now.questions):
        # Nothing is left to reassure with, and nothing matters more than this.
        lines = [*_repeated(now, body, everything=True), *_quoted(now, everything=True)]
    return list({line.id: line for line in lines}.values())


def _repeated(now: Situation, body: Sequence[Sentence], everything: bool) -> Iterator[Sentence]:
    """What the draft's own lines in Findings report."""
    doubts = {question.id: question for question in now.confirmed}
    for line in (line for line in body if line.source):
        key = key_of(line)
        again = line.model_copy(update={"heading": None, "id": line_id(key, "impression", line.id)})
        if (finding := now.listing.unsaid.get(key)) and line.affirms:
            if not (everything or _matters(finding)) or _is_concluded(finding, now):
                continue
            if now.marks_change(key):
                yield again
                continue
            anew = partial(now.wording.statement, finding, "impression", line.text)
            own = not line.coded or (line.source and line.source.corpus == "prior")
            yield now.line(statement_id(key, finding, "impression"), again if own else anew)
        elif key in doubts:
            if everything or not doubted(doubts[key]).incidental:
                yield again
        elif _is_change_or_limit(key, now) and not _named(now.impression).intersection(line.denies):
            yield again


def _is_change_or_limit(key: str, now: Situation) -> bool:
    decision = now.edits.decisions.get(key)
    return bool(decision and (decision.state == "not_assessed" or decision.details.change))


def _named(parts: Sequence[Part]) -> set[str]:
    return {
        claim.finding for part in parts for claim in part.parsed.assertions if not claim.sweeping
    }


def _matters(finding: Finding) -> bool:
    is_old = all(each.old for each in finding.instances)
    facts = CATALOGUE[finding.name]
    notable = any(each.kind in facts.notable_kinds for each in finding.instances)
    return is_urgent(finding) or notable or (facts.in_impression and not is_old)


def _is_concluded(finding: Finding, now: Situation) -> bool:
    return all(_concludes(now, finding.name, each) for each in finding.instances)


def _concludes(now: Situation, name: str, instance: Instance) -> bool:
    """Whether the reader's impression speaks of it. Their "pneumonia" is their "consolidation"."""
    names = (name,) if CATALOGUE[name].topic == "devices" else family(name)
    return any(
        may_be_same(name, instance, instance_of(claim))
        for part in now.impression
        for claim in part.parsed.affirmed
        if set(names).intersection(family(claim.finding))
    )


def _quoted(now: Situation, everything: bool) -> Iterator[Sentence]:
    """The reader's sentences that report something, each with any that go on about it."""
    told = [(f.name, each) for f in now.listing.unsaid.values() for each in f.instances]
    for at, part in enumerate(now.body):
        if at and _continues(part) and _is_news(now.body[at - 1], now, [], everything):
            continue
        if _is_news(part, now, told, everything):
            told += [(claim.finding, instance_of(claim)) for claim in part.parsed.affirmed]
            more = [each.text for each in now.body[at + 1 : at + 2] if _continues(each)]
            key = next((claim.finding for claim in part.parsed.affirmed), "quoted")
            yield quotation_of(" ".join([part.text, *more]), key, "impression")


def _continues(part: Part) -> bool:
    denies = any(claim.polarity == "denied" for claim in part.parsed.assertions)
    return part.refers_back and not (denies or part.parsed.remark)


def _is_news(
    part: Part, now: Situation, told: Sequence[tuple[str, Instance]], everything: bool
) -> bool:
    parsed = part.parsed
    if any(repeats(other.text, part.text) for other in now.impression):
        return False
    if parsed.incidental and not (everything or parsed.urgent):
        return False
    if parsed.uncoded or parsed.non_diagnostic or parsed.not_assessed:
        return True
    said = _named(now.impression)
    if any(a.change == "resolved" and a.finding not in said for a in parsed.assertions):
        return True
    claims = [a for a in parsed.affirmed if _is_reported(a, now, parsed, everything)]
    claims = [a for a in claims if not _concludes(now, a.finding, instance_of(a))]
    if (
        parsed.urgent
        or parsed.recommends
        or parsed.embellishments
        or any(map(str.isdigit, part.text))
    ):
        return bool(claims)
    return any(
        not any(name == a.finding and says_all(each, instance_of(a)) for name, each in told)
        for a in claims
    )


def _is_reported(
    claim: Assertion, now: Situation, parsed: ParsedSentence, everything: bool
) -> bool:
    if not is_reported(finding := now.findings.get(claim.finding)) or finding is None:
        return False
    return everything or parsed.urgent or _matters(finding.with_instances([instance_of(claim)]))
