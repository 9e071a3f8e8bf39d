"""The reports in a FHIR DiagnosticReport, or in a Bundle of them."""

import base64
import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from cxrdraft.exchange.outside_report import IncomingReport, filled, under_headings, unreadable

Json = dict[str, Any]

_SIGNED = {"final", "amended", "corrected", "appended"}


def read_fhir(data: bytes) -> list[IncomingReport]:
    """References are followed within the resource or the Bundle, and never fetched."""
    try:
        root = json.loads(data)
        resources = {"": root}
        for number, entry in enumerate(root.get("entry", ())):
            resource = entry.get("resource", {})
            resources[entry.get("fullUrl") or str(number)] = resource
        named = {f"{r.get('resourceType')}/{r.get('id')}": r for r in resources.values()}
        reports = [
            _report(resource, resources | named)
            for resource in resources.values()
            if resource.get("resourceType") == "DiagnosticReport"
        ]
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
        raise unreadable("This is not valid FHIR JSON.") from None
    if not reports:
        raise unreadable("There is no DiagnosticReport in it.")
    return reports


def _report(report: Json, others: dict[str, Json]) -> IncomingReport:
    contained = {f"#{resource.get('id')}": resource for resource in report.get("contained", ())}

    def target(reference: Json) -> Json:
        address = reference.get("reference", "")
        return contained.get(address) or (address and others.get(address)) or {}

    def identifiers(*references: Json) -> Iterator[Json]:
        for reference in references:
            yield from [reference["identifier"]] if "identifier" in reference else []
            yield from target(reference).get("identifier", ())

    links = (link for name in ("basedOn", "imagingStudy", "study") for link in report.get(name, ()))
    numbers = [*report.get("identifier", ()), *identifiers(*links)]
    uids = [n["value"] for n in numbers if n.get("system") == "urn:dicom:uid"]
    numbers = [n for n in numbers if not n.get("system", "").startswith(("urn:dicom", "urn:cxr"))]
    numbers.sort(key=lambda number: "ACSN" not in json.dumps(number.get("type")))
    issued = None
    with suppress(KeyError, ValueError, OverflowError):
        issued = datetime.fromisoformat(report["issued"]).timestamp()
    return IncomingReport(
        text=_text(report),
        signed=report.get("status") in _SIGNED,
        study_uid=uids[0].removeprefix("urn:oid:") if uids else "",
        accessions=filled(*(number.get("value", "") for number in numbers)),
        patients=filled(*(n.get("value", "") for n in identifiers(report.get("subject", {})))),
        issued=issued,
    )


def _text(report: Json) -> str:
    """The presented form if it is text; else the narrative, and the conclusion if that adds."""
    for form in report.get("presentedForm", ()):
        if form.get("contentType", "").startswith(("text/plain", "text/html")) and "data" in form:
            text = base64.b64decode(form["data"]).decode(errors="replace")
            return under_headings([("", _plain(text) if "html" in form["contentType"] else text)])
    narrative = _plain(report.get("text", {}).get("div", ""))
    conclusion = report.get("conclusion", "")
    adds = conclusion and conclusion not in narrative
    return under_headings([("", narrative), *([("IMPRESSION", conclusion)] if adds else [])])


def _plain(markup: str) -> str:
    broken = re.sub(r"(?i)<(?:br|/?(?:p|div|li|tr|h\d))\b[^<>]*>", "\n", markup)
    return html.unescape(re.sub(r"<[^<>]*>", "", broken))
