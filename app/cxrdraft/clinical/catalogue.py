"""The catalogue of findings: the shipped entries, and those of the site's own lexicon."""

import os
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from types import MappingProxyType
from typing import Annotated, Any, Literal, Self, get_args

import yaml
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from cxrdraft.clinical.facts import FindingFacts
from cxrdraft.errors import CxrdraftError
from cxrdraft.folders import read_settings
from cxrdraft.reports.finding import Topic

SITE_SETTING = "CXRDRAFT_LEXICON"
TOPIC_ORDER: tuple[Topic, ...] = get_args(Topic)

# The base loader keeps every scalar a string, so that "no" and "on" stay words.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_RENAMED = {
    "guarded": "must_not_miss",
    "terms": "kind_phrases",
    "terms_by": "kind_affirmed_by",
    "plain_terms": "plain_kinds",
    "rare_terms": "rare_kinds",
}


def read_data(package: str, name: str) -> Any:
    """A file of a package's `data/`."""
    return yaml.load((files(package) / "data" / f"{name}.yaml").read_text("utf-8"), _LOADER)


class Lexicon(BaseModel):
    """A site's file, laid over the shipped catalogue.

    `words` gives, for each word or phrase of the site's, a known one that means the same.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = 1
    findings: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{1,62}$")], FindingFacts] = Field(
        default={}, validate_default=True
    )
    words: dict[str, str] = {}

    @field_validator("findings", mode="before")
    @classmethod
    def _with_shipped(cls, own: Any) -> Any:
        shipped = read_data("cxrdraft.clinical", "findings")
        own = _renamed(own or {})
        # A site may have defined a finding before the catalogue gained it. Its own entry holds.
        for name in shipped.keys() & own.keys() if isinstance(own, dict) else ():
            if "quotable" in shipped[name] and isinstance(own[name], dict) and "topic" in own[name]:
                del shipped[name]
        entries = _overlaid(shipped, own)
        if not isinstance(entries, dict):
            return entries
        return {
            name: _overlaid(_defaults(name, rank, entry, name in shipped), entry)
            for rank, (name, entry) in enumerate(entries.items())
        }

    @model_validator(mode="after")
    def _names_only_what_exists(self) -> Self:
        for name, facts in self.findings.items():
            named = {*facts.judged_by, *facts.conflicts, *facts.explained_by, facts.kind_of or name}
            if unknown := named - self.findings.keys():
                raise ValueError(f"{name} names {min(unknown)}, which is no finding")
        return self


def _renamed(entries: Any) -> Any:
    """A site's entries, with today's names for the fields that earlier releases named otherwise."""
    if not isinstance(entries, dict):
        return entries
    return {
        name: {_RENAMED.get(field, field): value for field, value in entry.items()}
        if isinstance(entry, dict)
        else entry
        for name, entry in entries.items()
    }


def _overlaid(shipped: Any, own: Any) -> Any:
    """Lists are extended, and single values replaced."""
    if isinstance(shipped, dict) and isinstance(own, dict):
        both = {key: _overlaid(shipped[key], own[key]) for key in own.keys() & shipped.keys()}
        return shipped | own | {key: both[key] for key in both if key != "snomed"}
    return shipped + own if isinstance(shipped, list) and isinstance(own, list) else own


def _defaults(name: Any, rank: int, entry: Any, shipped: bool) -> dict[str, Any]:
    given = entry if isinstance(entry, dict) else {}
    words = given.get("words", str(name).replace("_", " "))
    return {
        "words": words,
        "rank": rank,
        "judged_by": (name,),
        "has_level": given.get("has_side", False),
        # A draft words a site's finding by its name, and must be able to read that back.
        "phrases": [] if shipped else [words],
    }


def _read_lexicon() -> Lexicon:
    if not (named := os.environ.get(SITE_SETTING)):
        return Lexicon()
    if not Path(named).is_file():
        raise CxrdraftError(f"{SITE_SETTING} names {named}, which is not a file.")
    return read_settings(Path(named), Lexicon)


LEXICON = _read_lexicon()
CATALOGUE: Mapping[str, FindingFacts] = MappingProxyType(LEXICON.findings)
# Those that a model can learn and is scored on. The rest are for readers to report.
FINDINGS = tuple(name for name, facts in CATALOGUE.items() if facts.judged_by == (name,))
MUST_NOT_MISS = tuple(name for name in FINDINGS if CATALOGUE[name].must_not_miss)
NEVER_ASSESSED: tuple[str, ...] = tuple(read_data("cxrdraft.clinical", "unassessed"))


def describe(finding: str) -> str:
    """A finding's name in plain words, also for one that only a site's model knows."""
    return CATALOGUE[finding].words if finding in CATALOGUE else finding.replace("_", " ")
