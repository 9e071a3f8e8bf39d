"""What every format says, worked out once."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import Self

from pydicom.sr.coding import Code

from cxrdraft.clinical.conflicts import stands_for
from cxrdraft.errors import RefusalError
from cxrdraft.exchange import codes, released
from cxrdraft.exchange.identity import conform
from cxrdraft.exchange.text import lines, one_line
from cxrdraft.exchange.uids import document_uid
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.report import Report
from cxrdraft.reports.sentence import Sentence
from cxrdraft.reports.text import findings_items, heading_of
from cxrdraft.reports.version import ReportVersion

_MARKS = {"draft": "UNVERIFIED DRAFT", "final": "FINAL REPORT", "amended": "AMENDED REPORT"}


@dataclass(frozen=True, repr=False)
class Passage:
    """A sentence, a notice or a text that was passed through: one or more printable lines."""

    lines: tuple[str, ...]
    sentence: Sentence | None = None

    @property
    def citation(self) -> str | None:
        """Where it was quoted from."""
        source = self.sentence.source if self.sentence else None
        if source is None:
            return None
        place = f"{source.section}, characters {source.start}-{source.end}"
        return one_line(f"{source.corpus} report {source.report_id}, {place}")


@dataclass(frozen=True, repr=False)
class Document:
    """A version with the patient whose it is. `uid` names it in every format."""

    report: Report
    identity: Identity
    uid: str
    predecessor: str | None

    @classmethod
    def of(cls, report: Report, identity: Identity | None, predecessor: str | None) -> Self:
        """Refuses a draft that a receiver could match with nobody."""
        known = conform(identity or Identity())
        if identity is None or not (known.patient_id or known.accession or known.study_uid):
            raise RefusalError(
                "no_identity",
                "This format names the patient and the study, and the image does not. Send DICOM,"
                " or the form fields patient_id, patient_name, accession and study_uid.",
            )
        return cls(report, known, document_uid(report, identity, predecessor), predecessor)

    @property
    def created(self) -> datetime:
        """When it was drafted, saved or signed, in UTC."""
        return self.report.created.astimezone(UTC)

    @property
    def signed(self) -> ReportVersion | None:
        """The report, if a reader has signed it."""
        report = self.report
        return report if isinstance(report, ReportVersion) and report.status != "draft" else None

    @property
    def mark(self) -> str:
        """What a reader must see first."""
        mark = _MARKS[self.report.status]
        return f"URGENT - {mark}" if self.report.urgent else mark

    @property
    def model(self) -> str:
        """What drafted it."""
        made = self.report.versions
        return one_line(f"cxrdraft {made.service}, model {made.model}, index {made.index}")

    @property
    def sections(self) -> dict[Code, list[Passage]]:
        """The sections that have any text, under their headings, in reading order."""
        report, body = self.report, self.report.sections
        # Only drafts of release 0.1 have no technique.
        notices = report.notices if body.technique or self.signed else released.notices(report)
        sections = {
            codes.SIGNATURE if self.signed else codes.STATUS: [_passage(self.mark)],
            codes.INDICATION: [_passage(body.indication)],
            codes.COMPARISON: [_passage(body.comparison)],
            codes.TECHNIQUE: [_passage(body.technique)],
            codes.FINDINGS: list(_findings(report)),
            codes.IMPRESSIONS: _impression(report),
            codes.NOTICES: [_passage(notice) for notice in notices],
        }
        return {
            heading: worded
            for heading, passages in sections.items()
            if (worded := [passage for passage in passages if passage.lines])
        }

    @property
    def findings(self) -> list[Finding]:
        """Present first, then those to review, those not assessed, and the absent.

        What the model could not assess is no part of a signed report, and a finding that is listed
        only for a narrower one's sake is left to that one.
        """
        order = list(codes.STATES)
        coded = (f for f in self.report.findings if not (self.signed and f.state == "not_assessed"))
        return sorted(
            (f for f in coded if not stands_for(f)), key=lambda finding: order.index(finding.state)
        )

    def probability(self, finding: Finding) -> float | None:
        """The model's or the detector's, unless it cannot judge the finding or a reader has."""
        by_reader = self.signed or finding.settled or finding.decided_by == "reader"
        return (
            None if by_reader or finding.state == "not_assessed" else round(finding.probability, 3)
        )

    def detector(self, finding: Finding) -> str | None:
        """The outside detector that decided a finding."""
        credited = finding.decided_by == "detector"
        return (one_line(self.report.detector or "") or None) if credited else None


def _findings(report: Report) -> Iterator[Passage]:
    """With the questions in their places. A template's heading opens its first line."""
    for heading, items in groupby(findings_items(report), heading_of):
        for number, item in enumerate(items):
            text = f"{heading}: {item.text}" if heading and not number else item.text
            yield _passage(text, item if isinstance(item, Sentence) else None)


def _impression(report: Report) -> list[Passage]:
    first, last = (
        [_passage(question.text) for question in report.questions if question.in_impression == at]
        for at in ("first", "last")
    )
    return [*first, *(_passage(s.text, s) for s in report.sections.impression), *last]


def _passage(text: str | None, sentence: Sentence | None = None) -> Passage:
    return Passage(tuple(lines(text)), sentence)
