"""What every format says, worked out once."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import Self

from pydicom.sr.coding import Code

from cxrdraft.errors import RefusalError
from cxrdraft.exchange import codes, released
from cxrdraft.exchange.assessments import Assessment, assessments
from cxrdraft.exchange.identity import conform
from cxrdraft.exchange.text import lines, one_line
from cxrdraft.exchange.uids import document_uid
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.report import Report
from cxrdraft.reports.sentence import Sentence
from cxrdraft.reports.text import (
    Item,
    addendum_lines,
    amendment_line,
    findings_items,
    heading_of,
    shown,
)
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
        old = report.format == 1 and not (body.technique or self.signed)
        notices = released.notices(report) if old else report.notices
        sections = {
            codes.SIGNATURE if self.signed else codes.STATUS: [
                _passage(self.mark),
                _passage(amendment_line(report)),
            ],
            codes.INDICATION: [_passage(body.indication)],
            codes.COMPARISON: [_passage(body.comparison)],
            codes.TECHNIQUE: [_passage(body.technique)],
            codes.FINDINGS: list(_findings(report)),
            codes.IMPRESSIONS: _impression(report),
            codes.RECOMMENDATIONS: [_passage(_shown(report, s), s) for s in body.recommendations],
            codes.ADDENDUM: [_passage(line) for line in addendum_lines(report)],
            codes.NOTICES: [_passage(notice) for notice in notices],
        }
        return {
            heading: worded
            for heading, passages in sections.items()
            if (worded := [passage for passage in passages if passage.lines])
        }

    @property
    def assessments(self) -> list[Assessment]:
        """Its coded findings."""
        return assessments(self.report)

    @property
    def text(self) -> str:
        """All of it as plain text, under its mark."""
        text, plain = self.report.text, _MARKS[self.report.status]
        if text.startswith(plain):  # an amendment's own heading
            return f"{self.mark}{text.removeprefix(plain)}\n"
        return f"{self.mark}\n\n{text}\n"


def _findings(report: Report) -> Iterator[Passage]:
    """With the questions in their places. A template's heading opens its first line."""
    for heading, items in groupby(findings_items(report), heading_of):
        for number, item in enumerate(items):
            text = _shown(report, item)
            text = f"{heading}: {text}" if heading and not number else text
            yield _passage(text, item if isinstance(item, Sentence) else None)


def _impression(report: Report) -> list[Passage]:
    first, last = (
        [_passage(question.text) for question in report.questions if question.in_impression == at]
        for at in ("first", "last")
    )
    return [*first, *(_passage(_shown(report, s), s) for s in report.sections.impression), *last]


def _shown(report: Report, item: Item) -> str:
    """As the text has it. The documents that were sent for format 1 had each line as it was."""
    return shown(item, report) if isinstance(item, Sentence) and report.format > 1 else item.text


def _passage(text: str | None, sentence: Sentence | None = None) -> Passage:
    return Passage(tuple(lines(text)), sentence)
