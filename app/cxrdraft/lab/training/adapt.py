"""A model fitted further to one site's films, with no recipe to write."""

import math
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.corpora.corpus import Corpus
from cxrdraft.errors import CxrdraftError
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.lab.training.recipe import COMMON_LABELS, Alignment, Recipe, TrainingStage
from cxrdraft.lab.training.train import train

_BATCH = 32
_HEAD_STEPS = 150  # a new head starts from nothing, however few the films


def adapt(
    model: ModelFolder,
    corpus: Corpus,
    out: Path,
    *,
    heads_only: bool,
    added: Sequence[str] = (),
    device: str = "cpu",
) -> None:
    """Refit the heads, or fine-tune, on `train`; calibrate on `val`. Only `out` is left on disk."""
    recipe = site_recipe(model, [corpus], heads_only=heads_only, added=added)
    out.resolve().parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{out.name}-", dir=out.resolve().parent) as scratch:
        train(recipe, [corpus], out, Path(scratch, "checkpoint"), device, model)


def site_recipe(
    model: ModelFolder, corpora: Sequence[Corpus], *, heads_only: bool, added: Sequence[str] = ()
) -> Recipe:
    """The model's own architecture, with `added` findings of the catalogue, and gentle stages."""
    if unknown := set(added) - set(CATALOGUE):
        raise CxrdraftError(
            f"{min(unknown)} is not a finding of the catalogue. Add its entry first."
        )
    config, findings = model.config, tuple(dict.fromkeys([*model.calibration.findings, *added]))
    films = sum(len(study.frontals) for corpus in corpora for study in corpus.split("train"))
    # Half at most, for the films that will prove to be laterals; a power of two, for processes.
    batch = min(_BATCH, 2 ** max(1, films.bit_length() - 2))
    is_new = not set(findings) <= set(config.labels)
    heads = TrainingStage(
        size=config.size,
        epochs=max(4, math.ceil(_HEAD_STEPS * batch / max(1, films)) if is_new else 0),
        learning_rate=2e-3 if is_new else 1e-3,
        batch=batch,
        heads_only=True,
    )
    whole = TrainingStage(
        size=config.size, epochs=3, learning_rate=1e-4, batch=batch, fixed_statistics=True
    )
    return Recipe(
        name=f"{config.name.removesuffix('-site')}-site",
        backbone=config.backbone,
        sentence_encoder=config.sentence_encoder,
        findings=findings,
        extra_labels=tuple(n for n in config.labels if n not in (*findings, *COMMON_LABELS)),
        stages=(heads,) if heads_only else (heads, whole) if is_new else (whole,),
        alignment=Alignment(dimensions=config.dimensions, epochs=10, learning_rate=5e-4),
        hold_unlabelled=True,
    )
