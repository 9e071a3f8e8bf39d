"""The one rule for whether a normal line of the draft's stays, and whether anything checked it."""

from collections.abc import Collection
from functools import cache, lru_cache

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE, MUST_NOT_MISS, describe
from cxrdraft.clinical.conflicts import Findings, is_reported, ruled_out, speaks_for
from cxrdraft.drafting.sentences import family, parse
from cxrdraft.drafting.situation import Situation
from cxrdraft.findings.said import excluded_by
from cxrdraft.reports.sentence import Sentence


def why_not(line: Sentence, now: Situation) -> str | None:
    """Why a normal line cannot stay, or None if it can."""
    return against_findings(line, now) or against_uncoded(line, now)


def against_findings(line: Sentence, now: Situation, spared: Collection[str] = ()) -> str | None:
    """The finding that makes it untrue, is still open, or cannot be assessed."""
    parsed = parse(line)
    names = [name for name in excluded_by(parsed, now.possible) if name not in line.affirms]
    # "No consolidation" is not safe beside an opacity, nor a normal mediastinum beside its aorta.
    related = (n for name in outright(line) for n in _related(name))
    names += [name for name in related if name in now.possible]
    for name in (name for name in names if name not in spared):
        state = "reported" if is_reported(now.findings.get(name)) else "open on this film"
        return f"{describe(name)} is {state}"
    covered = {*ruled_out(parsed), *(MUST_NOT_MISS if "overall" in parsed.topics else ())}
    if unseen := sorted(now.unseen & covered):
        return f"{describe(unseen[0])} cannot be assessed"
    if not covered and now.unseen >= set(MUST_NOT_MISS):
        return "the film cannot be assessed"
    hidden = {name for warning in now.report.warnings for name in warning.hides}
    for name in (j for n in outright(line) for j in (n, *CATALOGUE[n].judged_by)):
        if name in hidden and name in now.findings and now.findings[name].state == "not_assessed":
            return f"{describe(name)} is out of view"
    return None


def against_uncoded(line: Sentence, now: Situation) -> str | None:
    """What we do not understand is not normal: it takes away the line that calls its part so."""
    parsed = parse(line)
    for part in now.uncoded:
        topics = part.parsed.uncoded
        # A template's line that the parser cannot read is taken to call its part normal.
        unread = not parsed.assertions and not set(parsed.topics).isdisjoint(topics)
        is_sign = not set(part.parsed.suggests).isdisjoint(outright(line))
        if "overall" in parsed.topics or unread or is_sign or speaks_for(parsed, topics):
            return f'it may not hold beside "{part.text}"'
    return None


def with_checked(line: Sentence, findings: Findings) -> Sentence:
    """It is `checked` if a network or the reader judged all that it is there to deny."""
    checked = _is_checked(line, findings)
    return line if line.checked == checked else line.model_copy(update={"checked": checked})


def _is_checked(line: Sentence, findings: Findings) -> bool:
    if "overall" in parse(line).topics:
        return all(
            name in findings and findings[name].state != "not_assessed" for name in MUST_NOT_MISS
        )

    def is_absent(name: str) -> bool:
        judged = next((findings[n] for n in family(name) if n in findings), None)
        return judged is not None and judged.state == "absent"

    return bool(outright(line)) and all(map(is_absent, outright(line)))


def outright(line: Sentence) -> tuple[str, ...]:
    """The findings that a line is there to deny, and not those that its words also cover."""
    return _outright(parse(line))


@lru_cache(4096)
def _outright(parsed: ParsedSentence) -> tuple[str, ...]:
    claims = [claim for claim in parsed.assertions if claim.polarity == "denied"]
    if "overall" in parsed.topics:
        return tuple(claim.finding for claim in claims if not claim.sweeping)
    return tuple(
        dict.fromkeys(c.finding for c in [c for c in claims if not c.sweeping] or claims[:1])
    )


@cache
def _related(name: str) -> tuple[str, ...]:
    facts = CATALOGUE[name]
    others = () if facts.topic == "devices" else (*family(name), *facts.judged_by)
    return tuple(other for other in others if other != name)
