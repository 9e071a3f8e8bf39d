"""Saving and signing the next version of a kept draft."""

import hashlib
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Header, Response
from pydantic import ConfigDict, Field, field_validator

from cxrdraft.clinical.decisions import parse_settled
from cxrdraft.drafting.revision import signed
from cxrdraft.errors import RefusalError
from cxrdraft.reports.report import Report
from cxrdraft.reports.requests import Revision, Settled
from cxrdraft.reports.version import ReportVersion
from cxrdraft.service.api.exports import (
    OpenedVersion,
    etag,
    opened,
)
from cxrdraft.service.api.versions import NUMBERS, find_version
from cxrdraft.service.auth.callers import Caller, KeyBeforeBody
from cxrdraft.service.dependencies import EngineDep, SettingsDep, StoreDep
from cxrdraft.service.engine.drafting import Engine
from cxrdraft.service.http.problems import Problem, documented
from cxrdraft.service.pacs import PacsDep
from cxrdraft.store.drafts import Store
from cxrdraft.store.stored import StoredVersion
from cxrdraft.store.versions import Save, StaleError, SupersededError

router = APIRouter(
    prefix="/reports/{report_id}",
    tags=["signing"],
    responses=documented(404, 503),
    route_class=KeyBeforeBody,
)


class Edit(Revision):
    """A reader's change to the newest version. A misspelt field is refused, not dropped."""

    model_config = ConfigDict(extra="forbid")

    settled: Settled = Field(
        default={}, description="An object, or a string: `pneumothorax:present:left,edema:absent`."
    )
    restore: int | None = Field(
        None, ge=0, lt=NUMBERS, description="Start from this version, in place of the newest."
    )
    sign: bool = False

    @field_validator("settled", mode="before", json_schema_input_type=Settled | str | None)
    @classmethod
    def _from_string(cls, value: object) -> object:
        return parse_settled(value or "") if isinstance(value, str | None) else value


@router.post(
    "/versions",
    status_code=201,
    response_model=OpenedVersion,
    responses=documented(400, 403, 409, 412, 428),
)
def save(
    store: StoreDep,
    engine: EngineDep,
    pacs: PacsDep,
    settings: SettingsDep,
    actor: Caller,
    report_id: str,
    edit: Edit,
    if_match: Annotated[str, Header(description="The ETag of the version that was edited.")] = "",
    idempotency_key: Annotated[str, Header(description="The same on each retry of a save.")] = "",
) -> Response:
    """Save the next version, and with `sign` make it final and send it."""
    newest = find_version(store, report_id)
    if edit.sign and not actor.can_sign:
        detail = "Only a named reader can sign. Sign on, or send a key of CXRDRAFT_READER_KEYS."
        raise Problem(403, "not_a_reader", detail)
    if if_match in ("", "*"):
        raise Problem(428, "missing_if_match", "Send the ETag of the edited version as If-Match.")
    asked = f"{idempotency_key} {if_match} {actor.model_dump_json()} {edit!r}"
    digest = hashlib.sha256(asked.encode()).hexdigest() if idempotency_key else None
    try:
        # A proxy that compresses an answer makes its ETag weak.
        if etag(newest.report) not in (t.strip().removeprefix("W/") for t in if_match.split(",")):
            raise StaleError
        if edit.sign and newest.superseded:
            raise SupersededError
        change = Save(
            _next(store, engine, newest, edit),
            newest.report.version,
            actor,
            digest,
            settings.organization,
        )
        added = store.history.add(change, pacs.settings.destinations)
    except StaleError:
        if not (digest and (earlier := store.history.saved_by(report_id, digest))):
            author = find_version(store, report_id).report.author.replace("^", ", ")
            detail = f"The newest version is another one, by {author}. Fetch it, and edit that."
            raise Problem(412, "stale", detail) from None
        added = earlier
    except SupersededError:
        detail = "This is no longer its study's current draft. Open the study again."
        raise Problem(409, "superseded", detail) from None
    response = opened(store, added, 201)
    response.headers["Location"] = f"versions/{added.report.version}"
    return response


@router.post("/preview", responses=documented(400, 409))
def preview(
    store: StoreDep, engine: EngineDep, actor: Caller, report_id: str, edit: Edit
) -> ReportVersion:
    """What the same save would give, less the signature. Nothing is stored."""
    newest = find_version(store, report_id)
    report = _next(store, engine, newest, edit.model_copy(update={"sign": False}))
    return ReportVersion.of(report, newest.report.version + 1, actor.name)


def _next(store: Store, engine: Engine, newest: StoredVersion, edit: Edit) -> Report:
    start = newest if edit.restore is None else find_version(store, newest.report.id, edit.restore)
    report = engine.drafter.revise(start.report, edit)
    if edit.sign:
        try:
            report = signed(report, "final")
        except RefusalError as refusal:
            raise Problem(409, refusal.code, refusal.detail) from None
    return report.model_copy(update={"id": newest.report.id, "created": datetime.now(UTC)})
