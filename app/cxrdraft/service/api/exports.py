"""A version as an answer: with what a client must know of it, and noted in the audit log."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import Field

from cxrdraft.exchange import identity_from_fields
from cxrdraft.exchange.hl7.orders import Priority
from cxrdraft.exchange.patients import same_details
from cxrdraft.exchange.uids import document_uid
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.report import Status
from cxrdraft.reports.text import render_text
from cxrdraft.reports.value import Value
from cxrdraft.reports.version import ReportVersion
from cxrdraft.service.api.parameters import Format
from cxrdraft.service.http.media_types import content_type
from cxrdraft.service.http.problems import Problem
from cxrdraft.service.pacs import Pacs
from cxrdraft.store.audit import Action, Actor, record
from cxrdraft.store.database import StoreUnavailableError, transaction
from cxrdraft.store.detections import late_findings
from cxrdraft.store.drafts import Store
from cxrdraft.store.priors import read_prior
from cxrdraft.store.stored import StoredDraft, StoredVersion
from cxrdraft.store.voiding import why_void

log = logging.getLogger(__name__)

_SUFFIXES = {"text": "txt", "sr": "dcm", "sr-tid1500": "tid1500.dcm", "fhir": "json", "hl7": "hl7"}


class Superseded(Value):
    """`by` is the study's current draft. A withdrawn or refused study has none."""

    by: str | None
    message: str


class EarlierWork(Value):
    """The last version that a reader saved on another draft of this study."""

    id: str
    version: int
    author: str
    status: Status
    message: str


class Ordered(Value):
    """What the study's order says."""

    priority: Priority | None
    cancelled: bool


class OpenedVersion(ReportVersion):
    """A version, which never changes, with what is now known of its study."""

    patient: Identity | None
    superseded: Superseded | None = Field(description="If so, it cannot be signed.")
    earlier: EarlierWork | None
    order: Ordered | None
    reported_elsewhere: str | None = Field(
        description="The hospital's own final report. It is empty if that came only as a PDF."
    )
    late_findings: Sequence[str] = Field(
        description="Serious findings that a detector reported after the signature, and that this "
        "version lacks: their names, or a sentence about each that the catalogue lacks."
    )


def etag(report: ReportVersion) -> str:
    """The same in every format, so that any of them can be edited."""
    return f'"{report.id}.{report.version}"'


def opened(store: Store, stored: StoredVersion, status: int = 200) -> Response:
    """As JSON."""
    known = store.record(stored)
    order = known.order if known else None
    body = OpenedVersion(
        **dict(stored.report),
        patient=known.patient if known else stored.identity,
        order=Ordered(priority=order.priority, cancelled=order.cancelled) if order else None,
        reported_elsewhere=known.final.text if known and known.final else None,
        late_findings=late_findings(store.database, stored.report),
        superseded=_superseded(store, stored),
        earlier=_earlier(store, stored) if stored.current else None,
    )
    headers = {"ETag": etag(stored.report)}
    return Response(body.model_dump_json(), status, headers, "application/json")


def exported(request: Request, stored: StoredVersion, format: Format, notices: bool) -> Response:
    """As text or in a hospital's format. Patient fields in the query say whose a PNG is."""
    pacs: Pacs = request.app.state.pacs
    tag, stored = etag(stored.report), pacs.store.history.as_signed(stored)
    report, identity, predecessor = stored.report, stored.identity, stored.predecessor
    if format == "text":
        text = report.text if notices else render_text(report, notices=False)
        response: Response = PlainTextResponse(text + "\n")
    else:
        if stored.study_uid is None:
            identity = identity_from_fields(request.query_params, identity)
            predecessor = _last_signature(pacs.store, report, identity)
        kept = replace(stored, identity=identity, predecessor=predecessor)
        body = pacs.store.export(format, kept, pacs.settings.hl7)
        response = Response(body, media_type=content_type(format))
    name = re.sub(r"[^A-Za-z0-9-]+", "_", identity.accession if identity else "") or report.id
    file = f"{name}-{report.status}-v{report.version}.{_SUFFIXES[format]}"
    response.headers["Content-Disposition"] = f'inline; filename="{file}"'
    response.headers["ETag"] = tag
    return response


def refuse_if_superseded(store: Store, stored: StoredDraft) -> None:
    """Refuse a superseded version, unless it is signed and its patient and films are right."""
    if superseded := _superseded(store, stored):
        successor = store.get(superseded.by) if superseded.by else None
        corrected = successor and successor.patient != stored.patient
        if (
            stored.report.status == "draft"
            or corrected
            or why_void(store.database, stored.report.id)
        ):
            raise Problem(409, "superseded", superseded.message)


def note(store: Store, actor: Actor, stored: StoredDraft, format: str) -> None:
    """Log that `actor` had it. While the database takes no writes, the service's log has it."""
    action: Action = "opened" if format == "json" else "exported"
    report = stored.report
    version = report.version if isinstance(report, ReportVersion) else 0
    about: dict[str, str | int | None] = {
        "report_id": report.id,
        "version": version,
        "detail": format,
    }
    try:
        with transaction(store.database) as connection:
            record(connection, actor, action, study_uid=stored.study_uid, **about)
    except StoreUnavailableError:
        facts = {"actor": actor.name, "action": action, **about}
        log.error("an audit entry could not be stored", extra=facts)


def _last_signature(store: Store, report: ReportVersion, identity: Identity | None) -> str | None:
    """The UID that an upload's previous signed version has for this patient."""
    earlier = store.history.saved(report.id)[: max(report.version - 1, 0)]
    signed = [version for version in earlier if version.status != "draft"]
    # An abandoned amendment ends in a copy, which has the time of the signature.
    last = max(signed, key=lambda version: version.created, default=None)
    return document_uid(last, identity) if last and identity else None


def _superseded(store: Store, stored: StoredDraft) -> Superseded | None:
    if not stored.superseded:
        return None
    for current in store.find(stored.study_uid):
        change = _change(store, stored, current)
        message = f"{change} since this draft was made. Open the study again."
        return Superseded(by=current.report.id, message=message)
    if why_void(store.database, stored.report.id) == "misfiled":
        return Superseded(by=None, message="This study has been sent again for another patient.")
    return Superseded(by=None, message="The images of this draft have been withdrawn.")


def _earlier(store: Store, stored: StoredVersion) -> EarlierWork | None:
    if (earlier := store.history.earlier(stored)) is None:
        return None
    report = earlier.report
    done = "edited" if report.status == "draft" else "signed"
    return EarlierWork(
        id=report.id,
        version=report.version,
        author=report.author,
        status=report.status,
        message=f"{_change(store, earlier, stored)} since this study was {done}.",
    )


def _change(store: Store, old: StoredDraft, new: StoredDraft) -> str:
    same_patient, same_films = old.patient == new.patient, old.films == new.films
    same_study = same_details(old.identity or Identity(), new.identity or Identity())
    priors = [read_prior(store.database, kept.report.id) for kept in (old, new)]
    indications = [(kept.identity or Identity()).indication for kept in (old, new)]
    changes = {
        "the patient's details have been corrected": not same_patient,
        "the study's details have been corrected": same_patient and not same_study,
        "a frontal image has been added": bool(new.films - old.films),
        "an image has been withdrawn": bool(old.films - new.films),
        "the prior has changed": same_study and same_films and priors[0] != priors[1],
        "the order has given another indication": same_study and indications[0] != indications[1],
    }
    said = " and ".join(words for words, happened in changes.items() if happened)
    return (said or "another draft has been made").capitalize()
