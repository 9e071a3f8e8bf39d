"""What an ADT message changes of a patient."""

import re
from dataclasses import dataclass
from datetime import date

from cxrdraft.dates import read_day
from cxrdraft.errors import RefusalError
from cxrdraft.exchange.hl7.message import MISSING, Message, Segment
from cxrdraft.exchange.identity import conform
from cxrdraft.exchange.patients import is_placeholder
from cxrdraft.exchange.registration import Details, Number, details_of
from cxrdraft.exchange.text import one_line
from cxrdraft.imaging.radiograph import Identity

CORRECTIONS = ("A08", "A31")
# A40, its two forerunners, and the change of a number.
MERGES = ("A40", "A18", "A34", "A47")
_LONGEST_ID = 64  # as in DICOM
_NO_WHOLE_DATE = re.compile(r"0*|(18|19|20)\d\d(\d\d(00)?)?")


@dataclass(frozen=True, repr=False)
class PatientChange:
    """Since `day`, the patient with these `numbers` has these `details`, where they are not blank.

    `merged` pairs each number that is given up with the one that takes its place.
    """

    numbers: tuple[Number, ...]
    details: Details
    merged: tuple[tuple[Number, Number], ...]
    day: str


def read_patients(message: Message) -> list[PatientChange]:
    """One for each PID."""
    groups: list[list[Segment]] = []
    for segment in message.segments:
        if segment.name == "PID":
            groups.append([segment])
        elif segment.name == "MRG" and groups:
            groups[-1].append(segment)
    return [_change(message, *group) for group in groups or [[MISSING]]]


def _change(message: Message, patient: Segment, *merges: Segment) -> PatientChange:
    is_merge = message.kind[1] in MERGES
    # Before v2.3.1, the number may stand alone in PID-2 and MRG-4.
    numbers = _numbers(patient, 3 if patient.text(3) else 2)
    former = [n for one in merges if is_merge for n in _numbers(one, 1 if one.text(1) else 4)]
    if not numbers or (is_merge and not former):
        field = "MRG-1" if numbers else "PID-3"
        raise RefusalError(
            "no_identity", f"{field} has no patient ID, or one that strangers share."
        )
    born = patient.get(7)
    if not (is_merge or _birth_date(patient) or _NO_WHOLE_DATE.fullmatch(born)):
        raise RefusalError("invalid_identity", "PID-7 is no date. Write it as YYYYMMDD.")
    kept = {(number.value, number.issuer) for number in numbers}
    given_up = [number for number in former if (number.value, number.issuer) not in kept]
    merged = tuple((number, _successor(number, numbers)) for number in given_up)
    day = read_day(message.segments[0].get(7)) or date.today()
    return PatientChange(numbers, _details(patient), merged, f"{day:%Y%m%d}")


def _numbers(segment: Segment, field: int) -> tuple[Number, ...]:
    places = (1, 1), (4, 1), (4, 2), (5, 1)
    listed = zip(*(map(one_line, segment.each(field, *place)) for place in places), strict=True)
    return tuple(
        Number(value=value, issuer=issuer[:200], issuer_oid=oid[:200], kind=kind)
        for value, issuer, oid, kind in listed
        if len(value) <= _LONGEST_ID and not is_placeholder(value)
    )


def _successor(former: Number, numbers: tuple[Number, ...]) -> Number:
    """The surviving number of the same issuer and type, or else the first."""
    return max(numbers, key=lambda new: (new.issuer == former.issuer, new.kind == former.kind))


def _birth_date(patient: Segment) -> str:
    day = read_day(patient.get(7)) or read_day(patient.get(7)[:8])
    return f"{day:%Y%m%d}" if day else ""


def _details(patient: Segment) -> Details:
    parts = (patient.get(5, component) for component in (1, 2, 3, 5, 4))  # DICOM's order
    name = "^".join(re.sub(r"[\^=\\]", " ", part) for part in parts).rstrip("^")
    given = Identity(
        patient_name=name[:_LONGEST_ID], birth_date=_birth_date(patient), sex=patient.get(8)
    )
    return details_of(conform(given))
