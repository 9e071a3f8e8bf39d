"""What a sentence reports that no finding of the catalogue holds, and what it cannot see."""

import re
from collections.abc import Iterator, Sequence

from cxrdraft.language.claims import Claim, sense_of
from cxrdraft.language.knowledge import PARTS
from cxrdraft.language.lexicon import Word
from cxrdraft.language.phrases import LISTING, REACH, Phrase, after, before
from cxrdraft.language.scope import REASSURING
from cxrdraft.language.subjects import find_subjects
from cxrdraft.reports.finding import Topic

_ANYWHERE: tuple[Topic, ...] = ("other",)
_AERATED = ("aerated", "inflated")
_OUTLINED = ("diaphragm", "heart", "aorta", "costophrenic_angles")
_DISEASE = re.compile(r"(itis|omas?|osis|iasis|megaly|pathy|cele|plasia|thorax)$")
_NO_NOUN = re.compile(r"(ing|ed|ly|al|ic|ous|ive|ior|ar)$")


def find_uncoded(phrases: Sequence[Phrase], claims: Sequence[Claim]) -> list[tuple[int, Topic]]:
    """Each phrase that affirms something which went into no assertion, and where that lies."""
    made: dict[int, list[Claim]] = {}
    for claim in claims:
        for index in {claim.phrase, claim.subject[0] if claim.subject else claim.phrase}:
            made.setdefault(index, []).append(claim)
    affirmed = [claim for claim in claims if claim.assertion.polarity == "affirmed"]
    usual = affirmed[0].topics if affirmed else ()
    found: list[tuple[int, Topic]] = []
    for index, phrase in enumerate(phrases):
        own = made.get(index, [])
        named = named_diseases(phrase, own)
        if named or (not own and _says_more(phrases, index, beside_finding=bool(affirmed))):
            placed = [word.abnormal for word in named if word.abnormal not in (None, "other")]
            topics = [t for t in placed if t] or _topics(phrases, index) or usual or _ANYWHERE
            found += [(index, topic) for topic in topics]
    return found


def named_diseases(phrase: Phrase, own: Sequence[Claim]) -> list[Word]:
    """The phrase's words that are known to be abnormal, and that its claims do not hold."""
    if phrase.stance not in ("affirms", "doubts"):
        return []
    used = {claim.quality for claim in own if claim.quality}
    return [
        word
        for word in phrase.words
        if word.quality not in used
        and not (own and word.text.startswith("lesion"))
        and _is_disease(word)
    ]


def _is_disease(word: Word) -> bool:
    grave = word.gravity == "urgent" and not word.findings
    return bool(grave or word.abnormal or (not word.known and _DISEASE.search(word.text)))


def _says_more(phrases: Sequence[Phrase], index: int, beside_finding: bool) -> bool:
    phrase = phrases[index]
    if phrase.stance == "ignores" or any(word.says == "unreadable" for word in phrase.words):
        return False
    reassures = any(word.quality in REASSURING for word in phrase.words)
    if phrase.stance == "denies" or reassures:
        return phrase.stance == "denies" and _denies_normal(phrase)
    if phrase.findings:
        return False
    of_part = any(name != "chest" for name in phrase.parts)
    odd = any(_is_odd_quality(w) for w in phrase.words if of_part or not (w.size or w.change))
    if beside_finding and phrase.joint != "stop":
        # Most words beside a finding only describe it.
        first, last = phrase.words[0], phrase.words[-1]
        is_thing = not (last.known or _NO_NOUN.search(last.text) or first.role == "preposition")
        is_thing &= not phrase.has_verb and not any(
            w.objection == "device position" for w in phrase.words
        )
        return is_thing or (odd and bool(phrase.parts))
    # "No pneumothorax after the biopsy" only says when.
    when = phrase.joint == "with" and phrases[index - 1].stance == "denies" and not odd
    why = any(word.hidden for at in before(index) for word in phrases[at].words)
    if when or (why and phrase.joint != "stop") or _is_about_the_study(phrases, index):
        return False
    unknown = any(
        (not w.known and len(w.text) > 1) or w.gravity == "harmless" for w in phrase.words
    )
    return odd or (unknown and not _is_called_normal(phrases, index))


