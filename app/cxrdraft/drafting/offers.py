"""Whole sentences for a reader who has begun to type, or has pointed at the film.

An offer is the reader's choice. So, unlike a line of the draft, it may report what the model did
not find, and may name a size or a lobe.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import Self

import numpy as np

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.clinical.conflicts import conflicts, contradicts, is_reported, ruled_out, speaks_for
from cxrdraft.drafting.hits import boxed, hit_of, own_region
from cxrdraft.drafting.phrasebook_bank import phrasebook_ranker
from cxrdraft.drafting.sentences import family, parse
from cxrdraft.findings.zones import affirmed
from cxrdraft.language import read_line
from cxrdraft.reports.finding import Finding, Side
from cxrdraft.reports.report import Report
from cxrdraft.reports.retrieval import Hit, Wanted
from cxrdraft.retrieval.arrays import Flags
from cxrdraft.retrieval.entries import Entry
from cxrdraft.retrieval.order import NORMAL, by_detail, by_finding, in_order
from cxrdraft.retrieval.ranker import Ranker
from cxrdraft.retrieval.search import places
from cxrdraft.retrieval.support import FilmEvidence, without_film
from cxrdraft.retrieval.words import begins_denial, calls_normal, denies_as_typed


@dataclass(frozen=True)
class Said:
    """What a report holds, and what its reader has written or ruled out.

    The draft's own normal lines are no part of it, since they give way to a reader's sentence.
    """

    reported: tuple[Finding, ...]
    absent: frozenset[str]
    written: tuple[ParsedSentence, ...]

    @classmethod
    def of(cls, report: Report, replacing: str) -> Self:
        """Without what the line that is being rewritten says."""
        lines = (*report.sections.findings, *report.sections.impression)
        kept = [parse(line) for line in lines if line.owner == "reader" and line.text != replacing]
        reopened = set(family(*(claim.finding for claim in read_line(replacing).assertions)))
        findings = [f for f in report.findings if f.name not in reopened]
        absent = {f.name for f in findings if f.state == "absent" and f.decided_by == "reader"}
        return cls(
            tuple(filter(is_reported, findings)),
            frozenset(absent.union(*map(ruled_out, kept))),
            tuple(kept),
        )

    def allows(self, offer: ParsedSentence) -> bool:
        """Whether the offer could stand beside all of it."""
        names = family(*affirmed(offer))
        denied = {claim.finding for claim in offer.assertions if claim.polarity == "denied"}
        denied.update(ruled_out(offer))
        if self.absent.intersection(names) or any(f.name in denied for f in self.reported):
            return False
        held = {name: Finding(name=name, probability=1, state="present") for name in names}
        if conflicts(offer, held | {finding.name: finding for finding in self.reported}):
            return False
        return not any(
            speaks_for(offer, line.uncoded)
            or any(contradicts(line, claim) for claim in offer.affirmed)
            or any(contradicts(offer, claim) for claim in line.affirmed)
            for line in self.written
        )


class Offers:
    """Draws on a bank, and on the phrasebook for what the bank has no good sentence for."""

    def __init__(self, ranker: Ranker, dimensions: int) -> None:
        self._ranker, self._dimensions = ranker, dimensions
        self._allowed = lru_cache(64)(self._passing)

    def offer(
        self,
        report: Report,
        films: Sequence[FilmEvidence],
        wanted: Wanted,
        replacing: str = "",
        without: Collection[str] = (),
    ) -> list[Hit]:
        """The best first. With no film, the commonest are."""
        film, region = films[0] if films else None, None
        if film is None:
            query, support = np.zeros(0, np.float32), without_film(self._shares)
        else:
            place = places("image", film.view, film.encoding)[0]
            if wanted.box:
                film, place = boxed(films, wanted.box, wanted.image)
                region = place.region()
            query, support = place.query, film.at([place], pointed=bool(wanted.box))
        if not wanted.box:
            support = support.on_sides(_sides_asked(report))
        said = Said.of(report, replacing)
        groups = self._allowed(said)
        if not begins_denial(wanted.text):
            groups = [some & ~one.mixed for some, one in zip(groups, self._rankers, strict=True)]
        found = [
            one
            for ranker, allowed in zip(self._rankers, groups, strict=True)
            for one in ranker.find(query[None], support, allowed, wanted.k, wanted.text)[0]
        ]
        there = {line.text for line in report.sections.findings}

        def keep(entry: Entry, _: float) -> bool:
            if affirmed(entry.reading) and not _is_meant(wanted.text, entry):
                return False
            is_new = entry.text not in there and entry.source(without) is not None
            return is_new and said.allows(read_line(entry.text))

        distinct = by_detail if wanted.text else by_finding
        ranked = in_order(found, query, keep, distinct, _least_needed(report, wanted))
        return [
            hit_of(one, region or (own_region(one, film) if film else None), without)
            for one in islice(ranked, wanted.k)
        ]

    def prepare(self) -> None:
        """Do now what the first offer would, which takes seconds for a million sentences."""
        for ranker in self._rankers:
            _ = ranker.words

    @cached_property
    def _rankers(self) -> tuple[Ranker, Ranker]:
        return self._ranker, phrasebook_ranker(self._dimensions)

    @cached_property
    def _shares(self) -> dict[str, float]:
        """How often the bank's sentences affirm each finding."""
        bank = self._ranker.bank
        return {name: count / len(bank.entries) for name, count in bank.composition().items()}

    def _passing(self, said: Said) -> list[Flags]:
        return [ranker.bank.groups.passing(said.allows) for ranker in self._rankers]


def _is_meant(text: str, entry: Entry) -> bool:
    """Not so "Right effusion, no pneumothorax." for "no effus", though it has both words."""
    return calls_normal(text, entry.text) and denies_as_typed(text, entry.text, entry.reading)


def _sides_asked(report: Report) -> dict[str, Side]:
    """Under "Right effusion?", the first effusion that is offered is a right one."""
    asked = {question.finding for question in report.questions}
    return {f.name: f.side for f in report.findings if f.side and f.name in asked}


def _least_needed(report: Report, wanted: Wanted) -> list[str]:
    """What the report says already, once for each step that its offers move down."""
    if wanted.box:
        return [NORMAL] * 3
    stated = [finding.name for finding in report.findings if is_reported(finding)]
    if not wanted.text:
        stated += [question.finding for question in report.questions]
    return stated * 2 if begins_denial(wanted.text) else stated * 2 + [NORMAL] * 8
