"""Where an archive's films are: in a tree of files, or in a PACS."""

import asyncio
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from tqdm import tqdm

from cxrdraft.errors import CxrdraftError, RefusalError
from cxrdraft.exchange.incoming import comparable
from cxrdraft.exchange.transport.dicomweb import DicomWeb
from cxrdraft.exchange.transport.peers import PeerError
from cxrdraft.exchange.uids import is_uid
from cxrdraft.imaging import Identity, limits, read_identity
from cxrdraft.imaging.header import is_dicom, read_header, text
from cxrdraft.imaging.tags import identity_of

_HEADER_BYTES = 1 << 16
_RADIOGRAPHS = {"CR", "DX", "DR", "RG", "RF", "OT", "SC"}


@dataclass(frozen=True, repr=False)
class Match:
    """A study that has the accession or the UID that was asked for."""

    study_uid: str
    patient: str


class FilmSource(Protocol):
    """Both methods may raise PeerError."""

    async def find(self, accession: str, study_uid: str) -> list[Match]:
        """The studies with this UID or, if there are none, with this accession."""

    async def fetch(self, study_uid: str) -> Iterable[bytes]:
        """A study's files."""


class FolderSource:
    """DICOM files under any names. Their headers are listed in `database`, and read only once."""

    def __init__(self, root: Path, database: sqlite3.Connection) -> None:
        if not root.is_dir():
            raise CxrdraftError(f"{root} is not a folder.")
        self._database = database
        run = time.time_ns()
        entries = tqdm(_walk(root.resolve()), "reading headers", unit=" files", mininterval=2)
        for count, entry in enumerate(entries):
            path, status = os.fsencode(entry.path), entry.stat()
            stamp = f"{status.st_size} {status.st_mtime_ns}"
            unchanged = "UPDATE files SET run = ? WHERE path = ? AND stamp = ?"
            if not database.execute(unchanged, (run, path, stamp)).rowcount:
                whose = _identity(Path(entry.path)) or Identity()
                known = whose.study_uid, comparable(whose.accession), whose.patient_id
                database.execute(
                    "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", (path, stamp, run, *known)
                )
            if count % 1000 == 0:
                database.commit()
        database.execute("DELETE FROM files WHERE run != ?", (run,))
        database.commit()
        if not database.execute("SELECT 1 FROM files WHERE study_uid != ''").fetchone():
            raise CxrdraftError(f"{root} holds no DICOM file. Unpack any zip files in it first.")

    async def find(self, accession: str, study_uid: str) -> list[Match]:
        """By the headers."""
        for column, value in (("study_uid", study_uid), ("accession", comparable(accession))):
            query = (
                "SELECT DISTINCT study_uid, patient FROM files "
                f"WHERE {column} = ? AND study_uid != ''"
            )
            if value and (rows := self._database.execute(query, (value,)).fetchall()):
                return [Match(*row) for row in rows]
        return []

    async def fetch(self, study_uid: str) -> Iterable[bytes]:
        """One at a time."""
        query = "SELECT path FROM files WHERE study_uid = ? ORDER BY path"
        paths = [Path(os.fsdecode(path)) for (path,) in self._database.execute(query, (study_uid,))]
        return map(_read, paths)


class PacsSource:
    """Studies by QIDO-RS and WADO-RS."""

    def __init__(self, archive: DicomWeb) -> None:
        self._archive = archive

    async def find(self, accession: str, study_uid: str) -> list[Match]:
        """Only exact matches count, and none that the PACS knows to hold no radiograph."""
        uid = study_uid if is_uid(study_uid) else ""
        for keyword, value in (("StudyInstanceUID", uid), ("AccessionNumber", accession)):
            if not value or set(value) & set("*?\\"):
                continue
            studies = await self._archive.search_studies(**{keyword: value})
            exact = [s for s in studies if comparable(text(s, keyword)) == comparable(value)]
            if matches := [
                Match(text(study, "StudyInstanceUID"), text(study, "PatientID"))
                for study in exact
                if _may_hold_radiographs(text(study, "ModalitiesInStudy"))
            ]:
                return matches
        return []

    async def fetch(self, study_uid: str) -> Iterable[bytes]:
        """All of them, or an error."""
        retrieved = await self._archive.retrieve(study_uid, limits.MAX_STUDY_BYTES)
        if not (retrieved.files and retrieved.complete):
            raise PeerError("The PACS did not send all of the study.")
        return [file for file in retrieved.files if is_dicom(file)]


class Pace:
    """Lets `rate` callers pass each second, or any number if that is None."""

    def __init__(self, rate: float | None) -> None:
        self._interval = 1 / rate if rate else 0
        self._next = 0.0

    async def wait(self) -> None:
        """Until it is the caller's turn."""
        now = time.monotonic()
        turn = max(now, self._next)
        self._next = turn + self._interval
        await asyncio.sleep(turn - now)


def _may_hold_radiographs(modalities: str) -> bool:
    return not modalities or not _RADIOGRAPHS.isdisjoint(modalities.upper().split("\\"))


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[os.DirEntry[str]]:
    """Unlike os.walk, this never holds a folder's listing. A link to a parent is not followed."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_file():
                yield entry
            elif entry.is_dir() and (inner := Path(entry.path).resolve()) not in (folder, *above):
                yield from _walk(inner, (folder, *above))


def _identity(path: Path) -> Identity | None:
    """From the file's beginning, if the header ends there."""
    with path.open("rb") as file:
        start = file.read(_HEADER_BYTES)
    if not is_dicom(start):
        return None
    with suppress(RefusalError):
        if (header := read_header(start)).pixel_length is not None:
            return identity_of(header.dataset)
    return read_identity(_read(path))


def _read(path: Path) -> bytes:
    with path.open("rb") as file:  # one byte over the limit is enough to have it refused
        return file.read(min(path.stat().st_size, limits.MAX_FILE_BYTES + 1))
