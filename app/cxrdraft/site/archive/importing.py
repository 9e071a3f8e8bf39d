"""The whole import: read the reports, join them to films, redact, write the tables."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from tqdm import tqdm

from cxrdraft.corpora.archive import MANIFEST, STAMP, Stamp
from cxrdraft.errors import CxrdraftError
from cxrdraft.exchange.incoming import IncomingReport, comparable
from cxrdraft.exchange.transport.dicomweb import DicomWeb
from cxrdraft.folders import check_replaceable, read_settings
from cxrdraft.site.archive.export import WITHDRAWN, problem_of
from cxrdraft.site.archive.join import Joiner, Policy, wanted_by
from cxrdraft.site.archive.ledger import ledger_folder, open_ledger
from cxrdraft.site.archive.output import UNJOINED, write_manifest, write_unjoined
from cxrdraft.site.archive.pseudonyms import Pseudonyms
from cxrdraft.site.archive.redaction import redacted_sections
from cxrdraft.site.archive.sources import FolderSource, PacsSource


@dataclass(frozen=True)
class Imported:
    """What the corpus holds now, and how often each problem is in the file `unjoined`."""

    studies: int
    patients: int
    undated: int
    problems: dict[str, int]
    unjoined: Path


async def import_archive(
    reports: Iterable[IncomingReport],
    films: Path | DicomWeb,
    out: Path,
    pseudonyms: Pseudonyms,
    policy: Policy,
) -> Imported:
    """Add to the corpus in `out`. A study that is there keeps its films and takes the new text."""
    check_replaceable(out, [STAMP])
    with open_ledger(out) as ledger:
        ledger.create_function("comparable", 1, comparable)
        _list_reports(ledger, reports)
        source = FolderSource(films, ledger) if isinstance(films, Path) else PacsSource(films)
        _claim(ledger, out, Stamp(key=pseudonyms.of("key", "")))
        await Joiner(ledger, source, out, pseudonyms, policy).run()
        _take_back(ledger)
        _redact(ledger)
        unjoined = ledger_folder(out) / "unjoined.csv"
        write_unjoined(ledger, unjoined)
        write_manifest(ledger, out / MANIFEST)
        counts = ledger.execute(
            "SELECT count(*), count(DISTINCT patient), count(*) - count(date) FROM studies "
            "WHERE findings != '' OR impression != ''"
        ).fetchone()
        tally = f"SELECT problem, count(*) FROM ({UNJOINED}) GROUP BY 1 ORDER BY 2 DESC, 1"
        problems = dict(ledger.execute(tally).fetchall())
        return Imported(counts[0], counts[1], counts[2], problems, unjoined)


def _claim(ledger: sqlite3.Connection, out: Path, stamp: Stamp) -> None:
    if not (out / STAMP).exists():
        with ledger:
            ledger.execute("DELETE FROM studies")
        out.mkdir(exist_ok=True)
        (out / STAMP).write_text(stamp.model_dump_json() + "\n")
    elif read_settings(out / STAMP, Stamp) != stamp:
        raise CxrdraftError(f"{out} was imported with another key. Name that one with --key.")
    elif _lost(ledger, out):
        raise CxrdraftError(
            f"{ledger_folder(out)} is gone, so {out} cannot grow. Name a new --out."
        )


def _lost(ledger: sqlite3.Connection, out: Path) -> bool:
    finished = (out / MANIFEST).exists() and any(out.glob("films/*/*"))
    return finished and not ledger.execute("SELECT 1 FROM studies").fetchone()


def _list_reports(ledger: sqlite3.Connection, reports: Iterable[IncomingReport]) -> None:
    def row(report: IncomingReport) -> tuple[str | None, ...]:
        accession, patient = (*report.accessions, "")[0], (*report.patients, "")[0]
        is_named = accession or report.study_uid
        return (
            *(report.origin, accession, report.study_uid, report.text, patient),
            json.dumps([*report.personal, accession, patient]),
            problem_of(report) if is_named else "the row has no accession or UID",
        )

    with ledger:
        ledger.executemany(
            "INSERT INTO reports VALUES (?, ?, ?, ?, ?, ?, NULL, ?)", map(row, reports)
        )


def _take_back(ledger: sqlite3.Connection) -> None:
    """A report that an earlier export gave, and this one withdraws, leaves the corpus."""
    change = (
        "UPDATE studies SET findings = '', impression = '' "
        "WHERE study_uid IN (SELECT study_uid FROM matches WHERE wanted = ?)"
    )
    with ledger:
        for report in ledger.execute("SELECT * FROM reports WHERE problem = ?", (WITHDRAWN,)):
            ledger.execute(change, (wanted_by(report),))


def _redact(ledger: sqlite3.Connection) -> None:
    """A study has several reports where it has several accessions."""
    rows = ledger.execute("SELECT * FROM reports WHERE joined IS NOT NULL ORDER BY joined, rowid")
    with ledger:
        studies = groupby(rows, lambda row: row["joined"])
        for uid, group in tqdm(studies, "redacting", unit=" studies", mininterval=2):
            parts = list(group)
            tags = ledger.execute("SELECT personal FROM studies WHERE study_uid = ?", (uid,))
            personal = [value for row in (*tags, *parts) for value in json.loads(row["personal"])]
            text = "\n".join(dict.fromkeys(row["text"] for row in parts))
            sections = redacted_sections(text, personal)
            ledger.execute(
                "UPDATE studies SET findings = ?, impression = ? WHERE study_uid = ?",
                (sections.get("findings", ""), sections.get("impression", ""), uid),
            )
            if not sections:
                problem = "the report has no findings or impression"
                ledger.execute("UPDATE reports SET problem = ? WHERE joined = ?", (problem, uid))
