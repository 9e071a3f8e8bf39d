"""`cxrdraft train`."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from cxrdraft import paths
from cxrdraft.cli.options import Device


def command(
    corpus: Annotated[
        list[Path], Option(help="Films with labels; repeat it. The first sets the probabilities.")
    ],
    out: Annotated[Path, Option(help="The model folder to write.")],
    recipe: Annotated[Path | None, Option(help="A YAML recipe.", show_default="default")] = None,
    start: Annotated[
        Path | None, Option("--from", help="A model folder to start from, or `shipped`.")
    ] = None,
    heads_only: Annotated[
        bool, Option("--heads-only", help="With --from: refit only each finding's last layer.")
    ] = False,
    add: Annotated[
        list[str] | None, Option(help="With --from: a finding of the catalogue to learn as well.")
    ] = None,
    checkpoint: Annotated[
        Path | None, Option(help="Resumed from if it exists.", show_default="OUT.checkpoint")
    ] = None,
    device: Device = "auto",
    workers: Annotated[
        int | None, Option(min=0, help="Processes that read films.", show_default="4 for each GPU")
    ] = None,
) -> None:
    """Train a model on labelled films. Run it again to resume.

    It learns from the train split, and is calibrated on the val split.
    """
    if (heads_only or add) and (recipe or not start):
        raise BadParameter("--heads-only and --add go with --from, and without --recipe.")
    from cxrdraft.corpora import load_corpus
    from cxrdraft.corpora.from_text import label_from_reports
    from cxrdraft.folders import read_settings
    from cxrdraft.inference.folder import ModelFolder
    from cxrdraft.inference.runtime.devices import choose_device
    from cxrdraft.lab.training.adapt import site_recipe
    from cxrdraft.lab.training.recipe import Recipe
    from cxrdraft.lab.training.train import train

    device = choose_device(device)
    model = ModelFolder.open(None if start == Path("shipped") else start) if start else None
    plan = read_settings(recipe or paths.shipped("models/recipes/default.yaml"), Recipe)
    corpora = [label_from_reports(load_corpus(path)) for path in corpus]
    if model and not recipe:
        plan = site_recipe(model, corpora, heads_only=heads_only, added=add or ())
    if workers is None:
        workers = 0 if device == "cpu" else 4
    checkpoint = checkpoint or Path(f"{out.resolve()}.checkpoint")
    train(plan, corpora, out, checkpoint, device, model, workers)
