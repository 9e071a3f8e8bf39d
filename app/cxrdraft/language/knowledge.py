"""The words and the grammar in `data/`, joined with the catalogue of findings."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from cxrdraft.clinical.catalogue import CATALOGUE, LEXICON, SITE_SETTING, read_data
from cxrdraft.errors import CxrdraftError
from cxrdraft.reports.finding import Topic

_NAMES = (
    "anatomy",
    "qualities",
    "grammar",
    "objections",
    "abnormal",
    "remarks",
    "sections",
    "everyday",
)
DATA: Mapping[str, Any] = {name: read_data("cxrdraft.language", name) for name in _NAMES}
LEXICON_VERSION = hashlib.sha256(repr((LEXICON, DATA)).encode()).hexdigest()[:12]


@dataclass
class Meaning:
    """What one quality says of one part. `affirms` holds findings, each with its kind."""

    affirms: list[tuple[str, str | None]] = field(default_factory=list)
    denies: list[str] = field(default_factory=list)
    implies: list[str] = field(default_factory=list)
    excludes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class BodyPart:
    """A part of the chest, what each quality `says` of it, and the findings that it `holds`.

    `kinds` gives the kind that a finding is when it lies here, as a fracture does in the ribs.
    """

    topics: tuple[Topic, ...]
    overall: tuple[str, ...]
    says: Mapping[str, Meaning]
    holds: frozenset[str]
    kinds: Mapping[str, str]

    @cached_property
    def judged(self) -> bool:
        """Whether a sentence about it may be quoted."""
        meanings = self.says.values()
        affirmed = (name for meaning in meanings for name, _ in meaning.affirms)
        return any(m.denies or m.implies for m in meanings) or any(
            CATALOGUE[n].judged_by for n in affirmed
        )


def _part(name: str, entry: Mapping[str, Any]) -> BodyPart:
    def qualities(statements: tuple[str, ...]) -> list[str]:
        return [said.partition(" ")[2] for said in statements if said.startswith(f"{name} ")]

    says: defaultdict[str, Meaning] = defaultdict(Meaning)
    kinds = {}
    for finding, facts in CATALOGUE.items():
        for kind, statements in [(None, facts.affirmed_by), *facts.kind_affirmed_by.items()]:
            for quality in qualities(statements):
                says[quality].affirms.append((finding, kind))
            if kind and name in statements:
                kinds[finding] = kind
        for quality in qualities(facts.denied_by):
            says[quality].denies.append(finding)
        for quality in qualities(facts.implied_by):
            says[quality].implies.append(finding)
        for quality in qualities(facts.ruled_out_by):
            says[quality].excludes.append(finding)
    says.setdefault("normal", Meaning())
    holds = frozenset(finding for finding, facts in CATALOGUE.items() if name in facts.lies_in)
    return BodyPart(
        tuple(entry["topics"]), tuple(entry.get("overall", ())), dict(says), holds, kinds
    )


def _check_catalogue() -> None:
    qualities = DATA["qualities"]["quality"]
    for name, facts in CATALOGUE.items():
        by_kind = (said for statements in facts.kind_affirmed_by.values() for said in statements)
        for said in (
            *facts.lies_in,
            *facts.affirmed_by,
            *by_kind,
            *facts.denied_by,
            *facts.implied_by,
            *facts.ruled_out_by,
        ):
            part, _, quality = said.partition(" ")
            if part not in DATA["anatomy"] or (quality and quality not in qualities):
                raise CxrdraftError(
                    f'{SITE_SETTING}: "{said}" of {name} is not a part with a quality. The parts '
                    f"are {', '.join(DATA['anatomy'])}; the qualities {', '.join(qualities)}."
                )


_check_catalogue()
PARTS: Mapping[str, BodyPart] = {
    name: _part(name, entry) for name, entry in DATA["anatomy"].items()
}
