"""A version that an earlier release stored, with the ids, owners and basis that editing needs.

Its text, its sentences and its findings stay as they were stored.
"""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from cxrdraft.clinical.catalogue import CATALOGUE, FINDINGS
from cxrdraft.clinical.conflicts import is_reported, narrower_finding
from cxrdraft.drafting.normal_lines import outright
from cxrdraft.drafting.questions import question_about
from cxrdraft.drafting.sentences import family, key_of, line_id, parse, sentence_of
from cxrdraft.drafting.situation import Situation
from cxrdraft.drafting.wording import Wording
from cxrdraft.drafting.writing import called_for
from cxrdraft.findings.instances import instances_of
from cxrdraft.language.sections import BODY
from cxrdraft.reports.basis import Basis, Decision, Edits
from cxrdraft.reports.finding import Finding, Instance
from cxrdraft.reports.report import Report
from cxrdraft.reports.sentence import Question, Sentence
from cxrdraft.reports.text import findings_items

Stored = TypeVar("Stored", bound=Report)


def upgraded(report: Stored) -> Stored:
    """One of this release is returned as it is."""
    if report.basis is not None:
        return report
    if any(finding.name not in CATALOGUE for finding in report.findings):
        return report.model_copy(update={"format": 1})
    lines = {name: tuple(_owned(getattr(report.sections, name), name)) for name in BODY}
    said = {name for each in lines.values() for line in each for name in line.affirms}
    findings = {finding.name: _listed(finding, said) for finding in report.findings}
    questions = tuple(_asked(question, findings[question.finding]) for question in report.questions)
    changes = {
        "format": 1,
        "sections": report.sections.model_copy(update=lines),
        "findings": tuple(findings.values()),
        "questions": questions,
    }
    report = report.model_copy(update=changes)
    report = report.model_copy(update={"basis": _basis(report), "edits": _edits(report)})
    return _identified(_with_saved_conclusions(report))


def _with_saved_conclusions(report: Stored) -> Stored:
    """A finding that a reader saved in the impression stays there, though today's would omit it."""
    if not getattr(report, "version", 0):
        return report
    called = called_for(Situation(report, Wording())).impression
    lines = tuple(
        line.model_copy(update={"owner": "reader", "id": line_id("reader", line.id)})
        if line.owner == "draft" and line.affirms and not any(_is_alike(s, line) for s in called)
        else line
        for line in report.sections.impression
    )
    sections = report.sections.model_copy(update={"impression": lines})
    return report.model_copy(update={"sections": sections})


def _owned(lines: Sequence[Sentence], section: str) -> Iterator[Sentence]:
    """A sentence with no source is the reader's. So is a quotation that no draft would use."""
    stated: set[str] = set()
    for at, line in enumerate(lines):
        claims = parse(line).affirmed
        chosen = len(claims) > 1 or any(not a.certain or a.finding in stated for a in claims)
        stated |= {claim.finding for claim in claims}
        own = line.source is None or (chosen and line.source.corpus != "template")
        # Release 0.1 stored a reader's sentences unread.
        read = sentence_of(line.text, heading=line.heading)
        unread = (
            {"affirms": read.affirms, "denies": read.denies}
            if not (line.affirms or line.denies or line.source)
            else {}
        )
        id = line_id("reader" if own else "normal", section, line.text, at)
        yield line.model_copy(update={"id": id, "owner": "reader" if own else "draft", **unread})


def _listed(finding: Finding, said: set[str]) -> Finding:
    if finding.state not in ("present", "indeterminate"):
        return finding
    stated = finding.state != "present" or finding.name in said
    return finding.model_copy(update={"instances": instances_of(finding), "stated": stated})


def _asked(question: Question, finding: Finding) -> Question:
    return question.model_copy(update={"id": question.finding, "instances": finding.instances})


def _is_normal(line: Sentence) -> bool:
    changed = any(claim.change for claim in parse(line).assertions)
    is_template = line.source is not None and line.source.corpus == "template"
    return line.owner == "draft" and (is_template or not (line.affirms or changed))


