"""A reader's change → the next version, from the stored one alone."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Literal

from cxrdraft.clinical.catalogue import CATALOGUE, describe
from cxrdraft.clinical.conflicts import Findings, stands_for
from cxrdraft.clinical.decisions import DETAILS, Decision
from cxrdraft.drafting.composer import normal_report, written
from cxrdraft.drafting.edits import affirmed_in, read_edits
from cxrdraft.drafting.findings_section import FindingsSection
from cxrdraft.drafting.impression import may_reassure, mend_impression
from cxrdraft.drafting.sentences import parse, sentence_of
from cxrdraft.drafting.wording import Wording
from cxrdraft.errors import RefusalError
from cxrdraft.findings.exclusion import resolve
from cxrdraft.findings.reader import read_settled, with_decisions
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.report import Report
from cxrdraft.reports.requests import Line, Revision
from cxrdraft.reports.sentence import Question, Sentence
from cxrdraft.reports.text import Item, findings_items, render_text


def revise(base: Report, revision: Revision, wording: Wording) -> Report:
    """Read the reader's sentences into the findings list, then mend the text to follow it."""
    if unknown := [finding.name for finding in base.findings if finding.name not in CATALOGUE]:
        raise RefusalError("unknown_finding", f"Put {unknown[0]} back in the site's catalogue.")
    before = {finding.name: finding for finding in base.findings}
    old = base.sections
    denials = [s for s in (*old.findings, *old.impression) if s.region and not s.affirms]
    wording = replace(wording, regions={parse(s).topics: s.region for s in denials})
    body = _section(revision.findings, old.findings, base, wording)
    impression = _section(revision.impression, old.impression, base, wording)
    new = [s for s in body if s not in old.findings]
    new += [s for s in impression if s not in old.impression]
    removed = [s for s in old.findings if s not in body]

    typed = read_edits(before, body, new, removed, impression_leads=revision.findings is None)
    findings = with_decisions(before, typed)
    findings, ready = _settle(findings, read_settled(revision.settled), base.questions, typed)
    findings, _ = resolve(findings)
    changed = {name for name in findings if _differs(findings[name], before.get(name))}
    changed |= _without_a_line(base)
    findings = {name: _worded(finding) for name, finding in findings.items()}

    lines, touched = _with_questions(body, base), changed
    normal = normal_report(revision.template, wording)
    reassurance = base.normal_impression or normal.impression
    reassurance = tuple(line for line in reassurance if not may_reassure(line, before))
    layout: dict[str, object] = {}
    if revision.template is not None:
        ready = {**_unchanged(lines, changed), **ready}
        lines, touched = [*normal.findings, *(s for s in body if not s.source)], set(CATALOGUE)
        impression = [line for line in impression if line.affirms or not line.source]
        reassurance, layout = normal.impression, {"headings": normal.headings}
        base = base.model_copy(update={"normal_impression": normal.impression})

    verbatim = revision.findings is not None and not revision.mend
    spoke = {name for line in new if line in body for name in line.affirms}
    kept = [s for s in body if verbatim or s in new or not spoke.isdisjoint(s.affirms)]
    section = FindingsSection(findings, wording, ready)
    section.mend(lines, touched, kept)
    if revision.impression is None or revision.mend:
        impression = mend_impression(
            impression, reassurance, section.items, findings, changed, wording, new
        )
    given = revision.model_dump(include={"indication", "comparison"}, exclude_none=True)
    header = old.model_copy(
        update={name: text.strip() or None for name, text in given.items()} | layout
    )
    base = base.model_copy(update={"sections": header, "created": datetime.now(UTC)})
    return written(base, findings, section.items, impression)


def signed(report: Report, status: Literal["final", "amended"]) -> Report:
    """The report as it is signed, with no notices. Raises RefusalError if it is not ready."""
    if report.contradictions:
        first = report.contradictions[0]
        raise RefusalError("contradiction", f"{first.message} Mend that sentence, then sign.")
    if report.questions:
        names = ", ".join(describe(question.finding) for question in report.questions)
        raise RefusalError("open_questions", f"Answer these before signing: {names}.")
    final = report.model_copy(update={"status": status, "notices": ()})
    return final.model_copy(update={"text": render_text(final)})


