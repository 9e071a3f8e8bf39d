"""The studies on which a draft and its signed report differ in the way that matters most."""

from collections.abc import Sequence
from dataclasses import dataclass

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.site.pilot.pairs import Pair
from cxrdraft.site.pilot.summary import Labels

_SHOWN = 20
_OF_ONE_KIND = 5  # so that one finding's errors cannot hide the others'


@dataclass(frozen=True, repr=False)
class Disagreement:
    """A finding that the draft `denied` and the report has, or else the reverse."""

    pair: Pair
    finding: str
    denied: bool

    @property
    def gravity(self) -> tuple[bool, bool, bool, float]:
        """Urgent before acute, a denial before a false alarm, and then the surest."""
        facts, chance = CATALOGUE[self.finding], self.pair.probabilities[self.finding]
        return facts.urgent, facts.acute, self.denied, 1 - chance if self.denied else chance


def worst_disagreements(pairs: Sequence[Pair], labels: Labels) -> list[Disagreement]:
    """The gravest first, and each study once."""
    found = [
        Disagreement(pair, name, reported)
        for pair in pairs
        for name, reported in labels.get(pair.study_uid, {}).items()
        if pair.states.get(name) == ("absent" if reported else "present")
    ]
    chosen: dict[str, Disagreement] = {}
    for one in sorted(found, key=lambda one: one.gravity, reverse=True):
        alike = sum((c.finding, c.denied) == (one.finding, one.denied) for c in chosen.values())
        if alike < _OF_ONE_KIND and len(chosen) < _SHOWN:
            chosen.setdefault(one.pair.study_uid, one)
    return list(chosen.values())
