"""Telling a patient called Small, Long or Lung from the word. In doubt, it is the patient."""

import re

from cxrdraft.language import label_report
from cxrdraft.site.archive.numbers import BLANK


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_PERSON = _any("patient pt baby infant child boy girl man woman lady gentleman named called re")
_VERB = _any(
    """has have had is was will does did can may shows presents returns reports demonstrates remains
    appears needs requires continues complains denies exhibits fell came underwent developed showed
    presented returned admitted referred imaged examined seen demonstrated also now again still
    today who"""
)
_PARTICLE = _any(
    "no not the a an with without in on at for from of by as there he she his her and or to"
)
_DETERMINER = _any("the a an no both either each left right upper lower very too relatively")
_COPULA = _any("is are remains remain appears appear")
_GRADE = _any("trace tiny small mild moderate medium large long short low high normal")


def is_used_as_name(sentence: str, start: int, end: int) -> bool:
    """Whether the word at this place, which someone in the report is called, means them."""
    word, before, after = sentence[start:end], sentence[:start], sentence[end:]

    def follows(pattern: str) -> bool:
        return bool(re.search(rf"\b{pattern}$", before[-60:], re.IGNORECASE))

    def precedes(pattern: str) -> bool:
        return bool(re.match(rf"{pattern}(?!\w)", after, re.IGNORECASE))

    opens = not re.search(r"[^\W\d_]", before.rpartition(":")[2])
    words = re.findall(r"[^\W\d_]{4,}", f"{before} {after}".replace(BLANK, ""))
    has_odd_capital = not opens and not word.islower() and any(map(str.islower, words))
    is_person = follows(rf"(?:{_PERSON}(?:'s)?(?: name)?(?: is)?[\s:,(]+|[a-z]\.\s?)")
    if is_person or has_odd_capital:
        return True
    if follows(rf"{_DETERMINER}\s+"):  # "The lung is clear"
        return False
    if precedes(r"(?:['\u2019]s|\s(?:has|had|who)|,?\s[a-z](?=\.))"):
        return True
    if follows(rf"{_COPULA}\s+") or precedes(rf"[\s-](?:to|or)[\s-]{_GRADE}"):
        return False
    if precedes(rf"[ \n-](?!{_PARTICLE}\b|{_VERB}\b)[^\W\d_]+"):  # "Small effusion"
        return False
    # "Heart is enlarged" and "Mass in the left lung" would lose their finding.
    return label_report(sentence) == label_report(f"{before}{BLANK}{after}")
