"""A report as an HL7 v2.5.1 ORU^R01 message, in UTF-8."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pydicom.sr.coding import Code

from cxrdraft.exchange import codes
from cxrdraft.exchange.document import Document
from cxrdraft.exchange.identity import Name, spellings
from cxrdraft.exchange.text import one_line

_ESCAPES = str.maketrans({"\\": "\\E\\", "|": "\\F\\", "^": "\\S\\", "&": "\\T\\", "~": "\\R\\"})
_NULL = '""'
_SIGNED = {"final": "F", "amended": "C"}
_FLAGS = {"present": "A", "absent": "N"}


@dataclass(frozen=True)
class Hl7Options:
    """What a receiver expects. A draft's `status` is R, "not yet verified"; some only know P."""

    status: Literal["R", "P"] = "R"
    sending_facility: str = ""
    receiving_application: str = ""
    receiving_facility: str = ""


@dataclass(frozen=True)
class _Result:
    """One OBX, its NTE, and those that qualify it. `value` is already escaped."""

    kind: str
    name: Code
    value: str
    flag: str = ""
    note: str | None = None
    details: tuple["_Result", ...] = ()


def oru_r01(document: Document, options: Hl7Options) -> bytes:
    """One OBX for each finding and each line of text, so that no line break needs an escape."""
    identity, created = document.identity, f"{document.created:%Y%m%d%H%M%S%z}"
    accession = _field(identity.accession)
    status = _SIGNED.get(document.report.status, options.status)
    names = [
        _field(n.family, n.given, n.middle, n.suffix, n.prefix, "", "", n.script)
        for n in spellings(identity.patient_name)
    ]
    referrers = [
        _field("", n.family, n.given, n.middle, n.suffix, n.prefix)
        for n in spellings(identity.referring_physician)
    ]
    header = {
        2: "^~\\&",
        3: "CXRDRAFT",
        4: _field(options.sending_facility),
        5: _field(options.receiving_application),
        6: _field(options.receiving_facility),
        7: created,
        9: "ORU^R01^ORU_R01",
        10: document.uid[-20:],
        11: "P",
        12: "2.5.1",
        18: "UNICODE UTF-8",
    }
    number = _field(identity.patient_id, "", "", identity.issuer, "MR")
    patient = {
        1: "1",
        3: number if identity.patient_id else _NULL,
        5: "~".join(names) or _NULL,
        7: identity.birth_date,
        8: identity.sex,
    }
    request = {
        1: "1",
        2: _field(identity.placer_order),
        3: accession,
        4: _coded(codes.PROCEDURE),
        7: identity.study_date and identity.study_date + identity.study_time[:6],
        16: "~".join(referrers),
        18: accession,
        22: created,
        24: "RAD",
        25: status,
        27: "^^^^^S" if document.report.urgent else "^^^^^R",
    }
    if document.signed:
        request[32] = _interpreter(document.signed.author)
    segments = [_segment("MSH", header), _segment("PID", patient), _segment("OBR", request)]
    results = (
        (f"{group}.{part}" if part else str(group), result)
        for group, first in enumerate(_results(document), 1)
        for part, result in enumerate((first, *first.details))
    )
    for position, (sub_id, result) in enumerate(results, 1):
        observation = {
            1: str(position),
            2: result.kind,
            3: _coded(result.name),
            4: sub_id,
            5: result.value,
            8: result.flag,
            11: status,
        }
        segments.append(_segment("OBX", observation))
        if result.note:
            segments.append(_segment("NTE", {1: "1", 2: "L", 3: _field(result.note)}))
    return "".join(f"{segment}\r" for segment in segments).encode()


def _results(document: Document) -> Iterator[_Result]:
    for heading, passages in document.sections.items():
        flag = "AA" if heading == codes.STATUS and document.report.urgent else ""
        for passage in passages:
            # A RIS prints notes into the report, where a signed one must not have them.
            note = passage.citation and not document.signed and f"Quoted from {passage.citation}"
            yield from (
                _Result("TX", heading, _field(line), flag, note or None) for line in passage.lines
            )
    for finding in document.findings:
        chance = document.probability(finding)
        details = [_Result("CWE", n, _coded(value)) for n, value in codes.details(finding).items()]
        if detector := document.detector(finding):
            details.append(_Result("ST", codes.DETECTOR, _field(detector)))
        yield _Result(
            "CE",
            codes.finding(finding.name),
            _coded(codes.state(finding)),
            _FLAGS.get(finding.state, ""),
            None if chance is None else f"Probability {chance}",
            tuple(details),
        )
    yield _Result("TX", codes.MODEL, _field(document.model))
    if document.identity.study_uid:
        yield _Result("ST", codes.STUDY, document.identity.study_uid)
    yield _Result("ST", codes.REPORT, document.uid)
    if document.predecessor:
        yield _Result("ST", codes.REPLACES, document.predecessor)


def _interpreter(author: str) -> str:
    """An NDL, whose first component is the person, in subcomponents."""
    name = next(iter(spellings(author)), Name("A"))
    parts = ("", name.family, name.given, name.middle, name.suffix, name.prefix)
    return "&".join(map(_field, parts)).rstrip("&")


def _segment(name: str, fields: dict[int, str]) -> str:
    first = 2 if name == "MSH" else 1  # MSH-1 is the separator itself
    values = (fields.get(position, "") for position in range(first, max(fields) + 1))
    return "|".join([name, *values]).rstrip("|")


def _field(*components: str) -> str:
    return "^".join(one_line(text).translate(_ESCAPES) for text in components).rstrip("^")


def _coded(code: Code) -> str:
    return _field(code.value, code.meaning, code.scheme_designator)
