"""What a typed word such as "ptx" or "rul" stands for, according to the lexicon."""

from collections import defaultdict
from functools import cache

from cxrdraft.clinical.assertions import Assertion, ParsedSentence
from cxrdraft.language.lexicon import Word, entries

# A longer word for a place or a size says more than a claim records: "retrocardiac" is not any
# lower zone. And a longer start of a phrase, as "soft" is, has other uses.
_MOST_LETTERS = 3
_DETAILS = ("side", "level", "lobe", "size")


def meanings_of(typed: str) -> tuple[Word, ...]:
    """Its entry in the lexicon or, as for "ng", those of the findings whose names it begins."""
    return _meanings().get(typed, ())


def says(reading: ParsedSentence, meaning: Word) -> bool:
    """Whether a sentence affirms or denies this by name. "Clear lungs" does not name pneumonia."""
    return any(_fits(claim, meaning) for claim in reading.assertions if not claim.implied)


def _fits(claim: Assertion, meaning: Word) -> bool:
    named = meaning.findings or meaning.positions
    if named and {(claim.finding, claim.kind), (claim.finding, None)}.isdisjoint(named):
        return False
    return all(getattr(meaning, detail) in (None, getattr(claim, detail)) for detail in _DETAILS)


@cache
def _meanings() -> dict[str, tuple[Word, ...]]:
    found = defaultdict[str, tuple[Word, ...]](tuple)
    for (first, *rest), word in entries().items():
        is_short = len(first) <= _MOST_LETTERS
        if rest:
            counts = is_short and word.findings and (first,) not in entries()
        else:
            is_detail = word.positions or any(getattr(word, detail) for detail in _DETAILS)
            counts = word.findings or (is_short and is_detail)
        if counts:
            found[first] += (word,)
    return dict(found)
