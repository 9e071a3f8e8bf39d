"""The reports in a FHIR DiagnosticReport, or in a Bundle of them."""

import codecs
import json
import re
from collections import defaultdict
from collections.abc import Iterator

from pydantic_core import from_json

from cxrdraft.exchange.fhir.elements import Json
from cxrdraft.exchange.outside_report import IncomingReport, filled, moment, unreadable
from cxrdraft.exchange.report_text import (
    attached_text,
    closed,
    from_html,
    heading_of,
    named,
    only_points_elsewhere,
    speaks_of_the_film,
    under_headings,
)
from cxrdraft.exchange.statuses import is_addendum, is_signed, is_withdrawn

_NO_ACCESSIONS = ("urn:dicom:uid", "urn:cxrdraft:report", "urn:cxrdraft:document")


def read_fhir(data: bytes) -> list[IncomingReport]:
    """References are followed within the resource or the Bundle, and never fetched."""
    try:
        root = from_json(data.removeprefix(codecs.BOM_UTF8))
        resources = {"": root}
        for number, entry in enumerate(root.get("entry", ())):
            resource = entry.get("resource", {})
            resources[entry.get("fullUrl") or str(number)] = resource
        by_id = {f"{r.get('resourceType')}/{r.get('id')}": r for r in resources.values()}
        reports = [
            _report(resource, resources | by_id)
            for resource in resources.values()
            if resource.get("resourceType") == "DiagnosticReport"
        ]
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
        raise unreadable("This is not valid FHIR JSON in UTF-8.") from None
    if not reports:
        raise unreadable("There is no DiagnosticReport in it.")
    return reports


def _report(report: Json, others: dict[str, Json]) -> IncomingReport:
    contained = {f"#{resource.get('id')}": resource for resource in report.get("contained", ())}

    def target(reference: Json) -> Json:
        address = reference.get("reference", "")
        relative = "/".join(address.partition("/_history")[0].split("/")[-2:])
        return (
            contained.get(address) or (address and others.get(address, others.get(relative))) or {}
        )

    def identifiers(*references: Json) -> Iterator[Json]:
        for reference in references:
            yield from [reference["identifier"]] if "identifier" in reference else []
            yield from target(reference).get("identifier", ())

    links = (link for name in ("basedOn", "imagingStudy", "study") for link in report.get(name, ()))
    numbers = [*report.get("identifier", ()), *identifiers(*links)]
    uids = [n["value"] for n in numbers if n.get("system") == "urn:dicom:uid"]
    numbers = [n for n in numbers if not n.get("system", "").startswith(_NO_ACCESSIONS)]
    numbers.sort(key=lambda number: "ACSN" not in json.dumps(number.get("type")))
    status = report.get("status", "unknown")
    return IncomingReport(
        text=_text(report, [target(result) for result in report.get("result", ())]),
        signed=is_signed(status),
        withdrawn=is_withdrawn(status),
        addendum=is_addendum(status),
        attached=bool(report.get("presentedForm")),
        study_uid=uids[0].removeprefix("urn:oid:") if uids else "",
        accessions=filled(*(number.get("value", "") for number in numbers)),
        patients=filled(*(n.get("value", "") for n in identifiers(report.get("subject", {})))),
        issued=moment(report.get("issued", "")),
    )


def _text(report: Json, results: list[Json]) -> str:
    """The presented form if it is text; else the narrative, and whatever else adds to that."""
    if (presented := _presented(report)) and not only_points_elsewhere(presented):
        return under_headings([("", presented)])
    narrative = report.get("text", {})
    told = from_html(narrative.get("div", ""))
    conclusion = report.get("conclusion", "")
    # A conclusion that opens with a heading is a whole report.
    whole = re.match(r"\s*[^\n.:]{1,40}:", conclusion)
    parts = [
        *(passage for result in results for passage in _observed(result)),
        ("" if whole else "IMPRESSION", conclusion),
        *(("IMPRESSION", closed(_words(code))) for code in report.get("conclusionCode", ())),
    ]
    parts = [part for part in parts if part[1].strip() and not only_points_elsewhere(part[1])]
    # A generated narrative only lists the resource's fields, and one beside a PDF may be a title.
    generated = narrative.get("status") in ("generated", "empty")
    doubtful = generated or "presentedForm" in report or "result" in report
    if (
        (generated and parts)
        or only_points_elsewhere(told)
        or (doubtful and not speaks_of_the_film(under_headings([("", told)])))
    ):
        told = ""
    return under_headings([("", told), *(part for part in parts if part[1] not in told)])


def _presented(report: Json) -> str:
    """All forms of the first type that is text, as an addendum may be a form of its own."""
    texts = defaultdict(list)
    for form in report.get("presentedForm", ()):
        if "data" in form and (text := attached_text(form.get("contentType", ""), form["data"])):
            texts[form["contentType"]].append(text)
    return "\n\n".join(next(iter(texts.values()), ()))


def _observed(observation: Json) -> Iterator[tuple[str, str]]:
    if is_withdrawn(observation.get("status", "")):
        return
    code = observation.get("code", {})
    name, numbers = _words(code), [coding.get("code", "") for coding in code.get("coding", ())]
    heading = heading_of(name, *numbers)
    if "valueString" in observation:
        yield heading, named(name, observation["valueString"])
    elif "valueBoolean" in observation:
        yield heading, named(name, "Present." if observation["valueBoolean"] else "Absent.")
    elif value := _words(observation.get("valueCodeableConcept", {})):
        yield heading, named(name, closed(value))
    for component in observation.get("component", ()):
        yield from ((inner or heading, text) for inner, text in _observed(component))
    yield from ((heading, note.get("text", "")) for note in observation.get("note", ()))


def _words(concept: Json) -> str:
    displays = (coding.get("display", "") for coding in concept.get("coding", ()))
    return str(concept.get("text") or next(filter(None, displays), ""))
