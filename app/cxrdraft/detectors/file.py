"""A detector's YAML file. docs/detectors.md explains the fields."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, field_validator, model_validator

from cxrdraft import paths
from cxrdraft.errors import CxrdraftError
from cxrdraft.findings.outside.answers import ASK_FROM, STATE_FROM
from cxrdraft.findings.outside.calibration import MODEL, TOGETHER
from cxrdraft.folders import digest, read_settings

SETTING = "CXRDRAFT_DETECTOR"
SHIPPED = paths.shipped("models/detectors")

Point = Annotated[float, Field(gt=0, le=1)]
_KINDS = ("url", "onnx", "torchxrayvision", "sr")
# How a detector is reached has no bearing on its scores.
_REACHING = {"url", "onnx", "weights", "timeout_seconds", "key_variable", "ca_file"}


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Points(_Section):
    """Operating points, on the detector's own scale. One that is left out follows the other."""

    ask_from: Point | None = None
    state_from: Point | None = None

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if sorted(self.points) != list(self.points):
            raise ValueError("ask_from must not be above state_from")
        return self

    @property
    def points(self) -> tuple[float, float]:
        """Both."""
        state = self.state_from or max(STATE_FROM, self.ask_from or 0)
        return self.ask_from or state * ASK_FROM / STATE_FROM, state


class Label(Points):
    """One of the detector's names: what it `means` in a report's words, and its own points."""

    means: str | None = Field(default=None, min_length=1, max_length=100)


class Input(_Section):
    """How an ONNX model wants its film: black to white become `range`, less `mean`, over `std`."""

    size: int | None = Field(default=None, ge=16, le=4096)
    fit: Literal["crop", "squash", "pad"]
    range: tuple[float, float] = (0, 1)
    mean: float | tuple[float, float, float] = 0
    std: Annotated[float, Field(gt=0)] | tuple[float, float, float] = 1


class Vendor(_Section):
    """Whose SRs these are, and how they give their scores."""

    manufacturer: str = Field(min_length=1)
    model: str = ""
    score: str | None = None
    out_of: float | None = Field(default=None, gt=0)


class DetectorFile(Points):
    """Exactly one of `url`, `onnx`, `torchxrayvision` and `sr` says which kind it is."""

    format: Literal[1] = 1
    name: str = Field(min_length=1, max_length=64, pattern=r"^[^\x00-\x1f\x7f]+$")
    version: str = ""
    findings: Mapping[str, Label | None] = {}
    unlisted_are_absent: bool = False

    url: HttpUrl | None = None
    send: Literal["picture", "dicom"] = "picture"
    timeout_seconds: float = Field(default=10, gt=0, le=600)
    key_variable: str | None = None
    ca_file: Path | None = None

    onnx: Path | None = None
    input: Input | None = None
    outputs: tuple[str, ...] = ()
    logits: bool = False

    torchxrayvision: str | None = None
    weights: Path | None = None
    sha256: str | None = Field(default=None, pattern="^[0-9a-fA-F]{64}$")

    sr: Vendor | None = None

    @field_validator("findings", mode="before")
    @classmethod
    def _in_short(cls, given: Any) -> Any:
        if isinstance(given, list):
            return {str(name): {} for name in given}
        if not isinstance(given, dict):
            return given or {}
        return {str(name): _in_full(said) for name, said in given.items()}

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in _KINDS) != 1:
            raise ValueError(f"give exactly one of {', '.join(_KINDS)}")
        if self.onnx and not (self.input and self.outputs):
            raise ValueError("an ONNX model needs its `input` and the names of its `outputs`")
        if self.unlisted_are_absent and not self.findings:
            raise ValueError(
                "unlisted_are_absent needs `findings`: all that the detector looks for"
            )
        if self.name.casefold() in (MODEL, TOGETHER):
            raise ValueError(f"the names {MODEL} and {TOGETHER} are taken")
        return self

    @property
    def fingerprint(self) -> str:
        """It changes with whatever changes the scores, and a site's calibration with them."""
        said = self.model_dump_json(exclude=_REACHING, exclude_defaults=True)
        weights = digest(filter(None, (self.onnx, self.weights)))
        return hashlib.sha256((said + weights).encode()).hexdigest()[:12]


def _in_full(said: Any) -> Any:
    """An entry of `findings` as a Label's fields, or None if it is ignored. YAML's `no` is too."""
    if isinstance(said, bool):
        return {} if said else None
    fields = {"means": said} if isinstance(said, str) else said or {}
    means = fields.get("means") if isinstance(fields, dict) else None
    return None if str(means).strip().casefold() in ("ignore", "ignored") else fields


def read_file(named: str | Path) -> DetectorFile:
    """By its path, or a shipped one by its name. Paths in it start from its own folder."""
    path = Path(named).expanduser()
    shipped = {each.stem: each for each in sorted(SHIPPED.glob("*.yaml"))}
    if not (path := path if path.is_file() else shipped.get(str(named), path)).is_file():
        raise CxrdraftError(f"{SETTING}: {named} is no file, nor one of {', '.join(shipped)}.")
    file = read_settings(path, DetectorFile)
    given = {name: getattr(file, name) for name in ("onnx", "weights", "ca_file")}
    found = {name: path.parent / each.expanduser() for name, each in given.items() if each}
    if missing := next((each for each in found.values() if not each.is_file()), None):
        raise CxrdraftError(f"{path} names {missing}, which is not a file.")
    return file.model_copy(update=found)
