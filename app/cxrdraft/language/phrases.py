"""A sentence cut at its commas, conjunctions and cues."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Literal

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language.lexicon import Joint, Word

Stance = Literal["affirms", "denies", "doubts", "ignores"]

# How many neighbours a phrase can affect, and how long it can be. They keep the work linear.
REACH = 12
_LONGEST = 40

LISTING: tuple[Joint, ...] = ("comma", "and", "or", "missing")


@dataclass(frozen=True)
class Phrase:
    """Words that share one stance. `joint` ties them to the phrase before.

    `acute` says that its clause is about acute disease only.
    """

    joint: Joint
    words: tuple[Word, ...]
    stance: Stance = "affirms"
    acute: bool = False

    @cached_property
    def parts(self) -> tuple[str, ...]:
        """The parts of the chest that it names."""
        return tuple(dict.fromkeys(word.part for word in self.words if word.part))

    @cached_property
    def findings(self) -> tuple[tuple[str, str | None], ...]:
        """The findings that it names, each with its kind."""
        named = dict.fromkeys(named for word in self.words for named in word.findings)
        wider = {_wider_device(name) for name, _ in named}
        return tuple((name, kind) for name, kind in named if name not in wider)

    @cached_property
    def claims(self) -> bool:
        """Whether it names a finding, known or not."""
        return any(word.claims for word in self.words)

    @cached_property
    def bare(self) -> bool:
        """Whether it names neither a known finding nor a quality."""
        return not any(word.quality or word.findings for word in self.words)

    @cached_property
    def has_verb(self) -> bool:
        """Whether it could be a clause."""
        return any(word.role in ("verb", "colon") for word in self.words)

    @cached_property
    def predicates(self) -> bool:
        """Whether a part comes before its quality: "heart is large", not "large heart"."""
        return _predicates(self.words)


def before(index: int) -> range:
    """The phrases within reach before one, nearest first."""
    return range(index - 1, -1, -1)[:REACH]


def after(phrases: Sequence[Phrase], index: int) -> range:
    """The phrases within reach after one, nearest first."""
    return range(index + 1, len(phrases))[:REACH]


def clauses(phrases: Iterable[Phrase]) -> list[list[Phrase]]:
    """The phrases, in runs that end at a semicolon, a "but" or the like."""
    runs: list[list[Phrase]] = []
    for phrase in phrases:
        if phrase.joint == "stop" or not runs:
            runs.append([])
        runs[-1].append(phrase)
    return runs


def says(word: Word) -> bool:
    """Whether a word is something that can be affirmed or denied."""
    return word.claims or bool(word.quality)


def cut_phrases(words: Sequence[Word]) -> Iterator[Phrase]:
    """The phrases of a sentence, as yet all affirming."""
    joint: Joint = "stop"
    held: list[Word] = []
    for word, following in zip_longest(words, words[1:]):
        if word.text == "(" and following and following.millimetres:
            continue  # "In the lingula (6 mm)" is one phrase.
        if cut := word.joint or _unmarked_joint(held, word):
            # In "no edema big nodule", it is the nodule that is big.
            end = len(held)
            while cut == "missing" and word.findings and end > 1 and held[end - 1].modifies:
                end -= 1
            if held:
                yield Phrase(joint, tuple(held[:end]))
            if held or joint != "stop":
                joint = cut
            held = held[end:]
        if not word.joint:
            held.append(word)
    if held:
        yield Phrase(joint, tuple(held))


def _wider_device(finding: str) -> str | None:
    """What "pacemaker device" and "feeding tube tip" name besides the device itself."""
    return CATALOGUE[finding].kind_of if CATALOGUE[finding].topic == "devices" else None


def _predicates(words: Sequence[Word]) -> bool:
    is_part = [bool(word.part) for word in words if word.part or word.quality]
    return bool(is_part) and is_part[0] and not is_part[-1]


def _describes(held: Sequence[Word]) -> bool:
    """As one finding does another in "cavitating mass", which has one place and one size."""
    last = next(word for word in reversed(held) if word is held[0] or not word.modifies)
    return last.text in ("cavitary", "cavitating", "cavitated", "bullous")


def _unmarked_joint(held: Sequence[Word], word: Word) -> Joint | None:
    if not held:
        return None
    if word.cue in ("denies", "doubts", "ignores", "keeps") and any(map(says, held)):
        return "link"
    if held[-1].hidden and held[-1].cue == "ignored" and word.text != "for":
        return "link"
    if word.findings:
        named = {finding for other in held for finding, _ in other.findings}
        name = word.findings[0][0]
        if (
            named
            and not {name, _wider_device(name)} & named
            and name not in map(_wider_device, named)
            and not _describes(held)
        ):
            return "missing"
    opens = word.part or word.role in ("article", "opener")
    if opens and held[-1].quality and _predicates(held):
        return "missing"
    if word.role in ("article", "opener") and held[-1].findings and any(w.cue for w in held):
        return "missing"
    return "missing" if len(held) >= _LONGEST else None