def _denies_normal(phrase: Phrase) -> bool:
    """As in "The lungs are not clear"."""
    pairs = zip(phrase.words, phrase.words[1:], strict=False)
    return _is_outline_lost(phrase) or any(
        word.text == "not" and (other.quality in REASSURING or other.text in _AERATED)
        for word, other in pairs
    )


def _is_outline_lost(phrase: Phrase) -> bool:
    """As in "The left hemidiaphragm is not seen", which is not "No hernia is seen"."""
    unseen = any(w.cue == "denied" and w.text.startswith(("no", "can")) for w in phrase.words)
    named = any(w.findings or w.quality or w.abnormal or not w.known for w in phrase.words)
    return unseen and not named and not set(phrase.parts).isdisjoint(_OUTLINED)


def _is_odd_quality(word: Word) -> bool:
    if word.change == "worse":
        return True
    if word.quality == "abnormal":
        return not word.text.startswith("finding")
    return bool(word.quality or word.embellishment == "texture") and not word.neutral


def _is_about_the_study(phrases: Sequence[Phrase], index: int) -> bool:
    """As in "Portable film taken at noon", but not "On the lateral view there is a ..."."""
    words = [word for at in (*before(index), index) for word in phrases[at].words]
    if any(word.says == "shows" or word.role == "opener" for word in words):
        return False
    opening = next((w for w in phrases[0].words if w.says or w.quality or not w.known), None)
    is_anatomy = any(name != "chest" for name in phrases[index].parts)
    views = sum(w.says == "technique" for near in phrases[:REACH] for w in near.words)
    opens = opening is not None and opening.says in ("technique", "patient")
    return not is_anatomy and (opens or (views > 2 and not phrases[index].words[0].side))


def _is_called_normal(phrases: Sequence[Phrase], index: int) -> bool:
    """As the unknown part is in "The heart, pericardium and lungs are normal"."""

    def reassures(at: int) -> bool:
        return any(word.quality in REASSURING for word in phrases[at].words)

    phrase = phrases[index]
    if any(word.size or word.side or word.level or word.millimetres for word in phrase.words):
        return False
    for at in after(phrases, index):
        other = phrases[at]
        if phrase.has_verb and not (other.parts or other.claims) and reassures(at):
            return True
        if phrase.has_verb or other.joint not in LISTING or not (other.bare or reassures(at)):
            break
        if reassures(at) and other.has_verb and other.joint != "comma":
            return True
    return not phrase.has_verb and phrase.joint == "and" and index > 0 and reassures(index - 1)


def _topics(phrases: Sequence[Phrase], index: int) -> list[Topic]:
    for at in (index, *after(phrases, index)[:1], *before(index)[:1]):
        phrase = phrases[at]
        if at != index and not (phrase.bare and phrase.stance == phrases[index].stance):
            continue
        topics: list[Topic] = [
            t for name in phrase.parts for t in PARTS[name].topics if t != "overall"
        ]
        if any(w.elsewhere == "bone" or w.quality == "degenerative" for w in phrase.words):
            topics.append("bones")
        if any(word.elsewhere == "organ" for word in phrase.words):
            topics.append("other")
        if not topics and any(word.level for word in phrase.words):
            topics.append("lungs")
        if topics:
            return topics
    return []


def find_hidden(phrases: Sequence[Phrase]) -> Iterator[str]:
    """The findings that the film is said not to show, by name or by their part of the chest."""
    if not any(word.hidden for phrase in phrases for word in phrase.words):
        return
    for phrase in (phrase for phrase in phrases if phrase.stance == "ignores"):
        yield from (name for name, _ in phrase.findings)
        # A base that is cut off leaves the rest of the lungs to be read.
        in_part = any(word.side or word.level for word in phrase.words)
        for name in () if phrase.findings else phrase.parts:
            normal = PARTS[name].says.get("normal")
            if normal and name != "chest" and not (in_part and name == "lungs"):
                yield from normal.denies + normal.implies


def find_normal_parts(phrases: Sequence[Phrase]) -> Iterator[tuple[str, str]]:
    """Each part that is called normal, with the word for it."""
    for index, phrase in enumerate(phrases):
        for quality in dict.fromkeys(word.quality for word in phrase.words if word.quality):
            sense = sense_of(phrase, quality)
            if sense in (*REASSURING, "not_acute") and (
                sense != quality or phrase.stance == "affirms"
            ):
                yield from ((name, sense) for _, name in find_subjects(phrases, index, sense))
