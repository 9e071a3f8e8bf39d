"""From a recipe and corpora to a model folder."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cxrdraft.corpora.corpus import Corpus
from cxrdraft.errors import CxrdraftError
from cxrdraft.folders import check_replaceable, replacing
from cxrdraft.inference import folder
from cxrdraft.inference.detectors.calibration import Calibration
from cxrdraft.inference.networks.image import ImageNetwork
from cxrdraft.inference.networks.weights import save_weights
from cxrdraft.lab.training.align import align, check_alignable
from cxrdraft.lab.training.calibrate import Limits, Scored, fit_calibration
from cxrdraft.lab.training.examples import LabelledFilm, labelled_films
from cxrdraft.lab.training.film_cache import FilmCache
from cxrdraft.lab.training.finetune import finetune
from cxrdraft.lab.training.passes import passes
from cxrdraft.lab.training.probabilities import FEWEST_OF_EACH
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
    cache = FilmCache(cache_beside(checkpoint), recipe.size)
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
    calibration = _calibration(recipe, network, cache, val, start)
    patch, sentence = align(recipe, network, cache, training, val, start)
    config = folder.ModelConfig(
        name=recipe.name,
        backbone=recipe.backbone.model_copy(update={"revision": network.backbone.revision}),
        sentence_encoder=recipe.sentence_encoder,
        size=recipe.size,
        dimensions=recipe.alignment.dimensions,
        labels=recipe.labels,
    )
    with replacing(out, folder.FILES) as new:
        shutil.copyfile(view_check, new / folder.SCREEN)
        if start:
            start.copy_own_anatomy(new)
        from_hub = () if recipe.backbone.is_tuned else ("backbone.",)
        save_weights(network, new / folder.IMAGE, from_hub)
        save_weights(patch, new / folder.PATCH)
        save_weights(sentence, new / folder.SENTENCE)
        (new / folder.CONFIG).write_text(config.model_dump_json(indent=2, exclude_none=True) + "\n")
        (new / folder.CALIBRATION).write_text(calibration.model_dump_json(indent=2) + "\n")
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


def _calibration(
    recipe: Recipe,
    network: ImageNetwork,
    cache: FilmCache,
    val: Sequence[LabelledFilm],
    start: folder.ModelFolder | None,
) -> Calibration:
    """A finding that was held to `start`'s answers, and is rare in `val`, keeps its calibration."""
    outputs = passes(network, cache, val, recipe.encodes_once(recipe.stages[-1]))
    logits = np.array([features.logits[0].tolist() for features in outputs])
    truth = np.array([film.targets for film in val], float)
    enough = np.minimum((truth == 1).sum(0), (truth == 0).sum(0)) >= FEWEST_OF_EACH
    held = start.calibration if start and recipe.hold_unlabelled else None
    old = held.findings if held else {}
    findings = [name for i, name in enumerate(recipe.findings) if enough[i] or name not in old]
    if held and not findings:
        log.warning("`val` has too few labels, so the calibration is that of the starting model.")
        return held
    sources, studies = [film.source for film in val], [film.study for film in val]
    scored = Scored(recipe.labels, logits, truth, sources, studies)
    fitted = fit_calibration(scored, findings, f"{val[0].source} val", Limits(), held)
    aurocs = {name: fitted.findings[name].auroc for name in findings}
    log.info("val AUROC: %s", ", ".join(f"{name} {a:.2f}" for name, a in aurocs.items() if a))
    return fitted.model_copy(update={"findings": {n: fitted.findings[n] for n in recipe.findings}})
