"""Searching the bank by patch, zone, image and finding."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.findings.evidence import Evidence
from cxrdraft.findings.location import anatomy_of
from cxrdraft.findings.place import Place
from cxrdraft.findings.zones import (
    affirmed,
    centres,
    topic_weights,
    weights_of,
    zone_at,
    zones_of,
)
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.exam.study import View
from cxrdraft.language import split_sentences
from cxrdraft.reports.sentence import Source
from cxrdraft.retrieval.bank import Bank
from cxrdraft.retrieval.entries import Entry
from cxrdraft.retrieval.index import Numbers, Vectors

# Sentences compared with one query, on one group and across many. Up to these, search is exact.
GROUP_EFFORT = 2048
BANK_EFFORT = 8192


@dataclass(eq=False, slots=True)
class Candidate:
    """A sentence found at a place. `rank_score` is its similarity plus its wording prior."""

    id: int
    entry: Entry
    source: Source
    rank_score: float


class Search:
    """The bank as one request sees it, less the sentences of the reports in `without`."""

    def __init__(self, bank: Bank, without: Collection[str] = ()) -> None:
        self._bank, self._without = bank, without
        sections = (text for name in without for text in bank.reports.get(name, {}).values())
        self._spare = sum(len(list(split_sentences(text))) for text in sections)

    def passing(self, holds: Callable[[ParsedSentence], bool]) -> Numbers:
        """The groups of which every claim holds."""
        return np.flatnonzero(self._bank.groups.passing(holds))

    def best(self, place: Place | None, k: int, groups: Numbers) -> list[Candidate]:
        """The best wordings of these groups: by likeness to a place, if any, and wording prior.

        Searching by group is what keeps a rare finding from being crowded out by normal sentences.
        """
        query = np.zeros(0, np.float32) if place is None else place.query
        return self._find(query[None], k, groups, GROUP_EFFORT, with_prior=True)[0]

    def nearest(self, at: Sequence[Place], k: int, groups: Numbers) -> list[list[Candidate]]:
        """For each place, the k most similar sentences of these groups."""
        queries = np.array([place.query for place in at])
        return self._find(queries, k, groups, BANK_EFFORT, with_prior=False)

    def _find(
        self, queries: Vectors, k: int, groups: Numbers, effort: int, with_prior: bool
    ) -> list[list[Candidate]]:
        entry_of = self._bank.entries.get
        found = self._bank.index.search(queries, k + self._spare, groups[None], effort, with_prior)
        return [
            [
                Candidate(i, entry, source, rank_score)
                for i, rank_score in hits
                if (source := (entry := entry_of(i)).source(self._without))
            ][:k]
            for hits in found
        ]


def places(level: str, view: View, encoding: Encoding) -> list[Place]:
    """A film's patches, its zones, or its whole chest."""
    grid = encoding.grid
    if level == "patch":
        patches = zip(np.eye(grid * grid, dtype=np.float32), centres(grid), strict=True)
        return [
            Place(view, encoding, weights, zone_at(x, y, view.anatomy))
            for weights, (x, y) in patches
        ]
    if level == "zone":
        zones = zones_of(view.anatomy).items()
        return [Place(view, encoding, weights_of((box,), grid), zone) for zone, box in zones]
    return [Place(view, encoding, topic_weights((), grid, view.anatomy), "chest")]


def places_of(sentences: Iterable[ParsedSentence], evidence: Evidence) -> list[Place]:
    """Where each sentence is looked for: at the finding that it affirms, or else its anatomy."""
    anatomy = cache(lambda topics: anatomy_of(topics, *evidence.film))
    return [
        evidence.places[names[0]]
        if (names := affirmed(parsed)) and names[0] in evidence.places
        else anatomy(parsed.topics)
        for parsed in sentences
    ]
