"""The reports in HL7 v2 ORU messages, and the acknowledgement that their sender waits for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from cxrdraft.exchange import codes
from cxrdraft.exchange.outside_report import (
    IncomingReport,
    filled,
    heading_of,
    moment,
    under_headings,
    unreadable,
)

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:MSH|FHS|BHS)[^\w\s]{5}")
_SIGNED = {"F", "C", "A"}  # final, corrected, and what many systems send for an addendum
_STUDY_CODES = {codes.STUDY.value, "110180"}


@dataclass(frozen=True, repr=False)
class _Segment:
    """`marks` separate fields, components, repetitions, escapes and subcomponents."""

    fields: list[str]
    marks: str

    def raw(self, number: int) -> str:
        return self.fields[number] if number < len(self.fields) else ""

    def each(self, number: int, component: int = 1) -> list[str]:
        """One component of each repetition of a field."""
        repeats = (text.split(self.marks[1]) for text in self.raw(number).split(self.marks[2]))
        values = [parts[component - 1] if component <= len(parts) else "" for parts in repeats]
        return ["" if value == '""' else self.unescaped(value) for value in values]

    def get(self, number: int, component: int = 1) -> str:
        return self.each(number, component)[0].strip()

    def unescaped(self, text: str) -> str:
        meanings = dict(zip("FSRET", self.marks, strict=True))
        breaks = (".br", ".sp", "X0D", "X0A")
        escape = re.escape(self.marks[3])
        return re.sub(
            rf"{escape}([A-Z.][\w +-]{{0,16}}){escape}",
            lambda found: "\n" if found[1].startswith(breaks) else meanings.get(found[1], ""),
            text,
        )


def is_hl7(data: bytes) -> bool:
    """Whether it opens as a message or a batch does."""
    return bool(_OPENING.match(data))


def read_hl7(data: bytes) -> list[IncomingReport]:
    """One report for each OBR, of any number of messages."""
    orders: list[tuple[_Segment, list[_Segment]]] = []
    patient = nobody = _Segment([], "|^~\\&")
    members: list[_Segment] = []
    for segment in _segments(data):
        match segment.fields[0]:
            case "MSH":
                patient, members = nobody, []
            case "PID":
                patient = segment
            case "OBR":
                orders.append((patient, members := [segment]))
            case _:
                members.append(segment)
    if not orders:
        raise unreadable("The HL7 message has no OBR segment. Send an ORU^R01.")
    return [_report(patient, members[0], members[1:]) for patient, members in orders]


def acknowledgement(data: bytes) -> bytes:
    """An ACK that accepts the first message, written with that message's own separators."""
    header = next(segment for segment in _segments(data) if segment.fields[0] == "MSH")
    field, control = header.marks[0], header.raw(10)
    answer = [
        *("MSH", header.marks[1:], "CXRDRAFT", header.raw(6), header.raw(3), header.raw(4)),
        *(f"{datetime.now(UTC):%Y%m%d%H%M%S%z}", "", header.marks[1].join(("ACK", "R01", "ACK"))),
        *(control, header.raw(11), header.raw(12)),
    ]
    return f"{field.join(answer)}\r{field.join(('MSA', 'AA', control))}\r".encode()


def _segments(data: bytes) -> Iterator[_Segment]:
    latin = b"8859/" in re.split(rb"[\r\n]", data.lstrip()[:1024])[0]
    text = data.decode("latin-1" if latin else "utf-8-sig", "replace")
    marks = ""
    for line in re.split(r"[\r\n\x0b\x1c]+", text):
        if re.match(r"MSH[^\w\s]{5}", line.lstrip()):
            marks = line.lstrip()[3:8]
            yield _Segment(["MSH", marks[0], *line.split(marks[0])[1:]], marks)
        elif marks:
            yield _Segment(line.split(marks[0]), marks)


def _report(patient: _Segment, request: _Segment, rest: list[_Segment]) -> IncomingReport:
    results = [segment for segment in rest if segment.fields[0] == "OBX"]
    uids = [segment.get(5) for segment in results if segment.get(3) in _STUDY_CODES]
    uids += [segment.get(1) for segment in rest if segment.fields[0] == "ZDS"]
    texts = [
        segment
        for segment in results
        if segment.get(2) in ("TX", "FT", "ST", "")
        and segment.get(3) not in _STUDY_CODES
        and segment.get(3, 3) != codes.PRIVATE
        and segment.get(11) not in ("D", "W", "X")  # deleted, wrong, not obtained
    ]
    statuses = {request.get(25)} if request.get(25) else {segment.get(11) for segment in texts}
    return IncomingReport(
        text=under_headings(map(_passage, texts)),
        signed=bool(statuses) and statuses <= _SIGNED,
        study_uid=next(filter(None, uids), ""),
        accessions=filled(request.get(18), request.get(3), request.get(2)),
        patients=filled(*patient.each(3), patient.get(2)),
        issued=moment(request.get(22)),
        personal=filled(*patient.each(5), *patient.each(5, 2), request.get(32)),
    )


def _passage(result: _Segment) -> tuple[str, str]:
    suffix = result.get(3).rpartition(result.marks[4])[2]
    lines = (result.unescaped(line) for line in result.raw(5).split(result.marks[2]))
    return heading_of(suffix, result.get(3, 2)), "\n".join(lines)
