"""A recipe: everything that decides what `cxrdraft train` makes."""

import re
from typing import Annotated, Literal, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.errors import CxrdraftError
from cxrdraft.inference.folder import DETECTOR_NAME, BackboneSpec, ModelConfig, NetworkConfig
from cxrdraft.inference.preprocess import Crop

COMMON_LABELS = ("normal", "ap_projection", "older")  # outputs of every network
# In `emphasis`: a film that radiologists labelled; one with a drain or a pneumothorax, not both.
CONFIRMED, DRAIN_MISLEADS = "confirmed", "drain_misleads"

Share = Annotated[float, Field(ge=0, le=1)]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class TrainingStage(_Strict):
    """Epochs at one resolution. docs/training.md explains each field."""

    size: int = Field(ge=32)
    epochs: PositiveInt
    learning_rate: PositiveFloat
    heads_faster: PositiveFloat = 1  # how many times that rate the layers after the backbone have
    batch: int = Field(default=32, ge=2)  # of all processes together
    frozen: tuple[str, ...] = ()  # beside the backbone's own
    heads_only: bool = False  # only the last layer of each label learns
    fixed_statistics: bool = False  # batch norm and stochastic depth act as in serving
    averaged: Share = 0  # the last share of the steps
    # How often an epoch shows a film: by its source, times by what it has.
    shares: dict[str, NonNegativeFloat] = {}
    emphasis: dict[str, PositiveFloat] = {}
    # The shares of films that get each change.
    mirrored: float = Field(default=0, ge=0, le=0.5)
    reprocessed: Share = 0
    synthetic_nodules: Share = Field(
        default=0, validation_alias=AliasChoices("synthetic_nodules", "implants")
    )
    synthetic_pneumothoraces: Share = 0
    synthetic_tubes: Share = 0
    synthetic_wires: Share = 0


class Alignment(_Strict):
    """The contrastive stage, which puts patches and sentences in one space."""

    dimensions: PositiveInt = 128
    epochs: PositiveInt = 30
    batch: int = Field(default=256, ge=2)
    learning_rate: PositiveFloat = 2e-3
    films: PositiveInt = 10_000  # the most that are drawn from a split, which bounds the memory


class Recipe(_Strict):
    """The last stage's size is the size that the model is served at."""

    name: str
    seed: int = 0
    role: Literal["encoder", "detector"] = "encoder"
    backbone: BackboneSpec
    crop: Crop = "film"
    sentence_encoder: str = ""
    findings: tuple[str, ...] = Field(min_length=1)
    extra_labels: tuple[str, ...] = ()
    stages: tuple[TrainingStage, ...] = Field(min_length=1)
    alignment: Alignment = Alignment()
    # Twice as fast on a GPU or a CPU with BF16 instructions, and far slower on any other.
    bfloat16: bool = False
    # With a starting model: its own answers stand in for the labels that a film lacks.
    hold_unlabelled: bool = False
    # 0 keeps the starting or the shipped view check. Training one needs laterals among the films.
    view_check_steps: int = Field(
        default=0, ge=0, validation_alias=AliasChoices("view_check_steps", "screen_steps")
    )

    @field_validator("findings")
    @classmethod
    def _in_the_lexicon(cls, findings: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := set(findings) - set(CATALOGUE):
            raise ValueError(f"{min(unknown)} is not a finding of the catalogue")
        return findings

    @model_validator(mode="after")
    def _fits_its_role(self) -> Self:
        if self.role == "detector":
            if not re.fullmatch(DETECTOR_NAME, self.name):
                raise ValueError("a detector's name takes only letters, digits, _, . and -")
        elif not self.sentence_encoder:
            raise ValueError("an encoder needs a sentence_encoder")
        elif self.crop != "film":
            raise ValueError("an encoder sees the whole film; only a detector takes a crop")
        return self

    @property
    def labels(self) -> tuple[str, ...]:
        """The network's outputs, in order."""
        return tuple(dict.fromkeys((*self.findings, *COMMON_LABELS, *self.extra_labels)))

    @property
    def size(self) -> int:
        return self.stages[-1].size

    def frozen_in(self, stage: TrainingStage) -> tuple[str, ...]:
        """The prefixes of the backbone's parameters that rest in the stage."""
        return ("",) if stage.heads_only else (*self.backbone.frozen, *stage.frozen)

    def encodes_once(self, stage: TrainingStage) -> bool:
        """Whether the backbone rests and no change to the films is asked for."""
        drawn = [share for name, share in stage if name.startswith("synthetic_")]
        return "" in self.frozen_in(stage) and not any((stage.mirrored, stage.reprocessed, *drawn))

    def continues(self, start: ModelConfig) -> NetworkConfig | None:
        """The network of the starting model that learns on: its encoder, or a detector by name."""
        if self.role == "encoder":
            return start
        return next((each for each in start.detectors if each.name == self.name), None)

    def check_start(self, start: ModelConfig) -> None:
        """Refuse a starting model whose weights this recipe cannot take or keep."""
        if self.role == "detector" and (new := set(self.findings) - set(start.labels)):
            raise CxrdraftError(
                f"The starting model does not judge {min(new)}. Add it first, with --add."
            )
        if not (continued := self.continues(start)):
            return
        ours, theirs = self.backbone, continued.backbone
        if (ours.library, ours.name) != (theirs.library, theirs.name):
            raise CxrdraftError(
                f"The recipe has {ours.name}, but the starting model {theirs.name}."
            )
        if theirs.is_tuned and not ours.is_tuned:
            raise CxrdraftError(
                "The starting model's backbone is tuned, so the new folder must hold it. Freeze it "
                "in the stages, not under `backbone`."
            )
