"""Dates, great ages, telephone and record numbers and addresses, however they are spaced."""

import re

BLANK = "XXXX"

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_ONES = "one|two|three|four|five|six|seven|eight|nine"
_ORDINAL = (
    r"(?:(?:twenty|thirty)[\s-]?)?(?:first|second|third|(?:four|fif|six|seven|eigh|nin)th)"
    r"|(?:ten|eleven|twelf|twentie|thirtie|[a-z]{3,5}teen)th"
)
_DAY = rf"(?:\d\d?(?:st|nd|rd|th)?|{_ORDINAL})"
_DASH = r"[-\u2010-\u2015\u2212]"
_GAP = r"[\s,./'\u2019\u2010-\u2015-]{0,3}"
_UNIT = r"\s?(?:[cm]m|ml|cc|%|°|(?:centi|milli)met|degree|percent|fr(?:ench)?\b)"
# What follows a number that is a size: "5 cm", ".5 x 3 cm", "-12 mm", " to 95 mm".
_SIZE = rf"(?:[.,]\d\d?)?(?:\s?(?:x|\u00d7|by|to|{_DASH})\s?\d{{1,3}}(?:[.,]\d\d?)?){{0,2}}{_UNIT}"
_LAST = rf"(?!\d|{_SIZE})"
_YEAR = rf"(?:{_GAP}(?:\d\d){{1,2}}{_LAST})?"
_WHEN = r"(?:on|since|from|dated?|of|in|until|born|dob)"

_ADDRESSES = (
    r"[^\s@]{1,64}\s?@\s?\S+\w",
    r"\b(?:https?://|www\.)\S+\w",
)
_TIME = r"\b\d\d?\s?:\s?\d\d(?::\d\d)?\b" + _LAST
_DATES = (
    rf"\b{_DAY}{_GAP}(?:of\s)?{_MONTH}(?![a-z]|\s(?:be|not|have|represent|reflect)\b){_YEAR}",
    rf"\b{_MONTH}{_GAP}(?:the\s)?{_DAY}(?![a-z]){_LAST}{_YEAR}",
    rf"\b(?!may|mar\b|dec\b){_MONTH}\b{_YEAR}",
    rf"\b{_MONTH}{_GAP}(?:\d\d){{1,2}}{_LAST}",
    rf"(\b(?:{_WHEN}|last|early|late)\s){_MONTH}\b",
    # Three numbers: 4 / 3 / 24, 4. 3. 24, 4-III-24, 4 3 24.
    *(
        rf"\b\d{{1,4}}\s?{mark}\s?(?:\d\d?|[ivx]{{1,4}})\s?{mark}\s?'?\d{{1,4}}{_LAST}"
        for mark in (r"[/\\]", r"\.", _DASH)
    ),
    rf"\b\d\d?\s{{1,2}}(?:\d\d?|[ivx]{{2,4}})\s{{1,2}}(?:\d\d){{1,2}}{_LAST}",
    # Two, unless they are a share of something, as in "the lower 1/3 of the lung".
    rf"\b\d\d?\s?/\s?(?:\d\d){{1,2}}{_LAST}",
    rf"(\b{_WHEN}\s)\d\d?\s?[/.]\s?\d\d?\b{_LAST}(?!\s(?:of|ribs?)\b)",
)
_AGES = (
    rf"(?<![^\W_])(?<!\d[.,])(?:9\d|1[0-2]\d){_LAST}(?:[.,]\d)?",
    rf"(\baged?|\b[mf])(?:9\d|1[0-2]\d){_LAST}",
    rf"\b(?:ninet(?:y|ies|ieth)|(?:(?:a|one)[\s-])?hundred(?:th)?(?:\sand)?)(?:[\s-]?(?:{_ONES}))?\b",
    r"\b(?:nonagenarian|centenarian)\b",
)
_NUMBERS = (
    # Six digits or more, in any grouping.
    rf"(?<![^\W_])[+(]{{0,2}}\d(?:(?:[\s./()]|{_DASH}){{0,3}}\d){{5,}}{_LAST}",
    rf"\b(?:(?:zero|oh|{_ONES})[\s,-]{{1,2}}){{3,}}(?:zero|oh|{_ONES})\b",
    r"(\b(?:ext|extension|bleep|pager|room|bed|ward|tel|phone)[\s.:#]{1,3})\d+[a-z]?\b" + _LAST,
    r"\b\d{1,5}[a-z]?,?(?:\s[^\W\d_]+){1,3}\s(?:street|road|avenue|lane|drive|boulevard)\b",
)
# Three digits or more, with whatever is attached to them, unless it is a measurement.
_CODE = rf"\b(?!\d{{1,3}}{_SIZE})(?:\w{{1,20}}[.-]){{0,20}}\w{{0,40}}\d{{3}}\w*(?:[.-]\d\w*)*"

# A pattern's group is the lead-in that stays.
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (*_ADDRESSES, _TIME, *_NUMBERS, *_DATES, _CODE, *_AGES)
]


def without_numbers(text: str) -> str:
    """Sizes, ribs and vertebrae stay."""
    for pattern in _PATTERNS:
        text = pattern.sub(lambda found: "".join(found.groups()) + BLANK, text)
    return text
