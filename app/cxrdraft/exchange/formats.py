"""The formats by name."""

from dataclasses import replace
from typing import Literal

from cxrdraft.exchange.dicom.sr_measurements import measurement_sr
from cxrdraft.exchange.dicom.sr_narrative import narrative_sr
from cxrdraft.exchange.document import Document
from cxrdraft.exchange.fhir.diagnostic_report import diagnostic_report
from cxrdraft.exchange.hl7.options import Hl7Options
from cxrdraft.exchange.hl7.orders import Order
from cxrdraft.exchange.hl7.oru import oru_r01
from cxrdraft.exchange.identity import conform
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.report import Report

Format = Literal["sr", "sr-tid1500", "fhir", "hl7"]

MEDIA_TYPES = {
    "sr": "application/dicom",
    "sr-tid1500": "application/dicom",
    "fhir": "application/fhir+json",
    "hl7": "x-application/hl7-v2+er7",
}


def render(
    format: str,
    report: Report,
    identity: Identity | None,
    predecessor: str | None = None,
    hl7: Hl7Options | None = None,
    order: Order | None = None,
    patient: Identity | None = None,
) -> bytes:
    """A draft, or any `ReportVersion`, in a `Format`.

    `predecessor` is the UID of the narrative SR that it replaces, and `order` what an ORU answers.
    FHIR and HL7 go to the chart of `patient`, if that was merged or corrected since the film; an SR
    stays with its images. Raises RefusalError where the identity lacks what the format needs.
    """
    document = Document.of(report, identity, predecessor)
    charted = replace(document, identity=conform(patient)) if patient else document
    match format:
        case "sr":
            return narrative_sr(document)
        case "sr-tid1500":
            return measurement_sr(document)
        case "fhir":
            return diagnostic_report(charted, hl7 or Hl7Options())
        case "hl7":
            return oru_r01(charted, hl7 or Hl7Options(), order)
    raise ValueError(f"format must be one of {', '.join(MEDIA_TYPES)}")
