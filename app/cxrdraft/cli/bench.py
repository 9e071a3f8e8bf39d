"""`cxrdraft bench`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cxrdraft.cli.options import AsJson, Device, Index, Model, Split
from cxrdraft.errors import CxrdraftError

_FILMS = ("RG1_UNCR.dcm", "RG1_J2KR.dcm")


def command(
    films: Annotated[
        list[Path] | None,
        Argument(help="DICOM chests.", show_default="one, uncompressed and as JPEG 2000"),
    ] = None,
    corpus: Annotated[
        Path | None, Option(help="Varied films for throughput, search and --agreement.")
    ] = None,
    split: Split = "test",
    rounds: Annotated[int, Option(min=1, help="Requests in each of three blocks.")] = 15,
    large_bank: Annotated[
        int, Option(min=0, help="Also try a made-up bank of this many sentences.")
    ] = 0,
    stored_drafts: Annotated[
        int, Option(min=0, help="Time the worklist among this many made-up drafts, of 10 kB each.")
    ] = 100_000,
    soak: Annotated[int, Option(min=0, help="Also watch memory over this many requests.")] = 0,
    agreement: Annotated[
        bool, Option("--agreement", help="Also compare the fast paths with the reference.")
    ] = False,
    as_json: AsJson = False,
    model: Model = None,
    index: Index = None,
    device: Device = "auto",
) -> None:
    """Measure how much faster the service is than a plain pipeline. Run it on an idle machine."""
    if agreement and not corpus:
        raise CxrdraftError("--agreement needs labelled films: give --corpus.")
    from pydicom.data import get_testdata_file

    from cxrdraft.corpora import load_corpus
    from cxrdraft.evaluation.selection import select
    from cxrdraft.lab.bench.run import Plan, render, run
    from cxrdraft.pipeline import Drafter

    films = films or [Path(str(get_testdata_file(name))) for name in _FILMS]
    selection = select(load_corpus(corpus), split) if corpus else None
    plan = Plan(films, index, selection, rounds, large_bank, soak, agreement, stored_drafts)
    results = run(plan, Drafter.load(model, index, device))
    print(results.model_dump_json(indent=2) if as_json else render(results))
