"""The tables that an import leaves: the corpus's manifest, and what could not be joined."""

import csv
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from cxrdraft.corpora.splits import by_arrival

_COLUMNS = (
    *("study", "patient", "date", "scanner", "age", "sex"),
    *("image", "view", "split", "findings", "impression"),
)
# Patients go by their first study, so that a model is judged on people who came later.
_BY_DATE = """
WITH kept AS (SELECT * FROM studies WHERE findings != '' OR impression != ''),
arrivals AS (
    SELECT patient, row_number() OVER (ORDER BY min(date), patient) - 1 AS place,
        count(*) OVER () AS patients
    FROM kept GROUP BY patient
)
SELECT * FROM kept JOIN arrivals USING (patient) ORDER BY date, id
"""
UNJOINED = """
SELECT origin, accession, study_uid, problem FROM reports WHERE problem IS NOT NULL
UNION ALL
SELECT min(path), max(accession), study_uid, 'no report has this study' FROM files
WHERE study_uid != '' AND study_uid NOT IN (SELECT study_uid FROM studies)
    AND study_uid NOT IN (SELECT study_uid FROM reports)
    AND study_uid NOT IN (
        SELECT study_uid FROM files WHERE accession != ''
        AND accession IN (SELECT comparable(accession) FROM reports)
    )
GROUP BY study_uid
UNION ALL
SELECT path, '', '', 'not a DICOM study''s file' FROM files WHERE study_uid = ''
"""


def write_manifest(ledger: sqlite3.Connection, path: Path) -> None:
    """A row for each film, oldest first. The report is in its study's first row."""
    _write(path, _COLUMNS, _film_rows(ledger))


def write_unjoined(ledger: sqlite3.Connection, path: Path) -> None:
    """A row for each report without films, each study without a report, and each stray file."""
    rows = ([_as_text(cell) for cell in row] for row in ledger.execute(UNJOINED))
    _write(path, ("where", "accession", "study_uid", "problem"), rows)


def _film_rows(ledger: sqlite3.Connection) -> Iterator[list[object]]:
    for study in ledger.execute(_BY_DATE):
        facts = [study[name] for name in ("id", *_COLUMNS[1:6])]
        report = [study["findings"], study["impression"]]
        split = by_arrival(study["place"], study["patients"])
        for path, view in json.loads(study["films"]):
            yield [*facts, path, view, split, *map(_as_text, report)]
            report = ["", ""]


def _as_text(cell: str | bytes) -> str:
    """A spreadsheet would run a cell that opens like a formula."""
    text = os.fsdecode(cell)
    return f" {text}" if text.startswith(("=", "+", "-", "@")) else text


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    unfinished = path.with_name(f".{path.name}")
    with unfinished.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)
    unfinished.replace(path)
