"""`cxrdraft improve`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option, echo

from cxrdraft.cli.archive import Films, Key, run_import
from cxrdraft.cli.options import AsJson, Corpus, Device, Index, Model
from cxrdraft.errors import CxrdraftError

if TYPE_CHECKING:
    from cxrdraft.exchange.incoming import IncomingReport


def command(
    corpus: Corpus,
    out: Annotated[Path, Option(help="The model folder to write.")],
    method: Annotated[
        Literal["calibrate", "heads", "finetune"],
        Option(help="Refit the thresholds, the last layer, or every weight."),
    ] = "calibrate",
    signed: Annotated[
        bool, Option("--signed", help="First import the service's signed reports into the corpus.")
    ] = False,
    films: Films = None,
    key: Key = None,
    limit: Annotated[
        int, Option(min=1, help="Calibrate and compare on at most this many studies each.")
    ] = 5000,
    as_json: AsJson = False,
    model: Model = None,
    index: Index = None,
    device: Device = "auto",
) -> None:
    """Adapt the current model to a site, and say whether it does better on later patients."""
    from cxrdraft.corpora import load_corpus
    from cxrdraft.site.archive.join import Policy
    from cxrdraft.site.pilot.comparison import render
    from cxrdraft.site.pilot.improve import improve

    if signed:
        run_import(_signed_reports(), films, corpus, Policy(), key, to_stderr=True)
    elif films:
        raise CxrdraftError("--films names the films of --signed. The corpus has its own.")
    comparison = improve(load_corpus(corpus), method, out, model, index, device, limit)
    if as_json:
        return echo(comparison.model_dump_json(indent=2))
    echo(render(comparison))
    if not comparison.recommended:
        return echo(f"Keep the current model. The new one is not recommended: {comparison.reason}.")
    back = f"set it to {shlex.quote(str(model.resolve()))}" if model else "unset it"
    echo(f"The new model is recommended: {comparison.reason}.")
    echo(f"Serve it with CXRDRAFT_MODEL={shlex.quote(str(out.resolve()))}. To go back, {back}.")


def _signed_reports() -> list["IncomingReport"]:
    from cxrdraft.service.pacs import PacsSettings
    from cxrdraft.site.pilot.reports import stored_pairs

    pairs, _ = stored_pairs(PacsSettings.load().database_url)
    if not (reports := [pair.signed for pair in pairs if pair.signed]):
        raise CxrdraftError("No study in CXRDRAFT_DATABASE_URL has a signed report yet.")
    return reports
