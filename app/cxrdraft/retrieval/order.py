"""The order of hits: the best first, each worth less for what better ones have said already."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from cxrdraft.clinical.assertions import Assertion, ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE, describe
from cxrdraft.findings.zones import affirmed
from cxrdraft.reports.retrieval import Why
from cxrdraft.retrieval.arrays import Vectors
from cxrdraft.retrieval.entries import Entry
from cxrdraft.retrieval.ranker import REPEAT, Found

Thing = Callable[[Assertion], Hashable]

NORMAL = ""  # the one subject of all sentences that affirm nothing


@dataclass(frozen=True, slots=True)
class Ranked:
    """`score` is the plain similarity, if the sentence has a vector and there is a film."""

    entry: Entry
    score: float | None
    why: Why


def by_finding(claim: Assertion) -> Hashable:
    """A left and a right effusion are the same thing."""
    return claim.finding, claim.polarity


def by_detail(claim: Assertion) -> Hashable:
    """They are two things, for someone who has already chosen the finding."""
    if claim.polarity == "denied":
        return by_finding(claim)
    kind = None if claim.kind in CATALOGUE[claim.finding].plain_kinds else claim.kind
    return claim.finding, claim.side, claim.level, claim.size, kind, claim.old


def in_order(
    found: Iterable[Found],
    query: Vectors,
    keep: Callable[[Entry, float], bool],
    distinct: Thing | None = None,
    counted: Iterable[str] = (),
) -> Iterator[Ranked]:
    """Those that `keep` takes, given their similarity; with `distinct`, if they say a new thing.

    `counted` are findings, or NORMAL, that count as if better hits had been about them.
    """
    waiting = [(-round(one.total, 4), turn, 0, one) for turn, one in enumerate(found)]
    heapq.heapify(waiting)
    hits_on, said = Counter[Hashable](counted), set[Hashable]()
    while waiting:
        _, turn, known, one = heapq.heappop(waiting)
        entry = one.bank.entries.get(one.id)
        things = _things(entry.reading, distinct) if distinct else None
        if things and things <= said:
            continue
        subjects = affirmed(entry.reading) or (NORMAL,)
        # Among one finding's variants, each side is shown before a second wording of the first.
        sided = {(c.finding, c.side) for c in entry.reading.affirmed if distinct is by_detail}
        repeats = sum(max(map(hits_on.__getitem__, some), default=0) for some in (subjects, sided))
        total = round(one.total - REPEAT * repeats, 4)
        if repeats > known:
            heapq.heappush(waiting, (-total, turn, repeats, one))
            continue
        row = one.bank.index.row(one.id)
        score = round(float(row[: len(query)] @ query), 4)
        if keep(entry, score):
            hits_on.update((*subjects, *sided))
            said.update(things or ())
            why = _why(one, entry, float(row[-1]), repeats, total)
            yield Ranked(entry, score if row[: len(query)].any() else None, why)


@lru_cache(16384)
def _things(reading: ParsedSentence, distinct: Thing) -> frozenset[Hashable]:
    """What a sentence affirms or, if nothing, what it denies."""
    claims = [claim for claim in reading.assertions if claim.polarity == "affirmed"]
    return frozenset(map(distinct, claims or reading.assertions))


def _why(one: Found, entry: Entry, wording: float, repeats: int, total: float) -> Why:
    evidence, side, level = map(math.exp, (one.evidence, one.side, one.level))
    subject = " with ".join(map(describe, affirmed(entry.reading))) or "a normal appearance"
    strength = "Strong" if evidence >= 0.5 else "Some" if evidence >= 0.1 else "Little"
    words = [f"{strength} evidence of {subject} here"]
    for detail, agreement in (("side", side), ("level", level)):
        if any(getattr(claim, detail) for claim in entry.reading.assertions):
            verdict = "agrees" if agreement >= 0.9 else "is unsure" if agreement >= 0.3 else ""
            words.append(f"its {detail} {verdict or 'does not agree'}")
    if repeats:
        words.append("much the same is said already")
    return Why(
        evidence=round(evidence, 4),
        side=round(side, 4),
        level=round(level, 4),
        wording=round(wording, 4),
        repeats=repeats,
        total=total,
        text="; ".join(words) + ".",
    )
