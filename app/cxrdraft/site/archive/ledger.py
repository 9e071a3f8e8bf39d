"""What an import has done so far. It is on disk, so that memory stays flat and a run resumes.

It holds identifiers, and so lies beside the corpus and not in it.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from cxrdraft.errors import CxrdraftError

_FORMAT = 1
_SCHEMA = f"""
PRAGMA user_version = {_FORMAT};
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA temp_store = FILE;

CREATE TABLE IF NOT EXISTS files (path PRIMARY KEY, stamp, run, study_uid, accession, patient);
CREATE INDEX IF NOT EXISTS files_by_study ON files (study_uid);
CREATE INDEX IF NOT EXISTS files_by_accession ON files (accession);

-- The study that each accession and UID of an export led to.
CREATE TABLE IF NOT EXISTS matches (wanted PRIMARY KEY, study_uid, patient);
-- Those that the PACS failed to give, in any run.
CREATE TABLE IF NOT EXISTS failed (wanted PRIMARY KEY);
-- Those whose films are in the corpus. `id`, `patient` and `date` are as the corpus has them.
CREATE TABLE IF NOT EXISTS studies (
    study_uid PRIMARY KEY, id, patient, date, scanner, age, sex, films, personal,
    findings, impression
);

-- Of this run alone.
DROP TABLE IF EXISTS reports;
CREATE TABLE reports (origin, accession, study_uid, text, patient, personal, joined, problem);
CREATE INDEX reports_by_study ON reports (joined);
"""


def ledger_folder(corpus: Path) -> Path:
    """The folder that is private to the import of this corpus."""
    return Path(f"{corpus.resolve()}.import")


@contextmanager
def open_ledger(corpus: Path) -> Iterator[sqlite3.Connection]:
    """For one import at a time."""
    folder = ledger_folder(corpus)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(timeout=0)
    except Timeout:
        raise CxrdraftError(f"Another import is writing {corpus}. Wait for it to end.") from None
    with lock, closing(sqlite3.connect(folder / "ledger.sqlite")) as database:
        database.row_factory = sqlite3.Row
        try:
            if database.execute("PRAGMA user_version").fetchone()[0] > _FORMAT:
                raise CxrdraftError(f"{folder} is of an unknown format. Upgrade cxrdraft.")
            database.executescript(_SCHEMA)
            yield database
        except sqlite3.DatabaseError as error:
            raise CxrdraftError(f"{folder} cannot be used: {error}.") from None
