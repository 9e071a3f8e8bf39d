"""Sentences grouped by what they say. A film supports all of a group or none of it."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.reports.value import Value


class AssertionGroup(Value):
    """`cells` is the number of the index's lists that hold its `sentences`."""

    reading: ParsedSentence
    sentences: int
    cells: int


def claims(reading: ParsedSentence) -> ParsedSentence:
    """What a sentence shares with the rest of its group."""
    return ParsedSentence(reading.assertions, reading.topics, names_side=reading.names_side)


class AssertionGroups:
    """The groups in order. Many share each claim, so a film judges claims and not groups."""

    def __init__(self, groups: Sequence[AssertionGroup]) -> None:
        self.all = tuple(groups)
        numbers: dict[ParsedSentence, int] = {}
        parts = [
            [numbers.setdefault(part, len(numbers)) for part in _parts(group.reading)]
            for group in groups
        ]
        self._claims = tuple(numbers)
        self._parts = np.concatenate(parts)
        self._starts = np.cumsum([0, *map(len, parts[:-1])])

    def readings(self, numbers: NDArray[np.int64]) -> list[ParsedSentence]:
        """What these groups say."""
        return [self.all[number].reading for number in numbers.tolist()]

    def passing(self, holds: Callable[[ParsedSentence], bool]) -> NDArray[np.bool_]:
        """For each group, whether every one of its claims holds."""
        held = np.array([holds(claim) for claim in self._claims])
        return np.asarray(np.logical_and.reduceat(held[self._parts], self._starts))


def _parts(reading: ParsedSentence) -> list[ParsedSentence]:
    rest = ParsedSentence((), reading.topics, names_side=reading.names_side)
    return [rest, *(ParsedSentence((assertion,), ()) for assertion in reading.assertions)]