def _section(
    given: Sequence[str | Line] | None,
    old: Sequence[Sentence],
    base: Report,
    wording: Wording,
) -> list[Sentence]:
    """The reader's lines. One that the draft held or offered keeps its source and its place."""
    if given is None:
        # Release 0.1 stored a reader's sentences unread.
        return [s if s.source else sentence_of(s.text, heading=s.heading) for s in old]
    held = (*base.sections.findings, *base.sections.impression)
    answers = (s for q in base.questions for s in (q.if_present, q.if_absent))
    known = {s.text: s for line in (*answers, *held) for s in (*line.alternatives, line)}
    known |= {s.text: s for s in old}
    fields = {question.text for question in base.questions}
    lines: list[Sentence] = []
    for line in given:
        quotation = Line(text=line) if isinstance(line, str) else line
        text = " ".join(quotation.text.split())
        sentence = known.get(quotation.text) or known.get(text)
        if not (sentence and sentence.source):
            heading = sentence.heading if sentence else _heading(text, old, lines)
            source = quotation.source if wording.quotations.bears_out(quotation) else None
            sentence = sentence_of(text, source, heading)
        if text and text not in fields and sentence not in lines:
            lines.append(sentence)
    return lines


def _heading(text: str, old: Sequence[Sentence], above: Sequence[Sentence]) -> str | None:
    topics = set(parse(Sentence(text=text)).topics)
    alike = (line for line in old if topics.intersection(parse(line).topics))
    return next((line.heading for line in (*alike, *above[-1:])), None)


def _with_questions(body: Sequence[Sentence], base: Report) -> list[Item]:
    """Each question before the sentence that followed it, or the next one that is still there."""
    items: list[Item] = list(body)
    at = len(items)
    for item in reversed(findings_items(base)):
        if isinstance(item, Question):
            items.insert(at, item)
        elif item in items:
            at = items.index(item)
    return items


def _settle(
    findings: Findings,
    decisions: Mapping[str, Decision],
    questions: Sequence[Question],
    typed: Collection[str],
) -> tuple[Findings, dict[str, Item]]:
    """The list after `settled`, and the ready sentences of the questions that it simply answers."""
    decisions, accepted = dict(decisions), {}
    for question in questions:
        name = question.finding
        if name in typed or not (decision := decisions.get(name)):
            continue
        if decision.state == "absent":
            accepted[name] = (question.if_absent, Finding(name=name, probability=0, state="absent"))
            continue
        if (kind := stands_for(findings[name])) and not decision.kind:
            # The question was about one kind, in the prior report's words.
            findings = with_decisions(findings, affirmed_in(question.if_present))
            name, decisions[kind] = kind, decisions.pop(name)
        accepted[name] = (
            question.if_present,
            findings[name].model_copy(update={"state": "present"}),
        )
    findings = with_decisions(findings, decisions)
    return findings, {n: s for n, (s, said) in accepted.items() if not _differs(findings[n], said)}


def _without_a_line(report: Report) -> set[str]:
    """A draft that release 0.1 stored has none for an open or an unworded finding."""
    asked = {question.finding for question in report.questions}
    is_open = (f for f in report.findings if f.state == "indeterminate" and not f.settled)
    return {f.name for f in is_open} - asked | {f.name for f in report.findings if f.unworded}


def _differs(finding: Finding, other: Finding | None) -> bool:
    if other is None or (finding.state == "indeterminate" and finding.settled != other.settled):
        return True
    return any(getattr(finding, name) != getattr(other, name) for name in ("state", *DETAILS))


def _worded(finding: Finding) -> Finding:
    return finding.model_copy(update={"unworded": False}) if finding.unworded else finding


def _unchanged(lines: Sequence[Item], changed: Collection[str]) -> dict[str, Item]:
    def about(line: Item) -> Iterator[str]:
        yield from (line.finding,) if isinstance(line, Question) else line.affirms

    return {name: line for line in lines for name in about(line) if name not in changed}
