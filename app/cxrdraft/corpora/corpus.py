"""What every loader returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

Split = Literal["train", "val", "test"]


@dataclass(frozen=True)
class Box:
    """Where a reader saw a finding, as (x0, y0, x1, y1) in fractions of the image."""

    finding: str
    bounds: tuple[float, float, float, float]


@dataclass(frozen=True)
class CodedLocation:
    """Where a study's codes put a finding. The side is the patient's."""

    finding: str
    side: Literal["left", "right", "bilateral"] | None
    level: Literal["upper", "middle", "lower"] | None


@dataclass(frozen=True)
class Film:
    """One image file. `view` is None where the corpus does not say."""

    id: str
    path: Path
    view: Literal["frontal", "lateral"] | None = None
    projection: Literal["PA", "AP"] | None = None
    boxes: tuple[Box, ...] = ()


@dataclass(frozen=True)
class Study:
    """One examination.

    `sections` maps "findings" and "impression" to their text. `labels` holds only what the
    corpus knows, so a missing name is unknown and not negative; beside findings it may hold
    "normal" and labels that serve only as extra training signal. `source` names the part of a
    corpus whose films differ in kind, such as a resolution. `patient` is "" where unknown.
    `confirmed` names the labels that radiologists gave by reading the film itself, and
    `prior_labels` are those of the patient's preceding study, if one is known.
    """

    id: str
    split: Split
    films: tuple[Film, ...] = ()
    sections: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, bool] = field(default_factory=dict)
    places: tuple[CodedLocation, ...] = ()
    age: float | None = None
    source: str = ""
    patient: str = field(default="", repr=False)
    sex: Literal["F", "M"] | None = None
    confirmed: frozenset[str] = frozenset()
    prior_labels: Mapping[str, bool] | None = None
    prior_date: datetime | None = None
    date: datetime | None = None
    scanner: str = ""
    codes: tuple[str, ...] = ()  # Open-i's, as its coders wrote them

    @property
    def frontals(self) -> tuple[Film, ...]:
        """The films not known to be laterals."""
        return tuple(film for film in self.films if film.view != "lateral")

    @property
    def text(self) -> str:
        """The sections under their headings."""
        return "\n\n".join(f"{name.upper()}:\n{text}" for name, text in self.sections.items())


@dataclass(frozen=True)
class Corpus:
    """Named studies.

    `labelled_by` says where the labels come from, and is "" for a corpus without any. `notes`
    tell the user what the loader assumed or left out.
    """

    name: str
    studies: tuple[Study, ...]
    labelled_by: str = ""
    notes: tuple[str, ...] = ()

    def split(self, *splits: str) -> tuple[Study, ...]:
        """The studies of the given splits."""
        return tuple(study for study in self.studies if study.split in splits)
