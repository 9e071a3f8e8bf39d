"""The columns of a RIS export, under the headings that people really type."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from cxrdraft.corpora.lines import LINE
from cxrdraft.corpora.table import Row, key, stream_table
from cxrdraft.errors import CxrdraftError

Headings = Mapping[str, Sequence[str]]


def _numbered(*things: str) -> tuple[str, ...]:
    ends = ("", "number", "no", "nr", "num", "nbr", "id")
    return tuple(f"{thing} {end}".strip() for thing in things for end in ends)


HEADINGS: Headings = {
    "accession": _numbered("accession", "acc", "accn", "exam accession", "study accession"),
    "study_uid": ("study instance uid", "study uid", "dicom study uid", "suid", "study iuid"),
    "report": (
        *("report text", "full report", "report body", "report content", "radiology report"),
        *("final report", "result text", "note text", "report", "narrative", "text"),
    ),
    "findings": ("findings", "findings text", "finding"),
    "impression": ("impression", "impressions", "impression text", "conclusion", "conclusions"),
    # A bare "Patient" is as often the name.
    "patient": (
        *_numbered("patient")[1:],
        "mrn",
        "patient mrn",
        "pat mrn id",
        "medical record number",
        "pat id",
    ),
    "status": ("report status", "result status", "status"),
    "line": LINE,
    "note": ("note id", "note csn id", "report id"),
}


def open_export(
    path: Path, columns: Iterable[str], encoding: str
) -> tuple[Headings, Iterator[Row]]:
    """Each of `columns`, as "accession=Order", names the heading of a field."""
    named = _named(columns)
    headings = {**HEADINGS, **named}
    firsts = [names[0] for names in headings.values() if names]
    rows = stream_table(path, [*firsts, *chain(*headings.values())], encoding)
    _check_headings(first := next(rows), headings, named)
    return headings, chain([first], rows)


def _named(columns: Iterable[str]) -> Headings:
    named = {}
    for column in columns:
        field, equals, heading = column.partition("=")
        field = field.strip().lower().replace("-", "_")
        if not equals or field not in HEADINGS:
            fields = ", ".join(HEADINGS)
            raise CxrdraftError(f"Write --column as FIELD=HEADING. The fields are {fields}.")
        named[field] = (heading,) if key(heading) else ()
    return named


def _check_headings(row: Row, headings: Headings, named: Headings) -> None:
    found = f"Its headings are: {', '.join(row.cells)}"
    for names in named.values():
        if names and not row.has(*names):
            raise CxrdraftError(f'{row.file} has no column "{names[0]}". {found}.')
    for fields in (("accession", "study_uid"), ("report", "findings", "impression")):
        if not any(row.has(*headings[field]) for field in fields):
            raise CxrdraftError(
                f"{row.file} has no column for the {' or '.join(fields)}. {found}. "
                f'Name it with --column "{fields[0]}=HEADING".'
            )
