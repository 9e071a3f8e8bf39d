"""A study's radiographs, from the inbox or from the PACS. A withdrawn one is never among them."""

import asyncio
from contextlib import suppress

from cxrdraft.detectors.panel import Panel
from cxrdraft.errors import RefusalError
from cxrdraft.exchange.transport.dicomweb import DicomWeb, Retrieved
from cxrdraft.exchange.transport.peers import PeerError
from cxrdraft.imaging import Identity
from cxrdraft.imaging.limits import MAX_STUDY_BYTES
from cxrdraft.service.http.problems import Problem
from cxrdraft.service.pacs.intake import identify
from cxrdraft.store.database import StoreUnavailableError
from cxrdraft.store.detections import keep_detections, read_detections
from cxrdraft.store.drafts import Store, StoredDraft
from cxrdraft.store.withdrawal import all_withdrawn, withdraw

_PULLS = 4
_READ_SECONDS = 5
_SETTLE_SECONDS = 30  # for the pull's own draft, after which another is seldom needed


class Films:
    """Each method raises the Problem that a route answers with."""

    def __init__(self, store: Store, archive: DicomWeb | None, detectors: Panel) -> None:
        self._store = store
        self._detectors = detectors
        self._archive = archive
        self._pulls = asyncio.Semaphore(_PULLS)

    async def pull(self, study_uid: str) -> Retrieved:
        """From the PACS, in the order that a push has."""
        if self._archive is None:
            detail = "No PACS is configured. Set CXRDRAFT_PACS_URL, or send the images."
            raise Problem(400, "no_pacs", detail)
        try:
            async with self._pulls:
                retrieved = await self._archive.retrieve(study_uid, MAX_STUDY_BYTES)
        except PeerError as error:
            raise Problem(502, "pacs_failed", str(error)) from None
        if not retrieved.files:
            raise Problem(404, "study_not_found", "The PACS has no study with this UID.")
        files = await asyncio.to_thread(self._radiographs, study_uid, retrieved.files)
        return Retrieved(files, retrieved.complete)

    async def of_study(self, study_uid: str) -> list[bytes]:
        """Those that were pushed, or else the PACS's; none if there is no PACS."""
        pushed = await asyncio.to_thread(self._store.films, study_uid)
        return pushed if pushed or not self._archive else (await self.pull(study_uid)).files

    async def of_draft(self, kept: StoredDraft) -> list[bytes]:
        """One for each of `kept.report.study.images`. An unused one that is gone is empty."""
        images = kept.report.study.images
        if study_uid := kept.report.study.study_uid:
            found = await asyncio.to_thread(lambda: _by_uid(self._store.films(study_uid)))
            needed = {image.sop_uid for image in images if image.used}
            if self._archive and not found.keys() >= needed:
                found |= await asyncio.to_thread(_by_uid, (await self.pull(study_uid)).files)
            if found.keys() >= needed:
                return [found.get(image.sop_uid, b"") for image in images]
        raise Problem(404, "images_gone", "The images of this draft are no longer at hand.")

    async def results(self, identity: Identity | None) -> list[bytes]:
        """The SRs of vendors' detectors that were pushed or pulled, if the database answers."""
        if identity and identity.study_uid and self._detectors.has_vendors:
            with suppress(StoreUnavailableError, TimeoutError):
                reading = asyncio.to_thread(
                    read_detections, self._store.database, identity.study_uid
                )
                return await asyncio.wait_for(reading, _READ_SECONDS)
        return []

    def _radiographs(self, study_uid: str, files: list[bytes]) -> list[bytes]:
        arrivals = [arrival for data in files if (arrival := identify(data))]
        if not arrivals or any(arrival.study_uid != study_uid for arrival in arrivals):
            detail = "The PACS did not answer with the study that was asked for. Check its address."
            raise Problem(502, "pacs_failed", detail)
        # An archive that does not act on rejection notes returns them beside their images.
        withdrawn = {uid for arrival in arrivals for uid in arrival.withdraws}
        with suppress(StoreUnavailableError):  # a draft that is not kept needs no database
            withdrawn = withdraw(self._store.database, study_uid, withdrawn)
        if results := {
            a.instance.sop_uid: a.data for a in arrivals if self._detectors.reads(a.data)
        }:
            with suppress(StoreUnavailableError, RefusalError):
                keep_detections(self._store.database, study_uid, results, _SETTLE_SECONDS)
        films = {a.instance.sop_uid: a.data for a in arrivals if a.may_be_radiograph}
        if films and withdrawn >= films.keys():
            raise all_withdrawn()
        # With no radiograph, the drafter is left to say what the study is instead.
        return [films[uid] for uid in sorted(films.keys() - withdrawn)] or [arrivals[0].data]


def _by_uid(files: list[bytes]) -> dict[str | None, bytes]:
    return {found.instance.sop_uid: data for data in files if (found := identify(data))}
