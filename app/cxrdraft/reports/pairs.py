"""A draft beside what a reader made of it, and how much the two differ."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Literal, get_args

from cxrdraft.reports.report import Report, Versions
from cxrdraft.reports.requests import Sensitivity
from cxrdraft.reports.sentence import Sentence
from cxrdraft.reports.value import Value

Section = Literal["findings", "impression"]
Fate = Literal["kept", "swapped", "rewritten", "removed", "added"]

SECTIONS: tuple[Section, ...] = get_args(Section)


class SentencePair(Value):
    """One sentence before and after. `swapped` is for another quotation."""

    section: Section
    drafted: str | None
    edited: str | None
    fate: Fate


class SettledFinding(Value):
    """A finding that the reader decided, and the probability that the model gave it."""

    name: str
    state: str
    probability: float


class Pair(Value):
    """One line of an export. It has no patient, study, indication or comparison."""

    version: Literal[1] = 1
    id: str
    saved: datetime
    versions: Versions
    length: str
    sensitivity: Sensitivity
    draft: dict[Section, list[str]]
    edited: dict[Section, list[str]]
    sentences: list[SentencePair]
    settled: list[SettledFinding]


class Summary(Value):
    """Totals over pairs. `words_changed` counts words replaced, removed and added."""

    reviews: int
    unchanged: int
    words_drafted: int
    words_changed: int
    sentences: dict[Fate, int]
    settled: dict[str, dict[str, int]]


def pair(draft: Report, edited: Report, length: str, sensitivity: Sensitivity) -> Pair:
    """Two versions as plain sentences. `length` and `sensitivity` are those of the draft."""
    probabilities = {finding.name: finding.probability for finding in draft.findings}
    return Pair(
        id=draft.id,
        saved=edited.created,
        versions=draft.versions,
        length=length,
        sensitivity=sensitivity,
        draft=wording(draft),
        edited=wording(edited),
        sentences=[
            sentence_pair(section, before, after)
            for section, drafted in wording(draft).items()
            for before, after in _aligned(drafted, getattr(edited.sections, section))
        ],
        settled=[
            SettledFinding(
                name=f.name, state=f.state, probability=probabilities.get(f.name, f.probability)
            )
            for f in edited.findings
            if f.settled and f.state in ("present", "absent")
        ],
    )


def wording(report: Report) -> dict[Section, list[str]]:
    """The sentences of each section."""
    return {name: [s.text for s in getattr(report.sections, name)] for name in SECTIONS}


def sentence_pair(section: Section, drafted: str | None, edited: Sentence | None) -> SentencePair:
    """What became of a sentence."""
    fate: Fate
    if edited is None:
        fate = "removed"
    elif drafted is None:
        fate = "added"
    elif edited.text == drafted:
        fate = "kept"
    else:
        fate = "swapped" if edited.source else "rewritten"
    text = edited.text if edited else None
    return SentencePair(section=section, drafted=drafted, edited=text, fate=fate)


def summarise(one: Pair) -> Summary:
    """How much of one draft was edited."""
    words = [[" ".join(side[s]).split() for side in (one.draft, one.edited)] for s in SECTIONS]
    return Summary(
        reviews=1,
        unchanged=int(one.draft == one.edited and not one.settled),
        words_drafted=sum(len(before) for before, _ in words),
        words_changed=sum(_words_changed(before, after) for before, after in words),
        sentences=Counter(sentence.fate for sentence in one.sentences),
        settled={finding.name: {finding.state: 1} for finding in one.settled},
    )


def total(summaries: Iterable[Summary]) -> Summary:
    """The sum, with every fate and both states listed."""
    counts = dict.fromkeys(("reviews", "unchanged", "words_drafted", "words_changed"), 0)
    fates = Counter(dict.fromkeys(get_args(Fate), 0))
    settled: dict[str, Counter[str]] = {}
    for summary in summaries:
        for name in counts:
            counts[name] += getattr(summary, name)
        fates.update(summary.sentences)
        for name, states in summary.settled.items():
            settled.setdefault(name, Counter(present=0, absent=0)).update(states)
    return Summary(**counts, sentences=fates, settled=dict(sorted(settled.items())))


def _aligned(
    drafted: list[str], edited: Sequence[Sentence]
) -> Iterator[tuple[str | None, Sentence | None]]:
    """Equal sentences together, and those between them in their order."""
    matcher = SequenceMatcher(None, drafted, [s.text for s in edited], autojunk=False)
    for _, i1, i2, j1, j2 in matcher.get_opcodes():
        yield from zip_longest(drafted[i1:i2], edited[j1:j2])


def _words_changed(before: list[str], after: list[str]) -> int:
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return sum(max(i2 - i1, j2 - j1) for step, i1, i2, j1, j2 in steps if step != "equal")
