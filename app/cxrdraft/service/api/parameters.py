"""What a client may ask of /report and /retrieve, in the query string or as form fields."""

from collections.abc import Mapping
from typing import Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from cxrdraft import exchange
from cxrdraft.clinical.decisions import parse_settled
from cxrdraft.reports.requests import Options, Sensitivity
from cxrdraft.reports.retrieval import Query
from cxrdraft.reports.value import Value
from cxrdraft.service.http.problems import Problem, invalid

Format = Literal["json", "text", exchange.Format]
Model = TypeVar("Model", bound=BaseModel)

MEDIA_TYPES: dict[str, Format] = {
    "application/json": "json",
    "text/plain": "text",
    "application/dicom": "sr",
    "application/fhir+json": "fhir",
    "x-application/hl7-v2+er7": "hl7",
    "application/hl7-v2": "hl7",
}


class StudyParameter(Value):
    """The alternative to an upload."""

    study: str | None = Field(
        None,
        pattern=r"^[0-9]+(\.[0-9]+)*$",
        max_length=64,
        description="Pull this StudyInstanceUID from the PACS, in place of an upload.",
    )


class RetrieveParameters(Query, StudyParameter):
    """The parameters of /retrieve."""


class ReportParameters(StudyParameter):
    """The parameters of /report."""

    format: Format | None = Field(None, description="Overrules `Accept`. The default is json.")
    length: Literal["brief", "full"] = "full"
    sensitivity: Sensitivity = "normal"
    indication: str | None = Field(None, description="Passed through as given; never logged.")
    comparison: str | None = Field(None, description="Passed through as given; never logged.")
    settled: str = Field(
        "", description="What the reader has decided: `pneumothorax:present:left,edema:absent`."
    )
    detected: str | None = Field(
        None,
        description="An outside detector's results, as JSON: "
        '`{"source": "Name 2.1", "findings": [{"name", "probability", "side", "box"}]}`.',
    )
    template: str | None = Field(None, description="A normal report: lines, headings and order.")
    prior_report: str | None = Field(None, description="This patient's last chest report.")
    prior_date: str | None = Field(None, description="Its date, as 2025-03-31 or 20250331.")
    detail: bool = Field(False, description="Add patch maps and alternative sentences.")

    def options(self) -> Options:
        """The same, as the drafter takes it."""
        given = self.model_dump(exclude={"study", "format"})
        return _validated(Options, given | {"settled": parse_settled(self.settled)})


def with_fields(query: Model, fields: Mapping[str, str]) -> Model:
    """The query's parameters together with the form's. A blank field counts as not sent."""
    given = {name: value for name, value in fields.items() if value}
    return _validated(type(query), query.model_dump() | given) if given else query


def negotiate(accept: str) -> Format:
    """The format that an Accept header prefers. JSON wins a tie, and serves if none is named."""
    weights: dict[Format, float] = {"json": 0.0}
    for entry in accept.lower().replace(" ", "").split(","):
        media_type, *options = entry.split(";")
        if name := MEDIA_TYPES.get(media_type):
            quality = next((option[2:] for option in options if option.startswith("q=")), "1")
            try:
                weights[name] = float(quality)
            except ValueError:
                raise Problem(400, "invalid_parameter", "Accept: q must be a number") from None
    return max(weights, key=lambda name: weights[name])


def _validated(model: type[Model], values: Mapping[str, object]) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise invalid(error.errors()) from None
