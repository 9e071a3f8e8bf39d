"""Lengths, and which of them is the size of a finding."""

import re
from collections.abc import Iterator

_NUMBER = r"(?:\d{1,3}(?:[.,]\d{1,2})?|\.\d{1,2})"
_UNIT = r"[ -]?(?:[cm]ms?|(?:centi|milli)met(?:er|re)s?)\b"
_LENGTH = re.compile(
    rf"(?<![\w.])(?:{_NUMBER}(?:{_UNIT})? ?(?:x|\u00d7|by|-|\u2013) ?){{0,2}}{_NUMBER}{_UNIT}", re.I
)
_EACH = re.compile(rf"({_NUMBER})[ -]?([cm](?=m|enti|illi))?", re.I)
# "2 cm above the carina", "previously 6 mm" and "grown by 3 mm" do not say how big it is today.
_DISTANCE = re.compile(
    r" ?(?:above|below|from|beyond|past|short|away|(?:proximal|distal|superior|inferior|medial|"
    r"lateral) to|previously|before|larger|smaller|bigger|"
    r"(?:on|in) (?:the )?(?:prior|previous|last))\b",
    re.I,
)
_NOT_TODAY = re.compile(
    r"\b(?:from|by|previous(?:ly)?|prior|was|compared (?:to|with)|versus|vs|than|under|sub)"
    r"(?:\W{1,3}(?:measur\w+|about|approximately))*\W{0,3}$|< ?$",
    re.I,
)


def split_lengths(text: str) -> Iterator[tuple[str, str | None, float | None]]:
    """Each stretch of text, the length that follows it, and that in millimetres if it is a size."""
    done = 0
    for match in _LENGTH.finditer(text):
        lead = text[max(done, match.start() - 40) : match.start()]
        is_size = not (_DISTANCE.match(text, match.end()) or _NOT_TODAY.search(lead))
        yield text[done : match.start()], match[0], _longest(match[0]) if is_size else None
        done = match.end()
    yield text[done:], None, None


def _longest(length: str) -> float:
    sides, scale = [], 1
    for number, unit in reversed(_EACH.findall(length)):
        scale = {"c": 10, "m": 1}.get(unit.lower(), scale)
        sides.append(round(float(number.replace(",", ".")) * scale, 1))
    return max(sides)
