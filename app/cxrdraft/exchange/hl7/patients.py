"""What an ADT message changes of a patient."""

from dataclasses import dataclass

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.hl7.message import MISSING, Message, Segment
from cxrdraft.exchange.identity import conform
from cxrdraft.exchange.text import one_line
from cxrdraft.imaging.radiograph import Identity

CORRECTIONS = ("A08", "A31")
# A40, its two forerunners, and the change of a number.
MERGES = ("A40", "A18", "A34", "A47")


@dataclass(frozen=True, repr=False)
class Number:
    """A patient's number, with its issuer's name and OID where the message gives them."""

    value: str
    issuers: tuple[str, ...]
    kind: str


@dataclass(frozen=True, repr=False)
class PatientChange:
    """The patient with these `numbers` has these `details`, and takes over those `merged`."""

    numbers: tuple[Number, ...]
    details: dict[str, str]
    merged: tuple[Number, ...]


def read_patients(message: Message) -> list[PatientChange]:
    """One for each PID."""
    pairs: list[list[Segment]] = []
    for segment in message.segments:
        if segment.name == "PID":
            pairs.append([segment, MISSING])
        elif segment.name == "MRG" and pairs and message.kind[1] in MERGES:
            pairs[-1][1] = segment
    changes = [
        PatientChange(_numbers(patient, 3), _details(patient), _numbers(merge, 1))
        for patient, merge in pairs
    ]
    if not (changes and all(change.numbers for change in changes)):
        raise RefusalError("no_identity", "PID-3 names no patient.")
    if message.kind[1] in MERGES and not all(change.merged for change in changes):
        raise RefusalError("no_identity", "MRG-1 names no patient to merge.")
    return changes


def _numbers(segment: Segment, field: int) -> tuple[Number, ...]:
    places = (1, 1), (4, 1), (4, 2), (5, 1)
    listed = zip(*(segment.each(field, *place) for place in places), strict=True)
    return tuple(
        Number(one_line(value), tuple(filter(None, map(one_line, (name, oid)))), kind)
        for value, name, oid, kind in listed
        if one_line(value)
    )


def _details(patient: Segment) -> dict[str, str]:
    """Name, birth date and sex as DICOM spells them. One that is not sent is not changed."""
    parts = (patient.get(5, component) for component in (1, 2, 3, 5, 4))  # DICOM's order
    name = "^".join(part.translate(dict.fromkeys(b"^=\\", " ")) for part in parts).rstrip("^")
    given = Identity(patient_name=name[:64], birth_date=patient.get(7)[:8], sex=patient.get(8))
    known = conform(given).model_dump(include={"patient_name", "birth_date", "sex"})
    return {field: value for field, value in known.items() if value}
