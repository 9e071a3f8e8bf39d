"""From a study's UID or dropped files to a kept draft, and the findings that a reader can add."""

import asyncio
import hashlib
import uuid
from collections.abc import Sequence
from datetime import date
from itertools import count
from typing import Annotated, Self, get_args

from fastapi import APIRouter, Query, Request
from fastapi.responses import FileResponse
from pydantic import ValidationError
from pydicom.data import get_testdata_file

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.findings.names import identify
from cxrdraft.reports.finding import Change, Level, Side, Size
from cxrdraft.reports.requests import Options
from cxrdraft.reports.value import Value
from cxrdraft.service.api.parameters import StudyParameter
from cxrdraft.service.api.versions import find_version
from cxrdraft.service.dependencies import StoreDep
from cxrdraft.service.engine.drafting import Drafted
from cxrdraft.service.http.problems import Problem, invalid
from cxrdraft.service.http.uploads import read_upload
from cxrdraft.service.pacs import Pacs, PacsDep
from cxrdraft.store.drafts import Store
from cxrdraft.store.priors import Prior

router = APIRouter()


class Wanted(StudyParameter):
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
    was_signed: bool
    prior: PriorStudy | None


class Entry(Value):
    """A finding: its name, the other words for it, and the values that each detail can take."""

    words: str
    phrases: Sequence[str]
    details: dict[str, Sequence[str]]


@router.post("/open")
async def open_draft(
    request: Request, store: StoreDep, pacs: PacsDep, wanted: Annotated[Wanted, Query()]
) -> Opened:
    """A study that has a draft is never drafted again, so it opens as it was left."""
    if wanted.draft is not None:
        report_id = wanted.draft
    elif wanted.study:
        report_id = await _of_study(store, pacs, wanted.study)
    else:
        report_id = await _of_files(request, store, pacs, wanted.sample)
    stored = await asyncio.to_thread(find_version, store, report_id, 0)
    saved = await asyncio.to_thread(store.history.saved, report_id)
    prior = await pacs.priors.of(report_id)
    return Opened(
        id=report_id,
        study=stored.study_uid,
        superseded=stored.superseded,
        was_signed=any(version.status != "draft" for version in saved),
        prior=PriorStudy.of(prior) if prior else None,
    )


@router.get("/catalogue")
def catalogue() -> dict[str, Entry]:
    """Every finding that `settled` takes."""
    return {
        name: Entry(
            words=facts.words,
            phrases=[*facts.phrases, *(p for phrases in facts.terms.values() for p in phrases)],
            details={
                "side": get_args(Side) if facts.has_side else (),
                "level": get_args(Level) if facts.has_level else (),
                "size": get_args(Size) if facts.has_size else (),
                "kind": facts.kinds,
                "change": get_args(Change),
            },
        )
        for name, facts in CATALOGUE.items()
        if identify(name)
    }


@router.get("/sample")
def sample() -> FileResponse:
    """A public chest film, which the pydicom-data package installs."""
    path = get_testdata_file("RG1_UNCR.dcm", download=False)
    if not isinstance(path, str):
        raise Problem(404, "no_sample", "The sample film is missing. Install pydicom-data.")
    return FileResponse(path, media_type="application/dicom")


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


async def _of_files(request: Request, store: Store, pacs: Pacs, sample: bool) -> str:
    upload = await read_upload(request)
    try:
        options = Options.model_validate_json(upload.fields.get("options", "{}"))
    except ValidationError as error:
        raise invalid(error.errors()) from None
    drafted = await pacs.draft(upload.files, options)
    return await asyncio.to_thread(_keep, store, upload.files, drafted, options, sample)


def _keep(
    store: Store, files: Sequence[bytes], drafted: Drafted, options: Options, sample: bool
) -> str:
    """The same files lead to the same id, and so to their edits. The sample starts afresh."""
    report = drafted.report
    digest = "".join(hashlib.sha256(file).hexdigest() for file in files)
    for attempt in () if sample else count():
        report = report.model_copy(
            update={"id": uuid.uuid5(uuid.NAMESPACE_OID, f"{digest}{attempt}").hex}
        )
        kept = store.history.get(report.id)
        if kept is None or kept.report.version or kept.report.text == report.text:
            break
    store.keep_upload(report, drafted.exam.identity, options, practice=sample)
    return report.id
