"""The model folder: a config beside its weights."""

import hashlib
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, model_validator

from cxrdraft import paths
from cxrdraft.clinical.catalogue import CATALOGUE, SITE_SETTING
from cxrdraft.errors import CxrdraftError
from cxrdraft.folders import CHECKSUMS, Hasher, damaged_file, digest, read_settings, sha256_of
from cxrdraft.inference.calibration import Calibration
from cxrdraft.inference.preprocess import Crop
from cxrdraft.reports.value import Value

CONFIG = "config.json"
CALIBRATION = "calibration.json"
IMAGE = "image.safetensors"
PATCH = "patch.safetensors"
SENTENCE = "sentence.safetensors"
SCREEN = "screen.safetensors"
WEIGHTS = (IMAGE, PATCH, SENTENCE, SCREEN)
FILES = (CONFIG, CALIBRATION, *WEIGHTS)
DETECTOR_NAME = r"^[\w.-]+$"
FAST = Path("fast")  # in place of a folder: the shipped encoder alone
FAST_CALIBRATION = "calibration-fast.json"
ADAPTED_FROM = "adapted-from.txt"
# The networks that every model shares, unless it has such a folder of its own.
OWN_ANATOMY = "anatomy"
SHIPPED_ANATOMY = paths.shipped("models/anatomy")
VIEW_CHECK, SEGMENTER = ANATOMY_FILES = ("view_check.safetensors", "segmenter.safetensors")


class BackboneSpec(BaseModel):
    """A backbone by hub name. `frozen` lists prefixes of parameters that are never trained.

    `revision` is the commit of a transformers backbone; timm takes one in the name, after an @.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    library: Literal["timm", "transformers"]
    name: str
    revision: str | None = None
    frozen: tuple[str, ...] = ()

    @property
    def is_tuned(self) -> bool:
        """Whether training changes it, so that the model folder must hold its weights."""
        return "" not in self.frozen


class NetworkConfig(Value):
    """An image network. `labels` are its outputs, in order."""

    name: str
    backbone: BackboneSpec
    size: int
    labels: tuple[str, ...]

    @property
    def file(self) -> str:
        """The name of its weights in the folder."""
        return IMAGE


class DetectorConfig(NetworkConfig):
    """A network that only judges. `weights` are its say in each label; the encoder's is 1."""

    name: str = Field(pattern=DETECTOR_NAME)
    crop: Crop = "film"
    weights: Mapping[str, NonNegativeFloat] = {}

    @property
    def file(self) -> str:
        return f"detector-{self.name}.safetensors"


class ModelConfig(NetworkConfig):
    """The content of `config.json`: the encoder and, from format 2, any detectors.

    With `eight_bits`, a CPU runs the encoder in bytes. A detector's linear layers always are.
    """

    format: Literal[1, 2] = 1
    sentence_encoder: str
    preprocessing: Literal[1] = 1
    dimensions: int
    eight_bits: bool = False
    detectors: tuple[DetectorConfig, ...] = ()

    @model_validator(mode="after")
    def _can_be_in_eight_bits(self) -> Self:
        is_basic = re.fullmatch(r"resnet(18|34)(\..*)?", self.backbone.name)
        if self.eight_bits and not (is_basic and self.backbone.is_tuned):
            raise ValueError("eight_bits is only for a fine-tuned resnet18 or resnet34")
        return self

    @property
    def networks(self) -> tuple[NetworkConfig, ...]:
        """The encoder, and then the detectors."""
        return (self, *self.detectors)

    def with_detectors(self, detectors: Sequence[DetectorConfig]) -> Self:
        """The same encoder with these detectors."""
        update = {"format": 2 if detectors else 1, "detectors": tuple(detectors)}
        return self.model_copy(update=update)


