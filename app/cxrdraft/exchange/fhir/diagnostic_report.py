"""A study's report as one FHIR R4 DiagnosticReport, which each later version overwrites."""

import base64
import html
import json
from urllib.parse import quote

from cxrdraft.exchange import codes
from cxrdraft.exchange.document import Document
from cxrdraft.exchange.fhir.elements import HL7, Json, concept, day, identifier, names, prune
from cxrdraft.exchange.fhir.observations import observations
from cxrdraft.exchange.hl7.options import Hl7Options
from cxrdraft.exchange.text import one_line
from cxrdraft.exchange.uids import derive_uid, is_uid
from cxrdraft.imaging.radiograph import Identity

_GENDERS = {"M": "male", "F": "female", "O": "other"}
_CONCLUSION = (
    codes.STATUS,
    codes.IMPRESSIONS,
    codes.RECOMMENDATIONS,
    codes.ADDENDUM,
    codes.NOTICES,
)


def diagnostic_report(document: Document, options: Hl7Options) -> bytes:
    """`partial` until it is signed. Its `id` follows from the study."""
    report, identity = document.report, document.identity
    subject, patient = _subject(identity, options.patient_system)
    results = observations(document, subject)
    priority = "urgent" if report.urgent else "routine"
    accession = identifier(
        "ACSN", options.accession_system or "urn:cxrdraft:accession", identity.accession
    )
    orders = accession, identifier("PLAC", "urn:cxrdraft:order", identity.placer_order)
    study = {"system": "urn:dicom:uid", "value": f"urn:oid:{identity.study_uid}"}
    resource = {
        "resourceType": "DiagnosticReport",
        "id": derive_uid("diagnostic report", identity.study_uid or report.id),
        "meta": {"tag": [{"system": "http://hl7.org/fhir/request-priority", "code": priority}]},
        "text": {"status": "generated", "div": _narrative(document)},
        "contained": [patient, *_devices(document, results), *results, _reader(document)],
        "identifier": [
            {"system": "urn:cxrdraft:report", "value": report.id},
            accession,
            {"system": "urn:cxrdraft:document", "value": document.uid},
        ],
        "basedOn": [{"type": "ServiceRequest", "identifier": order} for order in orders if order],
        "status": report.status if document.signed else "partial",
        "category": [{"coding": [{"system": f"{HL7}/v2-0074", "code": "RAD"}]}],
        "code": concept(codes.PROCEDURE),
        "subject": subject,
        "effectiveDateTime": day(identity.study_date),
        "issued": document.created.isoformat(timespec="seconds"),
        "resultsInterpreter": document.signed and [{"reference": "#reader"}],
        "result": [{"reference": f"#{result['id']}"} for result in results],
        "imagingStudy": identity.study_uid and [{"type": "ImagingStudy", "identifier": study}],
        "conclusion": _conclusion(document),
        "presentedForm": [
            {
                "contentType": "text/plain; charset=utf-8",
                "data": base64.b64encode(document.text.encode()).decode(),
                "title": document.mark,
            }
        ],
    }
    return json.dumps(prune(resource), ensure_ascii=False).encode()


def _subject(identity: Identity, site_system: str) -> tuple[Json, Json | None]:
    """The reference to the patient, and the Patient to contain unless the site's server has one."""
    issuer = identity.issuer_oid or identity.issuer
    own = (
        f"urn:oid:{issuer}"
        if is_uid(issuer) and "." in issuer
        else f"urn:cxrdraft:patient:{quote(issuer, '')}"
    )
    number = identifier("MR", site_system or own.rstrip(":"), identity.patient_id)
    number = number and {**number, "assigner": {"display": identity.issuer}}
    reference = {"type": "Patient", "identifier": number}
    if number and site_system:
        return reference | {
            "display": identity.patient_name.partition("=")[0].replace("^", " ").strip()
        }, None
    patient = {
        "resourceType": "Patient",
        "id": "patient",
        "identifier": [number],
        "name": names(identity.patient_name),
        "gender": _GENDERS.get(identity.sex),
        "birthDate": day(identity.birth_date),
    }
    return {"reference": "#patient", **reference}, patient


def _conclusion(document: Document) -> str:
    sections, lines = document.sections, []
    for heading in filter(sections.get, _CONCLUSION):
        if heading in (codes.RECOMMENDATIONS, codes.ADDENDUM):
            lines.append(f"{heading.meaning.upper()}:")
        lines += [line for passage in sections[heading] for line in passage.lines]
    return "\n".join(lines)


def _reader(document: Document) -> Json | None:
    if not document.signed:
        return None
    return {"resourceType": "Practitioner", "id": "reader", "name": names(document.signed.author)}


def _devices(document: Document, results: list[Json]) -> list[Json]:
    """The model and the detector. FHIR lets a report contain only what it refers to."""
    versions = document.report.versions.model_dump()
    model = {
        "id": "model",
        "deviceName": [{"name": "cxrdraft", "type": "model-name"}],
        "version": [{"type": {"text": part}, "value": value} for part, value in versions.items()],
    }
    name = one_line(document.report.detector or "")
    detector = {"id": "detector", "deviceName": [{"name": name, "type": "model-name"}]}
    cited = [result["device"] for result in results]
    return [
        {"resourceType": "Device", **device}
        for device in (model, detector)
        if {"reference": f"#{device['id']}"} in cited
    ]


def _narrative(document: Document) -> str:
    parts = []
    for heading, passages in document.sections.items():
        parts.append(f"<h2>{heading.meaning}</h2>")
        parts += [f"<p>{'<br/>'.join(map(html.escape, passage.lines))}</p>" for passage in passages]
    parts.append(f"<p>{html.escape(document.model)}</p>")
    return f'<div xmlns="http://www.w3.org/1999/xhtml">{"".join(parts)}</div>'
