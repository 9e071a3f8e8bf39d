"""The findings list → a report. Nothing here writes a clinical sentence."""

import uuid
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from cxrdraft.clinical import phrasebook
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings, conflicts
from cxrdraft.drafting.findings_section import FindingsSection
from cxrdraft.drafting.gate import objection
from cxrdraft.drafting.header import comparison_of, indication_of, technique_of
from cxrdraft.drafting.impression import is_urgent, mend_impression
from cxrdraft.drafting.notices import notices_of
from cxrdraft.drafting.sentences import parse
from cxrdraft.drafting.template import NormalReport, read_template
from cxrdraft.drafting.wording import Wording, as_worded
from cxrdraft.findings.evidence import Evidence
from cxrdraft.imaging import Identity
from cxrdraft.inference.exam.study import Exam
from cxrdraft.reports.report import Contradiction, Dropped, Report, Sections, StudyRef, Versions
from cxrdraft.reports.requests import Options
from cxrdraft.reports.sentence import Question, Sentence
from cxrdraft.reports.text import Item, render_text

_LEFT_OUT_WHEN_BRIEF = {"mediastinum", "bones"}


def compose(
    exam: Exam,
    evidence: Evidence,
    wording: Wording,
    dropped: Sequence[Dropped],
    options: Options,
    versions: Versions,
) -> Report:
    """The first draft: the normal report, mended to fit the findings."""
    normal, findings = normal_report(options.template, wording), dict(evidence.findings)
    lines = [
        line
        for line in normal.findings
        if options.length == "full"
        or not (topics := parse(line).topics)
        or not _LEFT_OUT_WHEN_BRIEF.issuperset(topics)
    ]
    section = FindingsSection(findings, wording)
    section.mend(lines, CATALOGUE, kept=())
    for item in section.items:
        said = item.if_present if isinstance(item, Question) else item
        name = item.finding if isinstance(item, Question) else next(iter(item.affirms), None)
        if name and findings[name].decided_by == "model":
            findings[name] = as_worded(findings[name], said)
    impression = mend_impression((), normal.impression, section.items, findings, CATALOGUE, wording)
    identity = exam.identity or Identity()
    blank = Report(
        id=str(uuid.uuid4()),
        created=datetime.now(UTC),
        urgent=False,
        study=StudyRef(
            study_uid=identity.study_uid or None,
            accession=identity.accession or None,
            images=exam.images,
        ),
        text="",
        sections=Sections(
            indication=indication_of(exam, options),
            comparison=comparison_of(options),
            technique=technique_of(exam),
            findings=(),
            impression=(),
            headings=normal.headings,
        ),
        notices=(),
        findings=(),
        detector=options.detected.source if options.detected else None,
        normal_impression=normal.impression if options.template else (),
        dropped=(*dropped, *_unsupported(lines, findings)),
        warnings=evidence.warnings,
        versions=versions,
    )
    return written(blank, findings, section.items, impression)


def normal_report(template: str | None, wording: Wording) -> NormalReport:
    """A template's own lines, or the bank's commonest way to say each of the phrasebook's."""

    def quoted(lines: Sequence[Sentence]) -> tuple[Sentence, ...]:
        return tuple(wording.normal(line.text) for line in lines)

    plain = read_template(phrasebook.TEMPLATE)
    if not (template and template.strip()):
        return NormalReport(
            findings=quoted(plain.findings), impression=quoted(plain.impression), headings={}
        )
    own = read_template(template)
    return NormalReport(
        findings=tuple(map(wording.placed, own.findings)),
        impression=tuple(map(wording.placed, own.impression)) or quoted(plain.impression),
        headings=own.headings,
    )


def written(
    base: Report, findings: Findings, items: Sequence[Item], impression: Sequence[Sentence]
) -> Report:
    """`base` with these findings and lines, and all that follows from them."""
    statements = tuple(item for item in items if isinstance(item, Sentence))
    urgent = any(map(is_urgent, findings.values()))
    body = {"findings": statements, "impression": tuple(impression)}
    report = base.model_copy(
        update={
            "status": "draft",
            "urgent": urgent,
            "sections": base.sections.model_copy(update=body),
            "findings": tuple(findings.values()),
            "questions": tuple(_questions(items, urgent)),
            "contradictions": tuple(_contradictions((*statements, *impression), findings)),
        }
    )
    notices = tuple(dict.fromkeys(notice.message for notice in notices_of(report)))
    report = report.model_copy(update={"notices": notices})
    return report.model_copy(update={"text": render_text(report)})


def _questions(items: Sequence[Item], urgent: bool) -> Iterator[Question]:
    asked = [(at, item) for at, item in enumerate(items) if isinstance(item, Question)]
    for earlier, (at, question) in enumerate(asked):
        facts = CATALOGUE[question.finding]
        where = "first" if facts.urgent and not urgent else "last"
        shown = where if facts.in_impression else None
        yield question.model_copy(update={"position": at - earlier, "in_impression": shown})


def _contradictions(lines: Sequence[Sentence], findings: Findings) -> Iterator[Contradiction]:
    for line in {line.text: line for line in lines}.values():
        if line.affirms and line.source and line.source.corpus == "phrasebook":
            # It was written from the list, so only that can have changed.
            held = findings.get(line.affirms[0])
            if held and held.state == "present" and phrasebook.statement(held) == line.text:
                continue
        for name, message in conflicts(parse(line), findings).items():
            yield Contradiction(finding=name, sentence=line.text, message=message)


def _unsupported(lines: Sequence[Sentence], findings: Findings) -> Iterator[Dropped]:
    for line in lines:
        if why := objection(parse(line), findings, own=True):
            reason = "contradiction" if conflicts(parse(line), findings) else "unsupported"
            yield Dropped.model_validate({"text": line.text, "reason": reason, "detail": why})
