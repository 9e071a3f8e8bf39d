"""`cxrdraft index`."""

import os
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer, echo

from cxrdraft import paths
from cxrdraft.cli.options import Device, Model
from cxrdraft.errors import CxrdraftError

command = Typer(help="Build a bank of the sentences that drafts may quote.", no_args_is_help=True)

_SHORTEST_KEY = 16


@command.command()
def build(
    source: Annotated[
        Path | None,
        Argument(help="A corpus, a manifest or a YAML recipe.", show_default="Open-i's reports"),
    ] = None,
    out: Annotated[Path | None, Option(help="The folder to write.", show_default="cache")] = None,
    hide_ids: Annotated[
        bool,
        Option(
            "--hide-ids", help="Derive report ids from CXRDRAFT_ID_KEY, so only you can trace them."
        ),
    ] = False,
    keep_ids: Annotated[
        bool, Option("--keep-ids", help="Show the reports' own ids in every draft.")
    ] = False,
    signed: Annotated[
        bool, Option("--signed", help="Add what readers wrote and signed in the service, redacted.")
    ] = False,
    pool: Annotated[
        Literal["original", "balanced", "random"],
        Option(help="Keep all sentences, equally many for each finding, or a random sample."),
    ] = "original",
    cap: Annotated[
        int | None,
        Option(
            min=1,
            help="With --pool: sentences to keep for each finding.",
            show_default="0.35% of all",
        ),
    ] = None,
    model: Model = None,
    device: Device = "auto",
) -> None:
    """Cut reports into sentences, label and embed them, and write the bank."""
    key = os.environ.get("CXRDRAFT_ID_KEY", "") if hide_ids else None
    if key is not None and len(key) < _SHORTEST_KEY:
        raise CxrdraftError(
            f"--hide-ids needs {_SHORTEST_KEY} characters or more in CXRDRAFT_ID_KEY."
        )
    if hide_ids and keep_ids:
        raise CxrdraftError("Give --hide-ids or --keep-ids, not both.")
    if out is None and (source or hide_ids or signed or pool != "original"):
        raise CxrdraftError("Say where the bank goes with --out FOLDER.")
    from cxrdraft.inference.folder import ModelFolder
    from cxrdraft.inference.runtime.devices import choose_device
    from cxrdraft.lab.banks.build import build_bank
    from cxrdraft.retrieval.default_bank import default_bank
    from cxrdraft.retrieval.openi import DEFAULT_RECIPE

    folder, device = ModelFolder.open(model), choose_device(device)
    if out is None:
        bank = default_bank(folder)
    else:
        source = source or paths.shipped(DEFAULT_RECIPE)
        bank = build_bank(
            source,
            out,
            folder,
            device,
            id_key=key,
            keep_ids=keep_ids,
            signed=_signed() if signed else (),
            pool=pool,
            cap=cap,
            on_unknown=_show_unknown,
        )
    echo(f"index {bank.manifest.version} for model {folder.version}")
    for counts in (bank.manifest.counts, bank.composition()):
        echo(", ".join(f"{name} {count}" for name, count in counts.items()))


def _signed() -> list[dict[str, str]]:
    from cxrdraft.site.signed_sentences import signed_sections
    from cxrdraft.store.settings import DatabaseSettings

    if not (found := signed_sections(DatabaseSettings().database_url)):
        raise CxrdraftError(
            "--signed found no signed report with a reader's own words. Is CXRDRAFT_DATABASE_URL, "
            "or CXRDRAFT_DATA_DIR, the service's?"
        )
    return found


def _show_unknown(costs: dict[str, int]) -> None:
    listed = ", ".join(f"{word} {count}" for word, count in costs.items())
    echo(f"Unknown words, with the sentences that each keeps out: {listed}")
    echo("Those that claim nothing new can go in a lexicon file; see docs/language.md.")
