"""What retrieval is asked and what it answers."""

from typing import Literal

from pydantic import Field, field_validator

from cxrdraft.reports.finding import Box, Region
from cxrdraft.reports.report import Versions
from cxrdraft.reports.sentence import Sentence
from cxrdraft.reports.value import Value

LONGEST_TEXT = 200


class Wanted(Value):
    """Which sentences are wanted, and for which part of a film."""

    k: int = Field(default=5, ge=1, le=50)
    text: str = Field(
        default="",
        max_length=LONGEST_TEXT,
        description="Only sentences with words that start like these, in any order.",
    )
    box: Box | None = Field(
        default=None, description="One result, for x0,y0,x1,y1 in fractions of the image as sent."
    )
    image: int | None = Field(
        default=None, ge=0, description="The file that `box` lies on; by default the first used."
    )

    @field_validator("box", mode="before")
    @classmethod
    def _from_text(cls, box: object) -> object:
        if isinstance(box, list) and len(box) == 1:  # as a query string gives it
            box = box[0]
        if isinstance(box, str):
            box = box.strip("[]() ").replace(",", " ").split() or None
        if isinstance(box, list | tuple) and len(box) != 4:
            raise ValueError("give four numbers, as x0,y0,x1,y1")
        return box

    @field_validator("box")
    @classmethod
    def _in_fractions(cls, box: Box | None) -> Box | None:
        if box and not (0 <= box[0] <= box[2] <= 1 and 0 <= box[1] <= box[3] <= 1):
            raise ValueError("give x0,y0,x1,y1 as fractions of the image, from 0 to 1")
        return box


class Query(Wanted):
    """What to retrieve."""

    level: Literal["patch", "zone", "image", "finding"] = "zone"
    min_score: float = Field(default=-1.0, ge=-1, le=1)
    gate: bool = True
    diverse: bool = Field(default=False, description="One hit for each thing said.")


class Why(Value):
    """Why a hit ranks where it does. docs/retrieval.md says how these make the `total`."""

    evidence: float = Field(description="The film's support at this place for all that it asserts.")
    side: float = Field(description="How well its side agrees with the place, from 0 to 1.")
    level: float = Field(description="The same for upper, middle or lower.")
    wording: float = Field(description="Higher for what is common, tidy and plain.")
    repeats: int = Field(description="How many better hits are about the same finding.")
    total: float = Field(description="Hits are in falling order of this.")
    text: str = Field(description="The same in words.")


class Hit(Sentence):
    """A sentence that was retrieved."""

    why: Why


class Result(Value):
    """The sentences that one place retrieves, best first."""

    region: Region
    finding: str | None = None
    hits: tuple[Hit, ...]


class Retrieval(Value):
    """The answer to a `Query`."""

    results: tuple[Result, ...]
    versions: Versions
