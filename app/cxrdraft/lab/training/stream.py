"""A stage's films in their order, read from disk and changed at random as they are asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import Dataset

from cxrdraft.errors import CxrdraftError
from cxrdraft.findings.zones import Bounds
from cxrdraft.lab.training.augment import posed, reprocessed, toned
from cxrdraft.lab.training.examples import Example, LabelledFilm
from cxrdraft.lab.training.film_cache import FilmCache
from cxrdraft.lab.training.passes import BackboneOutputs
from cxrdraft.lab.training.recipe import CONFIRMED, DRAIN_MISLEADS, Recipe, TrainingStage
from cxrdraft.lab.training.synthetic_nodules import with_nodule
from cxrdraft.lab.training.synthetic_pneumothorax import with_pneumothorax
from cxrdraft.lab.training.synthetic_tubes import with_tubes
from cxrdraft.lab.training.synthetic_wires import with_wires


class Shown(NamedTuple):
    """One film as the network is shown it."""

    inputs: list[Tensor]  # the image, or the output of each stage of a frozen backbone
    affine: Tensor  # from `inputs` back to the film's square
    targets: Tensor
    confirmed: Tensor  # which targets radiologists gave
    source: str
    regions: tuple[tuple[int, Bounds], ...]


@dataclass
class FilmStream(Dataset[Shown]):
    """Item i depends on the seed and on i alone, whichever process or worker makes it."""

    recipe: Recipe
    number: int  # of the stage
    films: Sequence[LabelledFilm]
    cache: FilmCache
    outputs: BackboneOutputs | None = None  # shown in place of the films

    def __post_init__(self) -> None:
        self.stage = self.recipe.stages[self.number]
        random = np.random.default_rng([self.recipe.seed, self.number])
        self.order = _order(self.stage, self.films, random)
        self.steps = len(self.order) // self.stage.batch
        if not self.steps:
            raise CxrdraftError(
                f"A stage has {len(self.order)} films, fewer than its batch. Lower `batch`."
            )

    def __getitem__(self, position: int) -> Shown:
        random = np.random.default_rng([self.recipe.seed, self.number, position])
        film, labels = self.films[self.order[position]], self.recipe.labels
        example = film.example(self.cache.read(film.film), self.cache.read_lungs(film.film), labels)
        if self.outputs:
            inputs, affine = self.outputs.read(film.film), torch.eye(2, 3)
        else:
            example = self._drawn_on(example, random)
            image, affine = posed(example.pixels, self.stage, self.recipe.crop, random)
            if random.random() < self.stage.reprocessed:
                image = reprocessed(image, random)
            inputs = [torch.from_numpy(toned(image, random))[None]]
        return Shown(
            inputs,
            affine,
            torch.tensor(example.targets),
            torch.tensor([label in film.study.confirmed for label in labels]),
            film.source,
            example.regions,
        )

    def _drawn_on(self, example: Example, random: np.random.Generator) -> Example:
        stage, labels = self.stage, self.recipe.labels
        has_pneumothorax = example.study.labels.get("pneumothorax")
        example = with_nodule(example, labels, stage.synthetic_nodules, random)
        lacks = has_pneumothorax is False and "pneumothorax" in labels
        if lacks and random.random() < stage.synthetic_pneumothoraces:
            example = with_pneumothorax(example, labels, random)
        if not has_pneumothorax and random.random() < stage.synthetic_tubes:
            example = with_tubes(example, labels, random)
        # Real ones get some too, or a wire would come to rule a pneumothorax out.
        if random.random() < stage.synthetic_wires * (0.5 if has_pneumothorax else 1):
            example = with_wires(example, labels, random)
        return example


def _share(stage: TrainingStage, film: LabelledFilm) -> float:
    """How often one epoch shows the film."""
    labels = film.study.labels
    has = {label for label, present in labels.items() if present}
    if {labels.get("chest_drain"), labels.get("pneumothorax")} == {True, False}:
        has.add(DRAIN_MISLEADS)
    has |= {CONFIRMED} if film.study.confirmed else set()
    emphasis = max((stage.emphasis[name] for name in has & stage.emphasis.keys()), default=1)
    return emphasis * stage.shares.get(film.source, stage.shares.get(film.source.split("/")[0], 1))


def _order(
    stage: TrainingStage, films: Sequence[LabelledFilm], random: np.random.Generator
) -> NDArray[np.int32]:
    shares = np.array([_share(stage, film) for film in films])
    # A fractional share walks through its films in turn, so none is left out for long.
    phase, epochs = random.random(len(films)), []
    for epoch in range(stage.epochs):
        times = np.floor(phase + shares * (epoch + 1)) - np.floor(phase + shares * epoch)
        shown = np.repeat(np.arange(len(films), dtype=np.int32), times.astype(int))
        epochs.append(random.permutation(shown))
    return np.concatenate(epochs)
