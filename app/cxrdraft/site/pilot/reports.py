"""The signed reports of a pilot, from wherever they came."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from cxrdraft.errors import CxrdraftError, RefusalError
from cxrdraft.exchange.incoming import IncomingReport, is_report, read_reports
from cxrdraft.site.archive.export import read_export
from cxrdraft.site.pilot.pairs import Pair, pair_up
from cxrdraft.store.drafts import Store
from cxrdraft.store.pilot import read_outcomes, read_returned

_OPENING = 4096  # bytes


def stored_pairs(
    database_url: str, further: Iterable[IncomingReport] = ()
) -> tuple[list[Pair], Counter[str]]:
    """The service's studies, with the reports that were signed in it or sent back to it."""
    with Store(database_url) as store:
        reports = chain(_signed_here(store), read_returned(store.database), further)
        return pair_up(read_outcomes(store.database), reports)


def _signed_here(store: Store) -> Iterator[IncomingReport]:
    for signed in store.signed_reports():
        if signed.study_uid:
            issued = signed.report.created.timestamp()
            yield IncomingReport(
                text=signed.report.text, signed=True, study_uid=signed.study_uid, issued=issued
            )


def file_reports(path: Path, columns: Sequence[str], encoding: str) -> Iterator[IncomingReport]:
    """Those of an export, of a file of ORU, FHIR or SR, or of a folder of such files."""
    if path.is_dir():
        for inner in sorted(path.glob("[!.]*")):
            yield from file_reports(inner, columns, encoding)
        return
    with path.open("rb") as file:
        is_table = not is_report(file.read(_OPENING))
    if is_table:
        exported = {"issued": path.stat().st_mtime}
        yield from (one.model_copy(update=exported) for one in read_export(path, columns, encoding))
        return
    try:
        yield from read_reports(path.read_bytes(), encoding)
    except RefusalError as refusal:
        raise CxrdraftError(f"{path}: {refusal}") from None
