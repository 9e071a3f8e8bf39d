"""A detector's scores, sorted by the finding that each is about."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.findings.names import identify
from cxrdraft.findings.outside.answers import ASK_FROM, Answer, Score
from cxrdraft.language import read_sentence
from cxrdraft.reports.finding import Side

_NORMAL = {"normal", "no finding", "no findings", "nofinding", "healthy", "negative"}


@dataclass(frozen=True)
class Meaning:
    """What a name stands for. It is `whole` unless it is one kind, size or part of the finding."""

    finding: str
    kind: str | None
    side: Side | None
    whole: bool


@dataclass(frozen=True)
class Claim:
    """All that one detector says of one finding. Only a `whole` claim can deny it."""

    answer: Answer
    scores: tuple[tuple[Score, str | None], ...]  # each with its kind
    whole: bool

    @property
    def probability(self) -> float:
        """The highest: one clear film or side cannot deny another."""
        return max(score.probability for score, _ in self.scores)

    @property
    def is_suspicion(self) -> bool:
        """Whether the detector would have it at least asked about."""
        return self.probability >= ASK_FROM


def claims_of(answer: Answer) -> dict[str, Claim]:
    """By finding. A low score for a part of one says nothing of the rest, and is left out."""
    sorted_out = defaultdict(list)
    for score in answer.scores:
        if said := _meaning(score.name):
            score = replace(score, side=score.side or said.side)
            sorted_out[said.finding].append((score, said.kind, said.whole))
            if wider := CATALOGUE[said.finding].kind_of:
                sorted_out[wider].append((score, said.finding, False))
    claims = {}
    for name, scores in sorted_out.items():
        sides = {score.side for score, _, whole in scores if whole}
        both = sides >= {"left", "right"} or (sides and not CATALOGUE[name].has_side)
        whole = answer.saw_every_film and bool(both or sides & {None, "bilateral"})
        kept = [
            (score, kind)
            for score, kind, is_whole in scores
            if (whole and is_whole) or score.probability >= ASK_FROM
        ]
        if kept:
            claims[name] = Claim(answer, tuple(kept), whole)
    return claims


def unknown_in(answer: Answer) -> list[Score]:
    """What it suspects and the catalogue lacks, the likeliest first and each name once."""
    unknown: dict[str, Score] = {}
    for score in sorted(answer.scores, key=lambda score: -score.probability):
        if score.probability >= ASK_FROM and not (_meaning(score.name) or _reassures(score.name)):
            unknown.setdefault(_words(score.name), score)
    return list(unknown.values())


@lru_cache(1024)
def _meaning(name: str) -> Meaning | None:
    if not (known := identify(name)):
        return None
    finding, kind = known
    facts = CATALOGUE[finding]
    if _words(name) == _words(finding):
        return Meaning(finding, None, None, True)
    said = [claim for claim in read_sentence(_words(name)).assertions if claim.finding == finding]
    sides = {claim.side for claim in said}
    side = sides.pop() if len(sides) == 1 else None
    # "Nodule" is the everyday word for its finding, and "mass" is not.
    plain = kind in (None, finding) or (kind in facts.plain_terms and kind in facts.words)
    narrowed = side == "bilateral" or any(claim.size or claim.level for claim in said)
    several = len(said) > 1 and not plain
    return Meaning(
        finding, None if kind == finding else kind, side, plain and not (narrowed or several)
    )


def _reassures(name: str) -> bool:
    """Such as "No Finding", whose high score is no cause for a question."""
    claims = read_sentence(_words(name)).assertions
    denies = claims and all(c.polarity == "denied" or c.finding == "no_finding" for c in claims)
    return _words(name) in _NORMAL or bool(denies)


def _words(name: str) -> str:
    return " ".join(name.lower().replace("_", " ").replace("-", " ").split())