def _basis(report: Report) -> Basis:
    asked = {question.finding for question in report.questions}
    # Release 0.1 named its open findings in a notice, and had no questions.
    unasked = [
        question_about(finding, Wording())
        for finding in report.findings
        if finding.state == "indeterminate" and not finding.settled and finding.name not in asked
    ]
    normal = [
        item.if_absent.model_copy(update={"id": line_id("normal", item.finding)})
        if isinstance(item, Question)
        else item
        for item in findings_items(report)
        if isinstance(item, Question) or _is_normal(item)
    ]
    typed = {name for line in _lines(report, "reader") for name in line.affirms}
    ours = {name for line in _lines(report, "draft", "findings") for name in line.affirms}
    findings = [
        Finding(
            **finding.model_dump(include={"name", "probability", "prior", "region"}), state="absent"
        )
        if finding.settled
        and is_reported(finding)
        and (narrower_finding(finding) or finding.name in typed - ours)
        else finding
        for finding in report.findings
    ]
    recalled = [f for f in findings if f.prior == "present" and f.name in FINDINGS]
    return Basis(
        findings=tuple(findings),
        before_prior=tuple(f if f.state == "present" else _anywhere(f) for f in recalled),
        questions=(*report.questions, *unasked),
        normal=tuple(normal),
    )


def _anywhere(finding: Finding) -> Finding:
    """Whether the film or the prior gave an open finding its details is not known."""
    return finding.with_instances([Instance()] * bool(finding.instances))


def _edits(report: Report) -> Edits:
    """What was settled, and that no sentence of the reader's says, was a decision."""
    typed = {
        name for line in _lines(report, "reader") for name in family(*line.affirms, *line.denies)
    }
    ours = {name for line in _lines(report, "draft", "findings") for name in line.affirms}
    decisions = {}
    for finding in (each for each in report.findings if each.settled):
        if (
            finding.state == "present"
            and not narrower_finding(finding)
            and finding.name not in typed - ours
        ):
            decisions[finding.name] = Decision(
                state="present", details=finding.instances[0], only=True
            )
        elif finding.state == "absent" and finding.name not in typed:
            decisions[finding.name] = Decision(
                state="absent", details=Instance(change=finding.change)
            )
    # It is not known who wrote the header. A reader may have, so it is theirs to carry over.
    header = tuple(name for name in ("comparison", "indication") if getattr(report.sections, name))
    is_edited = getattr(report, "version", 0) > 0
    return Edits(decisions=decisions, header=header if is_edited else ())


def _lines(report: Report, owner: str, *sections: str) -> list[Sentence]:
    lines = (line for name in sections or BODY for line in getattr(report.sections, name))
    return [line for line in lines if line.owner == owner]


def _identified(report: Stored) -> Stored:
    """Each line of the draft's gets the id of the one that would be written in its place today."""
    called = called_for(Situation(report, Wording()))
    sections, missing = {}, set()
    for name in BODY:
        lines = list(getattr(report.sections, name))
        unmatched = [line for line in getattr(called, name) if all(line.id != s.id for s in lines)]
        for at, line in enumerate(lines):
            waits = line.owner == "draft" and all(line.id != s.id for s in getattr(called, name))
            if waits and (same := next((s for s in unmatched if _is_alike(s, line)), None)):
                unmatched.remove(same)
                lines[at] = line.model_copy(update={"id": same.id})
        sections[name] = tuple(lines)
        unworded = {f.name for f in report.findings if not f.stated}
        missing |= {
            line.id
            for line in unmatched
            if unworded.isdisjoint(line.affirms)
            and (name == "impression" or not (line.affirms and line.source))
        }
    edits = report.edits.model_copy(update={"deleted": tuple(sorted(missing))})
    return report.model_copy(
        update={"sections": report.sections.model_copy(update=sections), "edits": edits}
    )


def _is_alike(today: Sentence, stored: Sentence) -> bool:
    if today.affirms or stored.affirms:
        return not set(today.affirms).isdisjoint(stored.affirms)
    if key_of(today) == "normal":
        return ("overall" in parse(today).topics) == ("overall" in parse(stored).topics)
    return not set(outright(today)).isdisjoint(stored.denies)
