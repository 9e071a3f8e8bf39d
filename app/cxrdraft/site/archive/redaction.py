"""A report's findings and impression, without names, dates or numbers that identify someone.

Words pass by being in the lexicon, not by being missing from a list of names. So a rare medical
word is blanked too where it has a capital, and the labeler would not have known it either.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

from cxrdraft.corpora.sections import sections_of
from cxrdraft.language import split_sentences
from cxrdraft.language.lexicon import tokenise
from cxrdraft.language.masking import vocabulary

BLANK = "XXXX"

_WORD = re.compile(r"[^\W\d_]+(?:['\u2019]t\b)?", re.IGNORECASE)
_COUNTING = re.compile(
    r"st|nd|rd|th|one|two|three|four|five|first|second|third|(four|fif|six|seven|eigh|nin|ten)th",
    re.IGNORECASE,
)
_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]{0,5}(?:ry|ber)|ch|il|e|y|ust|t)?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_NUMBERS = re.compile(
    r"[^\s@]{1,64}@\S+\w|\b(?:https?://|www\.)\S+\w"
    rf"|\b{_DAY}[ -]?(?:of )?{_MONTH}\b(?:[ ,.-]{{1,2}}\d{{2,4}}\b)?|\b{_MONTH}\.? {_DAY}\b"
    r"|\b\d{1,4}([/.-])\d{1,2}\1\d{1,4}\b|\b\d\d?/\d\d\b|\b\d{1,2}:\d\d(?::\d\d)?"
    r"|\b(?:9\d|1[01]\d)(?=[ -]?(?:years?|yrs?|y/?o)\b)"
    # Three digits or more, with whatever is attached to them, unless it is a measurement.
    r"|\b(?!\d{1,3}(?:\.\d+)?(?: ?x ?[\d.]+)* ?(?:[cm]m|ml|%))"
    r"(?:\w{1,20}[.-]){0,20}\w{0,40}\d{3}\w*(?:[.-]\d\w*)*",
    re.IGNORECASE,
)
_TITLE = r"drs?|doctor|mrs?|ms|miss|prof|professor|nurse|sister|name|(?:signed|dictated|read) by"
_AFTER_TITLE = re.compile(rf"\b(?:{_TITLE})[\s.:,]{{1,3}}$", re.IGNORECASE)
_ABOUT_PEOPLE = re.compile(
    rf"\b(?:{_TITLE}|discussed|called|told|notified|informed|communicated|relayed|\w*phoned?|paged"
    r"|spoke|reported|reviewed|verified|md|rn|wife|husband|son|daughter|mother|father|lives)\b",
    re.IGNORECASE,
)


def redacted_sections(report: str, personal: Iterable[str]) -> dict[str, str]:
    """`personal` holds names and numbers known to belong to this study, in any spelling."""
    values = [value.strip() for value in personal if value.strip()]
    names = {word.casefold() for value in values for word in _WORD.findall(value) if len(word) > 1}
    numbers = {value for value in values if len(value) > 2 and re.search(r"\d", value)}
    sections = {}
    for section, text in sections_of(report).items():
        for number in sorted(numbers, key=len, reverse=True):
            text = _without(number, text)
        text = _NUMBERS.sub(BLANK, text)
        cuts = [0, *(start for start, _ in split_sentences(text)[1:]), len(text)]
        sentences = (text[start:end] for start, end in pairwise(cuts))
        sections[section] = "".join(_without_names(sentence, names) for sentence in sentences)
    return sections


def _without(number: str, text: str) -> str:
    if number.casefold() not in text.casefold():  # spares compiling a pattern for each study
        return text
    return re.sub(rf"(?<!\w){re.escape(number)}(?!\w)", BLANK, text, flags=re.IGNORECASE)


def _without_names(sentence: str, names: set[str]) -> str:
    """A name that is also a word, such as Small or Long, goes only where it stands as a name."""
    known, about_people = vocabulary(), bool(_ABOUT_PEOPLE.search(sentence))
    words = list(_WORD.finditer(sentence))
    is_name = [word[0].casefold() in names for word in words]
    pieces, done, blanked = [], 0, False
    for n, word in enumerate(words):
        text, before = word[0], sentence[max(0, word.start() - 16) : word.start()]
        if _AFTER_TITLE.search(before):
            blanked = not text.islower() or is_name[n] or text not in known
        elif known.issuperset(tokenise(text)) or _COUNTING.fullmatch(text):
            beside_name = any(is_name[max(0, n - 1) : n] + is_name[n + 1 : n + 2])
            capital = text.istitle() and n > 0 and not before.rstrip().endswith(":")
            blanked = (is_name[n] and (beside_name or capital)) or (
                about_people and blanked and capital
            )
        elif len(text) == 1 or _ABOUT_PEOPLE.fullmatch(text):
            blanked = len(text) == 1 and about_people and text.isupper()
        else:
            blanked = is_name[n] or about_people or not (text.islower() and text.isascii())
        if blanked:
            pieces += [sentence[done : word.start()], BLANK]
            done = word.end()
    return "".join([*pieces, sentence[done:]])
