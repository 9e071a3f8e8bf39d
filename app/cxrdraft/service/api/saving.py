"""Saving and signing the next version of a kept draft."""

import hashlib
import re
from datetime import UTC, datetime
from typing import Annotated, Self

from fastapi import APIRouter, Header, Response
from pydantic import ConfigDict, Field, field_validator, model_validator

from cxrdraft.clinical.decisions import parse_settled
from cxrdraft.editing.amendments import amending
from cxrdraft.editing.signing import signed
from cxrdraft.errors import RefusalError
from cxrdraft.reports.report import Report
from cxrdraft.reports.requests import Revision, Settled
from cxrdraft.reports.version import ReportVersion, changed_sections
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
from cxrdraft.store.versions import (
    NotSignedError,
    ReportedElsewhereError,
    Save,
    StaleError,
    SupersededError,
)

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
    carry_over: str | None = Field(
        None,
        max_length=100,
        description="An earlier draft of the study, whose edits to start from.",
    )
    abandon: bool = Field(False, description="Go back to the signed version. Nothing is sent.")
    sign: bool = False
    overrule: bool = Field(False, description="Sign although contradictions are flagged.")

    @field_validator("settled", mode="before", json_schema_input_type=Settled | str | None)
    @classmethod
    def _from_string(cls, value: object) -> object:
        return parse_settled(value or "") if isinstance(value, str | None) else value

    @model_validator(mode="after")
    def _can_all_be_done(self) -> Self:
        if self.abandon and self.model_dump(exclude_defaults=True).keys() != {"abandon"}:
            raise ValueError("send abandon by itself")
        if self.sign and self.template is not None and self.has_sections:
            raise ValueError("sections are signed as they are sent, so save the template first")
        return self

    @property
    def has_sections(self) -> bool:
        """Whether Findings or the impression is sent."""
        return self.findings is not None or self.impression is not None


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
        if edit.abandon:
            added = store.history.abandon(report_id, newest.report.version, actor, digest)
        else:
            report = _next(store, engine, newest, edit)
            report = _signed(report, edit.overrule) if edit.sign else report
            change = Save(report, newest.report.version, actor, digest, settings.organization)
            added = store.history.add(change, pacs.settings.destinations)
    except StaleError:
        if not (digest and (earlier := store.history.saved_by(report_id, digest))):
            detail = _what_is_newer(store, report_id, if_match)
            raise Problem(412, "stale", detail) from None
        added = earlier
    except NotSignedError:
        raise Problem(409, "not_signed", "There is no signed version to go back to.") from None
    except ReportedElsewhereError:
        detail = "This study has a final report in the hospital's reporting system. Amend it there."
        raise Problem(409, "already_reported", detail) from None
    except SupersededError as error:
        detail = str(error) or "This is no longer its study's current draft. Open the study again."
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
    if edit.abandon:
        raise Problem(422, "invalid_parameter", "abandon has no preview: fetch the signed version.")
    return ReportVersion.of(
        _next(store, engine, newest, edit), newest.report.version + 1, actor.name
    )


def _next(store: Store, engine: Engine, newest: StoredVersion, edit: Edit) -> Report:
    own = newest.report.id
    report: Report = (
        newest if edit.restore is None else find_version(store, own, edit.restore)
    ).report
    if edit.carry_over is not None:
        earlier = find_version(store, edit.carry_over)
        if earlier.study_uid != newest.study_uid or (
            not newest.study_uid and earlier.identity != newest.identity
        ):
            raise Problem(422, "invalid_parameter", "carry_over: that draft is of another study.")
        report = engine.drafter.carry_over(earlier.report, report)
    replaced = store.history.last_signed(newest)
    report = amending(report, replaced.report if replaced else None)
    if edit.addendum and edit.addendum.strip() and not replaced:
        raise Problem(409, "not_signed", "An addendum follows a signature. Edit the draft itself.")
    if edit.sign and edit.has_sections:
        # A signature signs what was on the screen.
        edit = edit.model_copy(update={"mend": False})
    revised = engine.drafter.revise(report, edit)
    return revised.model_copy(update={"id": own, "created": datetime.now(UTC)})


def _signed(report: Report, overrule: bool) -> Report:
    try:
        return signed(report, "final", overrule)
    except RefusalError as refusal:
        raise Problem(409, refusal.code, refusal.detail) from None


def _what_is_newer(store: Store, report_id: str, if_match: str) -> str:
    """Who saved the newest version, and which parts of the edited one it changes."""
    newest = find_version(store, report_id).report
    number = re.search(r"\.(\d{1,9})\W*$", if_match)
    edited = store.history.get(report_id, int(number[1])) if number else None
    parts = changed_sections(edited.report, newest) if edited else []
    changes = f" It changes: {', '.join(parts)}." if parts else ""
    author = newest.author.replace("^", ", ")
    return f"The newest version is another one, by {author}.{changes} Fetch it, and edit that."
