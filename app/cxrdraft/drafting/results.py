"""Sentences by place, gated or not, and not composed."""

from collections.abc import Iterator, Sequence
from functools import partial

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.clinical.conflicts import Findings
from cxrdraft.drafting.gate import objection, supports
from cxrdraft.drafting.sentences import parse_text, sentence_of
from cxrdraft.findings.evidence import Evidence
from cxrdraft.findings.model import Film
from cxrdraft.findings.place import Place
from cxrdraft.reports.finding import Region
from cxrdraft.reports.report import Dropped
from cxrdraft.reports.retrieval import Query, Result
from cxrdraft.retrieval.index import Numbers
from cxrdraft.retrieval.search import Candidate, Search, places

_PER_ZONE = 2
_DROPPED = 8


def results(
    search: Search, films: Sequence[Film], evidence: Evidence, findings: Findings, query: Query
) -> Iterator[Result]:
    """One result for each patch, zone or image of each film, or for each finding."""
    allowed = search.passing(partial(supports, findings) if query.gate else lambda _: True)

    def result(place: Place, hits: Sequence[Candidate], finding: str | None = None) -> Result:
        region = place.region()
        kept = (
            sentence_of(c.entry.text, c.source).model_copy(
                update={"score": c.rank_score, "region": region}
            )
            for c in hits
            if c.rank_score >= query.min_score
            and not (query.gate and _is_unchecked(parse_text(c.entry.text), region))
        )
        return Result(region=region, finding=finding, hits=tuple(kept)[: query.k])

    k = query.k * (4 if query.gate else 1)  # some are lost to their words, which no group shows
    if query.level != "finding":
        at = [place for film in films for place in places(query.level, *film)]
        yield from map(result, at, search.nearest(at, k, allowed))
        return
    for name, place in evidence.places.items():
        groups = search.affirming(name, allowed)
        yield result(place, search.nearest([place], k, groups)[0], name)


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
