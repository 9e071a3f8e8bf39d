"""Where a new line of the draft's goes. A line that is there already never moves."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from cxrdraft.clinical.catalogue import CATALOGUE, TOPIC_ORDER
from cxrdraft.clinical.conflicts import ruled_out
from cxrdraft.drafting.normal_lines import outright
from cxrdraft.drafting.sentences import family, key_of, parse, parts_of
from cxrdraft.drafting.situation import Situation, doubted
from cxrdraft.reports.basis import finding_of
from cxrdraft.reports.sentence import Question, Sentence
from cxrdraft.reports.text import Item

# Lines that share the first number belong together.
Rank = tuple[float, ...]
Line = TypeVar("Line", bound=Item)

_LAST = len(CATALOGUE)
# What has no code follows all that is acute or may be a cancer.
_UNCODED = min(
    f.rank for f in CATALOGUE.values() if not (f.urgent or f.acute or f.never_reassuring)
)


def inserted(
    lines: Sequence[Line], new: Sequence[Line], rank: Callable[[Line], Rank | None]
) -> list[Line]:
    """Each new line beside the draft's lines that belong with it, or else where it fits best."""
    ranked = [(line, rank(line)) for line in lines]
    for line, own in sorted(((line, rank(line) or ()) for line in new), key=lambda pair: pair[1]):
        ranked.insert(_position(ranked, own), (line, own))
    return [line for line, _ in ranked]


def _position(ranked: Sequence[tuple[Item, Rank | None]], own: Rank) -> int:
    def cost(at: int) -> tuple[int, bool, int]:
        wrong = [
            _is_ours(line)
            for i, (line, rank) in enumerate(ranked)
            if rank and (rank > own if i < at else rank < own)
        ]
        beside = ranked[max(at - 1, 0) : at + 1]
        together = any(rank and rank[0] == own[0] and _is_ours(line) for line, rank in beside)
        return sum(wrong), not together, len(wrong)

    return min(range(len(ranked) + 1), key=cost)


def _is_ours(item: Item) -> bool:
    return isinstance(item, Question) or item.owner == "draft"


class FindingsOrder:
    """The template's order. A finding takes the place of the line that would have denied it."""

    def __init__(self, now: Situation) -> None:
        self._normal = now.basis.normal
        self._asked = {question.id: question for question in now.basis.questions}
        self._topics = [parse(line).topics for line in self._normal]

    def rank(self, item: Item) -> Rank | None:
        """None for a reader's line that names no part of the chest."""
        ids = [line.id for line in self._normal]
        if item.id in ids:
            return ids.index(item.id), 1
        key, topic = self._subject(item)
        if topic is None:
            return None
        name, affirms = finding_of(key), isinstance(item, Question) or not item.denies
        # What is there comes first, then what is open, then what is not there.
        turn = 1 if key in self._asked else 0 if affirms else 2
        slot, phase = self._slot(name, topic, turn < 2)
        importance = CATALOGUE[name].rank if name in CATALOGUE else _LAST
        number = list(self._asked).index(key) if key in self._asked else -1
        return slot, phase, TOPIC_ORDER.index(topic), turn, importance, number

    def heading(self, item: Item) -> str | None:
        """That of the template's line on the same part of the chest."""
        slot, phase, *_ = self.rank(item) or (0, 3)
        return self._normal[int(slot)].heading if phase < 3 else None

    def _subject(self, item: Item) -> tuple[str, str | None]:
        key = item.id if isinstance(item, Question) else key_of(item)
        if finding_of(key) in CATALOGUE and _is_ours(item):
            return key, CATALOGUE[finding_of(key)].topic
        if key in self._asked:
            return key, next(iter(doubted(self._asked[key]).uncoded), "other")
        assert isinstance(item, Sentence)
        if name := next(iter((*item.affirms, *outright(item))), None):
            return name, CATALOGUE[name].topic
        return key, next(iter((*parse(item).uncoded, *parse(item).topics)), None)

    def _slot(self, name: str, topic: str, first: bool) -> tuple[int, int]:
        own = [i for i, topics in enumerate(self._topics) if topic in topics]
        named = [i for i, line in enumerate(self._normal) if name in family(*outright(line))]
        if covering := named or [i for i in own if name in ruled_out(parse(self._normal[i]))]:
            return covering[0], 0
        if own and topic != "other":
            return (own[0], 0) if first else (own[-1], 2)
        earlier = set(TOPIC_ORDER[: TOPIC_ORDER.index(topic) + 1])
        before = [i for i, topics in enumerate(self._topics) if earlier.intersection(topics)]
        return (before[-1] if before else -1), 2 if own else 3


def importance(line: Sentence) -> Rank:
    """In an impression: what is urgent first, and the reassurance and any advice last."""
    if line.owner == "draft" and key_of(line) == "normal":
        return (_LAST + 2,)
    parsed = [part.parsed for part in parts_of([line])]
    claims = [claim for each in parsed for claim in each.affirmed]
    named = [(claim.finding, claim.kind) for claim in claims]
    named = named or [(name, None) for name in line.affirms if name in CATALOGUE]
    ranks: list[float] = [
        CATALOGUE[name].rank
        - _LAST * (CATALOGUE[name].urgent or kind in CATALOGUE[name].urgent_kinds)
        for name, kind in named
    ]
    # A tube about which something must be done.
    ranks += [
        -0.7 for each in parsed if each.recommends and each.affirmed and "devices" in each.topics
    ]
    ranks += [_UNCODED - 0.5] * (not line.coded)
    ranks += [_UNCODED - _LAST - 0.5 for each in parsed if each.urgent]
    ranks += [-0.5 for each in parsed if each.non_diagnostic]
    is_advice = all(each.remark for each in parsed)
    return (min(ranks, default=_LAST + (3 if is_advice else 1)),)
