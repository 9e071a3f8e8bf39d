"""Acknowledgements: the one that we give a sender, and the one that a receiver gives us."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

import hl7

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.hl7.building import Fields, build, components
from cxrdraft.exchange.hl7.message import parse, read_header

# HL7's table 0357, by the code of our refusal.
_ERRORS = {
    "unsupported_message": ("200", "Unsupported message type"),
    "no_identity": ("101", "Required field missing"),
    "unknown_status": ("103", "Table value not found"),
    "unavailable": ("207", "Application internal error"),
}
_BAD_VALUE = ("102", "Data type error")


@dataclass(frozen=True)
class Ack:
    """`reason` is the receiver's own, and may name a patient."""

    code: str
    control_id: str
    reason: str = field(repr=False)


def accept(message: bytes, remark: str = "") -> bytes:
    """AA for the first message of these bytes."""
    return _ack(message, "AA", remark)


def reject(message: bytes, refusal: RefusalError) -> bytes:
    """AR where a later try may succeed, and AE where the message itself is the cause."""
    error = {
        3: components(*_ERRORS.get(refusal.code, _BAD_VALUE), "HL70357"),
        4: "E",
        8: refusal.detail,
    }
    return _ack(message, "AR" if refusal.code == "unavailable" else "AE", refusal.detail, error)


def read_ack(answer: bytes) -> Ack | None:
    """What a receiver answered; None if that is no ACK. Its header may be damaged or missing."""
    if not (
        found := re.search(rb"(?:^|[\r\n\x0b])(MSA([^\w\s^~\\&]).{0,20000})", answer, re.DOTALL)
    ):
        return None
    mark = found[2].decode(errors="replace")
    message = parse(f"MSH{mark}^~\\&{mark}\r{found[1].decode(errors='replace')}")
    verdict = message.first("MSA")
    errors = [s.text(n) for s in message.segments if s.name == "ERR" for n in range(1, 9)]
    return Ack(
        verdict.get(1).upper(), verdict.get(2), " ".join(filter(None, [verdict.text(3), *errors]))
    )


def control_id(message: bytes) -> str:
    """MSH-10 of a message of ours."""
    return read_header(message).control_id


def _ack(
    message: bytes, code: Literal["AA", "AE", "AR"], remark: str, error: Fields | None = None
) -> bytes:
    """What it repeats of the sender's header stays in the sender's own bytes."""
    try:
        sent = read_header(message)
    except RefusalError:
        sent = read_header(b"")
    theirs = sent.segments[0]
    header: Fields = {
        3: theirs.parts(5) if theirs.get(5) else "CXRDRAFT",
        4: theirs.parts(6),
        5: theirs.parts(3),
        6: theirs.parts(4),
        7: f"{datetime.now(UTC):%Y%m%d%H%M%S%z}",
        9: components("ACK", sent.kind[1], "ACK"),
        10: hl7.generate_message_control_id(),
        11: theirs.get(11) or "P",
        12: theirs.get(12) or "2.5.1",
        18: theirs.parts(18),
    }
    verdict = {1: code, 2: sent.control_id, 3: remark[:80]}
    segments = [("MSA", verdict), *([("ERR", error)] if error else [])]
    return build(header, segments).encode("latin-1", "replace")
