"""The model folder: a config beside its weights."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from cxrdraft import paths
from cxrdraft.clinical.catalogue import CATALOGUE, SITE_SETTING
from cxrdraft.errors import CxrdraftError
from cxrdraft.folders import CHECKSUMS, damaged_file, digest, read_settings
from cxrdraft.inference.detectors.calibration import Calibration
from cxrdraft.reports.value import Value

CONFIG = "config.json"
CALIBRATION = "calibration.json"
IMAGE = "image.safetensors"
PATCH = "patch.safetensors"
SENTENCE = "sentence.safetensors"
SCREEN = "screen.safetensors"
WEIGHTS = (IMAGE, PATCH, SENTENCE, SCREEN)
FILES = (CONFIG, CALIBRATION, *WEIGHTS)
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


class ModelConfig(Value):
    """The content of `config.json`. `labels` are the network's outputs, in order."""

    format: Literal[1] = 1
    name: str
    backbone: BackboneSpec
    sentence_encoder: str
    preprocessing: Literal[1] = 1
    size: int
    dimensions: int
    labels: tuple[str, ...]


@dataclass(frozen=True)
class ModelFolder:
    """`space` names the embedding space, which an index is tied to and calibration leaves alone."""

    path: Path
    config: ModelConfig
    calibration: Calibration
    space: str
    version: str
    anatomy: Path = SHIPPED_ANATOMY

    @property
    def adapted_from(self) -> list[str]:
        """The spaces of the models that `cxrdraft improve` made this one from."""
        path = self.path / ADAPTED_FROM
        return path.read_text().split() if path.is_file() else []

    def copy_own_anatomy(self, new: Path) -> None:
        """Give a model that is made from this one the same view check and segmenter."""
        if self.anatomy != SHIPPED_ANATOMY:
            shutil.copytree(self.anatomy, new / OWN_ANATOMY)

    @classmethod
    def open(cls, path: Path | None = None) -> Self:
        """Check a folder, by default the shipped one, without loading its weights."""
        path = path or paths.shipped("models/default")
        _check_files(path, FILES, "a model folder")
        anatomy = path / OWN_ANATOMY if (path / OWN_ANATOMY).is_dir() else SHIPPED_ANATOMY
        _check_files(anatomy, ANATOMY_FILES, "an anatomy folder")
        config = read_settings(path / CONFIG, ModelConfig)
        calibration = read_settings(path / CALIBRATION, Calibration)
        if lacking := {"normal", *calibration.findings} - set(config.labels):
            raise CxrdraftError(f"{path}: {min(lacking)} is not in its labels.")
        if unknown := set(calibration.findings) - set(CATALOGUE):
            raise CxrdraftError(
                f"{path} judges {min(unknown)}, which the catalogue lacks. Set {SITE_SETTING} to "
                "the lexicon file that it was trained with."
            )
        space = digest(path / name for name in (IMAGE, PATCH, SENTENCE))
        others = [path / name for name in FILES if name not in (IMAGE, PATCH, SENTENCE)]
        rest = digest([*others, *(anatomy / name for name in ANATOMY_FILES)])
        version = f"{config.name}-{space[:8]}-{rest[:8]}"
        return cls(path, config, calibration, space, version, anatomy)


def _check_files(path: Path, names: tuple[str, ...], what: str) -> None:
    for name in names:
        if not (path / name).is_file():
            raise CxrdraftError(f"{path} is not {what}: it has no {name}.")
    if (path / CHECKSUMS).exists() and (damaged := damaged_file(path)):
        raise CxrdraftError(
            f"{damaged} is damaged: it fails the check against {CHECKSUMS}. Restore it or, if "
            f"it was changed on purpose, delete {CHECKSUMS}."
        )
