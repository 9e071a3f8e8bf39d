"""The reports of a RIS export, under the headings that people really type."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from cxrdraft.corpora import cells
from cxrdraft.corpora.table import Row, key, stream_table
from cxrdraft.errors import CxrdraftError
from cxrdraft.exchange.outside_report import IncomingReport, filled

Headings = Mapping[str, Sequence[str]]


def _numbered(*things: str) -> tuple[str, ...]:
    ends = ("", "number", "no", "nr", "num", "nbr", "id")
    return tuple(f"{thing} {end}".strip() for thing in things for end in ends)


HEADINGS: Headings = {
    "accession": _numbered("accession", "acc", "accn", "exam accession", "study accession"),
    "study_uid": ("study instance uid", "study uid", "dicom study uid", "suid", "study iuid"),
    "report": (
        *("report text", "full report", "report body", "report content", "radiology report"),
        *("final report", "result text", "report", "narrative", "text"),
    ),
    "findings": ("findings", "findings text", "finding"),
    "impression": ("impression", "impressions", "impression text", "conclusion", "conclusions"),
    # A bare "Patient" is as often the name.
    "patient": (*_numbered("patient")[1:], "pat id", "mrn", "patient mrn", "medical record number"),
    "status": ("report status", "result status", "status"),
}
_UNSIGNED = re.compile(r"p$|x$|d$|prelim|draft|cancel|delet|unverif|unsigned|dictated|pending|void")
_PERSONAL = re.compile(
    r"(?!exam|proc|study|test|modality).*(name|physician|radiologist|doctor|clinician|provider"
    r"|referr|author|signer|edby|birth|dob|phone|address|mail|mrn|ssn|nhs|patient$)"
)


def read_export(path: Path, columns: Iterable[str] = ()) -> Iterator[IncomingReport]:
    """The rows of a table. Each of `columns`, as "accession=Order", names a further heading."""
    named = _named(columns)
    headings = {**HEADINGS, **named}
    firsts = [names[0] for names in headings.values() if names]
    rows = stream_table(path, [*firsts, *(name for names in headings.values() for name in names)])
    for number, row in enumerate(rows):
        if number == 0:
            _check_headings(row, headings, named)
        yield _report(row, headings)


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


def _report(row: Row, headings: Headings) -> IncomingReport:
    def number(field: str) -> str:
        return cells.identifier(row, headings[field]) if row.get(*headings[field]) else ""

    parts = [row.get(*headings["report"])]
    for section in ("findings", "impression"):
        if (text := row.get(*headings[section])) and text not in parts[0]:
            parts.append(f"{section.upper()}:\n{text}")
    return IncomingReport(
        origin=f"{row.file}, line {row.line}",
        accessions=filled(number("accession").lstrip("'")),
        study_uid=row.get(*headings["study_uid"]),
        text="\n\n".join(filter(None, parts)),
        patients=filled(number("patient")),
        personal=filled(*(cell for name, cell in row.cells.items() if _PERSONAL.match(name))),
        signed=not _UNSIGNED.match(key(row.get(*headings["status"]))),
    )
