"""From a study's UID or dropped files to a kept draft."""

import asyncio
import hashlib
import uuid
from collections.abc import Sequence
from datetime import date
from itertools import count
from typing import Annotated, Self

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import FileResponse
from pydantic import Field, ValidationError
from pydicom.data import get_testdata_file

from cxrdraft.imaging import Identity
from cxrdraft.reports.report import Report
from cxrdraft.reports.requests import Options
from cxrdraft.reports.value import Value
from cxrdraft.service.api.parameters import StudyParameter
from cxrdraft.service.api.versions import find_version
from cxrdraft.service.auth.callers import require_editor
from cxrdraft.service.dependencies import EngineDep, StoreDep
from cxrdraft.service.http.problems import Problem, invalid
from cxrdraft.service.http.uploads import read_upload
from cxrdraft.service.pacs import Pacs, PacsDep
from cxrdraft.service.page.refused import blank_draft
from cxrdraft.store.drafts import Store
from cxrdraft.store.priors import Prior

router = APIRouter()


class ToOpen(StudyParameter):
    """A `study`, a kept `draft`, or with neither the files of the body."""

    draft: str | None = None
    sample: bool = False


class PriorStudy(Value):
    """The study that a draft was compared with."""

    date: date | None
    text: str | None
    has_films: bool

    @classmethod
    def of(cls, prior: Prior) -> Self:
        """What the page needs of it."""
        return cls(date=prior.date, text=prior.text, has_films=bool(prior.study_uid))


class Opened(Value):
    """The draft whose versions the page then reads. That of dropped files has no `study`."""

    id: str
    study: str | None
    superseded: bool
    prior: PriorStudy | None
    order: Sequence[int] = Field(description="The dropped file that each of its images is.")


@router.post("/open")
async def open_draft(
    request: Request, store: StoreDep, pacs: PacsDep, wanted: Annotated[ToOpen, Query()]
) -> Opened:
    """A study that has a draft is never drafted again, so it opens as it was left."""
    if wanted.draft is not None:
        return await _opened(store, pacs, wanted.draft)
    if wanted.study:
        return await _opened(store, pacs, await _of_study(store, pacs, wanted.study))
    files, order, options = await _dropped(request, store)
    drafted = await pacs.draft(files, options)
    kept = drafted.report, drafted.exam.identity, options, wanted.sample
    return await _opened(store, pacs, await asyncio.to_thread(_keep, store, files, *kept), order)


@router.post("/blank", dependencies=[Depends(require_editor)])
async def open_blank(
    request: Request,
    store: StoreDep,
    pacs: PacsDep,
    engine: EngineDep,
    wanted: Annotated[ToOpen, Query()],
) -> Opened:
    """A report to write by hand, for films that the model refuses."""
    if not (study_uid := wanted.study):
        files, order, options = await _dropped(request, store)
        report, identity = await blank_draft(engine, files, options)
        report_id = await asyncio.to_thread(_keep, store, files, report, identity, options)
        return await _opened(store, pacs, report_id, order)
    for kept in await asyncio.to_thread(store.find, study_uid):
        return await _opened(store, pacs, kept.report.id)
    films = await asyncio.to_thread(store.films, study_uid) or await pacs.pull(study_uid)
    report, identity = await blank_draft(engine, films, Options())
    kept = await asyncio.to_thread(store.keep, report, identity or Identity(study_uid=study_uid))
    return await _opened(store, pacs, kept.report.id)


@router.get("/sample")
def sample() -> FileResponse:
    """A public chest film, which the pydicom-data package installs."""
    path = get_testdata_file("RG1_UNCR.dcm", download=False)
    if not isinstance(path, str):
        raise Problem(404, "no_sample", "The sample film is missing. Install pydicom-data.")
    return FileResponse(path, media_type="application/dicom")


async def _opened(store: Store, pacs: Pacs, report_id: str, order: Sequence[int] = ()) -> Opened:
    stored = await asyncio.to_thread(find_version, store, report_id, 0)
    prior = await pacs.priors.of(report_id)
    return Opened(
        id=report_id,
        study=stored.study_uid,
        superseded=stored.superseded,
        prior=PriorStudy.of(prior) if prior else None,
        order=order,
    )


async def _of_study(store: Store, pacs: Pacs, study_uid: str) -> str:
    for kept in await asyncio.to_thread(store.find, study_uid):
        return kept.report.id
    progress = await asyncio.to_thread(pacs.inbox.progress, study_uid)
    if progress and progress.refusal:
        raise Problem(422, progress.refusal.code, progress.refusal.message)
    pushed = await asyncio.to_thread(store.films, study_uid)
    options = Options()
    drafted = await (
        pacs.draft(pushed, options) if pushed else pacs.draft_pulled(study_uid, options)
    )
    return (await pacs.keep(drafted)).id


async def _dropped(request: Request, store: Store) -> tuple[list[bytes], list[int], Options]:
    """The files in one order, however they were dropped; and where each was in the drop."""
    upload = await read_upload(request)
    try:
        options = Options.model_validate_json(upload.fields.get("options", "{}"))
    except ValidationError as error:
        raise invalid(error.errors()) from None
    order = await asyncio.to_thread(_order, store, upload.files)
    return [upload.files[index] for index in order], order, options


def _order(store: Store, files: Sequence[bytes]) -> list[int]:
    """Earlier releases kept a draft under the order of its drop, and that one is found first."""
    digests, as_dropped = _digests(files), list(range(len(files)))
    kept = store.history.get(_draft_id(digests, 0))
    return (
        as_dropped if kept and kept.report.version else sorted(as_dropped, key=digests.__getitem__)
    )


def _digests(files: Sequence[bytes]) -> list[str]:
    return [hashlib.sha256(file).hexdigest() for file in files]


def _draft_id(digests: Sequence[str], attempt: int) -> str:
    return uuid.uuid5(uuid.NAMESPACE_OID, f"{''.join(digests)}{attempt}").hex


def _keep(
    store: Store,
    files: Sequence[bytes],
    report: Report,
    identity: Identity | None,
    options: Options,
    sample: bool = False,
) -> str:
    """The same files lead to the same id, and so to their edits. The sample starts afresh."""
    digests = _digests(files)
    for attempt in () if sample else count():
        report = report.model_copy(update={"id": _draft_id(digests, attempt)})
        kept = store.history.get(report.id)
        if kept is None or kept.report.version or kept.report.text == report.text:
            break
    store.keep_upload(report, identity, options, practice=sample)
    return report.id
