"""A report as an HL7 v2.5.1 ORU^R01 message, in UTF-8."""

from collections.abc import Iterator

from cxrdraft.exchange import codes
from cxrdraft.exchange.document import Document
from cxrdraft.exchange.hl7.building import Fields, Parts, build, components, repeated
from cxrdraft.exchange.hl7.options import Hl7Options
from cxrdraft.exchange.hl7.orders import Order
from cxrdraft.exchange.hl7.results import coded, results
from cxrdraft.exchange.identity import Name, spellings
from cxrdraft.imaging.radiograph import Identity

_NULL = '""'
_SIGNED = {"final": "F", "amended": "C"}


def oru_r01(document: Document, options: Hl7Options, order: Order | None) -> bytes:
    """With the visit, the numbers and the procedure of the `order` that it answers."""
    status = _SIGNED.get(document.report.status, options.status)
    priority = "S" if document.report.urgent else "R"
    header: Fields = {
        3: "CXRDRAFT",
        4: options.sending_facility,
        5: options.receiving_application,
        6: options.receiving_facility,
        7: _time(document),
        9: components("ORU", "R01", "ORU_R01"),
        10: document.uid[-20:],
        11: "P",
        12: "2.5.1",
        18: "UNICODE UTF-8",
    }
    segments = [("PID", _patient(document.identity))]
    if order:
        if order.visit:
            segments.append(("PV1", order.visit))
        segments.append(("ORC", {**order.common, 1: "RE", 5: "CM"}))
    request = {**_request(document, order), 25: status, 27: components(*[""] * 5, priority)}
    segments += [("OBR", request), ("TQ1", {1: "1", 9: priority}), *_rows(document, status)]
    return build(header, segments).encode()


def _patient(identity: Identity) -> Fields:
    names = repeated(
        components(n.family, n.given, n.middle, n.suffix, n.prefix, "", "", n.script)
        for n in spellings(identity.patient_name)
    )
    issuer = [identity.issuer, identity.issuer_oid, identity.issuer_oid and "ISO"]
    number = [[[identity.patient_id], [], [], issuer, ["MR"]]]
    return {
        1: "1",
        3: number if identity.patient_id else _NULL,
        5: names or _NULL,
        7: identity.birth_date,
        8: identity.sex,
    }


def _request(document: Document, order: Order | None) -> Fields:
    identity = document.identity
    referrers = repeated(
        components("", n.family, n.given, n.middle, n.suffix, n.prefix)
        for n in spellings(identity.referring_physician)
    )
    request: dict[int, str | Parts] = {
        1: "1",
        2: identity.placer_order,
        3: identity.accession,
        4: coded(codes.PROCEDURE),
        7: identity.study_date and identity.study_date + identity.study_time[:6],
        16: referrers,
        18: identity.accession,
        22: _time(document),
        24: "RAD",
    }
    request |= order.request if order else {}
    if document.signed:
        name = next(iter(spellings(document.signed.author)), Name("A"))
        request[32] = [[["", name.family, name.given, name.middle, name.suffix, name.prefix]]]
    return request | {44: request[4]}


def _rows(document: Document, status: str) -> Iterator[tuple[str, Fields]]:
    numbered = (
        (f"{group}.{part}" if part else str(group), result)
        for group, first in enumerate(results(document), 1)
        for part, result in enumerate((first, *first.details))
    )
    for position, (sub_id, result) in enumerate(numbered, 1):
        row: Fields = {1: str(position), 2: result.kind, 3: coded(result.name), 4: sub_id}
        yield "OBX", {**row, 5: result.value, 11: status, **result.further}
        if result.note:
            yield "NTE", {1: "1", 2: "L", 3: result.note}


def _time(document: Document) -> str:
    return f"{document.created:%Y%m%d%H%M%S%z}"
