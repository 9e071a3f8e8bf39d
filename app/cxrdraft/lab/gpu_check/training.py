"""Some real training steps on a device, from a model's weights, on copies of one film."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from cxrdraft.corpora.corpus import Box, Corpus, Film, Study
from cxrdraft.inference.folder import IMAGE, ModelFolder
from cxrdraft.inference.networks.weights import read_weights
from cxrdraft.inference.preprocess import Square
from cxrdraft.lab.gpu_check.check import Check
from cxrdraft.lab.training.examples import labelled_films
from cxrdraft.lab.training.film_cache import FilmCache
from cxrdraft.lab.training.finetune import finetune
from cxrdraft.lab.training.processes import Processes
from cxrdraft.lab.training.recipe import Recipe, TrainingStage

_FILMS = 12
_SIZE = 64
_COMPARED = ("backbone.", "laterals.")  # the heads have other rows than the model's


def check_training(model: ModelFolder, square: Square, device: str) -> Iterator[Check]:
    """Steps that draw nothing at random must move the weights as they do on the CPU."""
    with TemporaryDirectory() as scratch:
        steady, usual = (_recipe(model, device, steady) for steady in (True, False))
        corpus = _corpus(square, steady.findings[0], Path(scratch))
        cache = FilmCache(Path(scratch, "films"), _SIZE)
        films = cache.prepare(labelled_films([corpus], "train", steady.labels), Processes())
        before = read_weights(model, IMAGE)

        def update(recipe: Recipe, on: str, name: str) -> Tensor:
            network = finetune(recipe, films, cache, model, Path(scratch, name), Processes(on))
            learnt = ((k, v) for k, v in network.named_parameters() if k.startswith(_COMPARED))
            return torch.cat([(v.detach().cpu() - before[k]).flatten() for k, v in learnt])

        ours, theirs = update(steady, device, "device"), update(steady, "cpu", "cpu")
        angle = 1 - torch.cosine_similarity(ours.double(), theirs.double(), 0).item()
        yield Check("training, 1 - cosine of the two updates", abs(angle), 0.1)
        moved = update(usual, device, "usual")
        faulty = int((~moved.isfinite()).sum()) if moved.any() else len(moved)
        yield Check("training with batch statistics and bfloat16, faulty weights", faulty, 0)


def _recipe(model: ModelFolder, device: str, steady: bool) -> Recipe:
    stage = TrainingStage(
        size=_SIZE, epochs=1, learning_rate=1e-4, batch=4, fixed_statistics=steady
    )
    return Recipe(
        name="check",
        backbone=model.config.backbone,
        sentence_encoder=model.config.sentence_encoder,
        findings=tuple(model.calibration.findings),
        stages=(stage,),
        bfloat16=not steady and device != "cpu",
    )


def _corpus(square: Square, finding: str, folder: Path) -> Corpus:
    """Labels, boxes and two sources, so that every term of the loss has work to do."""
    studies = []
    for number in range(_FILMS):
        has, path = number % 2 == 1, folder / f"{number}.png"
        Image.fromarray(np.roll(square.pixels, number, 1)).save(path)
        boxes = (Box(finding, (0.2, 0.3, 0.4, 0.6)),) * has
        films = (Film(str(number), path, "frontal", boxes=boxes),)
        source = "first" if number < _FILMS // 2 else "second"
        studies.append(Study(str(number), "train", films, labels={finding: has}, source=source))
    return Corpus("check", tuple(studies))
