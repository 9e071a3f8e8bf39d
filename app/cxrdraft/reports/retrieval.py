"""What retrieval is asked and what it answers."""

from typing import Literal

from pydantic import Field

from cxrdraft.reports.finding import Region
from cxrdraft.reports.report import Versions
from cxrdraft.reports.sentence import Sentence
from cxrdraft.reports.value import Value


class Query(Value):
    """What to retrieve."""

    level: Literal["patch", "zone", "image", "finding"] = "zone"
    k: int = Field(default=5, ge=1, le=50)
    min_score: float = Field(default=-1.0, ge=-1, le=1)
    gate: bool = True


class Result(Value):
    """The sentences that one place retrieves, best first."""

    region: Region
    finding: str | None = None
    hits: tuple[Sentence, ...]


class Retrieval(Value):
    """The answer to a `Query`."""

    results: tuple[Result, ...]
    versions: Versions
