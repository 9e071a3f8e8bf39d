"""A bank's best sentences for some places, by the film's evidence and by similarity.

All sentences of a group have the same evidence. So groups are shortlisted first, and the index is
then searched within each, which keeps a rare finding from being crowded out by normal sentences.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.findings.zones import affirmed
from cxrdraft.retrieval.arrays import Flags, Numbers, Vectors
from cxrdraft.retrieval.bank import Bank
from cxrdraft.retrieval.index import Hits
from cxrdraft.retrieval.support import LEVELS, NAMES, SIDES, Support
from cxrdraft.retrieval.words import WordIndex, begins_denial

# What similarity and wording, and each better hit on the same finding, weigh against the
# logarithm of the evidence. Both were chosen on `val`.
SIMILARITY = 0.5
REPEAT = 1.4

_UNUSUAL_KIND = math.log(0.5)  # no network tells a hemothorax from any other effusion
_MIXED = math.log(0.01)  # whoever types "effus" hardly means "Edema, no effusion"
_DENIED = math.log(0.7)  # for each finding after the first: "no effus" denies only one
_EFFORT = 1024  # sentences of one group that a place is compared with
_MATCHES = 32  # the same, among those that match a text
_COLUMN = {name: column for column, name in enumerate(NAMES)}


class Found(NamedTuple):
    """A sentence at a place. The parts of `total` that the film gives are logarithms."""

    total: float
    id: int
    evidence: float
    side: float
    level: float
    bank: Bank


class Ranker:
    """Holds, for each group of a bank, the columns of a `Support` that it draws on.

    `mixed` marks the groups that both affirm and deny.
    """

    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        readings = [group.reading for group in bank.groups.all]
        widths = (2 * len(NAMES) + 1, len(NAMES) * len(SIDES), len(NAMES) * len(LEVELS))
        self._tables = list(map(_table, zip(*map(_columns, readings), strict=True), widths))
        self._kinds = np.array([_UNUSUAL_KIND * _unusual_kinds(r) for r in readings], np.float32)
        self.mixed = np.array([len({c.polarity for c in r.assertions}) > 1 for r in readings])
        self._denials = np.array(list(map(_named_denials, readings)), np.float32)
        self._subjects = np.array([_COLUMN.get((*affirmed(r), "")[0], -1) for r in readings])
        self._centres = bank.index.group_centres()

    @cached_property
    def words(self) -> WordIndex:
        """Made when it is first needed, which takes seconds for a million sentences."""
        index, readings = self.bank.index, [group.reading for group in self.bank.groups.all]
        return WordIndex(self.bank.entries.texts(), readings, index.group_of(), index.priors())

    def find(
        self, queries: Vectors, support: Support, allowed: Flags, k: int, text: str = ""
    ) -> list[list[Found]]:
        """For each place, enough sentences of the `allowed` groups to choose k hits from."""
        matching = self.words.matching(text) if text else None
        if matching is not None:
            allowed = allowed & self.words.groups(matching)
        if not len(groups := np.flatnonzero(allowed)):
            return [[] for _ in queries]
        support = support.as_typed(text)
        columns = (support.evidence, support.side, support.level)
        parts = np.stack([(t @ c.T)[groups].T for t, c in zip(self._tables, columns, strict=True)])
        parts[0] += self._kinds[groups]
        if begins_denial(text):
            parts[0] += _DENIED * self._denials[groups]
        elif text:
            parts[0] += _MIXED * self.mixed[groups]
        chosen = self._shortlist(queries, parts.sum(0), groups, 16 + 3 * k)
        each = 2 + math.ceil(4 * k / chosen.shape[1])
        repeated, among = np.repeat(queries, chosen.shape[1], 0), groups[chosen].reshape(-1, 1)
        if matching is None:
            hits = iter(self.bank.index.search(repeated, each, among, _EFFORT, with_prior=True))
        else:
            hits = self._search_matching(repeated, each, among, matching)
        return [
            [
                Found(sum(own) + SIMILARITY * score, sentence, own[0], own[1], own[2], self.bank)
                for own in parts[:, place, row].T.tolist()
                for sentence, score in next(hits)
            ]
            for place, row in enumerate(chosen)
        ]

    def _shortlist(self, queries: Vectors, support: Vectors, groups: Numbers, most: int) -> Numbers:
        """Positions in `groups`. The further groups on one finding count as repeats."""
        centres, subjects = self._centres[groups], self._subjects[groups]
        rough = support + SIMILARITY * (queries @ centres[:, : queries.shape[1]].T + centres[:, -1])
        order = np.argsort(subjects * (np.ptp(rough) + 1.0) - rough)
        in_order = np.sort(subjects)
        repeats = np.arange(len(groups)) - np.searchsorted(in_order, in_order)
        # Less than a hit's, since a group's best sentence can be far better than its centre.
        rough = np.take_along_axis(rough, order, 1) - REPEAT / 2 * repeats
        best = np.argpartition(-rough, min(most, len(groups)) - 1)[:, :most]
        return np.take_along_axis(order, best, 1)

    def _search_matching(
        self, queries: Vectors, k: int, among: Numbers, matching: Flags
    ) -> Iterator[Hits]:
        groups, most = among.ravel().tolist(), max(k, _MATCHES)
        ids = {group: self.words.best_worded(matching, group, most) for group in set(groups)}
        rows = {group: self.bank.index.rows_of(some) for group, some in ids.items()}
        for query, group in zip(queries, groups, strict=True):
            scores = rows[group][:, : len(query)] @ query + rows[group][:, -1]
            best = np.argsort(-scores, kind="stable")[:k]
            yield list(zip(ids[group][best].tolist(), scores[best].tolist(), strict=True))


def _columns(reading: ParsedSentence) -> tuple[set[int], set[int], set[int]]:
    """Of a `Support`'s evidence, side and level."""
    evidence, sides, levels = set() if affirmed(reading) else {2 * len(NAMES)}, set(), set()
    for claim in reading.assertions:
        name, facts = _COLUMN[claim.finding], CATALOGUE[claim.finding]
        affirms = claim.polarity == "affirmed"
        evidence.add(name if affirms else len(NAMES) + name)
        if facts.has_side and (affirms or claim.side in ("left", "right")):
            sides.add(name * len(SIDES) + SIDES.index(claim.side))
        if facts.has_level and affirms and (claim.level or facts.topic == "lungs"):
            levels.add(name * len(LEVELS) + LEVELS.index(claim.level))
    return evidence, sides, levels


def _unusual_kinds(reading: ParsedSentence) -> int:
    claims = (claim for claim in reading.assertions if claim.polarity == "affirmed")
    return sum(c.kind not in (None, *CATALOGUE[c.finding].plain_kinds) for c in claims)


def _named_denials(reading: ParsedSentence) -> int:
    """How many findings it denies by name, after the first."""
    named = {c.finding for c in reading.assertions if c.polarity == "denied" and not c.implied}
    return max(len(named) - 1, 0)


def _table(rows: Sequence[Iterable[int]], width: int) -> sparse.csr_array:
    pairs = np.array([(row, c) for row, some in enumerate(rows) for c in some], int).reshape(-1, 2)
    return sparse.csr_array((np.ones(len(pairs), np.float32), pairs.T), (len(rows), width))
