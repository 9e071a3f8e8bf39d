"""Which of a bank's sentences hold what a reader has typed."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache, reduce
from itertools import count

import numpy as np

from cxrdraft.retrieval.arrays import Flags, Numbers, Vectors

_WORD = re.compile(r"[^\W_]+")
_DENYING = re.compile(r"\b(?:no\s|norm|neg|cle|lungs\scl|unrem|intact|without)", re.IGNORECASE)
_STARTS_KEPT = 32  # each takes a byte a sentence


def words_of(text: str) -> list[str]:
    """In lower case, without punctuation."""
    return _WORD.findall(text.casefold())


def begins_denial(text: str) -> bool:
    """Whether a reader who types this means to call something normal or absent."""
    return bool(_DENYING.search(text))


class WordIndex:
    """An inverted index. Its sentences lie group by group, with the best worded first."""

    def __init__(self, texts: Iterable[str], group_of: Numbers, priors: Vectors) -> None:
        self._ids = np.lexsort((-priors, group_of))
        self._bounds = np.append(0, np.bincount(group_of).cumsum())
        numbers: dict[str, int] = defaultdict(count().__next__)
        used, lengths = list[int](), []
        for text in texts:
            words = words_of(text)
            used += map(numbers.__getitem__, words)
            lengths.append(len(words))
        self._words = sorted(f"{word} " for word in numbers)
        word_of = np.argsort([numbers[word[:-1]] for word in self._words]).astype(np.int32)[used]
        positions = np.repeat(np.argsort(self._ids).astype(np.int32), lengths)
        self._positions = positions[np.argsort(word_of, kind="stable")]
        self._word_bounds = np.append(0, np.bincount(word_of).cumsum())
        self._starting = lru_cache(_STARTS_KEPT)(self._find_starting)

    def matching(self, text: str) -> Flags:
        """The sentences in which each word of `text` starts a word.

        "No" is a whole word once the reader has typed past it, or "noted" would match it.
        """
        starts = {f"{word} " if word == "no" else word for word in words_of(text)}
        if text.casefold().endswith("no"):
            starts = set(words_of(text))
        return reduce(np.logical_and, map(self._starting, starts), np.ones(len(self._ids), bool))

    def groups(self, matching: Flags) -> Flags:
        """Whether each group has such a sentence."""
        return np.asarray(np.logical_or.reduceat(matching, self._bounds[:-1]))

    def best_worded(self, matching: Flags, group: int, most: int) -> Numbers:
        """The ids of such sentences in one group."""
        start, end = self._bounds[group : group + 2]
        return np.asarray(self._ids[start + np.flatnonzero(matching[start:end])[:most]])

    def _find_starting(self, start: str) -> Flags:
        words = [bisect_left(self._words, bound) for bound in (start, start + "\U0010ffff")]
        found = np.zeros(len(self._ids), bool)
        found[self._positions[slice(*self._word_bounds[words])]] = True
        return found
