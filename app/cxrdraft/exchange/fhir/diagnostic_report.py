"""A report as a FHIR R4 DiagnosticReport that contains all that it refers to."""

import base64
import html
import json
from datetime import date
from typing import Any

from pydicom.sr.coding import Code

from cxrdraft.exchange import codes
from cxrdraft.exchange.document import Document, Passage
from cxrdraft.exchange.identity import Name, spellings
from cxrdraft.exchange.text import one_line
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.finding import Finding

Json = dict[str, Any]

_HL7 = "http://terminology.hl7.org/CodeSystem"
_EXTENSIONS = "http://hl7.org/fhir/StructureDefinition"
_SYSTEMS = {
    "LN": "http://loinc.org",
    "SCT": "http://snomed.info/sct",
    "DCM": "http://dicom.nema.org/resources/ontology/DCM",
    codes.PRIVATE: "urn:cxrdraft:code",
}
_GENDERS = {"M": "male", "F": "female", "O": "other"}
_SCRIPTS = {"A": "ABC", "I": "IDE", "P": "SYL"}
_INTERPRETATIONS = {"present": "POS", "absent": "NEG", "indeterminate": "IND"}


def diagnostic_report(document: Document) -> bytes:
    """`partial` until it is signed, with an Observation for each finding and for each sentence."""
    report, identity, sections = document.report, document.identity, document.sections
    observations = [_finding(document, finding) for finding in document.findings]
    observations += [
        _sentence(heading, passage)
        for heading in (codes.FINDINGS, codes.IMPRESSIONS)
        for passage in sections.get(heading, ())
    ]
    results = [
        {
            "resourceType": "Observation",
            "id": f"result-{number}",
            "status": report.status if document.signed else "preliminary",
            "subject": {"reference": "#patient"},
            **observation,
        }
        for number, observation in enumerate(observations, 1)
    ]
    conclusion = [
        line
        for heading in (codes.STATUS, codes.IMPRESSIONS, codes.NOTICES)
        for passage in sections.get(heading, ())
        for line in passage.lines
    ]
    priority = "urgent" if report.urgent else "routine"
    accession = _identifier("ACSN", identity.accession)
    orders = accession, _identifier("PLAC", identity.placer_order)
    study = {"system": "urn:dicom:uid", "value": f"urn:oid:{identity.study_uid}"}
    replaces = {
        "url": f"{_EXTENSIONS}/diagnosticReport-replaces",
        "valueReference": {"reference": f"DiagnosticReport/{document.predecessor}"},
    }
    text = f"{document.mark}\n\n{report.text}\n"
    resource = {
        "resourceType": "DiagnosticReport",
        "id": document.uid,
        "meta": {"tag": [{"system": "http://hl7.org/fhir/request-priority", "code": priority}]},
        "text": {"status": "generated", "div": _narrative(document)},
        "contained": [
            _patient(identity),
            *_devices(document, results),
            *results,
            _reader(document),
        ],
        "extension": document.predecessor and [replaces],
        "identifier": [{"system": "urn:cxrdraft:report", "value": report.id}, accession],
        "basedOn": [{"type": "ServiceRequest", "identifier": order} for order in orders if order],
        "status": report.status if document.signed else "partial",
        "category": [{"coding": [{"system": f"{_HL7}/v2-0074", "code": "RAD"}]}],
        "code": _concept(codes.PROCEDURE),
        "subject": {"reference": "#patient"},
        "effectiveDateTime": _date(identity.study_date),
        "issued": document.created.isoformat(timespec="seconds"),
        "resultsInterpreter": document.signed and [{"reference": "#reader"}],
        "result": [{"reference": f"#{result['id']}"} for result in results],
        "imagingStudy": identity.study_uid and [{"type": "ImagingStudy", "identifier": study}],
        "conclusion": "\n".join(conclusion),
        "presentedForm": [
            {
                "contentType": "text/plain; charset=utf-8",
                "data": base64.b64encode(text.encode()).decode(),
                "title": document.mark,
            }
        ],
    }
    return json.dumps(_prune(resource), ensure_ascii=False).encode()


