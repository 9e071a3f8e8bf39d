"""POST /report and POST /retrieve."""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse

from cxrdraft.exchange import IDENTITY_FIELDS, identity_from_fields
from cxrdraft.reports.report import Report
from cxrdraft.reports.retrieval import Retrieval
from cxrdraft.reports.value import Value
from cxrdraft.service.api.parameters import (
    MEDIA_TYPES,
    ReportParameters,
    RetrieveParameters,
    negotiate,
    with_fields,
)
from cxrdraft.service.dependencies import EngineDep
from cxrdraft.service.engine.drafting import overrules_model
from cxrdraft.service.http.problems import Problem, documented
from cxrdraft.service.http.uploads import Upload, read_upload
from cxrdraft.service.pacs import PacsDep

router = APIRouter(
    tags=["drafting"], responses=documented(400, 404, 408, 409, 413, 415, 502, 503, 504)
)


def _upload(fields: Mapping[str, str]) -> dict[str, Any]:
    """The OpenAPI description of a body that `read_upload` reads, with these text fields."""
    file = {"type": "string", "format": "binary"}
    texts = {
        name: {"type": "string", "description": say, "default": ""} for name, say in fields.items()
    }
    form = {"type": "object", "properties": {"file": {"type": "array", "items": file}, **texts}}
    content = {
        "multipart/form-data": {"schema": form},
        "application/octet-stream": {"schema": file},
    }
    about = "One DICOM, PNG, JPEG or TIFF file, or the images of one study as parts."
    return {"requestBody": {"description": about, "content": content}}


@router.post(
    "/report",
    response_model=Report,
    responses={200: {"content": {media_type: {} for media_type in MEDIA_TYPES}}},
    openapi_extra=_upload({"indication": "as given", "comparison": "as given", **IDENTITY_FIELDS}),
)
async def report(
    request: Request, pacs: PacsDep, query: Annotated[ReportParameters, Query()]
) -> Response:
    """Draft the report of one study."""
    upload = await read_upload(request, allow_empty=True)
    asked = with_fields(query, upload.fields)
    options = asked.options()
    form = asked.format or negotiate(request.headers.get("accept", ""))
    fields = {**request.query_params, **upload.fields}
    if study := _pulled(upload, asked.study):
        drafted = await pacs.draft_pulled(study, options)
    else:
        drafted = await pacs.draft(upload.files, options, fields)
    is_current = asked.study and not overrules_model(options)
    draft = await pacs.keep(drafted) if is_current else drafted.report
    if form == "json":
        return _json(draft)
    if form == "text":
        return PlainTextResponse(draft.text + "\n")
    identity = identity_from_fields(fields, drafted.exam.identity)
    return await run_in_threadpool(pacs.render, form, draft, identity)


@router.post("/retrieve", response_model=Retrieval, openapi_extra=_upload({}))
async def retrieve(
    request: Request,
    engine: EngineDep,
    pacs: PacsDep,
    query: Annotated[RetrieveParameters, Query()],
) -> Response:
    """List the bank's best sentences for each patch, zone or finding, or for the whole image."""
    upload = await read_upload(request, allow_empty=True)
    asked = with_fields(query, upload.fields)
    study = _pulled(upload, asked.study)
    files = await pacs.pull(study) if study else upload.files
    retrieval = await engine.retrieve(files, asked)
    return await run_in_threadpool(_json, retrieval)  # by patch, it runs to megabytes


def _pulled(upload: Upload, study: str | None) -> str | None:
    """The study to pull. A request has either that or images."""
    if study is None:
        upload.require_files()
    elif upload.files:
        raise Problem(400, "ambiguous_input", "Send either `study` or images, not both.")
    return study


def _json(value: Value) -> Response:
    return Response(value.model_dump_json(), media_type="application/json")
