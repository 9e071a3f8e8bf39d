"""A detector's scores, sorted by the finding that each is about."""

from collections import defaultdict
from dataclasses import dataclass, replace

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.findings.outside.answers import ASK_FROM, Answer, Score
from cxrdraft.findings.outside.meaning import meaning_of, reassures, words_of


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
        if said := meaning_of(score.name):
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
        said = meaning_of(score.name)
        is_unknown = said.says_more if said else not reassures(score.name)
        if score.probability >= ASK_FROM and is_unknown:
            unknown.setdefault(words_of(score.name), score)
    return list(unknown.values())
