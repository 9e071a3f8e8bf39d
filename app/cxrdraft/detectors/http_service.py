"""A detector behind an address: each frontal is POSTed, and the answer is its findings."""

import asyncio
import os
import threading
from collections.abc import Sequence

from cxrdraft.detectors.file import DetectorFile
from cxrdraft.detectors.http_answer import read_answer
from cxrdraft.detectors.interface import Output, Study, UnavailableError
from cxrdraft.detectors.picture import Picture
from cxrdraft.errors import CxrdraftError
from cxrdraft.exchange.transport.peers import Peer, PeerError, deadline
from cxrdraft.findings.outside.answers import Score
from cxrdraft.imaging.header import is_dicom, read_header, text
from cxrdraft.reports.requests import Detection

_SIDE = 1024
_FAILURES = 3  # in a row, after which only one study at a time waits for it


class HttpService:
    """`timeout_seconds` bounds all the requests of one study together."""

    def __init__(self, file: DetectorFile) -> None:
        self._file = file
        self._headers = {"Accept": "application/json"}
        if file.key_variable:
            key = os.environ.get(file.key_variable, "").strip()
            if not (key and key.isascii() and key.isprintable()):
                raise CxrdraftError(f"Set {file.key_variable} to the key of {file.name}.")
            self._headers["Authorization"] = f"Bearer {key}"
        self._peer = Peer(file.name, file.timeout_seconds, ca_file=file.ca_file)
        # Its own loop, since callers are threads, and only a task can be stopped at a deadline.
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="detector", daemon=True).start()
        self._failures = self._waiting = 0

    def detect(self, study: Study) -> Output:
        """If one film fails, so does the study: the others cannot rule out what it shows."""
        views = study.exam.views
        pictures = [
            None
            if self._as_it_came(study.files[view.image])
            else Picture.of(view, study.files[view.image], _SIDE)
            for view in views
        ]
        bodies = [
            (picture.png(_SIDE), "image/png")
            if picture
            else (study.files[view.image], "application/dicom")
            for view, picture in zip(views, pictures, strict=True)
        ]
        answers = asyncio.run_coroutine_threadsafe(self._ask(bodies), self._loop).result()
        scores = []
        for view, picture, found in zip(views, pictures, answers, strict=True):
            for each in found:
                box = picture.to_sent(each.box) if picture and each.box else each.box
                scores.append(Score(each.name, each.probability, each.side, box, view.image))
        return Output(scores)

    def _as_it_came(self, file: bytes) -> bool:
        if not is_dicom(file):
            return False
        if self._file.send == "dicom":
            return True
        if text(read_header(file).dataset, "BurnedInAnnotation").upper() == "YES":
            raise UnavailableError(f"{self._file.name} gets no film that shows its patient's name.")
        return False

    async def _ask(self, bodies: Sequence[tuple[bytes, str]]) -> list[list[Detection]]:
        name = self._file.name
        if self._failures >= _FAILURES and self._waiting:
            raise UnavailableError(f"{name} is not answering.")
        self._waiting += 1
        try:
            async with deadline(name, self._file.timeout_seconds):
                answers = [await self._post(*body) for body in bodies]
        except PeerError as error:
            self._failures += 1
            raise UnavailableError(str(error)) from None
        finally:
            self._waiting -= 1
        self._failures = 0
        return answers

    async def _post(self, body: bytes, media_type: str) -> list[Detection]:
        headers = self._headers | {"Content-Type": media_type}
        answer = await self._peer.request("POST", str(self._file.url), headers, body)
        return read_answer(self._file.name, self._peer.check(answer).body)
