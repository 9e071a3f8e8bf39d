"""`cxrdraft evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from cxrdraft.cli.options import AsJson, Corpus, Device, Index, Limit, Model, Sensitivity, Split
from cxrdraft.reports.requests import Options

_NEIGHBOURS = 3000


def command(
    corpus: Corpus,
    split: Split = "test",
    drafts: Annotated[
        Path | None, Option(help="Score another system's drafts: JSON Lines of study and text.")
    ] = None,
    replay: Annotated[
        bool,
        Option("--replay", help="Test the editor by typing the true reports into empty drafts."),
    ] = False,
    as_json: AsJson = False,
    out: Annotated[Path | None, Option(help="A folder for results, drafts and plots.")] = None,
    limit: Limit = None,
    neighbours: Annotated[
        int | None,
        Option(
            min=0,
            help="Train studies for the nearest-image baseline; 0 skips it.",
            show_default=f"--limit, or else {_NEIGHBOURS}",
        ),
    ] = None,
    sensitivity: Sensitivity = "normal",
    priors: Annotated[
        bool | None,
        Option(
            "--priors/--no-priors",
            help="Score only studies that have a prior, drafted with its labels or without.",
        ),
    ] = None,
    chexbert: Annotated[Path | None, Option(help="Also score with this chexbert.pth.")] = None,
    radgraph: Annotated[Path | None, Option(help="Also score with this RadGraph folder.")] = None,
    rexrank: Annotated[Path | None, Option(help="Write the drafts here for ReXrank.")] = None,
    model: Model = None,
    index: Index = None,
    device: Device = "auto",
) -> None:
    """Measure how often drafts agree with a corpus's labels, beside simple baselines."""
    from cxrdraft.corpora import load_corpus
    from cxrdraft.evaluation import standard, tables
    from cxrdraft.evaluation.drafts import read_drafts
    from cxrdraft.evaluation.results import evaluate_drafts
    from cxrdraft.evaluation.selection import select

    selection = select(load_corpus(corpus), split, limit, follow_ups=priors is not None)
    if out:
        out.mkdir(parents=True, exist_ok=True)
    if replay:
        from cxrdraft.evaluation.replay import replay as type_reports

        replayed = type_reports(selection)
        print(replayed.model_dump_json(indent=2) if as_json else replayed.table())
        if out:
            (out / "replay.json").write_text(replayed.model_dump_json(indent=2) + "\n", "utf-8")
        return
    scorers: list[standard.Scorer] = [standard.CheXbert(chexbert)] if chexbert else []
    scorers += [standard.RadGraph(radgraph)] if radgraph else []
    if drafts:
        given = read_drafts(drafts)
        evaluation = evaluate_drafts(selection, given, scorers)
    else:
        from cxrdraft.evaluation.systems import evaluate_drafter
        from cxrdraft.pipeline import Drafter

        evaluation = evaluate_drafter(
            selection,
            Drafter.load(model, index, device),
            Options(sensitivity=sensitivity),
            (limit or _NEIGHBOURS) if neighbours is None else neighbours,
            scorers,
            bool(priors),
        )
        given = dict(evaluation.drafts["drafts"])
    if rexrank:
        from cxrdraft.evaluation.rexrank import write_rexrank

        write_rexrank(rexrank, selection.studies, given)
    results = evaluation.results
    print(results.model_dump_json(indent=2) if as_json else tables.render(results))
    if out:
        from cxrdraft.evaluation.output import write

        write(evaluation, out)
