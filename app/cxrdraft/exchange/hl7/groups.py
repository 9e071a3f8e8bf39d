"""The orders of a message, each with its patient and the segments that belong to it."""

from dataclasses import dataclass, field

from cxrdraft.exchange import codes
from cxrdraft.exchange.hl7.message import MISSING, Message, Segment
from cxrdraft.exchange.outside_report import filled
from cxrdraft.exchange.uids import is_uid

STUDY_CODES = {codes.STUDY.value, "110180"}


@dataclass(repr=False)
class OrderGroup:
    """PID, PV1, ORC and OBR, and `rest`: whatever follows up to the next order."""

    patient: Segment
    visit: Segment
    order: Segment = MISSING
    request: Segment = MISSING
    rest: list[Segment] = field(default_factory=list)

    def all(self, name: str) -> list[Segment]:
        """The segments of this name in `rest`."""
        return [segment for segment in self.rest if segment.name == name]

    @property
    def study_uid(self) -> str:
        """From an OBX, ZDS-1 or IPC-3."""
        uids = [result.get(5) for result in self.all("OBX") if result.get(3) in STUDY_CODES]
        uids += [segment.get(1) for segment in self.all("ZDS")]
        uids += [segment.get(3) for segment in self.all("IPC")]
        return next((uid for uid in uids if is_uid(uid) and "." in uid), "")

    @property
    def accessions(self) -> tuple[str, ...]:
        """The numbers that may be the study's accession, the likeliest first."""
        request, order = self.request, self.order
        stated = [segment.get(1) for segment in self.all("IPC")]
        return filled(
            *stated, request.get(18), request.get(3), order.get(3), request.get(2), order.get(2)
        )

    @property
    def patients(self) -> tuple[str, ...]:
        """The patient's numbers."""
        return filled(*self.patient.each(3), self.patient.get(2))


def order_groups(message: Message) -> list[OrderGroup]:
    """One for each ORC, and for each OBR that has no ORC of its own."""
    groups: list[OrderGroup] = []
    patient = visit = MISSING
    group = None
    for segment in message.segments:
        match segment.name:
            case "PID":
                patient, visit, group = segment, MISSING, None
            case "PV1":
                visit = segment
            case "ORC":
                groups.append(group := OrderGroup(patient, visit, order=segment))
            case "OBR" if group and group.request is MISSING:
                group.request = segment
            case "OBR":
                groups.append(group := OrderGroup(patient, visit, request=segment))
            case _ if group:
                group.rest.append(segment)
    return groups
