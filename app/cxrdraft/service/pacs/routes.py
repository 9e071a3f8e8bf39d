"""STOW-RS, and how far a pushed study has come."""

import asyncio
from typing import Any

from fastapi import APIRouter, Request, Response
from python_multipart.multipart import parse_options_header

from cxrdraft.exchange.uids import is_uid
from cxrdraft.service.http.problems import Problem, documented
from cxrdraft.service.http.uploads import read_upload
from cxrdraft.service.pacs import stow
from cxrdraft.service.pacs.link import Pacs, PacsDep
from cxrdraft.store.progress import Progress

_RECEIPT: dict[str, Any] = {"application/dicom+json": {}, "application/dicom+xml": {}}
_STOW: dict[str, Any] = {
    "response_class": Response,
    "responses": {
        200: {"description": "Every object was taken.", "content": _RECEIPT},
        202: {"description": "Some were taken.", "content": _RECEIPT},
        409: {"description": "None was taken.", "content": _RECEIPT},
        **documented(400, 408, 413, 415),
    },
    "openapi_extra": {
        "requestBody": {
            "content": {"multipart/related": {"schema": {"type": "string", "format": "binary"}}}
        }
    },
}

router = APIRouter(tags=["pacs"], responses=documented(503))


async def refuse_if_silent(pacs: PacsDep) -> None:
    """Guards each route that would show a draft."""
    if pacs.settings.silent:
        detail = "This service runs silently: it drafts what the PACS pushes, and shows nothing."
        raise Problem(403, "silent_mode", detail)


@router.post("/dicomweb/studies", **_STOW)
async def store_instances(request: Request, pacs: PacsDep) -> Response:
    """STOW-RS. The answer comes once the images are on disk; their draft follows."""
    return await _store(request, pacs, None)


@router.post("/dicomweb/studies/{study}", **_STOW)
async def store_instances_of_study(request: Request, pacs: PacsDep, study: str) -> Response:
    """STOW-RS that takes only the objects of one study."""
    if not is_uid(study):
        raise Problem(400, "invalid_study_uid", "The path must end in a Study Instance UID.")
    return await _store(request, pacs, study)


@router.get("/inbox/{study}", responses=documented(404))
def progress(pacs: PacsDep, study: str) -> Progress:
    """How far a pushed study has come, and what holds it up."""
    if is_uid(study) and (found := pacs.inbox.progress(study)):
        return found
    raise Problem(404, "study_not_found", "No radiograph of this study was pushed, or it expired.")


async def _store(request: Request, pacs: Pacs, study: str | None) -> Response:
    media_type, options = parse_options_header(request.headers.get("content-type"))
    if any(kind in options.get(b"type", media_type).lower() for kind in (b"json", b"xml")):
        detail = 'Send DICOM files, as multipart/related; type="application/dicom".'
        raise Problem(415, "unsupported_format", detail)
    upload = await read_upload(request)
    outcomes = await asyncio.to_thread(stow.take, pacs.inbox, upload.files, study)
    return stow.receipt(outcomes, request.headers.get("accept", ""))
