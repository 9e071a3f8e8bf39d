"""`cxrdraft pilot`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from cxrdraft.cli.archive import Columns
from cxrdraft.cli.options import AsJson, Encoding
from cxrdraft.errors import CxrdraftError

_DAY = ["%Y-%m-%d"]


def command(
    out: Annotated[Path, Option(help="The HTML page to write.")] = Path("pilot.html"),
    reports: Annotated[
        list[Path] | None,
        Option(help="Further signed reports: an export, ORU, FHIR or SR, or a folder; repeat it."),
    ] = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    since: Annotated[
        datetime | None, Option(formats=_DAY, help="Only studies from this day on.")
    ] = None,
    until: Annotated[
        datetime | None, Option(formats=_DAY, help="Only studies up to this day.")
    ] = None,
    viewer: Annotated[
        str | None, Option(help="Link to your viewer: a URL with {accession} or {study_uid}.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Compare the drafts' findings with your signed reports, and advise on going live.

    Reads the service's database, CXRDRAFT_DATABASE_URL, and writes one HTML page.
    """
    from cxrdraft.service.pacs import PacsSettings
    from cxrdraft.site.pilot.disagreements import worst_disagreements
    from cxrdraft.site.pilot.page import headline, render_page, verdict, what_next
    from cxrdraft.site.pilot.reports import file_reports, stored_pairs
    from cxrdraft.site.pilot.summary import label_pairs, summarise

    given = (one for path in reports or () for one in file_reports(path, columns or (), encoding))
    pairs, left_out = stored_pairs(PacsSettings.load().database_url, given)
    if not pairs:
        raise CxrdraftError("No study was pushed. Is CXRDRAFT_DATABASE_URL that of the service?")
    first, last = (since or datetime.min).date(), (until or datetime.max).date()
    chosen = [pair for pair in pairs if first <= pair.day.date() <= last]
    if not chosen:
        raise CxrdraftError(f"The studies are from {pairs[0].day:%F} to {pairs[-1].day:%F}.")
    labels = label_pairs(chosen)
    summary = summarise(chosen, labels, left_out)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(render_page(summary, worst_disagreements(chosen), viewer), "utf-8")
    lines = [
        f"Wrote {out}: {len(chosen)} studies, {len(labels)} of them with a signed report.",
        *(f"Reports left out as {reason}: {count}." for reason, count in left_out.items()),
        verdict(summary.overall.corrections_vs_template),
        f"{headline(summary.advice)} {what_next(summary)}",
    ]
    echo(summary.model_dump_json(indent=2) if as_json else "\n".join(lines))
