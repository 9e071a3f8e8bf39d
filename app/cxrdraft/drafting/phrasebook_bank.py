"""The phrasebook's statements as a bank, so that every finding can be offered on every side."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any, get_args

import numpy as np

from cxrdraft.clinical import phrasebook
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.findings.zones import affirmed
from cxrdraft.language import read_line
from cxrdraft.reports.finding import Finding, Instance, Level, Side, Size
from cxrdraft.reports.requests import Line
from cxrdraft.reports.sentence import Source
from cxrdraft.retrieval.bank import Bank, Manifest
from cxrdraft.retrieval.entries import Entry
from cxrdraft.retrieval.ranker import Ranker

_CORPUS = "phrasebook"
_LOBES = [
    {"side": side, "level": lobe, "lobe": lobe}
    for side, lobe in product(("left", "right"), ("upper", "middle", "lower"))
    if (side, lobe) != ("left", "middle")
]
# No radiologist would sign these: they do not say what or where, or give a side to what has none.
_UNFIT = re.compile(
    r"(?:support device|tube)\."
    r"|(?:small |moderate |large )?(?:left |right |bilateral )?fractures?\."
    r"|(?:left|right|bilateral) granulomatous .*"
    r"|bilateral (?:central line|chest tube|pacemaker)\b.*"
    r"|(?:mild |moderate |severe |large )?(?:left|right|bilateral)"
    r" (?:fracture|arthritis|stent|spinal|vertebral|surgical material|button|swallowed|inhaled).*"
    r"|(?:mild|moderate|severe) increased .*",
    re.IGNORECASE,
)


def phrasebook_bank(dimensions: int) -> Bank:
    """Its vectors are zero, so a radiologist's sentence that is like the film comes first."""
    entries = list(_entries().values())
    manifest = Manifest(corpus=_CORPUS, space="", lexicon="", rebuild="", counts={})
    return Bank.of(manifest, entries, np.zeros((len(entries), dimensions), np.float32), {})


@cache
def phrasebook_ranker(dimensions: int) -> Ranker:
    """Made when it is first needed."""
    return Ranker(phrasebook_bank(dimensions))


def cites_phrasebook(line: Line) -> bool:
    """Whether it is one of these statements, with the source that it was offered with."""
    if not line.source or line.source.corpus != _CORPUS:
        return False
    return line.text in _entries() and line.source in _entries()[line.text].sources


@cache
def _entries() -> dict[str, Entry]:
    entries = {}
    for name in CATALOGUE:
        for text in _statements(name):
            if not _UNFIT.fullmatch(text) and name in affirmed(reading := read_line(text)):
                source = Source(
                    corpus=_CORPUS, report_id=name, section="findings", start=0, end=len(text)
                )
                entries[text] = Entry(text, reading, {"findings": 1}, (source,))
    return entries


def _statements(name: str) -> Iterator[str]:
    """At each place: bare, with each size and with each kind."""
    facts = CATALOGUE[name]
    sides = [{"side": side} for side in (None, *get_args(Side) * facts.has_side)]
    levels = [side | {"level": level} for side in sides for level in get_args(Level)]
    kinds = [{"kind": kind} for kind in facts.kinds]
    has_size = facts.has_size and "mass" not in facts.kinds  # a nodule is sized in millimetres
    sizes = [{"size": size} for size in get_args(Size) * has_size]
    pairs: list[tuple[dict[str, Any], dict[str, Any]]]
    pairs = [*product(sides, [{}, *kinds, *sizes]), *product(levels * facts.has_level, [{}])]
    if facts.has_level and facts.topic == "lungs":
        usual = [kind for kind in kinds if kind["kind"] not in facts.rare_kinds]
        pairs += product(_LOBES, [{}, *usual])
    if name == "pneumothorax":
        pairs += product((side | {"level": "upper"} for side in sides[1:]), sizes)
    bare = Finding(name=name, probability=1, state="present")
    for place, detail in pairs:
        yield phrasebook.statement(bare.with_instances([Instance.model_validate(place | detail)]))
