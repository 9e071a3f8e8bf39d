"""Whether a sentence reports something that cannot wait, beyond what its findings say."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from cxrdraft.clinical.assertions import Assertion
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language.lexicon import Word, read_words
from cxrdraft.language.phrases import Phrase

_MOVE = r"(?:withdra|pull\w*\ (?:\w+\ ){0,3}?back|retract|advanc|re-?position|re-?sit)"
_TO_BE_MOVED = re.compile(
    rf"""\b(?:(?:should|must|needs?\ to)\ be\ (?:\w+ly\ )?{_MOVE}
    | (?:needs?|requires?|recommend|advise|suggest|please)s?\ (?:\w+\ )?(?!advanced){_MOVE}
    | (?:withdrawal|retraction|advancement|repositioning)\ [^,;]{{0,40}}?(?:recommended|advised)
    | (?<![^,;:.-]\ )(?:withdraw|pull\ back|retract|advance|reposition)\b
    | (?:do\ not|(?:should|must)\ not\ be|(?:not\ |un)safe\ (?:to|for))\ (?:use|feed))""",
    re.VERBOSE,
)
# These could be said of other things too.
_ASTRAY = re.compile(
    r"""\b(?:malposition|misplaced|dislodged|kink|migrated|extra-?thoracic|extravascular
    | too\ (?:high|low|deep|far|distal|proximal|short)
    | (?:outside|out\ of)\ (?:of\ )?the\ (?:pleura|chest|thora|trachea|vein)
    | (?:up|into)\ the\ neck
    | (?<=tip\ )(?:\w+\ ){0,2}?(?:in|within)\ the\ (?:\w+\ ){0,2}?jugular)""",
    re.VERBOSE,
)
_NOT_NOW = re.compile(r"\b(?:no|not|without|if|previous\w*|prior|was|formerly)\b[^,;]*$")
_NEAR = 80
_PASSAGES = re.compile(r"\b(?:o?esophag|trachea|bronch(?:us|i)\b|airway|pharyn|laryn)")


def cannot_wait(
    text: str, words: Sequence[Word], phrases: Sequence[Phrase], claims: Sequence[Assertion]
) -> bool:
    """`words` are all of the sentence's, and `phrases` only those that are about this film."""
    said = [phrase for phrase in phrases if phrase.stance in ("affirms", "doubts")]
    # "Dissection, chronic" is old. An old rib fracture does not make the dissection beside it so.
    dated = any(_is_old(phrase) for phrase in said if not (phrase.findings or phrase.parts))
    return (
        (any(map(_is_grave, said)) and not dated)
        or any(map(_is_lodged, said))
        or _is_misplaced(text.lower(), words, said, claims)
    )


def _is_old(phrase: Phrase) -> bool:
    return any(word.age for word in phrase.words)


def _is_grave(phrase: Phrase) -> bool:
    return any(word.gravity == "urgent" for word in phrase.words) and not _is_old(phrase)


def _is_lodged(phrase: Phrase) -> bool:
    """As a coin in the esophagus is."""
    foreign = any(name == "foreign_body" for name, _ in phrase.findings)
    return foreign and any(_PASSAGES.search(word.text) for word in phrase.words)


def _is_misplaced(
    text: str, words: Sequence[Word], said: Sequence[Phrase], claims: Sequence[Assertion]
) -> bool:
    """Whether a tube or a line is called misplaced, or is to be moved."""
    named = {name for word in words for name, _ in word.findings}
    named -= {claim.finding for claim in claims if claim.polarity == "denied"}
    devices = {name for name in named if "support_devices" in (name, CATALOGUE[name].kind_of)}
    if devices == {"support_devices"}:
        # "The tip is in the right main bronchus" is wrong for any tube.
        places = (place for phrase in said for word in phrase.words for place in word.positions)
        if ("enteric_tube", "airway") in places and not any("trach" in w.text for w in words):
            return True
    if not devices:
        return False
    astray = (at for at in _said_at(_ASTRAY, text) if _is_of_device(text[max(0, at - _NEAR) : at]))
    return any(True for _ in chain(_said_at(_TO_BE_MOVED, text), astray))


def _said_at(pattern: re.Pattern[str], text: str) -> Iterator[int]:
    """Where it matches, and is neither denied nor past."""
    starts = (each.start() for each in pattern.finditer(text))
    return (at for at in starts if not _NOT_NOW.search(text, max(0, at - _NEAR), at))


def _is_of_device(before: str) -> bool:
    """Whether nothing but a device was named last."""
    named = [w for w in read_words(before) if w.findings or w.abnormal or w.part == "volumes"]
    return not named or any(CATALOGUE[name].topic == "devices" for name, _ in named[-1].findings)
