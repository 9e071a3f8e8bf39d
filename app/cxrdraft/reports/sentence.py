"""The lines of a report: statements, and questions that wait for an answer."""

from typing import Literal

from pydantic import Field

from cxrdraft.reports.finding import Instance, PatchMap, Region, Topic
from cxrdraft.reports.value import Value


class Source(Value):
    """Where a sentence was written: offsets into one section of one report."""

    corpus: str
    report_id: str
    section: str
    start: int
    end: int


class Sentence(Value):
    """A statement. One that a reader wrote or changed has no `source`."""

    text: str
    id: str = Field(default="", description="Names a line of a report from version to version.")
    owner: Literal["draft", "reader"] = Field(
        default="draft", description="A reader's line is never changed, moved or removed."
    )
    checked: bool = Field(default=True, description="False for a default that nothing checked.")
    coded: bool = Field(default=True, description="False if it reports what no finding names.")
    score: float | None = Field(
        default=None, description="Patch-sentence similarity; not a confidence."
    )
    region: Region | None = None
    regions: tuple[Region, ...] = Field(default=(), description="All places, if it has several.")
    source: Source | None = None
    affirms: tuple[str, ...] = ()
    denies: tuple[str, ...] = ()
    heading: str | None = Field(default=None, description='From a template, such as "Lungs".')
    patch_map: PatchMap | None = None
    alternatives: tuple["Sentence", ...] = ()


class Question(Value):
    """An open finding. It comes before the sentence of Findings whose index is `position`."""

    id: str = Field(default="", description="The name under which `settled` answers it alone.")
    finding: str = Field(description="For what the catalogue lacks, the same as `id`.")
    topic: Topic | None = Field(
        default=None, description="Where such a thing lies, if its sentence does not say."
    )
    instances: tuple[Instance, ...] = ()
    probability: float
    if_present: Sentence
    if_absent: Sentence
    position: int = 0
    text: str = Field(default="", description="The bracketed field, as the report shows it.")
    in_impression: Literal["first", "last"] | None = Field(
        default=None, description="Where the text repeats the field in the impression."
    )