def _patient(identity: Identity) -> Json:
    number = _identifier("MR", identity.patient_id)
    return {
        "resourceType": "Patient",
        "id": "patient",
        "identifier": number and [{**number, "assigner": {"display": identity.issuer}}],
        "name": [_name(name) for name in spellings(identity.patient_name)],
        "gender": _GENDERS.get(identity.sex),
        "birthDate": _date(identity.birth_date),
    }


def _name(name: Name) -> Json:
    script = {"url": f"{_EXTENSIONS}/iso21090-EN-representation"}
    return {
        "extension": [{**script, "valueCode": _SCRIPTS[name.script]}],
        "family": name.family,
        "given": [name.given, name.middle],
        "prefix": [name.prefix],
        "suffix": [name.suffix],
    }


def _reader(document: Document) -> Json | None:
    if not document.signed:
        return None
    names = [_name(name) for name in spellings(document.signed.author)]
    return {"resourceType": "Practitioner", "id": "reader", "name": names}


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


def _finding(document: Document, finding: Finding) -> Json:
    chance, meaning = document.probability(finding), _INTERPRETATIONS.get(finding.state)
    interpretation = {"system": f"{_HL7}/v3-ObservationInterpretation", "code": meaning}
    quantity = {"value": chance, "system": "http://unitsofmeasure.org", "code": "1"}
    probability = {"code": _concept(codes.PROBABILITY), "valueQuantity": quantity}
    details = [
        {"code": _concept(name), "valueCodeableConcept": _concept(value)}
        for name, value in codes.details(finding).items()
    ]
    site = _concept(codes.site(finding.name))
    if finding.side:
        site["text"] = f"{finding.side} {site['text']}".capitalize()
    by_device = finding.decided_by == "model" or document.detector(finding)
    return {
        "code": _concept(codes.finding(finding.name)),
        "valueCodeableConcept": _concept(codes.state(finding)),
        "interpretation": meaning and [{"coding": [interpretation]}],
        "bodySite": site if finding.state in ("present", "indeterminate") else None,
        "device": {"reference": f"#{finding.decided_by}"} if by_device else None,
        "component": details if chance is None else [probability, *details],
    }


def _sentence(heading: Code, passage: Passage) -> Json:
    source = {"type": "DocumentReference", "display": passage.citation}
    return {
        "code": _concept(heading),
        "valueString": "\n".join(passage.lines),
        "device": passage.citation and {"reference": "#model"},
        "derivedFrom": passage.citation and [source],
    }


def _narrative(document: Document) -> str:
    parts = []
    for heading, passages in document.sections.items():
        parts.append(f"<h2>{heading.meaning}</h2>")
        parts += [f"<p>{'<br/>'.join(map(html.escape, passage.lines))}</p>" for passage in passages]
    parts.append(f"<p>{html.escape(document.model)}</p>")
    return f'<div xmlns="http://www.w3.org/1999/xhtml">{"".join(parts)}</div>'


def _concept(code: Code) -> Json:
    coding = {"system": _SYSTEMS[code.scheme_designator], "code": code.value}
    return {"coding": [coding], "text": code.meaning}


def _identifier(kind: str, value: str) -> Json | None:
    coding = {"system": f"{_HL7}/v2-0203", "code": kind}
    return {"type": {"coding": [coding]}, "value": value} if value else None


def _date(dicom_date: str) -> str:
    return dicom_date and date.fromisoformat(dicom_date).isoformat()


def _prune(value: Any) -> Any:
    """FHIR allows no null and no empty string, array or object."""
    empty: tuple[object, ...] = (None, "", [], {})
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := _prune(item)) not in empty}
    if isinstance(value, list):
        return [kept for item in value if (kept := _prune(item)) not in empty]
    return value
