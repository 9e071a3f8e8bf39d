"""`cxrdraft anatomy`."""

from collections import defaultdict
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

from typer import Option, Typer, echo

from cxrdraft.cli.options import Model

command = Typer(
    help="Train or measure the networks that recognise a frontal chest and outline it.",
    no_args_is_help=True,
)

Corpora = Annotated[list[Path], Option(help="Adult chests, frontal and lateral; repeat it.")]
Pictures = Annotated[
    Path, Option(help="A table of chests with masks, children's chests and other anatomy.")
]


@command.command()
def train(
    corpus: Corpora,
    pictures: Pictures,
    out: Annotated[Path, Option(help="The folder to write. A model uses its own MODEL/anatomy.")],
    start: Annotated[
        Path | None, Option(help="The view check to start from.", show_default="the shipped one")
    ] = None,
    steps: Annotated[int, Option(min=20, help="Training steps of the view check.")] = 5000,
    seed: int = 0,
) -> None:
    """Train the view check and the segmenter, on a CPU."""
    from cxrdraft.corpora import load_corpus
    from cxrdraft.inference import folder
    from cxrdraft.lab.anatomy.train import train_anatomy

    start = start or folder.SHIPPED_ANATOMY / folder.VIEW_CHECK
    train_anatomy([load_corpus(path) for path in corpus], pictures, start, out, steps, seed)


@command.command()
def measure(
    corpus: Corpora,
    pictures: Pictures,
    split: Literal["train", "val", "test"] = "test",
    most: Annotated[int, Option(min=1, help="Films of each projection in each corpus.")] = 300,
    changed: Annotated[
        int, Option(min=0, help="Films to test again with a border, cropped and degraded.")
    ] = 100,
    model: Model = None,
) -> None:
    """Count refusals and warnings, score the outlines, and test altered copies of films."""
    from cxrdraft.corpora import load_corpus
    from cxrdraft.lab.anatomy import measure as rows
    from cxrdraft.lab.anatomy.pictures import films_by_view, listed
    from cxrdraft.pipeline import Drafter

    others = listed(pictures, split)
    groups = defaultdict(list, films_by_view([load_corpus(p) for p in corpus], split, most, 0))
    frontals = [paths for name, paths in groups.items() if not name.endswith("lateral")]
    in_turn = [path for paths in zip(*frontals, strict=False) for path in paths]
    for picture in others:
        groups[f"{picture.path.parent.name}: {picture.shows}"].append(picture.path)
    drafter = Drafter.load(model, device="cpu")
    echo("| films | number | result |\n| --- | --- | --- |")
    for row in chain(
        (rows.outcomes(drafter, name, paths) for name, paths in groups.items()),
        rows.against_masks(drafter, others),
        rows.changed(drafter, in_turn, changed, 0) if changed else (),
    ):
        echo("| {} | {} | {} |".format(*row))
