"""From a recipe and corpora to a model folder."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from cxrdraft.corpora.corpus import Corpus
from cxrdraft.errors import CxrdraftError
from cxrdraft.folders import check_replaceable, replacing
from cxrdraft.inference import folder
from cxrdraft.inference.networks.image import ImageNetwork
from cxrdraft.inference.networks.weights import save_weights
from cxrdraft.lab.training.align import align, check_alignable
from cxrdraft.lab.training.examples import LabelledFilm, labelled_films
from cxrdraft.lab.training.film_cache import FilmCache
from cxrdraft.lab.training.finetune import finetune
from cxrdraft.lab.training.joining import joined_and_calibrated
from cxrdraft.lab.training.processes import Processes, joined
from cxrdraft.lab.training.recipe import Recipe
from cxrdraft.lab.training.view_check import train_own_view_check

log = logging.getLogger(__name__)


def train(
    recipe: Recipe,
    corpora: Sequence[Corpus],
    out: Path,
    checkpoint: Path,
    device: str,
    start: folder.ModelFolder | None = None,
    workers: int = 0,
) -> None:
    """Learn from `train` and calibrate on `val`, from pretrained weights or from `start`'s.

    Prepared films stay in `cache_beside(checkpoint)`. Under `torchrun` all processes learn, and
    the first goes on to write the folder.
    """
    check_replaceable(out, folder.FILES)
    training, val = (labelled_films(corpora, split, recipe.labels) for split in ("train", "val"))
    _check(recipe, corpora[0], training, val, start)
    cache = FilmCache(cache_beside(checkpoint), recipe.size, recipe.crop)
    cache.folder.mkdir(0o700, parents=True, exist_ok=True)
    with joined(device, workers) as processes:
        for note in (note for corpus in corpora for note in corpus.notes if processes.is_first):
            log.info("%s", note)
        training, val = cache.prepare(training, processes), cache.prepare(val, processes)
        _check(recipe, corpora[0], training, val, start)
        view_check = _view_check(recipe, corpora, cache.folder, start, processes)
        network = finetune(recipe, training, cache, start, checkpoint, processes)
    if not processes.is_first:
        return
    val.sort(key=lambda film: film.source != training[0].source)
    config = _config(recipe, network, start)
    config, calibration = joined_and_calibrated(recipe, network, config, cache, val, start)
    trained = recipe.continues(config)
    assert trained
    parts = {}
    if recipe.role == "encoder":
        projections = align(recipe, network, cache, training, val, start)
        parts = dict(zip((folder.PATCH, folder.SENTENCE), projections, strict=True))
    with replacing(out, folder.files_in(out)) as new:
        shutil.copyfile(view_check, new / folder.SCREEN)
        save_weights(
            network, new / trained.file, () if recipe.backbone.is_tuned else ("backbone.",)
        )
        for name, projection in parts.items():
            save_weights(projection, new / name)
        (start or folder.ModelFolder.open()).write_like(new, config, calibration)
    log.info("wrote %s", out)


def cache_beside(checkpoint: Path) -> Path:
    """The folder of a run's prepared films."""
    return checkpoint.with_name(f"{checkpoint.name}.films")


def _check(
    recipe: Recipe,
    first: Corpus,
    training: Sequence[LabelledFilm],
    val: Sequence[LabelledFilm],
    start: folder.ModelFolder | None,
) -> None:
    """Refuse now what would fail after hours."""
    if recipe.role == "detector" and not start:
        raise CxrdraftError("A detector joins a model. Name one with --from, such as `shipped`.")
    home = training[0].source if training else ""
    if home.split("/")[0] != first.name or not any(film.source == home for film in val):
        raise CxrdraftError("The first corpus needs frontal films in both train and val splits.")
    taught = {name for film in training for name, present in film.study.labels.items() if present}
    if start:
        recipe.check_start(start.config)
        if untaught := set(recipe.findings) - set(start.config.labels) - taught:
            raise CxrdraftError(f"No film of the train split has {min(untaught)}. Label some.")
    if not taught:
        raise CxrdraftError("No film of the train split has a label or a report. Add some.")
    if recipe.role == "encoder":
        check_alignable(recipe, training, val, start)


def _view_check(
    recipe: Recipe,
    corpora: Sequence[Corpus],
    cache: Path,
    start: folder.ModelFolder | None,
    processes: Processes,
) -> Path:
    """The view check's weights. It is trained first, so that a fault in it costs little."""
    if not recipe.view_check_steps:
        return (start or folder.ModelFolder.open()).path / folder.SCREEN
    path = cache / f"view-check-{recipe.seed}-{recipe.view_check_steps}.safetensors"
    if processes.is_first and not path.exists():
        partial = path.with_suffix(".partial")
        train_own_view_check(corpora, recipe.seed, recipe.view_check_steps).save(partial)
        partial.replace(path)
    processes.wait()
    return path


def _config(
    recipe: Recipe, network: ImageNetwork, start: folder.ModelFolder | None
) -> folder.ModelConfig:
    """The starting model's networks, with the trained one in its place or beside them."""
    backbone = recipe.backbone.model_copy(update={"revision": network.backbone.revision})
    own = folder.NetworkConfig(
        name=recipe.name, backbone=backbone, size=recipe.size, labels=recipe.labels
    )
    detectors = {each.name: each for each in start.config.detectors} if start else {}
    if start and recipe.role == "detector":
        weights = dict.fromkeys((n for n in recipe.labels if n in start.config.labels), 1.0)
        detectors[recipe.name] = folder.DetectorConfig(
            **dict(own), crop=recipe.crop, weights=weights
        )
        return start.config.with_detectors(list(detectors.values()))
    return folder.ModelConfig(
        **dict(own),
        sentence_encoder=recipe.sentence_encoder,
        dimensions=recipe.alignment.dimensions,
    ).with_detectors(list(detectors.values()))
