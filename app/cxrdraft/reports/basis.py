"""What a version is worked out from, beside the reader's lines: the first draft, and the edits."""

from typing import Literal

from pydantic import Field

from cxrdraft.reports.finding import Finding, Instance
from cxrdraft.reports.sentence import Question, Sentence
from cxrdraft.reports.value import Value


class Basis(Value):
    """What the model, the detectors and the prior report gave. Only a template changes it."""

    findings: tuple[Finding, ...] = ()
    before_prior: tuple[Finding, ...] = Field(
        default=(), description="Those that the prior affirmed, as the film alone left them."
    )
    questions: tuple[Question, ...] = ()
    normal: tuple[Sentence, ...] = Field(default=(), description="The template's Findings.")
    retired: tuple[str, ...] = Field(
        default=(), description="Built-in normal lines that the first draft split up, by id."
    )
    worded: tuple[Sentence, ...] = Field(default=(), description="Lines chosen by the film.")


class Decision(Value):
    """A reader's word on one finding or question. With `only`, it takes no other detail."""

    state: Literal["present", "absent", "not_assessed"]
    details: Instance = Instance()
    only: bool = False


class Edits(Value):
    """What a reader did, other than write lines. A key is a finding's name or a question's id."""

    decisions: dict[str, Decision] = Field(default={})
    dismissed: tuple[str, ...] = Field(default=(), description="Keys whose sentences they removed.")
    deleted: tuple[str, ...] = Field(default=(), description="Other lines they removed, by id.")
    header: tuple[str, ...] = Field(default=(), description="The fields above Findings they set.")
    urgent: bool | None = None


def finding_of(key: str) -> str:
    """The finding that a key is about: "lung_lesion" for "lung_lesion.2"."""
    return key.partition(".")[0]
