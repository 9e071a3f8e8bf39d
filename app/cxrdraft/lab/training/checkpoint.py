"""A run's state on disk, and what it must have been made from to be resumed."""

import time
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from pickle import UnpicklingError

import torch
from torch import nn

from cxrdraft.errors import CxrdraftError
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.lab.training.examples import LabelledFilm
from cxrdraft.lab.training.recipe import Recipe

_FORMAT = 3
_SECONDS_BETWEEN = 120

Parts = Mapping[str, nn.Module | torch.optim.Optimizer]


class Checkpoint:
    """It does not depend on the number of processes, nor on stages that have not begun."""

    def __init__(
        self, path: Path, recipe: Recipe, films: Sequence[LabelledFilm], start: ModelFolder | None
    ) -> None:
        self.path, self._stages = path, recipe.stages
        self.due = time.monotonic() + _SECONDS_BETWEEN
        digest = sha256()
        for film in films:
            digest.update(film.study.id.encode() + film.targets.tobytes())
        settings = recipe.model_dump_json(include={"seed", "backbone", "crop", "hold_unlabelled"})
        self._made_from = [settings, recipe.labels, digest.hexdigest(), start and start.networks]

    def restore(self, parts: Parts) -> tuple[int, int]:
        """Fill `parts`, and return the stage and step last done; (0, 0) if there is no file."""
        if not self.path.exists():
            return 0, 0
        try:
            saved = torch.load(self.path, map_location="cpu")
            (stage, step), plan = saved["done"], saved["plan"]
        except (KeyError, RuntimeError, EOFError, UnpicklingError) as error:
            raise CxrdraftError(f"{self.path} is not a checkpoint. Name another.") from error
        if plan != self._plan(stage):
            raise CxrdraftError(
                f"{self.path} comes from another recipe, other films or another version of "
                "cxrdraft. Delete it to start anew."
            )
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        return stage, step

    def save(self, parts: Parts, stage: int, step: int) -> None:
        """Replace the file, whole or not at all."""
        state = {name: part.state_dict() for name, part in parts.items()}
        partial = self.path.with_suffix(".partial")
        torch.save({**state, "done": (stage, step), "plan": self._plan(stage)}, partial)
        partial.replace(self.path)
        self.due = time.monotonic() + _SECONDS_BETWEEN

    def _plan(self, stage: int) -> list[object]:
        begun = [begun.model_dump_json() for begun in self._stages[: stage + 1]]
        return [_FORMAT, *self._made_from, *begun]
