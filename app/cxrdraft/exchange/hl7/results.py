"""The OBX rows of a report, in the order of IHE Results Distribution."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pydicom.sr.coding import Code

from cxrdraft.exchange import codes
from cxrdraft.exchange.assessments import Assessment
from cxrdraft.exchange.document import Document
from cxrdraft.exchange.hl7.building import Fields, Parts, components, repeated

_FLAGS = {"present": "A", "absent": "N"}
# RadLex's categories of a result. Nothing here can tell how soon a routine finding needs action.
_CRITICAL = components("RID49480", "Category 1 Emergent Actionable Finding", "RadLex")
_NORMAL = components("RID13173", "Normal", "RadLex")
_UNKNOWN = components("RID5655", "Unknown", "RadLex")


@dataclass(frozen=True, repr=False)
class Result:
    """One OBX with any `further` fields, its NTE, and the rows that qualify it."""

    kind: str
    name: Code
    value: str | Parts
    further: Fields = field(default_factory=dict)
    note: str | None = None
    details: tuple["Result", ...] = ()


def coded(code: Code) -> Parts:
    """A CE or a CWE."""
    return components(code.value, code.meaning, code.scheme_designator)


def results(document: Document) -> Iterator[Result]:
    """The study, each section line by line, the findings, and last the whole report."""
    if document.identity.study_uid:
        yield Result("ST", codes.STUDY, document.identity.study_uid)
    for heading, passages in document.sections.items():
        flag = "AA" if heading == codes.STATUS and document.report.urgent else ""
        for passage in passages:
            # A RIS prints notes into the report, where a signed one must not have them.
            note = passage.citation and not document.signed and f"Quoted from {passage.citation}"
            yield from (
                Result("TX", heading, line, {8: flag}, note or None) for line in passage.lines
            )
    yield from map(_finding, document.assessments)
    yield Result("TX", codes.MODEL, document.model)
    yield Result("ST", codes.DOCUMENT, document.uid)
    if document.predecessor:
        yield Result("ST", codes.REPLACES, document.predecessor)
    lines = repeated(components(line) for line in document.text.splitlines())
    yield Result("TX", codes.REPORT, lines, _severity(document))


def _finding(found: Assessment) -> Result:
    details = [Result("CWE", name, coded(value)) for name, value in found.details.items()]
    if length := found.instance.millimetres:
        details.append(Result("NM", codes.LENGTH, f"{length:g}", {6: coded(codes.MILLIMETRES)}))
    if found.detector:
        details.append(Result("ST", codes.DETECTOR, found.detector))
    note = None if found.probability is None else f"Probability {found.probability}"
    flag = {8: _FLAGS.get(found.state, "")}
    return Result("CE", found.concept, coded(found.state_code), flag, note, tuple(details))


def _severity(document: Document) -> Fields:
    """Only a signed report is called normal, and only if all that it says is understood."""
    report, states = document.report, {found.state for found in document.assessments}
    body = report.sections
    if report.urgent:
        return {8: "AA", 15: _CRITICAL}
    if "present" in states or not all(line.coded for line in (*body.findings, *body.impression)):
        return {8: "A", 15: _UNKNOWN}
    unseen = any(f.state == "not_assessed" and f.decided_by == "reader" for f in report.findings)
    more = unseen or body.recommendations or body.addenda
    return (
        {8: "N", 15: _NORMAL}
        if document.signed and states == {"absent"} and not more
        else {15: _UNKNOWN}
    )
