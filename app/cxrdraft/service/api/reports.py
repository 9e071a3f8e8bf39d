"""Finding kept drafts, and what was done with them."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import PlainTextResponse

from cxrdraft.reports.report import Report
from cxrdraft.service.api.exports import note, refuse_if_superseded
from cxrdraft.service.api.parameters import MEDIA_TYPES, Format, negotiate
from cxrdraft.service.auth.callers import Caller, require_reader
from cxrdraft.service.dependencies import StoreDep
from cxrdraft.service.http.problems import Problem, documented
from cxrdraft.service.pacs import PacsDep
from cxrdraft.store.audit import AuditEntry, AuditQuery, read_audit
from cxrdraft.store.voiding import why_void
from cxrdraft.store.worklist import Worklist, WorklistQuery, read_worklist

router = APIRouter(tags=["kept drafts"], responses=documented(503))


@router.get("/reports", responses=documented(400))
def find_reports(
    store: StoreDep,
    actor: Caller,
    study: Annotated[str | None, Query(description="A Study Instance UID.")] = None,
    accession: str | None = None,
    superseded: Annotated[bool, Query(description="List earlier drafts too.")] = False,
) -> list[Report]:
    """The current draft of each pushed or pulled study that matches."""
    study, accession = (value.strip() or None if value else None for value in (study, accession))
    if study is None and accession is None:
        raise Problem(400, "missing_parameter", "Give `study` or `accession`.")
    found = store.find(study, accession, superseded)
    for kept in found:
        note(store, actor, kept, "json")
    return [kept.report for kept in found]


@router.get(
    "/reports/{report_id}",
    response_model=Report,
    responses={200: {"content": {name: {} for name in MEDIA_TYPES}}, **documented(404)},
)
def get_report(
    request: Request,
    store: StoreDep,
    pacs: PacsDep,
    actor: Caller,
    report_id: str,
    format: Format | None = None,
) -> Response:
    """A kept draft, as the model made it. The Link header leads from a superseded one onwards."""
    kept = store.get(report_id)
    if kept is None:
        raise Problem(
            404, "report_not_found", "No draft with this id is kept. It may have expired."
        )
    form = format or negotiate(request.headers.get("accept", ""))
    if form != "json" and why_void(store.database, report_id):
        refuse_if_superseded(store, kept)
    if form == "json":
        response = Response(kept.report.model_dump_json(), media_type="application/json")
    elif form == "text":
        response = PlainTextResponse(kept.report.text + "\n")
    else:
        response = pacs.render(form, kept.report, kept.identity)
    if kept.superseded:
        for latest in store.find(kept.study_uid):
            response.headers["Link"] = f'<{latest.report.id}>; rel="latest-version"'
    note(store, actor, kept, form)
    return response


@router.get("/worklist")
def worklist(store: StoreDep, query: Annotated[WorklistQuery, Query()]) -> Worklist:
    """The pushed and pulled studies, each as its newest version or its refusal has it."""
    return read_worklist(store.database, query)


@router.get("/audit", dependencies=[Depends(require_reader)])
def audit(store: StoreDep, query: Annotated[AuditQuery, Query()]) -> list[AuditEntry]:
    """Who opened, changed, signed or exported what, newest first."""
    return read_audit(store.database, query)
