"""What the drafter is asked: for a draft, and for its next version."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field, field_validator
from pydantic_core import from_json

from cxrdraft.dates import read_day
from cxrdraft.reports.finding import Box, Region, Side
from cxrdraft.reports.sentence import Source
from cxrdraft.reports.value import Value

Sensitivity = Literal["low", "normal", "high"]
_DECISION = Field(
    max_length=200,
    pattern="present|absent|resolved|removed|not.assessed",
    json_schema_extra={"anyOf": [{"enum": ["present", "absent"]}, {"type": "string"}]},
)
# A state, and any details in any order: "present:left:small". `clinical.decisions` reads it.
Settled = dict[str, Annotated[str, _DECISION]]
Text = Annotated[str, Field(max_length=2000)]
Template = Annotated[str, Field(max_length=100000)]


class Detection(Value):
    """One result of an outside detector. `box` is in fractions of the first film that is used."""

    name: str = Field(max_length=100)
    probability: float = Field(ge=0, le=1)
    side: Side | None = None
    box: Box | None = None

    @field_validator("side", mode="before")
    @classmethod
    def _any_case(cls, side: object) -> object:
        return (side.lower() or None) if isinstance(side, str) else side

    @field_validator("box")
    @classmethod
    def _in_fractions(cls, box: Box | None) -> Box | None:
        if box and not (0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1):
            raise ValueError("give x0, y0, x1, y1 as fractions of the image, from 0 to 1")
        return box


class Detected(Value):
    """An outside detector's results, which stand in for the model's."""

    source: str = Field(min_length=1, max_length=100)
    findings: tuple[Detection, ...] = Field(max_length=200)


class Options(Value):
    """How to draft. `indication` and `comparison` are passed through as given."""

    length: Literal["brief", "full"] = "full"
    sensitivity: Sensitivity = "normal"
    indication: str | None = Field(default=None, max_length=2000)
    comparison: str | None = Field(default=None, max_length=2000)
    settled: Settled = Field(
        default={}, description="Findings that the reader has decided; these overrule the model."
    )
    detail: bool = Field(default=False, description="Add patch maps and alternative sentences.")
    detected: Detected | None = None
    template: Template | None = Field(
        default=None, description="A normal report: lines, headings and order."
    )
    prior_report: str | None = Field(
        default=None, max_length=20000, description="This patient's last chest report."
    )
    prior_date: date | None = None
    prior_id: str | None = Field(
        default=None, max_length=100, description="What its sentences cite as their source."
    )

    @field_validator("detected", mode="before")
    @classmethod
    def _from_json(cls, detected: object) -> object:
        return from_json(detected) if isinstance(detected, str | bytes) else detected

    @field_validator("prior_date", mode="before")
    @classmethod
    def _from_iso(cls, day: object) -> object:
        # Pydantic would take DICOM's 20250331 for seconds since 1970.
        if isinstance(day, str) and (day := read_day(day)) is None:
            raise ValueError("give the year first, as in 2025-03-31")
        return day


class Line(Value):
    """A line of a save. A sentence from the bank keeps its `source` if that bears it out."""

    text: Text
    source: Source | None = None
    region: Region | None = None
    id: str | None = Field(default=None, pattern=r"^[\w.~-]{0,100}$")


class Revision(Value):
    """A reader's change. In a section that is left out, the draft's lines follow the findings."""

    settled: Settled = Field(default={})
    unsettled: tuple[Text, ...] = Field(
        default=(), max_length=100, description="Findings whose decisions are taken back."
    )
    findings: tuple[Text | Line, ...] | None = Field(default=None, max_length=100)
    impression: tuple[Text | Line, ...] | None = Field(default=None, max_length=100)
    recommendations: tuple[Text | Line, ...] | None = Field(default=None, max_length=100)
    indication: Text | None = None
    comparison: Text | None = None
    technique: Text | None = None
    addendum: Text | None = Field(default=None, description="Added below a signed report.")
    urgent: bool | None = Field(default=None, description="The reader's word, over the list's.")
    template: Template | None = Field(default=None, description="Lay the report out anew in this.")
    mend: bool = Field(default=False, description="Update the draft's lines in sent sections too.")
