"""The orders in an ORM^O01 or an OMI^O23."""

from collections.abc import Iterable
from typing import Literal

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.hl7.groups import OrderGroup, order_groups
from cxrdraft.exchange.hl7.message import Message, Segment
from cxrdraft.exchange.outside_report import Filed, filled, moment, unreadable
from cxrdraft.exchange.text import one_line

Priority = Literal["stat", "urgent", "routine"]
Kept = dict[int, list[list[list[str]]]]

_LONGEST_INDICATION = 2000  # what `Options.indication` takes
_PLACED = ("NW", "SN", "RO")
_CHANGED = ("NA", "OK", "XO", "XX", "XR", "SC", "HD", "OH", "RL", "OE")
_CANCELLED = ("CA", "OC", "CR", "DC", "OD", "DR", "RP", "RU")
_PRIORITIES: dict[str, Priority] = {
    **dict.fromkeys(("S", "STAT", "EMERGENCY"), "stat"),
    **dict.fromkeys(("A", "ASAP", "T", "U", "URGENT"), "urgent"),
}
# Placer's and filler's numbers, procedure, ordering provider, and the requested procedure's ID.
_RETURNED = (2, 3, 4, 16, 19)


class Order(Filed):
    """What one message says of an order. What it leaves out is empty, or None.

    `common`, `visit` and `request` are the fields of ORC, PV1 and OBR that a result returns.
    """

    format: Literal[1] = 1
    placer: str = ""
    is_new: bool = True
    cancelled: bool = False
    sent: float | None = None
    indication: str = ""
    priority: Priority | None = None
    common: Kept = {}  # noqa: RUF012 (pydantic copies a default)
    visit: Kept = {}  # noqa: RUF012
    request: Kept = {}  # noqa: RUF012

    def updated(self, news: "Order") -> "Order":
        """With what a later message says. Only a new order undoes a cancellation."""
        said = {name: value for name, value in news if value}
        merged = {
            "common": self.common | news.common,
            "request": self.request | news.request,
            "accessions": filled(*self.accessions, *news.accessions),
            "cancelled": news.cancelled or (self.cancelled and not news.is_new),
        }
        return self.model_copy(update=said | merged)


def read_orders(message: Message) -> list[Order]:
    """One for each ORC."""
    if not (groups := order_groups(message)):
        raise unreadable("The order has no ORC segment.")
    return [_order(group, moment(message.segments[0].get(7))) for group in groups]


def _order(group: OrderGroup, sent: float | None) -> Order:
    common, request = group.order, group.request
    control = common.get(1).upper()
    if control not in (*_PLACED, *_CHANGED, *_CANCELLED):
        detail = (
            f"The order control {control[:8]!a} in ORC-1 is not handled. Send NW, XO, SC or CA."
        )
        raise RefusalError("unsupported_message", detail)
    if not (group.accessions or group.study_uid):
        raise RefusalError("no_identity", "The order has no number and no Study Instance UID.")
    timing = [segment.get(9) for segment in group.all("TQ1")]
    urgency = filled(*timing, request.get(27, 6), common.get(7, 6), request.get(5))
    return Order(
        study_uid=group.study_uid,
        accessions=group.accessions,
        patients=group.patients,
        placer=request.get(2) or common.get(2),
        is_new=control in _PLACED,
        cancelled=control in _CANCELLED or common.get(5).upper() in ("CA", "DC"),
        sent=sent,
        indication=_indication(request),
        priority=_PRIORITIES.get(urgency[0].upper(), "routine") if urgency else None,
        common=_kept(common, range(2, 32)),
        visit=_kept(group.visit, range(1, 53)),
        request=_kept(common, (2, 3)) | _kept(request, _RETURNED),
    )


def _indication(request: Segment) -> str:
    """The reason for the study, in its words where it is coded, and the clinical information."""
    coded = zip(request.each(31, 2), request.each(31), strict=True)
    reasons = filled(*(words or code for words, code in coded), request.text(13))
    return one_line("; ".join(reasons))[:_LONGEST_INDICATION]


def _kept(segment: Segment, numbers: Iterable[int]) -> Kept:
    return {number: segment.parts(number) for number in numbers if segment.text(number).strip()}
