"""STOW-RS (DICOM PS3.18 section 10.5): taking in objects, and the receipt for them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

from fastapi import Response
from pydicom.datadict import dictionary_VR, keyword_for_tag
from pydicom.tag import Tag

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.text import one_line
from cxrdraft.imaging.radiograph import Instance
from cxrdraft.service.pacs.inbox import Inbox
from cxrdraft.service.pacs.intake import Arrival, identify
from cxrdraft.store.detections import note_withdrawn
from cxrdraft.store.withdrawal import withdraw

_OUT_OF_RESOURCES = 0xA700
_BAD_UIDS = 0xA900
_NOT_DICOM = 0xC000
_OTHER_STUDY = 0xC409

Json = dict[str, Any]


@dataclass(frozen=True, repr=False)
class Outcome:
    """What became of one part. `failure` is its Failure Reason."""

    instance: Instance | None
    failure: int | None = None


def take(inbox: Inbox, files: Sequence[bytes], study_uid: str | None) -> list[Outcome]:
    """Keep radiographs, detectors' results and signed SRs, and obey rejection notes."""
    outcomes = []
    by_study: dict[str, list[Arrival]] = defaultdict(list)
    for arrival in map(identify, files):
        if arrival is None:
            outcomes.append(Outcome(None, _NOT_DICOM))
        elif not arrival.addressable:
            outcomes.append(Outcome(arrival.instance, _BAD_UIDS))
        elif study_uid not in (None, arrival.study_uid):
            outcomes.append(Outcome(arrival.instance, _OTHER_STUDY))
        elif arrival.may_be_radiograph and arrival.is_too_large:
            outcomes.append(Outcome(arrival.instance, _OUT_OF_RESOURCES))
        elif arrival.may_be_radiograph:
            by_study[arrival.study_uid].append(arrival)
        else:
            outcomes.append(Outcome(arrival.instance, _take_document(inbox, arrival)))
    for uid, arrivals in by_study.items():
        failure = None
        try:
            inbox.receive(uid, arrivals)
        except RefusalError:
            failure = _OUT_OF_RESOURCES
        outcomes += [Outcome(arrival.instance, failure) for arrival in arrivals]
    return outcomes


def _take_document(inbox: Inbox, arrival: Arrival) -> int | None:
    try:
        if inbox.receive_results(arrival):
            return None
    except RefusalError:
        return _OUT_OF_RESOURCES
    inbox.receive_report(arrival)
    if withdrawn := arrival.withdraws:
        withdraw(inbox.database, arrival.study_uid, withdrawn)
        note_withdrawn(inbox.database, arrival.study_uid, withdrawn)
    return None


def receipt(outcomes: Sequence[Outcome], accept: str) -> Response:
    """200 if all were taken, 202 if some, 409 if none. Nothing can be retrieved from here."""
    sequences: dict[str, list[Json]] = defaultdict(list)
    for outcome in outcomes:
        item: Json = {}
        if outcome.instance:
            item |= _attribute("ReferencedSOPClassUID", one_line(outcome.instance.sop_class_uid))
            item |= _attribute("ReferencedSOPInstanceUID", one_line(outcome.instance.sop_uid))
        if outcome.failure is None:
            sequences["ReferencedSOPSequence"].append(item | _attribute("RetrieveURL"))
        else:
            name = "FailedSOPSequence" if outcome.instance else "OtherFailuresSequence"
            sequences[name].append(item | _attribute("FailureReason", outcome.failure))
    dataset = _attribute("RetrieveURL")
    for name in sorted(sequences, key=Tag):
        dataset |= _attribute(name, *sequences[name])

    taken = len(sequences["ReferencedSOPSequence"])
    status = 200 if taken == len(outcomes) else 202 if taken else 409
    if "dicom+xml" in accept and "json" not in accept:
        model = ElementTree.Element("NativeDicomModel")
        model.set("xmlns", "http://dicom.nema.org/PS3.19/models/NativeDICOM")
        _to_xml(dataset, model)
        body = ElementTree.tostring(model, "utf-8", xml_declaration=True)
        return Response(body, status, media_type="application/dicom+xml")
    return Response(json.dumps(dataset), status, media_type="application/dicom+json")


def _attribute(keyword: str, *values: object) -> Json:
    given = [value for value in values if value != ""]
    return {
        f"{Tag(keyword):08X}": {"vr": dictionary_VR(keyword)} | ({"Value": given} if given else {})
    }


def _to_xml(dataset: Json, parent: ElementTree.Element) -> None:
    for tag, attribute in dataset.items():
        names = {"tag": tag, "vr": attribute["vr"], "keyword": keyword_for_tag(int(tag, 16))}
        element = ElementTree.SubElement(parent, "DicomAttribute", names)
        for number, value in enumerate(attribute.get("Value", ()), 1):
            if attribute["vr"] == "SQ":
                _to_xml(value, ElementTree.SubElement(element, "Item", number=str(number)))
            else:
                ElementTree.SubElement(element, "Value", number=str(number)).text = str(value)
