"""Which of a bank's sentences hold what a reader has typed."""

import re
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import count

import numpy as np
from scipy import sparse

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.language.lexicon import entries
from cxrdraft.reports.finding import Side
from cxrdraft.retrieval.abbreviations import meanings_of, says
from cxrdraft.retrieval.arrays import Flags, Numbers, Vectors

_WORD = re.compile(r"[^\W_]+")
_NORMAL = ("norm", "cle", "unrem", "intact")
_DENYING = re.compile(rf"\b(?:not?\s|neg|lungs\scl|without|{'|'.join(_NORMAL)})", re.IGNORECASE)
_DENIAL = re.compile(r"\b(?:not?|neg\w*|without|(?:clear|free) of)\b", re.IGNORECASE)
_DENIAL_END = re.compile(r";|\b(?:but|with)\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;]|\b(?:and|but|with)\b", re.IGNORECASE)
# A letter is a side only once the reader has typed past it: until then, "l" may become "large".
# A capital after small letters, as in "eff L", is a side at once.
_INITIAL = re.compile(r"(?<![\w/])(?:[lrLR](?=\.?\s)|(?<=[a-z] )[LR]$)")
_SIDED = re.compile(r"\b(left|right|[lr]t?)[\s-]+sid(?:ed?)?\b", re.IGNORECASE)
_SPELT = {"b/l": "bilateral", "w/o": "without", "nil": "no", "nl": "normal", "wnl": "normal"}
_SHORTHAND = re.compile(rf"(?<![\w/])(?ai:{'|'.join(_SPELT)})\b")
_SIDES: tuple[Side, ...] = ("left", "right", "bilateral")
_LONGEST_SHORTHAND = 4  # letters
_STARTS_KEPT = 32  # each takes a byte a sentence


def words_of(text: str) -> list[str]:
    """In lower case, without punctuation."""
    return _WORD.findall(text.casefold())


def _spelt_out(text: str) -> str:
    return _SHORTHAND.sub(lambda short: _SPELT[short[0].casefold()], text)


def _typed_words(text: str) -> list[str]:
    """A typed "L-sided" finds any left, however a sentence says so."""
    return words_of(_INITIAL.sub(r"\g<0>t", _SIDED.sub(r"\1 ", _spelt_out(text))))


def calls_normal(text: str, sentence: str) -> bool:
    """Whether what a text such as "heart norm" calls normal is so in one clause of the sentence."""
    clauses = [words_of(clause) for clause in _CLAUSE_END.split(_spelt_out(sentence))]
    words = words_of(_spelt_out(text))
    pairs = (
        words[max(at - 1, 0) :][:2] for at, word in enumerate(words) if word.startswith(_NORMAL)
    )
    return all(
        any(all(any(w.startswith(start) for w in clause) for start in pair) for clause in clauses)
        for pair in pairs
    )


def denies_as_typed(text: str, sentence: str, reading: ParsedSentence) -> bool:
    """Whether a sentence that reports a finding also denies what follows a typed denial.

    "Lungs without hyper" must not become "Hyperinflated lungs without consolidation." A text that
    opens with its denial asks for no finding at all.
    """
    before, *after = _DENIAL.split(_spelt_out(text), maxsplit=1)
    if not (typed := _typed_words("".join(after))):
        return True
    if not words_of(before):
        return False
    clauses = (_DENIAL_END.split(part)[0] for part in _DENIAL.split(_spelt_out(sentence))[1:])
    words = words_of(" ".join(clauses))
    claims = tuple(claim for claim in reading.assertions if claim.polarity == "denied")
    denied = replace(reading, assertions=claims)
    return all(
        any(word.startswith(start) for word in words)
        or any(says(denied, meaning) for meaning in meanings_of(start))
        for start in typed
    )


def begins_denial(text: str) -> bool:
    """Whether a reader who types this means to call something normal or absent."""
    return bool(_DENYING.search(_spelt_out(text)))


