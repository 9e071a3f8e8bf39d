"""The composer's own lines. Every format prints these, and none of its own."""

from collections.abc import Iterable, Iterator, Sequence

from cxrdraft.clinical.catalogue import CATALOGUE, FINDINGS, NEVER_ASSESSED, describe
from cxrdraft.drafting.reassurance import is_urgent
from cxrdraft.findings.outside.calibration import MODEL
from cxrdraft.reports.finding import Finding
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
    detected = [finding for finding in known if finding.decided_by == "detector"]
    if report.detector and detected:
        yield Caution(code="detector", message=" ".join(_credits(report.detector, detected)))
    yield Caution(code="not_assessed", message=_not_assessed(report))
    yield Caution(
        code="unverified", message="Unverified draft: a radiologist must review and sign it."
    )


def _credits(detector: str, findings: Sequence[Finding]) -> Iterator[str]:
    """A detector is not credited alone with a state that it did not give."""
    for joint, who in (False, detector), (True, f"{detector} and {MODEL} together"):
        if names := [finding.name for finding in findings if _is_joint(finding) == joint]:
            yield f"Judged by {inert(who)}: {_listed(names)}."


def _is_joint(finding: Finding) -> bool:
    theirs = [each.state for each in finding.opinions if each.source != MODEL]
    return len(theirs) < len(finding.opinions) and finding.state not in theirs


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
