"""From a report's basis, its edits and the reader's lines to all that follows from them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import is_reported
from cxrdraft.drafting.addenda import addenda_of, with_addenda
from cxrdraft.drafting.contradictions import contradictions_of
from cxrdraft.drafting.findings_section import findings_section
from cxrdraft.drafting.impression import impression_section
from cxrdraft.drafting.normal_lines import why_not
from cxrdraft.drafting.notices import notices_of
from cxrdraft.drafting.order import FindingsOrder, Rank, importance, inserted
from cxrdraft.drafting.reassurance import is_urgent, why_not_reassure
from cxrdraft.drafting.sentences import key_of, parts_of
from cxrdraft.drafting.situation import Situation, doubted, statement_id
from cxrdraft.findings.stated import with_stated
from cxrdraft.language.sections import BODY
from cxrdraft.reports.report import Removed, Report
from cxrdraft.reports.sentence import Question, Sentence
from cxrdraft.reports.text import Item, render_text


@dataclass(frozen=True)
class Called:
    """The lines of the draft's that the list calls for. A line stays while it is among them."""

    findings: Sequence[Sentence]
    impression: Sequence[Sentence]


def called_for(now: Situation) -> Called:
    """Less those that the reader has deleted."""
    order = FindingsOrder(now)
    body = [_under(order.heading(line), line) for line in findings_section(now)]
    lines = body, impression_section(now, body)
    return Called(*([line for line in each if line.id not in now.edits.deleted] for each in lines))


def written(now: Situation, called: Called, to_update: Collection[str] = BODY) -> Report:
    """The report, with the draft's lines brought up to date in the sections `to_update`."""
    report, order = now.report, FindingsOrder(now)
    places = {line.id: at for at, line in enumerate(called.impression)}
    ranks: dict[str, Callable[[Sentence], Rank | None]] = {
        "findings": order.rank,
        "impression": lambda line: (*importance(line), places.get(line.id, 0)),
    }
    updated = {
        name: _up_to_date(
            getattr(report.sections, name), getattr(called, name), ranks[name], report
        )
        for name in to_update
    }
    sections = report.sections.model_copy(update={**updated, "addenda": tuple(addenda_of(now))})
    lines = (*sections.findings, *sections.impression)
    late = list(parts_of(Sentence(text=each.text) for each in sections.addenda))
    listed, overruled = with_addenda(now)
    listed = with_stated(listed, [*lines, *now.questions], [part.parsed for part in late])
    typed = (part.parsed for part in (*now.body, *now.impression, *late))
    confirmed = (doubted(question) for question in now.confirmed)
    urgent = any(map(is_urgent, listed.values())) or any(p.urgent for p in (*typed, *confirmed))
    urgent = urgent if report.edits.urgent is None else report.edits.urgent
    asked = [_question_under(order.heading(question), question) for question in now.questions]
    items: list[Item] = list(sections.findings)
    unsaid = [f for f in listed.values() if is_reported(f) and not f.stated]
    wanted = {line.id for line in (*called.findings, *called.impression)}
    wanted -= {statement_id(question.id, question) for question in now.confirmed}
    changes = {
        "status": "draft",
        "format": 2,
        "urgent": urgent,
        "sections": sections,
        "findings": tuple(listed.values()),
        "questions": tuple(_questions(inserted(items, asked, order.rank), urgent)),
        "contradictions": (*contradictions_of(lines, wanted, unsaid, now), *overruled),
        "removed": tuple(_removed(now, updated, {line.text for line in lines})),
    }
    return with_text(report.model_copy(update=changes))


def with_text(report: Report) -> Report:
    """With its notices, unless it is signed, and its text."""
    notices = [notice.message for notice in notices_of(report)] if report.status == "draft" else []
    report = report.model_copy(update={"notices": tuple(dict.fromkeys(notices))})
    return report.model_copy(update={"text": render_text(report)})


def _up_to_date(
    lines: Sequence[Sentence],
    called: Sequence[Sentence],
    rank: Callable[[Sentence], Rank | None],
    report: Report,
) -> tuple[Sentence, ...]:
    """A new line takes the place of the one that it replaces, so those go only afterwards."""
    wanted, there = {line.id: line for line in called}, {line.id for line in lines}
    both = inserted(lines, [line for line in called if line.id not in there], rank)
    # A signature has made the defaults that it found the reader's statements.
    signed = there if report.amends else ()

    def refreshed(line: Sentence) -> Sentence:
        checked = wanted[line.id].checked or (line.id in signed and line.checked)
        return line if line.checked == checked else line.model_copy(update={"checked": checked})

    return tuple(
        line if line.owner == "reader" else refreshed(line)
        for line in both
        if line.owner == "reader" or line.id in wanted
    )


def _removed(
    now: Situation, updated: dict[str, tuple[Sentence, ...]], texts: Collection[str]
) -> Iterator[Removed]:
    """Those of earlier edits, and this one's. A quotation of the reader is not missed."""
    removed = {each.text: each for each in now.report.removed}
    for section in updated:
        for line in getattr(now.report.sections, section):
            if line.owner == "draft" and line.source and line.text not in texts:
                rule = (
                    why_not_reassure
                    if (section, key_of(line)) == ("impression", "normal")
                    else why_not
                )
                reason = None if line.affirms else rule(line, now)
                reason = reason or "your words or your decision took its place"
                removed[line.text] = Removed.model_validate(
                    {"text": line.text, "section": section, "reason": reason}
                )
    return (each for text, each in sorted(removed.items()) if text not in texts)


def _questions(items: Sequence[Item], urgent: bool) -> Iterator[Question]:
    asked = [(at, item) for at, item in enumerate(items) if isinstance(item, Question)]
    for earlier, (at, question) in enumerate(asked):
        if facts := CATALOGUE.get(question.finding):
            old = all(each.old for each in question.instances)
            grave, shown = facts.urgent, facts.in_impression and not old
        else:
            grave, shown = doubted(question).urgent, not doubted(question).incidental
        where = ("first" if grave and not urgent else "last") if shown else None
        yield question.model_copy(update={"position": at - earlier, "in_impression": where})


def _under(heading: str | None, line: Sentence) -> Sentence:
    return line if line.heading == heading else line.model_copy(update={"heading": heading})


def _question_under(heading: str | None, question: Question) -> Question:
    answers = {
        name: _under(heading, getattr(question, name)) for name in ("if_present", "if_absent")
    }
    return question.model_copy(update=answers)
