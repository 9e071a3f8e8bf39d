"""A report's findings and sentences as FHIR Observations."""

from pydicom.sr.coding import Code

from cxrdraft.exchange import codes
from cxrdraft.exchange.assessments import Assessment
from cxrdraft.exchange.document import Document, Passage
from cxrdraft.exchange.fhir.elements import HL7, Json, concept, quantity

_INTERPRETATIONS = {"present": "POS", "absent": "NEG", "indeterminate": "IND"}
_WORDED = (codes.FINDINGS, codes.IMPRESSIONS, codes.RECOMMENDATIONS, codes.ADDENDUM)


def observations(document: Document, subject: Json | None) -> list[Json]:
    """One for each instance of a finding, and then one for each sentence."""
    sections = document.sections
    contents = [
        *map(_finding, document.assessments),
        *(_sentence(heading, one) for heading in _WORDED for one in sections.get(heading, ())),
    ]
    return [
        {
            "resourceType": "Observation",
            "id": f"result-{number}",
            "status": document.report.status if document.signed else "preliminary",
            "subject": subject,
            **content,
        }
        for number, content in enumerate(contents, 1)
    ]


def _finding(found: Assessment) -> Json:
    meaning = {
        "system": f"{HL7}/v3-ObservationInterpretation",
        "code": _INTERPRETATIONS[found.state],
    }
    numbers = {
        (codes.PROBABILITY, "1"): found.probability,
        (codes.LENGTH, "mm"): found.instance.millimetres,
    }
    components = [
        {"code": concept(name), "valueQuantity": quantity(value, unit)}
        for (name, unit), value in numbers.items()
        if value is not None
    ]
    components += [
        {"code": concept(name), "valueCodeableConcept": concept(value)}
        for name, value in found.details.items()
    ]
    site = concept(codes.site(found.name))
    if found.instance.side:
        site["text"] = f"{found.instance.side} {site['text']}".capitalize()
    by_device = found.decided_by == "model" or found.detector
    return {
        "code": concept(found.concept),
        "valueCodeableConcept": concept(found.state_code),
        "interpretation": [{"coding": [meaning]}],
        "bodySite": site if found.is_seen else None,
        "device": {"reference": f"#{found.decided_by}"} if by_device else None,
        "component": components,
    }


def _sentence(heading: Code, passage: Passage) -> Json:
    source = {"type": "DocumentReference", "display": passage.citation}
    return {
        "code": concept(heading),
        "valueString": "\n".join(passage.lines),
        "device": passage.citation and {"reference": "#model"},
        "derivedFrom": passage.citation and [source],
    }
