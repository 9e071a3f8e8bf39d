"""The findings that a report codes: one for each instance that its text speaks of."""

from collections.abc import Iterator
from dataclasses import dataclass

from pydicom.sr.coding import Code

from cxrdraft.clinical.conflicts import narrower_finding
from cxrdraft.exchange import codes
from cxrdraft.exchange.text import one_line
from cxrdraft.reports.finding import DETAILS, Finding, Instance, Region
from cxrdraft.reports.report import Report

_ORDER = ("present", "indeterminate", "absent")


@dataclass(frozen=True)
class Assessment:
    """One nodule, one effusion, one line; or the absence of a finding.

    `probability` is the model's or the `detector`'s, until a reader has decided or signed.
    """

    name: str
    state: str
    state_code: Code
    instance: Instance
    region: Region | None
    decided_by: str
    probability: float | None
    detector: str | None

    @property
    def concept(self) -> Code:
        """What is found or absent."""
        return codes.finding(self.name)

    @property
    def is_seen(self) -> bool:
        """Whether it is present or possible."""
        return self.state != "absent"

    @property
    def details(self) -> dict[Code, Code]:
        """What is known beyond its state and length, and who decided it unless the model did."""
        by = {} if self.decided_by == "model" else {codes.DECIDED_BY: codes.worded(self.decided_by)}
        return codes.details(self.instance) | by


def assessments(report: Report) -> list[Assessment]:
    """Present first, then possible, then absent.

    What was not assessed has no code, and neither has what the text does not say. A finding that is
    listed only for a narrower one's sake is left to that one.
    """
    asked = {question.finding for question in report.questions}
    found = [
        assessment
        for finding in report.findings
        if finding.state in _ORDER and (finding.stated or finding.name in asked)
        for assessment in _of_finding(report, finding)
    ]
    return sorted(found, key=lambda assessment: _ORDER.index(assessment.state))


def _of_finding(report: Report, finding: Finding) -> Iterator[Assessment]:
    by_reader = report.status != "draft" or finding.settled or finding.decided_by == "reader"
    detector = one_line(report.detector or "") if finding.decided_by == "detector" else ""
    whole = Instance(**{detail: getattr(finding, detail) for detail in DETAILS})
    for instance in finding.instances or (whole,):
        if narrower_finding(finding.model_copy(update={"kind": instance.kind})):
            continue
        state = _state(finding, instance)
        # A reader's "possible" is as indeterminate as a question, but asks for no review.
        hedged = state == "indeterminate" and (by_reader or finding.state == "present")
        yield Assessment(
            name=finding.name,
            state=state,
            state_code=codes.POSSIBLE if hedged else codes.STATES[state],
            instance=instance,
            region=instance.region or (finding.region if len(finding.instances) < 2 else None),
            decided_by=finding.decided_by,
            probability=None if by_reader else round(finding.probability, 3),
            detector=detector or None,
        )


def _state(finding: Finding, instance: Instance) -> str:
    if finding.state == "absent" or instance.change == "resolved":
        return "absent"
    return finding.state if instance.certain else "indeterminate"
