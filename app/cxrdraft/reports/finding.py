"""An entry of the findings list, and where on the film it lies."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field

from cxrdraft.reports.value import Value

State = Literal["present", "absent", "indeterminate", "not_assessed"]
Side = Literal["left", "right", "bilateral"]
Level = Literal["upper", "middle", "lower"]
Lobe = Literal["upper", "middle", "lower", "lingula"]
Size = Literal["small", "moderate", "large"]
Change = Literal["new", "unchanged", "improved", "worse", "resolved"]
Topic = Literal["devices", "lungs", "pleura", "heart", "mediastinum", "bones", "other", "overall"]
Box = tuple[float, float, float, float]
DETAILS = ("side", "level", "size", "kind", "change")


class Region(Value):
    """A place, in fractions of the image as it was sent. `point` is the strongest patch."""

    zone: str
    box: tuple[float, float, float, float]
    point: tuple[float, float]
    image: int = Field(default=0, description="Index into `study.images`.")


class PatchMap(Value):
    """Evidence from 0 to 1, as rows from the top, laid over `box` in the image as it was sent."""

    box: tuple[float, float, float, float]
    values: tuple[tuple[float, ...], ...]


class Instance(Value):
    """One nodule, one effusion, one line. For a tube or line, `kind` is where its tip lies."""

    side: Side | None = None
    level: Level | None = None
    lobe: Lobe | None = None
    millimetres: float | None = None
    size: Size | None = None
    kind: str | None = None
    change: Change | None = None
    certain: bool = True
    old: bool = Field(default=False, description="Called old, healed or chronic.")
    region: Region | None = None


class Opinion(Value):
    """What one outside detector, or our model as "cxrdraft", made of a finding alone."""

    source: str
    probability: float
    state: State


class Finding(Value):
    """What is known of one finding. Each detail is there only where someone knows it.

    `probability` is the model's or the detector's; 1 or 0 where only a reader judged the finding.
    `prior` is what the prior report said.
    """

    name: str
    probability: float
    state: State
    region: Region | None = None
    side: Side | None = None
    level: Level | None = None
    size: Size | None = None
    kind: str | None = None
    instances: tuple[Instance, ...] = Field(
        default=(), description="The details above are what all of these share."
    )
    decided_by: Literal["model", "detector", "reader"] = "model"
    opinions: tuple[Opinion, ...] = Field(default=(), description="Where a detector spoke of it.")
    prior: Literal["present", "absent"] | None = None
    change: Change | None = None
    routine: bool = Field(default=False, description="Not assessed; a normal line may cover it.")
    settled: bool = False
    stated: bool = Field(default=True, description="The text says so. Only then has it a code.")
    patch_map: PatchMap | None = None

    def with_instances(self, instances: Iterable[Instance]) -> Self:
        """With these, and the details that they share. Left and right make bilateral."""
        own = tuple(instances)
        values = {detail: {getattr(each, detail) for each in own} for detail in DETAILS}
        if "bilateral" in values["side"] or values["side"] >= {"left", "right"}:
            values["side"] = {"bilateral"}
        shared = {detail: v.pop() if len(v) == 1 else None for detail, v in values.items()}
        return self.model_copy(update={**shared, "instances": own})