@dataclass(frozen=True)
class ModelFolder:
    """`space` names the embedding space, which an index is tied to and which neither a detector nor
    a calibration changes. `networks` names all that decides what a film is encoded to.
    """

    path: Path
    config: ModelConfig
    calibration: Calibration
    space: str
    networks: str
    version: str
    anatomy: Path = SHIPPED_ANATOMY
    is_fast: bool = False

    @property
    def location(self) -> Path:
        """What opens this model again."""
        return FAST if self.is_fast else self.path

    @property
    def adapted_from(self) -> list[str]:
        """The spaces of the models that `cxrdraft improve` made this one from."""
        path = self.path / ADAPTED_FROM
        return path.read_text().split() if path.is_file() else []

    def write_like(self, new: Path, config: ModelConfig, calibration: Calibration) -> None:
        """Finish a folder that is made from this one, with its files where `new` has none."""
        for name in (*WEIGHTS, *(detector.file for detector in config.detectors)):
            if not (new / name).exists():
                shutil.copyfile(self.path / name, new / name)
        if self.anatomy != SHIPPED_ANATOMY:
            shutil.copytree(self.anatomy, new / OWN_ANATOMY)
        (new / CONFIG).write_text(config.model_dump_json(indent=2, exclude_none=True) + "\n")
        (new / CALIBRATION).write_text(calibration.model_dump_json(indent=2) + "\n")

    @classmethod
    def open(cls, path: Path | None = None) -> Self:
        """Check a folder, by default the shipped one, without loading its weights."""
        is_fast = path == FAST and not FAST.is_dir()
        path = paths.shipped("models/default") if is_fast or not path else path
        hashed = cache(sha256_of)
        _check_files(path, FILES, "a model folder", hashed, FILES if is_fast else None)
        anatomy = path / OWN_ANATOMY if (path / OWN_ANATOMY).is_dir() else SHIPPED_ANATOMY
        _check_files(anatomy, ANATOMY_FILES, "an anatomy folder", hashed)
        config = read_settings(path / CONFIG, ModelConfig)
        calibrated = path / CALIBRATION
        if is_fast and config.detectors:
            config = config.with_detectors(()).model_copy(update={"name": "fast"})
            calibrated = path / FAST_CALIBRATION
        detectors = [path / detector.file for detector in config.detectors]
        if missing := next((file for file in detectors if not file.is_file()), None):
            raise CxrdraftError(f"{path} is not whole: it has no {missing.name}.")
        calibration = read_settings(calibrated, Calibration)
        if lacking := {"normal", *calibration.findings} - set(config.labels):
            raise CxrdraftError(f"{path}: {min(lacking)} is not in its labels.")
        if unknown := set(calibration.findings) - set(CATALOGUE):
            raise CxrdraftError(
                f"{path} judges {min(unknown)}, which the catalogue lacks. Set {SITE_SETTING} to "
                "the lexicon file that it was trained with."
            )
        space = digest((path / name for name in (IMAGE, PATCH, SENTENCE)), hashed)
        others = (path / SCREEN, *(anatomy / name for name in ANATOMY_FILES), *detectors)
        networks = f"{config.name}-{space}-{digest([path / CONFIG, *others], hashed)}"
        rest = hashlib.sha256((networks + digest([calibrated])).encode()).hexdigest()
        version = f"{config.name}-{space[:8]}-{rest[:8]}"
        return cls(path, config, calibration, space, networks, version, anatomy, is_fast)


def files_in(path: Path) -> tuple[str, ...]:
    """What a model that is written to this folder replaces, with an earlier one's detectors."""
    return (*FILES, *(file.name for file in path.glob("detector-*.safetensors")))


def _check_files(
    path: Path, names: tuple[str, ...], what: str, hashed: Hasher, only: Sequence[str] | None = None
) -> None:
    for name in names:
        if not (path / name).is_file():
            raise CxrdraftError(f"{path} is not {what}: it has no {name}.")
    if (path / CHECKSUMS).exists() and (damaged := damaged_file(path, hashed, only)):
        raise CxrdraftError(
            f"{damaged} is damaged: it fails the check against {CHECKSUMS}. Restore it or, if "
            f"it was changed on purpose, delete {CHECKSUMS}."
        )
