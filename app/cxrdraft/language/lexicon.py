"""Text as the words and set phrases of the lexicon."""

import difflib
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, Literal

from pydantic import TypeAdapter

from cxrdraft.clinical.catalogue import CATALOGUE, LEXICON, SITE_SETTING
from cxrdraft.clinical.patterns import expand
from cxrdraft.errors import CxrdraftError
from cxrdraft.language.knowledge import DATA
from cxrdraft.language.measurements import split_lengths
from cxrdraft.reports.finding import Change, Level, Lobe, Side, Size, Topic

Cue = Literal["denies", "doubts", "ignores", "denied", "doubted", "ignored", "keeps"]
Joint = Literal["comma", "and", "or", "with", "link", "stop", "missing"]
Role = Literal[
    "verb", "colon", "opener", "article", "preposition", "seen", "acute", "more", "aspect", "filler"
]
Says = Literal[
    "call", "earlier", "past", "today", "shows", "patient", "technique", "rest", "unreadable"
]

# A word with no other meaning than these is no part of a quotable sentence.
_ASIDE = {"elsewhere", "abnormal", "gravity", "neutral", "advice", "says", "age"}
_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")
_HYPHEN = re.compile(r"(?<=\w)[-\u2010](?=\w)")
_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200f\u2060\ufeff]|\x1b\[[\d;]*m")
_NOT = re.compile(r"(can)(?:not|'t)\b|n't\b")
_LONG, _ALIKE = 8, 0.9
_PLAIN = str.maketrans("\u2019\ufffd", "' ")


@dataclass(frozen=True)
class Word:
    """A word or set phrase, with all that the lexicon says of it."""

    text: str
    findings: tuple[tuple[str, str | None], ...] = ()
    positions: tuple[tuple[str, str], ...] = ()
    part: str | None = None
    quality: str | None = None
    side: Side | None = None
    usual_side: Side | None = None
    level: Level | None = None
    lobe: Lobe | None = None
    millimetres: float | None = None
    size: Size | None = None
    age: Literal["past", "old"] | None = None
    change: Change | None = None
    embellishment: str | None = None
    accompanies: str | None = None
    cue: Cue | None = None
    joint: Joint | None = None
    role: Role | None = None
    elsewhere: Literal["organ", "mediastinum", "bone", "hardware"] | None = None
    abnormal: Topic | None = None
    gravity: Literal["urgent", "worrying", "harmless"] | None = None
    neutral: bool = False
    advice: Literal["leads", "trails", "acts", "opens", "offers"] | None = None
    says: Says | None = None
    hidden: bool = False
    objection: str | None = None
    known: bool = True

    @property
    def claims(self) -> bool:
        """Whether it says that something is there, be it something unknown."""
        foreign = self.objection in ("asserts something else", "not assessed", "redaction")
        return bool(self.findings or self.accompanies) or (foreign and not self.role)

    @property
    def modifies(self) -> bool:
        """Whether it only narrows down another word."""
        narrows = self.side or self.level or self.size or self.embellishment or self.millimetres
        return bool(narrows) and not (self.claims or self.part)


def tokenise(text: str) -> tuple[str, ...]:
    """Lower-case words, numbers and marks. "Cannot" and "isn't" are two words."""
    plain = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).translate(_PLAIN)
    spelt = _NOT.sub(r"\1 not", _HYPHEN.sub(" ", plain.lower()))
    return tuple(_TOKEN.findall(spelt))


@cache
def entries() -> dict[tuple[str, ...], Word]:
    """The lexicon, by tokens. A phrase that several lists hold has all their meanings."""
    found: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for name, facts in CATALOGUE.items():
        for kind, phrases in [(None, facts.phrases), *facts.kind_phrases.items()]:
            for phrase in phrases:
                found[phrase].setdefault("findings", []).append((name, kind))
        for kind, phrases in facts.positions.items():
            for phrase in phrases:
                found[phrase].setdefault("positions", []).append((name, kind))
        for phrase in facts.accompanied_by:
            found[phrase] |= {"accompanies": name, "embellishment": "cause"}
    parts = {"part": {name: part["phrases"] for name, part in DATA["anatomy"].items()}}
    files = ("qualities", "grammar", "objections", "abnormal", "remarks")
    listed = parts | {field: lists for file in files for field, lists in DATA[file].items()}
    for phrase in expand(listed.pop("neutral")):
        found[phrase]["neutral"] = True
    for field, lists in listed.items():
        for value, patterns in lists.items():
            for phrase in expand(patterns):
                found[phrase][field] = value
    for fields in found.values():
        if "findings" in fields:
            fields.pop("abnormal", None)
        if "hidden" in fields:
            fields |= {"cue": fields["hidden"], "hidden": True}
        if "positions" in fields and "part" not in fields:
            fields["objection"] = "device position"
        if "change" in fields and "quality" not in fields:
            fields.setdefault("objection", "prior study")
        if fields.keys() <= _ASIDE:
            fields["objection"] = "asserts something else"
    words = TypeAdapter(list[Word]).validate_python(
        [{"text": phrase, **fields} for phrase, fields in found.items()]
    )
    known = {tokenise(word.text): word for word in words}
    for patterns, meaning in LEXICON.words.items():
        if (same := known.get(tokenise(meaning))) is None:
            raise CxrdraftError(
                f'{SITE_SETTING}: "{patterns}" is to mean "{meaning}", which is not one known word '
                "or set phrase."
            )
        known |= {tokenise(phrase): same for phrase in expand([patterns]) if phrase}
    return known


@cache
def _beginnings() -> frozenset[tuple[str, ...]]:
    return frozenset(key[:n] for key in entries() for n in range(1, len(key) + 1))


def read_words(text: str) -> list[Word]:
    """The words of a sentence without its full stop, taking the longest phrase at each place."""
    words = []
    for stretch, length, millimetres in split_lengths(text.rstrip().removesuffix(".")):
        words += _longest_phrases(tokenise(stretch))
        words += [Word("mm", millimetres=millimetres, objection="number")] if length else []
    return words


def _longest_phrases(tokens: tuple[str, ...]) -> list[Word]:
    known, beginnings = entries(), _beginnings()
    words = []
    start = 0
    while start < len(tokens):
        word, end = None, start + 1
        for stop in range(start + 1, len(tokens) + 1):
            if (key := tokens[start:stop]) not in beginnings:
                break
            if key in known:
                word, end = known[key], stop
        words.append(word or _unknown(tokens[start]))
        start = end
    return words


@lru_cache(maxsize=4096)
def _unknown(token: str) -> Word:
    if token.isdigit():
        return Word(token, objection="number")
    if "xxx" in token:
        return Word(token, objection="redaction")
    if not token.isalpha():
        return Word(token, objection="garbled")
    if meant := difflib.get_close_matches(token, _long_names().get(token[0], ()), 1, _ALIKE):
        return replace(entries()[meant[0],], text=token, objection="garbled")
    return Word(token, objection="asserts something else", known=False)


@cache
def _long_names() -> dict[str, list[str]]:
    """The one-word names of findings that survive a slip of the keyboard, by first letter."""
    names = defaultdict(list)
    for (first, *rest), word in entries().items():
        common = any(kind not in CATALOGUE[name].rare_kinds for name, kind in word.findings)
        if common and not rest and len(first) >= _LONG:
            names[first[0]].append(first)
    return dict(names)
