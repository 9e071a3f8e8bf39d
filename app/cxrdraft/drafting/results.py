"""Sentences by place, gated or not, and not composed."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.clinical.conflicts import Findings
from cxrdraft.drafting.gate import objection, supports
from cxrdraft.drafting.hits import boxed, hit_of, own_region
from cxrdraft.drafting.phrasebook_bank import phrasebook_ranker
from cxrdraft.findings.evidence import Evidence
from cxrdraft.findings.place import Place
from cxrdraft.findings.zones import affirmed
from cxrdraft.language import read_line
from cxrdraft.reports.finding import Region
from cxrdraft.reports.report import Dropped
from cxrdraft.reports.retrieval import Query, Result
from cxrdraft.retrieval.arrays import Flags, Numbers
from cxrdraft.retrieval.entries import Entry
from cxrdraft.retrieval.order import by_detail, by_finding, in_order
from cxrdraft.retrieval.ranker import Ranker
from cxrdraft.retrieval.search import Search, places
from cxrdraft.retrieval.support import FilmEvidence

_PER_ZONE = 2
_DROPPED = 8


def results(
    ranker: Ranker,
    films: Sequence[FilmEvidence],
    evidence: Evidence,
    findings: Findings,
    query: Query,
    without: Collection[str] = (),
) -> Iterator[Result]:
    """One result for a box, for each patch, zone or image of each film, or for each finding."""
    groups = ranker.bank.groups
    allowed = groups.passing(partial(supports, findings) if query.gate else lambda _: True)
    of_finding = query.level == "finding" and not query.box
    distinct = (by_detail if query.text or of_finding else by_finding) if query.diverse else None

    def keep(region: Region, entry: Entry, score: float) -> bool:
        if score < query.min_score or entry.source(without) is None:
            return False
        if not query.gate:
            return True
        parsed = read_line(entry.text)
        return supports(findings, parsed) and not _is_unchecked(parsed, region)

    def at(
        film: FilmEvidence, some: Sequence[Place], among: Flags, finding: str | None = None
    ) -> Iterator[Result]:
        queries = np.array([place.query for place in some])
        # Under the gate, some are lost to their words, which no group shows.
        k = query.k * (2 if query.gate or without else 1)
        support = film.at(some)
        found = ranker.find(queries, support, among, k, query.text)
        if query.box and query.gate:
            # A stated finding that no quotation fits would leave nothing but normal sentences.
            phrasebook = phrasebook_ranker(queries.shape[1])
            ours = phrasebook.bank.groups.passing(partial(supports, findings))
            found = [[*found[0], *phrasebook.find(queries, support, ours, k, query.text)[0]]]
        for place, candidates in zip(some, found, strict=True):
            region = place.region()
            ranked = in_order(candidates, place.query, partial(keep, region), distinct)
            is_whole = query.level == "image" and not query.box
            hits = (
                hit_of(one, own_region(one, film) if is_whole else region, without)
                for one in islice(ranked, query.k)
            )
            yield Result(region=region, finding=finding, hits=tuple(hits))

    if query.box:
        film, place = boxed(films, query.box, query.image)
        yield from at(film, [place], allowed)
    elif of_finding:
        affirms = [affirmed(group.reading) for group in groups.all]
        for name, place in evidence.places.items():
            film = next(film for film in films if film.view is place.view)
            yield from at(film, [place], allowed & [name in names for names in affirms], name)
    else:
        for film in films:
            yield from at(film, places(query.level, film.view, film.encoding), allowed)


def look_alikes(search: Search, evidence: Evidence, groups: Numbers) -> list[Dropped]:
    """What similarity alone would bring along from other patients, and why it may not."""
    found = search.nearest(places("zone", *evidence.film), _PER_ZONE, groups)
    ranked = sorted((c for hits in found for c in hits), key=lambda c: (-c.rank_score, c.id))
    reasons = {c.entry.text: objection(c.entry.reading, evidence.findings) for c in ranked}
    dropped = [
        Dropped(text=t, reason="unsupported", detail=why) for t, why in reasons.items() if why
    ]
    return dropped[:_DROPPED]


def _is_unchecked(parsed: ParsedSentence, region: Region) -> bool:
    """Whether it names a shape, a lobe or a cause, or another lung zone than this one."""
    named = [word for claim in parsed.assertions for word in (claim.side, claim.level) if word]
    elsewhere = any(word not in region.zone for word in named if word != "bilateral")
    return bool(parsed.embellishments) or (region.zone.endswith("_lung") and elsewhere)
