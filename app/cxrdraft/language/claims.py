"""What the phrases of a sentence assert."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cxrdraft.clinical.assertions import Assertion, Topic
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language.changes import find_change
from cxrdraft.language.devices import find_position
from cxrdraft.language.knowledge import PARTS
from cxrdraft.language.lexicon import Word
from cxrdraft.language.phrases import Phrase, before
from cxrdraft.language.places import find_places, named_places
from cxrdraft.language.subjects import Subject, find_subjects
from cxrdraft.reports.finding import Size


@dataclass(frozen=True)
class Claim:
    """An assertion, the index of the phrase that makes it, and any quality and part that do."""

    assertion: Assertion
    topics: tuple[Topic, ...]
    phrase: int
    quality: str | None = None
    subject: Subject | None = None


def read_claims(phrases: Sequence[Phrase]) -> list[Claim]:
    """Findings that are named ("cardiomegaly") and that are described ("the heart is large")."""
    claims = []
    for index, phrase in enumerate(phrases):
        if phrase.stance == "ignores":
            continue
        found = list(_named(phrases, index))
        for quality in dict.fromkeys(word.quality for word in phrase.words if word.quality):
            found += _described(phrases, index, quality)
        claims += [placed for claim in found for placed in _placed(phrases, claim)]
    return claims


def _named(phrases: Sequence[Phrase], index: int) -> Iterator[Claim]:
    phrase = phrases[index]
    if phrase.stance == "denies" and any(word.text == "tip" for word in phrase.words):
        phrase = replace(phrase, stance="affirms")  # "The tip of the tube is not seen."
    for finding, kind in phrase.findings or _left_out(phrases, index):
        facts = CATALOGUE[finding]
        if facts.topic == "devices" and not kind and _is_part_of_device(phrases, index, finding):
            continue
        kinds = [kind, *(PARTS[name].terms.get(finding) for name in phrase.parts)]
        if facts.positions:
            kinds.append(find_position(phrases, index, finding))
        kind = next(filter(None, kinds), None)
        yield Claim(_assertion(phrase, finding, kind), (facts.topic,), index)


def _is_part_of_device(phrases: Sequence[Phrase], index: int, finding: str) -> bool:
    """As the tip is in "a feeding tube with its tip in the stomach"."""
    earlier = (name for at in before(index) for name, _ in phrases[at].findings)
    return any(CATALOGUE[name].kind_of == finding for name in earlier)


def _left_out(phrases: Sequence[Phrase], index: int) -> tuple[tuple[str, str | None], ...]:
    """The effusion in "small right and large left effusions" and "..., small on the left"."""
    phrase = phrases[index]
    if phrase.claims or not named_places(phrase) or not any(w.size for w in phrase.words):
        return ()
    for other in phrases[index + 1 : index + 2]:
        if other.joint == "and" and other.findings:
            return other.findings
    return phrases[index - 1].findings if index else ()


def _assertion(phrase: Phrase, finding: str, kind: str | None) -> Assertion:
    sizes: list[Size] = [
        word.size
        for word in phrase.words
        # "The heart is large" gives no grade.
        if word.size and (word.embellishment or not _is_quality_of(word, phrase))
    ]
    return Assertion(
        finding,
        "denied" if phrase.stance == "denies" else "affirmed",
        certain=phrase.stance != "doubts",
        size=sizes[0] if sizes else None,
        kind=kind,
    )


def _is_quality_of(word: Word, phrase: Phrase) -> bool:
    return not phrase.findings and any(word.quality in PARTS[name].says for name in phrase.parts)


def _described(phrases: Sequence[Phrase], index: int, quality: str) -> Iterator[Claim]:
    phrase = phrases[index]
    denied, sense = phrase.stance == "denies", quality
    if quality == "abnormal" and denied:
        denied, sense = False, "not_acute" if phrase.acute else "normal"
    for at, name in find_subjects(phrases, index, sense):
        meaning = PARTS[name].says[sense]
        assertions = [_assertion(phrase, finding, kind) for finding, kind in meaning.affirms]
        if not denied:
            assertions += [
                Assertion(
                    finding,
                    "denied",
                    certain=phrase.stance != "doubts",
                    implied=True,
                    sweeping=finding in meaning.implies,
                )
                for finding in meaning.denies + meaning.implies
            ]
        topics: tuple[Topic, ...] = (
            ("overall",) if sense in PARTS[name].overall else PARTS[name].topics
        )
        for assertion in assertions:
            yield Claim(assertion, topics, index, quality, (at, name))


def _placed(phrases: Sequence[Phrase], claim: Claim) -> Iterator[Claim]:
    """The claim once for each place that it is made of."""
    assertion = claim.assertion
    if not assertion.implied:
        assertion = replace(assertion, change=find_change(phrases, claim.phrase))
    index = claim.subject[0] if claim.subject else claim.phrase
    has_side = CATALOGUE[assertion.finding].has_side
    places = find_places(phrases, index) if has_side else named_places(phrases[index])
    for side, level in places or [(None, None)]:
        # "On both sides" narrows neither a denial nor a finding that has no side.
        if side == "bilateral" and (assertion.polarity == "denied" or not has_side):
            side = None
        yield replace(claim, assertion=replace(assertion, side=side, level=level))
