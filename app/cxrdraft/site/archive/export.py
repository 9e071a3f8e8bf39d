"""The rows of a RIS export → one report for each study."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path

from cxrdraft.corpora import cells
from cxrdraft.corpora.lines import as_one_row
from cxrdraft.corpora.table import Row, key
from cxrdraft.errors import CxrdraftError, RefusalError
from cxrdraft.exchange.outside_report import IncomingReport, comparable, filled
from cxrdraft.exchange.statuses import is_addendum, is_signed, is_withdrawn
from cxrdraft.site.archive.headings import Headings, open_export

WITHDRAWN = "the report was withdrawn"

_TEXTS = ("report", "findings", "impression")
_CORRECTS = re.compile(r"c$|.*(amend|correct|modif|edit|revis)")
_SECTION = re.compile(r"\b(findings|impression|conclusion)s?\s*:", re.IGNORECASE)
_PERSONAL = re.compile(
    r"(?!exam|proc|study|test|modality).*(name|physician|radiologist|doctor|clinician|provider"
    r"|referr|author|signer|edby|birth|dob|phone|address|mail|mrn|ssn|nhs|patient$)"
)


class ExportedReport(IncomingReport):
    """`fault` says why its rows cannot be taken for a signed report, if not for their status."""

    fault: str = ""


def read_export(
    path: Path, columns: Iterable[str] = (), encoding: str = "utf-8"
) -> Iterator[ExportedReport]:
    """In the order of their first rows. The rows of one study need not be adjacent."""
    headings, rows = open_export(path, columns, encoding)
    for study in _by_study(rows, headings):
        patients = defaultdict(list)
        for row in study:
            patients[comparable(_number(row, headings["patient"]))].append(row)
        lines = [row.get(*headings["line"]) for row in study]
        if len(patients.keys() - {""}) < 2:
            yield _report(study, headings)
        elif all(lines) and len(set(lines)) == len(lines):
            fault = "the lines of this report name different patients"
            yield _report(study, headings).model_copy(update={"fault": fault})
        else:  # an accession that was used twice
            yield from (_report(own, headings) for own in patients.values())


def problem_of(report: IncomingReport) -> str | None:
    """Why a report, from an export or from elsewhere, is left out whatever its films."""
    if isinstance(report, ExportedReport) and report.fault:
        return report.fault
    if not report.signed:
        return WITHDRAWN if report.withdrawn else "the report is not signed"
    return None if report.text else "the report is empty"


def _by_study(rows: Iterable[Row], headings: Headings) -> Iterator[list[Row]]:
    """Sorted in a temporary database, so that no export is too large for the memory."""

    def record(row: Row) -> tuple[str, str]:
        study = [comparable(_number(row, headings["accession"])), row.get(*headings["study_uid"])]
        content = json.dumps([row.file, row.line, row.cells])
        return json.dumps(study) if any(study) else content, content

    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE rows (study, row)")
        database.executemany("INSERT INTO rows VALUES (?, ?)", map(record, rows))
        query = "SELECT min(rowid) OVER (PARTITION BY study), row FROM rows ORDER BY 1, rowid"
        for _, study in groupby(database.execute(query), lambda found: found[0]):
            yield [Row(*json.loads(row)) for _, row in study]


def _number(row: Row, names: Sequence[str]) -> str:
    return cells.identifier(row, names).lstrip("'") if row.get(*names) else ""


def _report(rows: Sequence[Row], headings: Headings) -> ExportedReport:
    personal = (cell for row in rows for name, cell in row.cells.items() if _PERSONAL.match(name))
    report = ExportedReport(
        origin=f"{rows[0].file}, line {rows[0].line}",
        accessions=filled(_number(rows[0], headings["accession"])),
        study_uid=rows[0].get(*headings["study_uid"]),
        patients=filled(*(_number(row, headings["patient"]) for row in rows)),
        personal=filled(*personal),
        text="",
        signed=False,
    )
    notes = _notes(rows, headings)
    signed = []
    for (status, _), lines in notes.items():
        try:
            if is_signed(key(status)):
                signed.append((key(status), _text(lines, headings)))
        except RefusalError:
            fault = f'the status "{status[:40]}" is not known' if status else "the status is empty"
            return report.model_copy(update={"fault": fault})
        except CxrdraftError as error:
            return report.model_copy(update={"fault": str(error).rpartition(": ")[2]})
    withdrawn = not signed and any(is_withdrawn(status) for status, _ in notes)
    outcome = {"text": _latest(signed), "signed": bool(signed), "withdrawn": withdrawn}
    return report.model_copy(update=outcome)


def _notes(rows: Sequence[Row], headings: Headings) -> dict[tuple[str, str], list[Row]]:
    """A study's rows by status and note. A row without a status continues its neighbour."""
    statuses = [row.get(*headings["status"]) for row in rows]
    has_column = any(row.has(*headings["status"]) for row in rows)
    status = next(filter(None, statuses), "") if has_column else "final"
    spellings: dict[str, str] = {}
    notes = defaultdict(list)
    for row, own in zip(rows, statuses, strict=True):
        status = spellings.setdefault(key(own or status), own or status)
        notes[status, row.get(*headings["note"])].append(row)
    return notes


def _text(rows: Sequence[Row], headings: Headings) -> str:
    texts = [name for field in _TEXTS for name in headings[field]]
    row = as_one_row(rows, texts, headings["line"])
    parts = [row.get(*headings["report"])]
    for section in _TEXTS[1:]:
        if (text := row.get(*headings[section])) and text not in parts[0]:
            parts.append(f"{section.upper()}:\n{text}")
    return "\n\n".join(filter(None, parts))


def _latest(notes: Sequence[tuple[str, str]]) -> str:
    """A correction that is a whole report replaces the first. Any other change is an addendum."""
    changes = [note for note in notes if is_addendum(note[0]) or _CORRECTS.match(note[0])]
    report = "\n\n".join(filled(*(note[1] for note in notes if note not in changes)))
    for status, text in changes:
        is_headed = key(text).startswith("addend")
        if report in text or (_CORRECTS.match(status) and _SECTION.search(text) and not is_headed):
            report = text
        elif text:
            report += f"\n\n{text}" if is_headed else f"\n\nADDENDUM:\n{text}"
    return report
