"""The report in a DICOM SR."""

from collections.abc import Iterator

from pydicom import Dataset

from cxrdraft.errors import RefusalError
from cxrdraft.exchange import codes
from cxrdraft.exchange.outside_report import (
    IncomingReport,
    filled,
    heading_of,
    moment,
    under_headings,
    unreadable,
)
from cxrdraft.imaging.header import items, read_header, text


def read_sr(data: bytes) -> IncomingReport:
    """Its text items, under the headings of their containers."""
    dataset = read_header(data).dataset
    if "ContentSequence" not in dataset:
        raise unreadable("This DICOM object is not a structured report.")
    try:
        body = under_headings(_passages(dataset, ""))
    except RefusalError:
        raise
    except Exception:  # pydicom parses a sequence on access, and a bad one can raise anything
        raise unreadable("The SR's content is damaged.") from None
    verifiers = items(dataset, "VerifyingObserverSequence")
    times = [text(verifier, "VerificationDateTime") for verifier in verifiers]
    times.append(text(dataset, "ContentDate") + text(dataset, "ContentTime"))
    return IncomingReport(
        text=body,
        signed=text(dataset, "VerificationFlag") == "VERIFIED",
        study_uid=text(dataset, "StudyInstanceUID"),
        accessions=filled(text(dataset, "AccessionNumber")),
        patients=filled(text(dataset, "PatientID")),
        issued=next(filter(None, map(moment, times)), None),
        personal=filled(*(text(verifier, "VerifyingObserverName") for verifier in verifiers)),
    )


def _passages(parent: Dataset, heading: str) -> Iterator[tuple[str, str]]:
    for item in parent.get("ContentSequence", ()):
        name = next(iter(items(item, "ConceptNameCodeSequence")), Dataset())
        ours = text(name, "CodingSchemeDesignator") == codes.PRIVATE
        if ours or text(item, "RelationshipType") != "CONTAINS":
            continue
        own = heading or heading_of(text(name, "CodeMeaning"))
        if item.get("TextValue"):
            yield own, str(item.TextValue)
        yield from _passages(item, own)
