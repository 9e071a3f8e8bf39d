"""`cxrdraft study`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel
from typer import Option, Typer

from cxrdraft.cli.options import AsJson, Corpus, Device, Index, Limit, Model, Split
from cxrdraft.errors import CxrdraftError

if TYPE_CHECKING:
    from cxrdraft.lab.studies.setting import Setting

command = Typer(
    help="Run experiments on when retrieval helps and when it hurts.", no_args_is_help=True
)

Out = Annotated[Path | None, Option(help="A folder for results and plots.")]
Train = Annotated[int, Option(min=1, help="Retrieve from at most this many train studies.")]


@command.command()
def retrieval(
    corpus: Corpus,
    split: Split = "test",
    boxes: Annotated[
        Path | None, Option(help="A further corpus, with radiologists' boxes, such as NIH.")
    ] = None,
    as_json: AsJson = False,
    out: Out = None,
    limit: Limit = None,
    model: Model = None,
    index: Index = None,
    device: Device = "auto",
) -> None:
    """Measure how well sentences are ranked, and how much typing the offers save."""
    from cxrdraft.corpora import load_corpus
    from cxrdraft.lab.studies.retrieval import study_retrieval

    setting = _setting(corpus, split, limit, 0, model, index, device)
    _show(study_retrieval(setting, load_corpus(boxes) if boxes else None, limit), as_json, out)


@command.command()
def pools(
    corpus: Corpus,
    split: Split = "test",
    cap: Annotated[
        int | None,
        Option(min=1, help="Sentences to keep for each finding.", show_default="0.35% of all"),
    ] = None,
    as_json: AsJson = False,
    out: Out = None,
    limit: Limit = None,
    train: Train = 3000,
    model: Model = None,
    index: Index = None,
    device: Device = "auto",
) -> None:
    """Compare a bank of all sentences with a balanced bank and a random sample."""
    from cxrdraft.lab.studies.pools import study_pools

    setting = _setting(corpus, split, limit, train, model, index, device)
    _show(study_pools(setting, cap), as_json, out)


@command.command()
def harm(
    corpus: Corpus,
    split: Split = "test",
    k: Annotated[int, Option(min=1, help="Reports retrieved for each study.")] = 3,
    as_json: AsJson = False,
    out: Out = None,
    limit: Limit = None,
    train: Train = 3000,
    model: Model = None,
    index: Index = None,
    device: Device = "auto",
) -> None:
    """Measure what wrongly retrieved reports do to a draft, with and without the gate."""
    from cxrdraft.lab.studies.harm import study_harm

    _show(study_harm(_setting(corpus, split, limit, train, model, index, device), k), as_json, out)


@command.command()
def wording(
    corpus: Corpus,
    split: Split = "test",
    as_json: AsJson = False,
    limit: Limit = None,
    model: Model = None,
    index: Index = None,
    device: Device = "auto",
) -> None:
    """Test whether the film helps to choose among sentences that say the same."""
    from cxrdraft.lab.studies.wording import study_wording

    _show(study_wording(_setting(corpus, split, limit, 0, model, index, device)), as_json, None)


@command.command()
def generator(
    corpus: Corpus,
    split: Split = "test",
    epochs: Annotated[int, Option(min=1, help="Passes over the train studies.")] = 4,
    bfloat16: Annotated[
        bool, Option("--bfloat16", help="Faster on a GPU, or a CPU with BF16 instructions.")
    ] = False,
    as_json: AsJson = False,
    out: Annotated[Path | None, Option(help="A folder for results, plots and drafts.")] = None,
    limit: Limit = None,
    train: Train = 3000,
    model: Model = None,
    index: Index = None,
    device: Device = "auto",
) -> None:
    """Train flan-t5-small on the model's features, and score it with and without retrieval."""
    from cxrdraft.evaluation.drafts import Draft, write_drafts
    from cxrdraft.lab.studies.generator import study_generator

    setting = _setting(corpus, split, limit, train, model, index, device)
    results, drafts = study_generator(setting, epochs, bfloat16)
    _show(results, as_json, out)
    if out:
        for kind, texts in drafts.items():
            by_study = {c.study.id: Draft(t) for c, t in zip(setting.cases, texts, strict=True)}
            write_drafts(out / f"{kind}.jsonl", by_study)


@command.command()
def readers(
    corpus: Annotated[Path | None, Option(help="Make a packet from this corpus.")] = None,
    split: Split = "test",
    out: Annotated[Path, Option(help="The folder of the packet and its key.")] = Path("packet"),
    drafts: Annotated[
        list[Path] | None, Option(help="Another system's JSON Lines; repeat it.")
    ] = None,
    ratings: Annotated[
        list[Path] | None, Option(help="Summarise this returned file; repeat it.")
    ] = None,
    as_json: AsJson = False,
    limit: Limit = 30,
    train: Train = 3000,
    model: Model = None,
    index: Index = None,
    device: Device = "auto",
) -> None:
    """Make a blinded packet of drafts for radiologists to rate, or summarise their ratings."""
    from cxrdraft.evaluation.drafts import read_drafts
    from cxrdraft.folders import read_settings
    from cxrdraft.lab.studies.packet import KEY, PAGE, Key, write_packet
    from cxrdraft.lab.studies.ratings import Ratings, summarise

    if ratings:
        returned = [read_settings(path, Ratings) for path in ratings]
        return _show(summarise(read_settings(out / KEY, Key), returned), as_json, None)
    if not corpus:
        raise CxrdraftError("Give --corpus to make a packet, or --ratings to summarise one.")
    others = {path.as_posix(): read_drafts(path) for path in drafts or ()}
    key = write_packet(_setting(corpus, split, limit, train, model, index, device), others, out)
    told = f"Send the raters {out / PAGE}, with {len(key.items)} drafts. Keep {out / KEY} back."
    print(key.model_dump_json(indent=2) if as_json else told)


def _setting(
    corpus: Path,
    split: str,
    limit: int | None,
    train: int,
    model: Path | None,
    index: Path | None,
    device: str,
) -> "Setting":
    from cxrdraft.corpora import load_corpus
    from cxrdraft.evaluation.selection import select
    from cxrdraft.lab.studies.setting import Setting
    from cxrdraft.pipeline import Drafter

    selection = select(load_corpus(corpus), split, limit)
    return Setting(selection, Drafter.load(model, index, device), train)


def _show(results: BaseModel, as_json: bool, out: Path | None) -> None:
    from cxrdraft.lab.studies.plots import figures
    from cxrdraft.lab.studies.tables import render

    as_data, as_tables = results.model_dump_json(indent=2), render(results)
    print(as_data if as_json else as_tables)
    if out:
        out.mkdir(parents=True, exist_ok=True)
        (out / "results.json").write_text(as_data + "\n", "utf-8")
        (out / "results.md").write_text(as_tables + "\n", "utf-8")
        for name, figure in figures(results).items():
            figure.savefig(out / f"{name}.png", dpi=100)
