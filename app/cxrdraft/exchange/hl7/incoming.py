"""The reports in an HL7 v2 ORU message."""

from collections.abc import Iterator

from cxrdraft.errors import RefusalError
from cxrdraft.exchange import codes
from cxrdraft.exchange.hl7.groups import STUDY_CODES, OrderGroup, order_groups
from cxrdraft.exchange.hl7.message import MISSING, Message, Segment
from cxrdraft.exchange.outside_report import IncomingReport, filled, moment, unreadable
from cxrdraft.exchange.report_text import (
    attached_text,
    closed,
    heading_of,
    is_signpost,
    named,
    only_points_elsewhere,
    speaks_of_the_film,
    under_headings,
)
from cxrdraft.exchange.statuses import is_addendum, is_signed, is_withdrawn
from cxrdraft.exchange.uids import is_uid

_PROSE = ("TX", "FT", "ST", "")
_CODED = ("CE", "CWE", "CNE")
_ATTACHED = ("ED", "RP")


def read_oru(message: Message) -> list[IncomingReport]:
    """One report for each OBR."""
    groups = [group for group in order_groups(message) if group.request is not MISSING]
    if message.kind[0] != "ORU" or not groups:
        raise unreadable("The HL7 message is no ORU^R01 with an OBR segment.")
    return [_report(group, _reported_with(groups, at)) for at, group in enumerate(groups)]


def _reported_with(groups: list[OrderGroup], at: int) -> OrderGroup:
    """ORC-1 is CN where one report, under the last of several orders, answers them all."""
    own = groups[at]
    if own.order.get(1) != "CN" or own.all("OBX"):
        return own
    nearest = (*groups[at + 1 :], *reversed(groups[:at]))
    return next((g for g in nearest if g.patient is own.patient and g.all("OBX")), own)


def _report(group: OrderGroup, reported: OrderGroup) -> IncomingReport:
    request, patient = group.request, group.patient
    results = [result for result in reported.all("OBX") if result.get(3) not in STUDY_CODES]
    valid = [result for result in results if not is_withdrawn(result.get(11))]
    statuses = filled(request.get(25) or reported.request.get(25)) or filled(
        *(result.get(11) for result in valid or results)
    )
    verdicts = [is_signed(status) for status in statuses]
    if (text := _text(reported)) and not statuses:
        raise RefusalError("unknown_status", "The report has no status in OBR-25 or OBX-11.")
    return IncomingReport(
        text=text,
        signed=bool(verdicts) and all(verdicts),
        withdrawn=bool(statuses) and all(map(is_withdrawn, statuses)),
        addendum=any(map(is_addendum, statuses)),
        attached=any(result.get(2) in _ATTACHED for result in valid),
        study_uid=group.study_uid,
        accessions=group.accessions,
        patients=group.patients,
        issued=moment(request.get(22) or reported.request.get(22)),
        personal=filled(
            *(name for part in (1, 2, 3) for name in patient.each(5, part)),
            *(name for part in (1, 2, 3) for name in request.each(32, 1, part)),
        ),
    )


def _text(group: OrderGroup) -> str:
    passages = list(_passages(group))
    # Where one row holds the whole report, as IHE has it, the others repeat or encode its parts.
    if whole := "\n".join(text for row, _, text in passages if row.get(3) == codes.REPORT.value):
        passages = [
            (row, heading, text)
            for row, heading, text in passages
            if row.get(3) == codes.REPORT.value
            or (text not in whole and (heading or row.get(2) not in _CODED))
        ]
    text = under_headings((heading, text) for _, heading, text in passages)
    if not text:
        # The notes on the order itself often give the history, and so count only now.
        notes = group.rest[: next((n for n, s in enumerate(group.rest) if s.name == "OBX"), None)]
        text = under_headings(("", note.text(3)) for note in notes if note.name == "NTE")
    attached = any(row.get(2) in _ATTACHED and not _attachment(row) for row in group.all("OBX"))
    elsewhere = only_points_elsewhere(text) or (attached and not speaks_of_the_film(text))
    return "" if elsewhere else text


def _passages(group: OrderGroup) -> Iterator[tuple[Segment, str, str]]:
    """Each result and the notes below it: its row, its heading and its text."""
    row, heading = MISSING, ""
    for segment in group.rest:
        if segment.name == "OBX":
            continues = row is not MISSING and segment.text(3) in ("", row.text(3))
            name = segment.get(3, 2)
            if not continues:
                heading = heading_of(segment.get(3), segment.get(3, 1, 2), name)
            row, text = segment, _value(segment)
            is_item = not (continues or heading or segment.get(3) == group.request.get(4))
            text = named(name, text) if is_item and not is_signpost(text) else text
        elif segment.name == "NTE" and row is not MISSING:
            text = segment.text(3)
        else:
            continue
        left_out = row.get(3, 3) == codes.PRIVATE or is_withdrawn(row.get(11))
        if not (left_out or is_signpost(text)) and (text or row.get(2) in _PROSE):
            yield row, heading, text


def _value(result: Segment) -> str:
    kind = result.get(2).upper()
    if kind in _CODED:
        meanings = zip(result.each(5, 2), result.each(5, 9), result.each(5), strict=True)
        return "\n".join(closed(next(filter(None, words), "")) for words in meanings)
    if kind not in _PROSE:
        return _attachment(result)
    text = result.text(5)
    is_a_uid = is_uid(text) and text.count(".") > 1
    return "" if is_a_uid or result.get(3) in STUDY_CODES else text


def _attachment(result: Segment) -> str:
    if result.get(2) != "ED" or result.get(5, 4).lower() != "base64":
        return ""
    subtype = (result.get(5, 3) or result.get(5, 2)).lower().removeprefix("text/")
    kind = "plain" if subtype in ("text", "txt") else subtype
    return attached_text(f"text/{kind}; charset={result.encoding}", result.get(5, 5))
