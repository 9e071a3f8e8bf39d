"""The phrasebook's statements as a bank, so that every finding can be offered on every side."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import get_args

import numpy as np

from cxrdraft.clinical import phrasebook
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.findings.zones import affirmed
from cxrdraft.language import read_line
from cxrdraft.reports.finding import Finding, Level, Side, Size
from cxrdraft.reports.sentence import Source
from cxrdraft.retrieval.bank import Bank, Manifest
from cxrdraft.retrieval.entries import Entry

_CORPUS = "phrasebook"
# No radiologist would sign these: they do not say what or where, or give a side to what has none.
_UNFIT = re.compile(
    r"(?:support device|tube|(?:small )?(?:left |right |bilateral )?fractures?)\."
    r"|(?:mild |moderate |severe |large )?(?:left|right|bilateral)"
    r" (?:fracture|arthritis|stent|spinal|vertebral|surgical material|button|swallowed|inhaled).*"
    r"|(?:mild|moderate|severe) increased .*",
    re.IGNORECASE,
)


@cache
def phrasebook_bank(dimensions: int) -> Bank:
    """Its vectors are zero, so a radiologist's sentence that is like the film comes first."""
    entries = {}
    for name in CATALOGUE:
        for text in _statements(name):
            if not _UNFIT.fullmatch(text) and name in affirmed(reading := read_line(text)):
                source = Source(
                    corpus=_CORPUS, report_id=name, section="findings", start=0, end=len(text)
                )
                entries[text] = Entry(text, reading, {"findings": 1}, (source,))
    manifest = Manifest(corpus=_CORPUS, space="", lexicon="", rebuild="", counts={})
    vectors = np.zeros((len(entries), dimensions), np.float32)
    return Bank.of(manifest, list(entries.values()), vectors, {})


def _statements(name: str) -> Iterator[str]:
    """On each side: bare, at each level, and with each size or each kind."""
    facts = CATALOGUE[name]
    sides = (None, *get_args(Side) * facts.has_side)
    details: list[dict[str, str]] = [{}, *({"kind": kind} for kind in facts.kinds)]
    details += [{"level": level} for level in get_args(Level) * facts.has_level]
    if "mass" not in facts.kinds:  # a nodule is sized in millimetres
        details += [{"size": size} for size in get_args(Size) * facts.has_size]
    for side, detail in product(sides, details):
        known = {"name": name, "probability": 1, "state": "present", "side": side, **detail}
        yield phrasebook.statement(Finding.model_validate(known))
