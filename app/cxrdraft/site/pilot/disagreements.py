"""The studies on which a draft and its signed report differ in the way that matters most."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.corpora.sections import sections_of
from cxrdraft.language import label_report, read_sentence, split_sentences
from cxrdraft.site.pilot.pairs import Pair

# What the draft did with a finding that was reported, or that it stated one that was not.
Fault = Literal["denied", "left out", "asked", "stated"]

_SHOWN = 20
_OF_ONE_KIND = 10  # so that one finding's errors cannot hide all the others
_GRAVER = re.compile(
    r"\b(innumerable|numerous|multiple|large|massive|tension|severe|extensive|diffuse|mass(es)?"
    r"|metasta\w+|malignan\w+|carcinoma|cancer|suspicious|spiculated|cavitat\w+|enlarging|new)\b",
    re.IGNORECASE,
)
_SLIGHTER = re.compile(
    r"\b(old|healed|remote|chronic|stable|unchanged|resolving|benign|calcified"
    r"|minimal|trace|subsegmental)\b",
    re.IGNORECASE,
)
# Harm runs from 0 to 6. A question or a false alarm is in view, and so does less than a miss.
_LESS_FOR: dict[Fault, int] = {"denied": 0, "left out": 0, "asked": 2, "stated": 3}


@dataclass(frozen=True, repr=False)
class Disagreement:
    """`sentences` are those of the signed report that affirm the finding."""

    pair: Pair
    finding: str
    fault: Fault
    sentences: tuple[str, ...] = ()

    @property
    def gravity(self) -> tuple[int, bool, bool, bool, float]:
        """By the harm of signing the draft as it is. The rest only breaks ties."""
        facts = CATALOGUE[self.finding]
        is_urgent = facts.urgent or any(map(_is_urgent, self.sentences))
        harm = 6 if is_urgent else 4 if facts.never_reassuring else 2 if facts.acute else 0
        if is_graver := any(map(_GRAVER.search, self.sentences)):
            harm += 2 if facts.never_reassuring else 1
        elif not is_urgent and any(map(_SLIGHTER.search, self.sentences)):
            harm -= 2
        chance = self.pair.probabilities.get(self.finding, 0.5)
        sureness = chance if self.fault == "stated" else 1 - chance
        return harm - _LESS_FOR[self.fault], is_urgent, is_graver, self.fault == "denied", sureness


def worst_disagreements(pairs: Sequence[Pair]) -> list[Disagreement]:
    """The gravest first, and each study once. Incidental findings are never among them."""
    found = (one for pair in pairs if pair.states for one in _disagreements(pair))
    chosen: dict[str, Disagreement] = {}
    alike = Counter[tuple[str, bool]]()
    for one in sorted(found, key=lambda one: one.gravity, reverse=True):
        kind = one.finding, one.fault == "stated"
        if one.pair.study_uid not in chosen and alike[kind] < _OF_ONE_KIND:
            chosen[one.pair.study_uid] = one
            alike[kind] += 1
    return list(chosen.values())[:_SHOWN]


def affirming(text: str, finding: str) -> tuple[str, ...]:
    """The sentences of a report's findings and impression that report or suspect a finding."""
    bodies = sections_of(text).values()
    sentences = (body[start:end] for body in bodies for start, end in split_sentences(body))
    return tuple(one for one in sentences if label_report(one).get(finding, "absent") != "absent")


def _disagreements(pair: Pair) -> Iterator[Disagreement]:
    if not (pair.signed and sections_of(pair.signed.text)):
        return
    said = label_report(pair.signed.text)
    for name, facts in CATALOGUE.items():
        if not facts.in_impression or name == "no_finding":
            continue
        label = said.get(name, "absent")
        if label == "absent" and pair.states.get(name) == "present":
            yield Disagreement(pair, name, "stated")
        elif label == "present" and (fault := _fault(pair, name)):
            yield Disagreement(pair, name, fault, affirming(pair.signed.text, name))


def _fault(pair: Pair, reported: str) -> Fault | None:
    """A draft that has an opacity has not missed the pneumonia."""
    states = {pair.states.get(name) for name in (reported, *CATALOGUE[reported].judged_by)}
    if "present" in states:
        return None
    return "asked" if "indeterminate" in states else "denied" if "absent" in states else "left out"


def _is_urgent(sentence: str) -> bool:
    parsed = read_sentence(sentence)
    kinds = (one.kind in CATALOGUE[one.finding].urgent_kinds for one in parsed.assertions)
    return parsed.urgent or any(kinds)
