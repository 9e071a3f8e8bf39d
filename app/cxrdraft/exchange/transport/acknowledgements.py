"""What a receiver says of an object that it was sent. Each check raises PeerError on a refusal."""

import json
import re
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from pydantic import BaseModel, ValidationError

from cxrdraft.exchange.hl7.acks import control_id, read_ack
from cxrdraft.exchange.transport.peers import Answer, Peer, PeerError

_FAILURE_REASON = "00081197"
_STORED_SEQUENCE = "00081199"
# Duplicate SOP Instance, and Azure's code for it. Our UIDs follow from the content.
_ALREADY_STORED = {0x0111, 45070}
_SAYS_ALREADY_STORED = re.compile(rb"already[ _]?(stored|exist)", re.IGNORECASE)
# dcm4chee's codes for a rejected object, a missing patient ID and a conflicting patient.
_FINAL = set(range(0xA770, 0xA77A))
# Processing failure, resource limitation, Azure's "being stored", and out of resources.
_PASSING = {0x0110, 0x0213, 45071, *range(0xA700, 0xA800)} - _FINAL

_TAKEN = ("AA", "CA")


def check_stow(pacs: Peer, answer: Answer) -> None:
    """The receipt for one DICOM object, in JSON or XML."""
    status, attributes = answer.status, _receipt(answer.body)
    reasons = {value for tag, value in attributes or () if tag == _FAILURE_REASON}
    if reasons and reasons <= _ALREADY_STORED:
        return
    if status == 409 and not reasons and _SAYS_ALREADY_STORED.search(answer.body):
        return
    if reasons and (answer.succeeded or status == 409):
        codes = ", ".join(f"{reason:04X}H" for reason in sorted(reasons))
        message = f"{pacs.name} answered {status}, with the failure reason {codes}."
        raise PeerError(message, status, lasting=not reasons & _PASSING)
    pacs.check(answer)
    # 202 is "stored with a warning" or "failed"; a 200 in HTML is a gateway's login page.
    listed = any(tag == _STORED_SEQUENCE for tag, _ in attributes or ())
    if not (listed or (status == 200 and attributes is not None)):
        raise PeerError(
            f"{pacs.name} answered {status}, but not that it stored the object.", status
        )


def check_hl7(receiver: str, message: bytes, answer: bytes) -> bool:
    """Whether the answer acknowledges this HL7 v2 message; False if it is no ACK at all."""
    if (ack := read_ack(answer)) is None:
        return False
    if ack.code not in _TAKEN:
        code = ack.code if ack.code in ("AE", "AR", "CE", "CR") else "an unknown code"
        # AR and CE blame the receiver, as in an outage. AE and CR object to the message.
        raise PeerError(
            f"{receiver} rejected the message with {code}.",
            lasting=code not in ("AR", "CE"),
            reason=ack.reason,
        )
    if ack.control_id not in ("", control_id(message)):
        raise PeerError(f"{receiver} acknowledged another message than the one sent.")
    return True


class _Issue(BaseModel):
    severity: str = ""
    code: str = ""
    diagnostics: str = ""
    details: dict[str, Any] = {}


class _Outcome(BaseModel):
    issue: list[_Issue]


def check_fhir(server: Peer, answer: Answer) -> None:
    """A FHIR server's answer, of which an OperationOutcome may hold errors under any status."""
    try:
        issues = _Outcome.model_validate_json(answer.body).issue
    except ValidationError:
        issues = []
    errors = [issue for issue in issues if issue.severity in ("error", "fatal")]
    reason = " ".join(e.diagnostics or str(e.details.get("text", e.code)) for e in errors)
    server.check(answer, reason)
    if errors:
        message = f"{server.name} answered {answer.status}, with an error."
        raise PeerError(message, answer.status, lasting=True, reason=reason)


def _receipt(body: bytes) -> list[tuple[str, int]] | None:
    """Each tag at any depth, with its first value if that is a number. None for no data set."""
    try:
        if not body.lstrip().startswith(b"<"):
            parsed = json.loads(body.strip() or b"{}")
            return list(_json_attributes(parsed)) if isinstance(parsed, dict | list) else None
        root = ElementTree.fromstring(body)
    except (ValueError, LookupError, RecursionError, ElementTree.ParseError):
        return None
    if not root.tag.endswith("NativeDicomModel"):
        return None
    attributes = root.iterfind(".//*[@tag]")
    return [(element.attrib["tag"], _number(element.findtext("*"))) for element in attributes]


def _json_attributes(node: object) -> Iterator[tuple[str, int]]:
    if isinstance(node, list):
        for item in node:
            yield from _json_attributes(item)
    elif isinstance(node, dict):
        for tag, attribute in node.items():
            values = attribute.get("Value") if isinstance(attribute, dict) else None
            yield tag, _number(values[0] if isinstance(values, list) and values else None)
            yield from _json_attributes(values)


def _number(value: object) -> int:
    text = str(value).strip()
    return int(text) if re.fullmatch("[0-9]{1,5}", text) else 0
