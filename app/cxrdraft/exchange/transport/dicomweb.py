"""A DICOMweb client for one PACS: QIDO-RS to search, WADO-RS to read, STOW-RS to store."""

import asyncio
import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, urlencode

from pydicom import Dataset
from python_multipart.multipart import parse_options_header

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.transport.acknowledgements import check_stow
from cxrdraft.exchange.transport.peers import Answer, Peer, PeerError, deadline
from cxrdraft.exchange.uids import is_uid

_DICOM_PARTS = 'multipart/related; type="application/dicom"'
_DICOM_JSON = "application/dicom+json"
_PAGE = 100
_MAX_MATCHES = 10_000
_MAX_PAGE_BYTES = 16 * 1024 * 1024
_UNKNOWN = (404, 410)
# How archives that serve only series answer a request for a whole study.
_NO_SUCH_SERVICE = (400, 403, 404, 405, 406, 501)
# What a search need not return unless it is asked to.
# Study Time, Modalities in Study, Study Description, and who the patient is.
_STUDY_FIELDS = ("00080030", "00080061", "00081030", "00100021", "00100024", "00100030", "00100040")
_SERIES_FIELDS = ("00180015", "0008103E", "00080070")  # Body Part, Description, Manufacturer


@dataclass(frozen=True)
class Retrieved:
    """Part 10 files, as the PACS stores them. It left some out unless they are `complete`."""

    files: list[bytes] = field(repr=False)
    complete: bool = True


class DicomWeb:
    """The PACS whose DICOMweb root is `url`. Every method raises PeerError if it fails."""

    def __init__(self, url: str, peer: Peer) -> None:
        self._studies = f"{url.rstrip('/')}/studies"
        self._peer = peer

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._peer.aclose()

    async def search_studies(self, **keys: str) -> list[Dataset]:
        """The studies that match DICOM keywords. A PACS may match loosely: check what returns."""
        return await self._search(self._studies, keys, _STUDY_FIELDS)

    async def search_series(self, study_uid: str) -> list[Dataset]:
        """The series of a study."""
        found = await self._search(f"{self._address(study_uid)}/series", {}, _SERIES_FIELDS)
        return [series for series in found if is_uid(str(series.get("SeriesInstanceUID")))]

    async def retrieve(
        self, study_uid: str, max_bytes: int, series_uid: str | None = None
    ) -> Retrieved:
        """A study or one of its series; no files if it is unknown. Refuses over `max_bytes`."""
        async with deadline(self._peer.name, self._peer.timeout):
            answer = await self._fetch(self._address(study_uid, series_uid), max_bytes)
            unserved = series_uid is None and answer.status in _NO_SUCH_SERVICE
            if unserved and (by_series := await self._retrieve_by_series(study_uid, max_bytes)):
                return by_series
        return await self._unpack(answer)

    async def store(self, file: bytes) -> None:
        """Store one Part 10 file. Returns only if the PACS has it, be it from an earlier try."""
        boundary = secrets.token_hex(16)
        head = f"--{boundary}\r\nContent-Type: application/dicom\r\n\r\n"
        body = head.encode() + file + f"\r\n--{boundary}--\r\n".encode()
        headers = {"Content-Type": f"{_DICOM_PARTS}; boundary={boundary}", "Accept": _DICOM_JSON}
        check_stow(self._peer, await self._peer.request("POST", self._studies, headers, body))

    def _address(self, study_uid: str, series_uid: str | None = None) -> str:
        if not (is_uid(study_uid) and (series_uid is None or is_uid(series_uid))):
            detail = "`study` must be a Study Instance UID: at most 64 digits and single dots."
            raise RefusalError("invalid_study_uid", detail)
        return f"{self._studies}/{study_uid}" + (f"/series/{series_uid}" if series_uid else "")

    async def _search(
        self, url: str, keys: Mapping[str, str], fields: tuple[str, ...]
    ) -> list[Dataset]:
        found: list[Dataset] = []
        previous = None
        while len(found) < _MAX_MATCHES:
            query = {**keys, "includefield": fields, "limit": _PAGE, "offset": len(found)}
            address = f"{url}?{urlencode(query, doseq=True, quote_via=quote)}"
            answer = await self._peer.request(
                "GET", address, {"Accept": _DICOM_JSON}, max_bytes=_MAX_PAGE_BYTES
            )
            # A PACS that knows no `offset` sends its first page again.
            if (answer.status in _UNKNOWN and url != self._studies) or answer.body == previous:
                return found
            page = self._matches(self._peer.check(answer))
            found += page
            # A PACS whose own limit is lower says that there is more in a Warning.
            if not page or (len(page) < _PAGE and "warning" not in answer.headers):
                return found
            previous = answer.body
        raise PeerError(f"{self._peer.name} found over {_MAX_MATCHES} matches.", lasting=True)

    def _matches(self, answer: Answer) -> list[Dataset]:
        try:
            matches = json.loads(answer.body or b"[]")
            return [Dataset.from_json(match) for match in matches]
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
            message = f"{self._peer.name} did not answer a search in DICOM JSON. Check its address."
            raise PeerError(message, answer.status) from None

    async def _retrieve_by_series(self, study_uid: str, max_bytes: int) -> Retrieved | None:
        files: list[bytes] = []
        complete = True
        for series in await self.search_series(study_uid):
            address = self._address(study_uid, series.SeriesInstanceUID)
            part = await self._unpack(await self._fetch(address, max_bytes, sum(map(len, files))))
            files += part.files
            complete = complete and part.complete and bool(part.files)
        return Retrieved(files, complete) if files else None

    async def _fetch(self, url: str, max_bytes: int, spent: int = 0) -> Answer:
        headers = {"Accept": f"{_DICOM_PARTS}; transfer-syntax=*"}
        answer = await self._peer.request("GET", url, headers, max_bytes=max_bytes - spent)
        if answer.succeeded and spent + len(answer.body) > max_bytes:
            detail = f"The study is over {max_bytes >> 20} MiB. Is it a chest X-ray?"
            raise RefusalError("too_large", detail)
        return answer

    async def _unpack(self, answer: Answer) -> Retrieved:
        if answer.status in _UNKNOWN or not self._peer.check(answer).body:
            return Retrieved([])
        boundary = parse_options_header(answer.headers.get("content-type"))[1].get(b"boundary")
        files = await asyncio.to_thread(_parts, answer.body, boundary) if boundary else None
        if files is None:
            message = f"{self._peer.name} did not answer with whole DICOM files. Check its address."
            raise PeerError(message, answer.status)
        return Retrieved(files, complete=answer.status != 206)


def _parts(body: bytes, boundary: bytes) -> list[bytes] | None:
    """The contents of a multipart body; None if it ends before its closing boundary."""
    _, *parts = (b"\r\n" + body).split(b"\r\n--" + boundary)
    if not parts or not parts.pop().startswith(b"--"):
        return None
    return [part.partition(b"\r\n\r\n")[2] for part in parts]
