"""The report in a DICOM SR."""

import re
from collections.abc import Iterator

from pydicom import Dataset

from cxrdraft.errors import RefusalError
from cxrdraft.exchange import codes
from cxrdraft.exchange.outside_report import (
    IncomingReport,
    filled,
    moment,
    unreadable,
)
from cxrdraft.exchange.report_text import (
    closed,
    heading_of,
    named,
    only_points_elsewhere,
    under_headings,
)
from cxrdraft.imaging.header import items, read_header, text

# Basic Text, Enhanced and Comprehensive. Dose and CAD reports have classes of their own.
NARRATIVE = {f"1.2.840.10008.5.1.4.1.1.88.{kind}" for kind in (11, 22, 33, 34)}
_QUALIFIES = ("HAS CONCEPT MOD", "HAS PROPERTIES")


def read_sr(data: bytes) -> IncomingReport:
    """Its texts, codes and measurements, under the headings of their containers."""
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
        text="" if only_points_elsewhere(body) else body,
        signed=text(dataset, "VerificationFlag") == "VERIFIED"
        and text(dataset, "SOPClassUID") in NARRATIVE,
        study_uid=text(dataset, "StudyInstanceUID"),
        accessions=filled(text(dataset, "AccessionNumber")),
        patients=filled(text(dataset, "PatientID")),
        issued=next(filter(None, map(moment, times)), None),
        personal=filled(*(text(verifier, "VerifyingObserverName") for verifier in verifiers)),
    )


def _passages(parent: Dataset, heading: str) -> Iterator[tuple[str, str]]:
    content = [item for item in parent.get("ContentSequence", ()) if _is_content(item)]
    if text(parent, "ContinuityOfContent") == "CONTINUOUS" and not any(map(_is_container, content)):
        # Its items are the pieces of running text, where a code may stand for a word.
        yield heading, re.sub(r" +(?=[.,;])|(?<=\n) ", "", " ".join(map(_in_running_text, content)))
        return
    for item in content:
        name = _meaning(item, "ConceptNameCodeSequence")
        own = heading or heading_of(name)
        if value := _value(item):
            sentence = value if "TextValue" in item else closed(value)
            yield own, named(name, sentence)
        for number, (inner, words) in enumerate(_passages(item, own)):
            yield inner, named(name, words) if _is_container(item) and not number else words


def _is_content(item: Dataset) -> bool:
    names = items(item, "ConceptNameCodeSequence")
    ours = any(text(name, "CodingSchemeDesignator") == codes.PRIVATE for name in names)
    return not ours and text(item, "RelationshipType") == "CONTAINS"


def _is_container(item: Dataset) -> bool:
    return text(item, "ValueType") == "CONTAINER"


def _in_running_text(item: Dataset) -> str:
    """Many writers mark whole paragraphs as continuous too. Each then ends its own line."""
    value = _value(item)
    if "TextValue" not in item or not value.rstrip().endswith("."):
        return value
    return named(_meaning(item, "ConceptNameCodeSequence"), value) + "\n"


def _value(item: Dataset) -> str:
    """A text, a measurement, or a code with what qualifies it, such as a side or "Absent"."""
    for measured in items(item, "MeasuredValueSequence"):
        units = items(measured, "MeasurementUnitsCodeSequence")
        return " ".join([text(measured, "NumericValue"), *(text(u, "CodeValue") for u in units)])
    if concept := _meaning(item, "ConceptCodeSequence"):
        children = item.get("ContentSequence", ())
        details = [_value(c) for c in children if text(c, "RelationshipType") in _QUALIFIES]
        return f"{concept}: {', '.join(filled(*details))}".removesuffix(": ")
    return str(item.get("TextValue") or "")


def _meaning(item: Dataset, sequence: str) -> str:
    return next((text(code, "CodeMeaning") for code in items(item, sequence)), "")
