"""A report's findings and impression, without names, dates or numbers that identify someone.

Words pass by being in the lexicon, not by being missing from a list of names. So a rare medical
word is blanked too where it has a capital, and the labeler would not have known it either.
"""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from cxrdraft.corpora.sections import sections_of
from cxrdraft.language import label_report, split_sentences
from cxrdraft.language.lexicon import tokenise
from cxrdraft.language.masking import vocabulary
from cxrdraft.site.archive.everyday_names import is_used_as_name
from cxrdraft.site.archive.numbers import BLANK, without_numbers

_WORD = re.compile(r"[^\W\d_]+(?:['\u2019]t\b)?", re.IGNORECASE)
_COUNTING = re.compile(
    r"st|nd|rd|th|one|two|three|four|five|first|second|third|(four|fif|six|seven|eigh|nin|ten)th",
    re.IGNORECASE,
)
_TITLE = r"drs?|doctor|mrs?|ms|mx|miss|prof|professor|nurse|sister|name|(?:signed|dictated|read) by"
_AFTER_TITLE = re.compile(rf"\b(?:{_TITLE})[\s.:,]{{1,3}}$", re.IGNORECASE)
# These are never anything but a title, unlike "MR" or "the doctor".
_AFTER_SURE_TITLE = re.compile(r"\b(?:drs?|mrs|prof)\.?\s$", re.IGNORECASE)
_ENDS_A_NAME = re.compile(r"\s*(?:[,(]|\.?\s*$|(?:at|on|by|md|rn)\b)", re.IGNORECASE)
_ABOUT_PEOPLE = re.compile(
    rf"\b(?:{_TITLE}|discussed|called|told|notified|informed|communicated|relayed|\w*phoned?|paged"
    r"|d/w|attending|resident|radiologist|physician|technologist|radiographer|transcribed"
    r"|spoke|reported|reviewed|verified|md|rn|wife|husband|son|daughter|mother|father|lives)\b",
    re.IGNORECASE,
)
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae"})
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


def redacted_sections(report: str, personal: Iterable[str]) -> dict[str, str]:
    """`personal` holds names and numbers known to belong to this study, in any spelling."""
    values = [value.strip() for value in personal if value.strip()]
    words = [word for value in values for word in _WORD.findall(value)]
    words += ["".join(pair) for pair in pairwise(words)]  # O'Neil as ONeil, De Long as Delong
    names = {spelling for word in words if len(word) > 1 for spelling in _spellings(word)}
    numbers = {value for value in values if len(value) > 2 and re.search(r"\d", value)}
    any_spelling = not all(map(_is_latin, names))
    sections = {}
    for section, text in sections_of(unicodedata.normalize("NFC", report)).items():
        for number in sorted(numbers, key=len, reverse=True):
            text = _without(number, text)
        text = without_numbers(text)
        cuts = [0, *(start for start, _ in split_sentences(text)[1:]), len(text)]
        sentences = (text[start:end] for start, end in pairwise(cuts))
        text = "".join(_without_names(sentence, names, any_spelling) for sentence in sentences)
        sections[section] = re.sub(f"{BLANK}(?:-{BLANK})+", BLANK, text)
    return sections


def _spellings(word: str) -> set[str]:
    """Müller is also typed Muller and Mueller, and Wałęsa is typed Walesa."""
    letters = unicodedata.normalize("NFKD", word := word.casefold())
    plain = "".join(filter(str.isalpha, letters))
    return {word.translate(_UMLAUTS), plain, plain.translate(_STROKED)}


def _is_latin(word: str) -> bool:
    return all(
        unicodedata.name(letter, "").startswith("LATIN") for letter in word if letter.isalpha()
    )


def _without(number: str, text: str) -> str:
    if number.casefold() not in text.casefold():  # spares compiling a pattern for each study
        return text
    return re.sub(rf"(?<!\w){re.escape(number)}(?!\w)", BLANK, text, flags=re.IGNORECASE)


def _without_names(sentence: str, names: set[str], any_spelling: bool) -> str:
    """A name that is also a word, such as Small or Long, stays only where it is that word.

    With `any_spelling`, every unknown word goes: no rule tells how someone will spell 山田 or محمد.
    """
    known, about_people = vocabulary(), bool(_ABOUT_PEOPLE.search(sentence))
    words = list(_WORD.finditer(sentence))
    is_name = [not names.isdisjoint(_spellings(word[0])) for word in words]
    pieces, done, blanked = [], 0, False
    for n, word in enumerate(words):
        text, before = word[0], sentence[max(0, word.start() - 16) : word.start()]
        if _AFTER_TITLE.search(before):
            is_plain = text.islower() and text in known and not is_name[n]
            blanked = not is_plain or bool(_AFTER_SURE_TITLE.search(before))
        elif known.issuperset(tokenise(text)) or _COUNTING.fullmatch(text):
            beside_name = any(is_name[max(0, n - 1) : n] + is_name[n + 1 : n + 2])
            capital = text.istitle() and n > 0 and not before.rstrip().endswith(":")
            if is_name[n]:
                blanked = beside_name or is_used_as_name(sentence, *word.span())
            else:
                blanked = about_people and blanked and (capital or _is_surname(sentence, word))
        elif len(text) == 1 or _ABOUT_PEOPLE.fullmatch(text):
            blanked = is_name[n] or (len(text) == 1 and about_people and text.isupper())
        else:
            is_plain = text.islower() and text.isascii()
            blanked = is_name[n] or about_people or any_spelling or not is_plain
        if blanked:
            pieces += [sentence[done : word.start()], BLANK]
            done = word.end()
    return "".join([*pieces, sentence[done:]])


def _is_surname(sentence: str, word: re.Match[str]) -> bool:
    """Where capitals tell nothing, as in "D/W JOHN HEART AT NOON". A finding is never one."""
    before, after = sentence[: word.start()], sentence[word.end() :]
    placed_like_one = word[0].isupper() and before[-2:-1].isalpha() and _ENDS_A_NAME.match(after)
    return bool(placed_like_one) and not label_report(word[0])
