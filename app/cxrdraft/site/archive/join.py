"""Finding each report's study, and copying its films."""

import asyncio
import json
import sqlite3
from collections import Counter
from collections.abc import Awaitable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from cxrdraft.errors import CxrdraftError, RefusalError
from cxrdraft.exchange.incoming import comparable
from cxrdraft.exchange.transport.peers import PeerError
from cxrdraft.site.archive.films import ReducedFilm, reduce_study
from cxrdraft.site.archive.pseudonyms import Pseudonyms
from cxrdraft.site.archive.sources import FilmSource, Match, Pace

_OLDEST = 90  # a greater age can identify someone
_FAILURES_IN_A_ROW = 5

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Policy:
    """`rate` is in studies a second; `jobs` of them are in hand at once."""

    rate: float | None = None
    jobs: int = 2
    keep_annotated: bool = False


class _UnjoinedError(Exception):
    """Why one report is left out."""


class Joiner:
    """Gives each report of the ledger a study or a problem. What is done is not done again."""

    def __init__(
        self,
        ledger: sqlite3.Connection,
        source: FilmSource,
        corpus: Path,
        pseudonyms: Pseudonyms,
        policy: Policy,
    ) -> None:
        self._ledger, self._source, self._corpus = ledger, source, corpus
        self._pseudonyms, self._policy = pseudonyms, policy
        self._pace = Pace(policy.rate)
        self._failures = Counter[str]()  # in a row, of the search and of the retrieval

    async def run(self) -> None:
        """Raises CxrdraftError once the PACS keeps failing."""
        total = self._ledger.execute("SELECT count(*) FROM reports").fetchone()[0]
        numbers = iter(tqdm(range(1, total + 1), "joining", unit=" reports", mininterval=2))

        async def work() -> None:
            for number in numbers:
                await self._settle(number)

        try:
            async with asyncio.TaskGroup() as tasks:
                for _ in range(self._policy.jobs):
                    tasks.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _settle(self, number: int) -> None:
        report = self._ledger.execute("SELECT * FROM reports WHERE rowid = ?", (number,)).fetchone()
        if report["problem"]:
            return
        joined = problem = None
        try:
            joined = await self._join(report)
        except _UnjoinedError as error:
            problem = str(error)
        except RefusalError as refusal:
            problem = f"no usable film ({refusal.code})"
        except PeerError as error:
            problem = str(error).rstrip(".")
        with self._ledger:
            change = "UPDATE reports SET joined = ?, problem = ? WHERE rowid = ?"
            self._ledger.execute(change, (joined, problem, number))

    async def _join(self, report: sqlite3.Row) -> str:
        wanted = wanted_by(report)
        query = "SELECT study_uid, patient FROM matches WHERE wanted = ?"
        if known := self._ledger.execute(query, (wanted,)).fetchone():
            matches = [Match(*known)]
            if self._is_copied(matches[0].study_uid):
                return _only(matches, report["patient"]).study_uid
        await self._pace.wait()
        search = self._source.find(report["accession"], report["study_uid"])
        matches = await self._watched("search", wanted, search)
        match = _only(matches, report["patient"])
        if not self._is_copied(match.study_uid):
            files = await self._watched("retrieval", wanted, self._source.fetch(match.study_uid))
            films = await asyncio.to_thread(reduce_study, files, self._policy.keep_annotated)
            self._copy(match.study_uid, films)
        if len(matches) == 1:
            row = wanted, match.study_uid, match.patient
            self._ledger.execute("REPLACE INTO matches VALUES (?, ?, ?)", row)
        return match.study_uid

    async def _watched(self, step: str, wanted: str, request: Awaitable[Answer]) -> Answer:
        """Stops the import when a step keeps failing, even though the other one works.

        A study that failed in an earlier run does not count, so a new run always gets further.
        """
        try:
            answer = await request
        except PeerError as error:
            with self._ledger:
                noted = self._ledger.execute("INSERT OR IGNORE INTO failed VALUES (?)", (wanted,))
            self._failures[step] += noted.rowcount
            if self._failures[step] >= _FAILURES_IN_A_ROW:
                if not await self._still_works(step):
                    raise CxrdraftError(
                        f"The {step} of {_FAILURES_IN_A_ROW} studies in a row failed. {error} "
                        "Run the same command to go on from here."
                    ) from None
                self._failures[step] = 0
            raise
        self._failures[step] = 0
        return answer

    async def _still_works(self, step: str) -> bool:
        """Tried on a study that came before: an archive may have lost only some of its films."""
        query = "SELECT study_uid FROM studies ORDER BY rowid DESC LIMIT 1"
        if not (known := self._ledger.execute(query).fetchone()):
            return False
        source, uid = self._source, known["study_uid"]
        try:
            await (source.find("", uid) if step == "search" else source.fetch(uid))
        except PeerError:
            return False
        return True

    def _is_copied(self, study_uid: str) -> bool:
        query = "SELECT films FROM studies WHERE study_uid = ?"
        row = self._ledger.execute(query, (study_uid,)).fetchone()
        return bool(row) and all((self._corpus / path).is_file() for path, _ in json.loads(row[0]))

    def _copy(self, study_uid: str, films: list[ReducedFilm]) -> None:
        if any(film.identity.study_uid != study_uid for film in films):
            raise _UnjoinedError("the films that came are of another study")
        name = self._pseudonyms.of("study", study_uid)
        listed = []
        for number, film in enumerate(films, 1):
            path = f"films/{name[:2]}/{name}-{number}.png"
            (self._corpus / path).parent.mkdir(parents=True, exist_ok=True)
            (self._corpus / path).write_bytes(film.png)
            listed.append((path, film.facts.projection))
        facts, number_of_patient = films[0].facts, comparable(films[0].identity.patient_id)
        row = (
            study_uid,
            name,
            self._pseudonyms.of("patient", number_of_patient) if number_of_patient else name,
            facts.taken and self._pseudonyms.shifted(facts.taken).isoformat(timespec="minutes"),
            facts.scanner,
            None if facts.age is None else min(int(facts.age), _OLDEST),
            facts.sex,
            json.dumps(listed),
            json.dumps(sorted({value for film in films for value in film.personal})),
        )
        self._ledger.execute("REPLACE INTO studies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, '', '')", row)


def wanted_by(report: sqlite3.Row) -> str:
    """How the ledger names the study that a report asks for."""
    return json.dumps([report["accession"], report["study_uid"]])


def _only(matches: list[Match], patient: str) -> Match:
    """A wrong pair teaches the model something false, so a doubtful one is left out."""
    if not matches:
        raise _UnjoinedError("no film has this accession or UID")
    own = [m for m in matches if not patient or comparable(m.patient) in ("", comparable(patient))]
    if not own:
        raise _UnjoinedError("the films name another patient")
    if len({(match.study_uid, comparable(match.patient)) for match in own}) > 1:
        raise _UnjoinedError("several studies or patients have this accession or UID")
    return own[0]
