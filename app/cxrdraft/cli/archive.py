"""`cxrdraft archive`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer, echo

from cxrdraft.cli.options import Encoding
from cxrdraft.errors import CxrdraftError

if TYPE_CHECKING:
    from cxrdraft.exchange.incoming import IncomingReport
    from cxrdraft.site.archive.importing import Imported
    from cxrdraft.site.archive.join import Policy

_PACS_RATE = 2.0

command = Typer(help="Turn a hospital's reports and films into a corpus.", no_args_is_help=True)

Films = Annotated[
    Path | None, Option(help="A folder of DICOM files.", show_default="ask CXRDRAFT_PACS_URL")
]
Key = Annotated[
    Path | None,
    Option(
        help="The file with the secret from which pseudonyms are made.", show_default="archive.key"
    ),
]
Columns = Annotated[
    list[str] | None,
    Option("--column", help='Name a column, as in "accession=Order No". Repeat for others.'),
]


@command.command("import")
def import_(
    reports: Annotated[Path, Option(help="The RIS's export: CSV or JSON Lines.")],
    out: Annotated[Path, Option(help="The corpus to write, or to add to.")],
    films: Films = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    rate: Annotated[
        float | None,
        Option(
            min=0.001,
            help="Fetch at most this many studies a second.",
            show_default="2 from a PACS",
        ),
    ] = None,
    jobs: Annotated[int, Option(min=1, max=32, help="Studies to fetch at the same time.")] = 2,
    key: Key = None,
    keep_annotated: Annotated[
        bool, Option("--keep-annotated", help="Take films tagged BurnedInAnnotation too.")
    ] = False,
) -> None:
    """Pair reports with their films, and remove identifiers. Run it again to resume."""
    from cxrdraft.site.archive.export import read_export
    from cxrdraft.site.archive.join import Policy

    policy = Policy(rate, jobs, keep_annotated)
    run_import(read_export(reports, columns or (), encoding), films, out, policy, key)


def run_import(
    reports: Iterable["IncomingReport"],
    films: Path | None,
    out: Path,
    policy: "Policy",
    key: Path | None = None,
    to_stderr: bool = False,
) -> None:
    """Import from a folder or else from the PACS, and say how it went."""
    import asyncio
    from dataclasses import replace

    from cxrdraft.service.pacs import PacsSettings
    from cxrdraft.site.archive.importing import import_archive
    from cxrdraft.site.archive.pseudonyms import Pseudonyms

    async def run() -> "Imported":
        if films:
            return await import_archive(reports, films, out, Pseudonyms.load(key), policy)
        settings = PacsSettings.load()
        if not settings.pacs_url:
            raise CxrdraftError("Give --films FOLDER, or set CXRDRAFT_PACS_URL.")
        paced = replace(policy, rate=policy.rate or _PACS_RATE)
        async with settings.archive() as pacs:
            return await import_archive(reports, pacs, out, Pseudonyms.load(key), paced)

    done = asyncio.run(run())
    lines = [f"{out} holds {done.studies} studies of {done.patients} patients."]
    if done.undated:
        lines.append(f"{done.undated} of them have no StudyDate, and count as the oldest.")
    if done.problems:
        lines.append(f"Not joined, and listed in {done.unjoined}:")
        lines += [f"{count:8}  {problem}" for problem, count in done.problems.items()]
    echo("\n".join(lines), err=to_stderr)
    if not done.studies:
        raise CxrdraftError(
            "No report was joined to a film. If a column is not what it was taken for, "
            'name the right one with --column, or ignore it, as in --column "patient=".'
        )
