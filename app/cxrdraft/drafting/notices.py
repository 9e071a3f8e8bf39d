"""The composer's own lines. Every format prints these, and none of its own."""

from collections.abc import Iterable, Iterator

from cxrdraft.clinical.catalogue import CATALOGUE, FINDINGS, NEVER_ASSESSED, describe
from cxrdraft.drafting.reassurance import is_urgent
from cxrdraft.reports.report import Caution, Report
from cxrdraft.reports.text import inert


def notices_of(report: Report) -> Iterator[Caution]:
    """What is urgent, what is wrong, every warning, what nobody judged, and that it is a draft."""
    known = [finding for finding in report.findings if finding.name in CATALOGUE]
    if report.urgent:
        urgent = _listed(finding.name for finding in known if is_urgent(finding))
        yield Caution(code="urgent", message=f"Urgent: {urgent}." if urgent else "Urgent.")
    for clash in report.contradictions:
        where = f'Contradiction in "{inert(clash.sentence)}" ' if clash.sentence else ""
        message = where + inert(clash.message)
        yield Caution(code="contradiction", message=message)
    yield from report.warnings
    detected = [finding.name for finding in known if finding.decided_by == "detector"]
    if report.detector and detected:
        message = f"Judged by {inert(report.detector)}: {_listed(detected)}."
        yield Caution(code="detector", message=message)
    yield Caution(code="not_assessed", message=_not_assessed(report))
    yield Caution(
        code="unverified", message="Unverified draft: a radiologist must review and sign it."
    )


def _not_assessed(report: Report) -> str:
    states = {finding.name: finding.state for finding in report.findings}
    unassessed = [name for name, state in states.items() if state == "not_assessed"]
    unassessed += [name for name in FINDINGS if name not in states]
    judged = {name.replace("_", " ") for name in states}
    judged |= {part for name in states if name in CATALOGUE for part in CATALOGUE[name].lies_in}
    names = [*map(describe, unassessed), *(n for n in NEVER_ASSESSED if n not in judged)]
    lines = (*report.sections.findings, *report.sections.impression)
    defaults = " Normal lines in brackets are defaults that nothing checked."
    return f"Not assessed: {', '.join(names)}.{defaults * any(not s.checked for s in lines)}"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(describe, names))
