"""One version of a report. This is also the JSON of the HTTP API."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from cxrdraft.reports.basis import Basis, Edits
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.sentence import Question, Sentence
from cxrdraft.reports.value import Value

Status = Literal["draft", "final", "amended"]


class Contradiction(Value):
    """A sentence that disagrees with the findings list or with another sentence."""

    finding: str
    sentence: str
    message: str


class Dropped(Value):
    """A good candidate that was left out. Only stored drafts of release 0.1 have a `duplicate`."""

    text: str
    reason: Literal["unsupported", "duplicate", "contradiction"]
    detail: str = ""


class Removed(Value):
    """A line of the draft's that a reader's edit made untrue or needless."""

    text: str
    section: Literal["findings", "impression"]
    reason: str


class Caution(Value):
    """A warning about the input or the draft."""

    code: str
    message: str
    hides: tuple[str, ...] = Field(default=(), description="Findings neither stated nor denied.")
    unfamiliar: bool = Field(default=False, description="Findings are asked about, never stated.")


class Image(Value):
    """One file of the request, in the order sent. `skipped` is the code of why it is not used."""

    sop_uid: str | None = None
    view: Literal["frontal", "lateral", "other"]
    used: bool
    skipped: str | None = None


class StudyRef(Value):
    """The study that a draft is about."""

    study_uid: str | None = None
    accession: str | None = None
    images: tuple[Image, ...]


class Addendum(Value):
    """What a reader added below a signed report. Once it is signed, it stays."""

    text: str
    signed: datetime | None = None
    follows: tuple[str, ...] = Field(
        default=(), description="For the service's own use: what the reader had said by then."
    )


class Amended(Value):
    """The signed version that an amendment replaces."""

    id: str
    version: int
    author: str
    signed: datetime


class Sections(Value):
    """The body of a draft."""

    indication: str | None = None
    comparison: str | None = None
    technique: str | None = None
    findings: tuple[Sentence, ...]
    impression: tuple[Sentence, ...]
    recommendations: tuple[Sentence, ...] = ()
    addenda: tuple[Addendum, ...] = ()
    headings: dict[str, str] = Field(
        default={}, description="A template's own headings by section, in its order."
    )


class Versions(Value):
    """What made a draft."""

    service: str
    model: str
    index: str


class Report(Value):
    """One version of a report. `text` is `sections`, `questions` and, until signed, `notices`."""

    id: str
    status: Status = "draft"
    created: datetime
    urgent: bool
    study: StudyRef
    text: str
    sections: Sections
    notices: tuple[str, ...]
    findings: tuple[Finding, ...]
    questions: tuple[Question, ...] = ()
    contradictions: tuple[Contradiction, ...] = ()
    detector: str | None = Field(default=None, description="The outside detectors that answered.")
    normal_impression: tuple[Sentence, ...] = Field(
        default=(), description="What the impression says while nothing acute is found."
    )
    dropped: tuple[Dropped, ...]
    removed: tuple[Removed, ...] = ()
    amends: Amended | None = None
    warnings: tuple[Caution, ...]
    versions: Versions
    format: Literal[1, 2] = Field(default=2, description="1 if an earlier release wrote `text`.")
    basis: Basis | None = Field(default=None, description="For the service's own use.")
    edits: Edits = Edits()
