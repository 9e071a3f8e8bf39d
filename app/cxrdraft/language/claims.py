"""What the phrases of a sentence assert."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from cxrdraft.clinical.assertions import Assertion
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language.changes import find_change
from cxrdraft.language.details import named_later, with_size_and_age
from cxrdraft.language.devices import find_position, is_another
from cxrdraft.language.knowledge import PARTS
from cxrdraft.language.lexicon import Word
from cxrdraft.language.phrases import LISTING, Phrase, before
from cxrdraft.language.places import Location, find_places, named_places
from cxrdraft.language.subjects import Subject, find_subjects
from cxrdraft.reports.finding import Size, Topic


@dataclass(frozen=True)
class Claim:
    """An assertion, the index of the phrase that makes it, and any quality and part that do.

    An `elliptic` claim leaves the finding's name to another phrase.
    """

    assertion: Assertion
    topics: tuple[Topic, ...]
    phrase: int
    quality: str | None = None
    subject: Subject | None = None
    elliptic: bool = False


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
    return [
        claim for at, claim in enumerate(claims) if not _is_summary(claim, claims[at + 1 : at + 5])
    ]


def _is_summary(claim: Claim, following: Sequence[Claim]) -> bool:
    """As "two nodules" is, before "6 mm in the lingula and 9 mm in the right upper lobe"."""
    own = claim.assertion
    bare = own.polarity == "affirmed" and not (own.level or own.millimetres or own.size)
    return (
        bare
        and own.side in (None, "bilateral")
        and any(other.elliptic and other.assertion.finding == own.finding for other in following)
    )


def sense_of(phrase: Phrase, quality: str) -> str:
    """What a quality comes to: "no abnormality" is `normal`, and "no acute one" `not_acute`."""
    if quality == "abnormal" and phrase.stance == "denies":
        return "not_acute" if phrase.acute else "normal"
    return quality


def _named(phrases: Sequence[Phrase], index: int) -> Iterator[Claim]:
    phrase = phrases[index]
    if phrase.stance == "denies" and any(word.text == "tip" for word in phrase.words):
        phrase = replace(phrase, stance="affirms")  # "The tip of the tube is not seen."
    for finding, kind in phrase.findings or _left_out(phrases, index):
        facts = CATALOGUE[finding]
        if facts.topic == "devices" and not kind and _is_part_of_device(phrases, index, finding):
            continue
        # "Fractures of the fourth, fifth and sixth ribs."
        rest = takewhile(
            lambda p: p.bare and p.joint in LISTING and not p.claims, phrases[index + 1 : index + 9]
        )
        parts = phrase.parts or [name for other in rest for name in other.parts]
        kinds = [kind, *(PARTS[name].kinds.get(finding) for name in parts)]
        if facts.positions:
            kinds.append(find_position(phrases, index, finding))
        elif phrase.stance != "denies":
            kinds.append(named_later(phrases, index, facts.urgent_kinds))
        kind = next(filter(None, kinds), None)
        if (
            phrase.stance == "denies"
            and kind != "cavity"
            and ("cavity", None) in phrase.findings[:-1]
            and finding != "cavity"
        ):
            continue  # "No cavitary nodule" leaves room for a solid one.
        yield Claim(
            _assertion(phrase, finding, kind), (facts.topic,), index, elliptic=not phrase.findings
        )


def _is_part_of_device(phrases: Sequence[Phrase], index: int, finding: str) -> bool:
    """As the tip is in "a feeding tube with its tip in the stomach"."""
    earlier = (name for at in before(index) for name, _ in phrases[at].findings)
    return any(CATALOGUE[name].kind_of == finding for name in earlier)


def _left_out(phrases: Sequence[Phrase], index: int) -> tuple[tuple[str, str | None], ...]:
    """The effusion in "small right and large left effusions" and "..., small on the left"."""
    phrase = phrases[index]
    graded = any(word.size or word.millimetres for word in phrase.words) and not phrase.claims
    if not named_places(phrase) or not (graded or is_another(phrase)):
        return ()
    if any(word.quality and not word.size for word in phrase.words):
        return ()
    for other in phrases[index + 1 : index + 2]:
        if other.joint == "and" and other.findings and not is_another(phrase):
            return other.findings
    earlier = (phrases[at].findings for at in before(index)[:3])
    return next(filter(None, earlier), ())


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
        acute_only=phrase.stance == "denies" and (phrase.acute or _is_of_displaced(phrase)),
    )


def _is_of_displaced(phrase: Phrase) -> bool:
    return any(word.text == "displaced" for word in phrase.words)


def _is_quality_of(word: Word, phrase: Phrase) -> bool:
    return not phrase.findings and any(word.quality in PARTS[name].says for name in phrase.parts)


def _described(phrases: Sequence[Phrase], index: int, quality: str) -> Iterator[Claim]:
    phrase = phrases[index]
    sense = sense_of(phrase, quality)
    denied = phrase.stance == "denies" and sense == quality
    for at, name in find_subjects(phrases, index, sense):
        meaning = PARTS[name].says[sense]
        assertions = [_assertion(phrase, finding, kind) for finding, kind in meaning.affirms]
        if denied and (opposite := PARTS[name].says.get(f"not_{quality}")):
            named = {assertion.finding for assertion in assertions}
            assertions += [_assertion(phrase, f, None) for f in opposite.denies if f not in named]
        if not denied:
            assertions += [
                Assertion(
                    finding,
                    "denied",
                    certain=phrase.stance != "doubts",
                    acute_only=sense == "not_acute",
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
        assertion = with_size_and_age(phrases, claim.phrase, assertion)
    index = claim.subject[0] if claim.subject else claim.phrase
    has_side = CATALOGUE[assertion.finding].has_side
    places = find_places(phrases, index) if has_side else named_places(phrases[index])
    for side, level, lobe in places or [Location()]:
        # "On both sides" narrows neither a denial nor a finding that has no side.
        if side == "bilateral" and (assertion.polarity == "denied" or not has_side):
            side = None
        yield replace(claim, assertion=replace(assertion, side=side, level=level, lobe=lobe))
