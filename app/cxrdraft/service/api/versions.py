"""Reading the versions of a kept draft."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import Field

from cxrdraft.reports.value import Value
from cxrdraft.reports.version import ReportVersion
from cxrdraft.service.api.exports import (
    OpenedVersion,
    exported,
    note,
    opened,
    refuse_if_superseded,
)
from cxrdraft.service.api.parameters import MEDIA_TYPES, Format, negotiate
from cxrdraft.service.auth.callers import Caller
from cxrdraft.service.dependencies import StoreDep
from cxrdraft.service.http.problems import Problem, documented
from cxrdraft.store.drafts import Store
from cxrdraft.store.stored import StoredVersion

router = APIRouter(prefix="/reports/{report_id}", tags=["signing"], responses=documented(404, 503))

_ANY_FORMAT: dict[str, Any] = {
    "response_model": OpenedVersion,
    "responses": {200: {"content": {name: {} for name in MEDIA_TYPES}}, **documented(400, 409)},
}
NUMBERS = 2**31


class VersionQuery(Value):
    """How to give a version."""

    format: Format | None = Field(None, description="Overrules `Accept`. The default is json.")
    notices: bool = Field(True, description="`false` leaves them out of `text`, for pasting.")


Asked = Annotated[VersionQuery, Query()]


@router.get("/current", **_ANY_FORMAT)
def current(
    request: Request, store: StoreDep, actor: Caller, report_id: str, asked: Asked
) -> Response:
    """The newest version. Its ETag is the If-Match of the next save."""
    return _read(request, store, actor, find_version(store, report_id), asked)


@router.get("/versions/{number}", **_ANY_FORMAT)
def one_version(
    request: Request,
    store: StoreDep,
    actor: Caller,
    report_id: str,
    number: Annotated[int, Path(ge=0, lt=NUMBERS)],
    asked: Asked,
) -> Response:
    """One version. 0 is the model's draft."""
    return _read(request, store, actor, find_version(store, report_id, number), asked)


@router.get("/versions")
def all_versions(store: StoreDep, actor: Caller, report_id: str) -> list[ReportVersion]:
    """Every version, oldest first."""
    first = find_version(store, report_id, 0)
    note(store, actor, first, "json")
    return [first.report, *store.history.saved(report_id)]


def find_version(store: Store, report_id: str, number: int | None = None) -> StoredVersion:
    """By default the newest."""
    if (found := store.history.get(report_id, number)) is None:
        detail = "No such draft or version is kept. It may have expired."
        raise Problem(404, "report_not_found", detail)
    return found


def _read(
    request: Request, store: Store, actor: Caller, stored: StoredVersion, asked: VersionQuery
) -> Response:
    format = asked.format or negotiate(request.headers.get("accept", ""))
    if format == "json":
        response = opened(store, stored)
    else:
        refuse_if_superseded(store, stored)
        response = exported(request, stored, format, asked.notices)
    note(store, actor, stored, format)
    return response
