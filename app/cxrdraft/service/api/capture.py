"""Sending the PACS a picture of the findings, on request."""

import asyncio

from fastapi import APIRouter

from cxrdraft.exchange.dicom.capture import capture_uid, secondary_capture
from cxrdraft.exchange.document import Document
from cxrdraft.exchange.transport.peers import PeerError
from cxrdraft.reports.value import Value
from cxrdraft.service.api.exports import note, refuse_if_superseded
from cxrdraft.service.api.versions import find_version
from cxrdraft.service.auth.callers import Caller
from cxrdraft.service.dependencies import StoreDep
from cxrdraft.service.http.problems import Problem, documented
from cxrdraft.service.pacs import PacsDep

router = APIRouter(tags=["signing"], responses=documented(400, 404, 409, 502, 503))


class Captured(Value):
    """The object that the PACS has taken."""

    sop_uid: str


@router.post("/reports/{report_id}/capture", status_code=201)
async def capture(store: StoreDep, pacs: PacsDep, actor: Caller, report_id: str) -> Captured:
    """Store a Secondary Capture of the newest version in the PACS. A repeat stores nothing new."""
    stored = await asyncio.to_thread(find_version, store, report_id)
    if pacs.archive is None:
        raise Problem(400, "no_pacs", "No PACS is configured. Set CXRDRAFT_PACS_URL.")
    if stored.study_uid is None:
        raise Problem(400, "no_pacs", "These files were uploaded, and have no study in the PACS.")
    await asyncio.to_thread(refuse_if_superseded, store, stored)
    stored = await asyncio.to_thread(store.history.as_signed, stored)
    document = Document.of(stored.report, stored.identity, stored.predecessor)
    file = await asyncio.to_thread(secondary_capture, document, await pacs.films(stored))
    try:
        await pacs.archive.store(file)
    except PeerError as error:
        raise Problem(502, "pacs_failed", str(error)) from None
    await asyncio.to_thread(note, store, actor, stored, "capture")
    return Captured(sop_uid=capture_uid(document))