def typed_side(text: str) -> Side | None:
    """The one side that the text begins to spell or abbreviates, as "rul" does."""
    words = _typed_words(text)
    sides = {meaning.side for word in words if len(word) > 1 for meaning in meanings_of(word)}
    named = [
        side
        for side in _SIDES
        if side in sides or any(side.startswith(word) for word in words if len(word) > 2)
    ]
    return named[0] if len(named) == 1 else None


class WordIndex:
    """An inverted index. Its sentences lie group by group, with the best worded first."""

    def __init__(
        self,
        texts: Iterable[str],
        readings: Sequence[ParsedSentence],
        group_of: Numbers,
        priors: Vectors,
    ) -> None:
        """`readings` has what each group says."""
        self._readings, self._ids = readings, np.lexsort((-priors, group_of))
        self._bounds = np.append(0, np.bincount(group_of).cumsum())
        pieces, by_sentence = _pieces(texts)
        self._by_piece = by_sentence[self._ids].tocsc()
        words = sorted(
            (f"{word.casefold()} ", number, word.isupper())
            for number, piece in enumerate(pieces)
            for word in {*_WORD.findall(piece), *_WORD.findall(_spelt_out(piece))}
        )
        self._words, self._piece_of, self._in_capitals = zip(*words, strict=True)
        self._starting = lru_cache(_STARTS_KEPT)(self._find_starting)

    def matching(self, text: str) -> Flags:
        """The sentences in which each word of `text` starts a word, or is spelt out.

        "No" and "not" are whole words once the reader has typed past them, or "noted" would match.
        """
        words = _typed_words(text)
        starts = [f"{word} " if word in ("no", "not") else word for word in words]
        if words and text.casefold().endswith(words[-1]):
            starts[-1] = words[-1]
        return reduce(np.logical_and, map(self._starting, starts), np.ones(len(self._ids), bool))

    def groups(self, matching: Flags) -> Flags:
        """Whether each group has such a sentence."""
        return np.asarray(np.logical_or.reduceat(matching, self._bounds[:-1]))

    def best_worded(self, matching: Flags, group: int, most: int) -> Numbers:
        """The ids of such sentences in one group."""
        start, end = self._bounds[group : group + 2]
        return np.asarray(self._ids[start + np.flatnonzero(matching[start:end])[:most]])

    def _find_starting(self, start: str) -> Flags:
        """What starts a longer ordinary word, as "port" does "portable", is no abbreviation."""
        words = slice(*(bisect_left(self._words, bound) for bound in (start, start + "\U0010ffff")))
        found, ends = np.zeros(len(self._ids), bool), self._by_piece.indptr
        spelt = zip(self._words[words], self._in_capitals[words], strict=True)
        is_short = all(in_capitals or _is_shorthand(word, start) for word, in_capitals in spelt)
        if (meanings := meanings_of(start)) and is_short:
            said = [any(says(reading, one) for one in meanings) for reading in self._readings]
            found = np.repeat(said, np.diff(self._bounds))
        for piece in self._piece_of[words]:
            found[self._by_piece.indices[ends[piece] : ends[piece + 1]]] = True
        return found


def _is_shorthand(word: str, start: str) -> bool:
    """A site's reports may have "ptx" in small letters. "Nodule" and "ill" are only themselves."""
    is_whole = word == f"{start} " and (start,) in entries()
    return is_whole and len(start) <= _LONGEST_SHORTHAND


def _pieces(texts: Iterable[str]) -> tuple[list[str], sparse.csr_array]:
    """The distinct pieces between spaces, and those of each text.

    A million sentences have only thousands, so only these need be split into words.
    """
    numbers: dict[str, int] = defaultdict(count().__next__)
    used, ends = array("i"), array("i", [0])
    for text in texts:
        used.extend(map(numbers.__getitem__, text.split()))
        ends.append(len(used))
    return list(numbers), sparse.csr_array((np.ones(len(used), bool), used, ends))
