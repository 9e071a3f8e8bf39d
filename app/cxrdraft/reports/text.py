"""A report as plain text."""

import re
from itertools import groupby

from cxrdraft.reports.report import Report
from cxrdraft.reports.sentence import Question, Sentence

Item = Sentence | Question

SECTIONS = ("indication", "comparison", "technique", "findings", "impression")
_HEADINGS = "|".join((*SECTIONS, "notice", "finding", "conclusion", "opinion", "addendum"))
_AS_HEADING = re.compile(rf"\b((?:{_HEADINGS}|(?-i:[A-Z]{{6,}}))s?)\s*:", re.IGNORECASE)
_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]+")
_OPENS_AS_HEADING = re.compile(rf"\W*({_HEADINGS})s?\s*($|\W\s|\W*$)", re.IGNORECASE)


def one_line(text: str) -> str:
    """To the character, but that a line break or a control character is a space."""
    return _BREAKS.sub(" ", text)


def inert(text: str) -> str:
    """Someone else's text on one line, in which nothing passes for a heading, field or notice."""
    line = " ".join(one_line(text).split())
    line = _AS_HEADING.sub(r"\1,", line).replace("[", "(").replace("]", ")")
    return f'"{line}"' if _OPENS_AS_HEADING.match(line) else line


def shown(sentence: Sentence, report: Report) -> str:
    """A line as the text has it: a reader's words as they are, and a default in brackets."""
    if report.format > 1 and (sentence.owner == "reader" or sentence.source is None):
        return one_line(sentence.text)
    return inert(sentence.text) if sentence.checked else f"[{inert(sentence.text)}]"


def technique_line(report: Report) -> str:
    """The reader's own, or else the views that were sent."""
    return one_line(report.sections.technique or "")


def findings_items(report: Report) -> list[Item]:
    """The statements of Findings, with the questions in their places."""
    items: list[Item] = list(report.sections.findings)
    for earlier, question in enumerate(report.questions):
        items.insert(question.position + earlier, question)
    return items


def findings_lines(report: Report) -> list[str]:
    """One line for each statement and question, or for each heading of a template."""
    lines = []
    for heading, items in groupby(findings_items(report), heading_of):
        texts = [i.text if isinstance(i, Question) else shown(i, report) for i in items]
        lines += [f"{inert(heading)}: {' '.join(texts)}"] if heading else texts
    return lines


def impression_lines(report: Report) -> list[str]:
    """The statements, and the questions whose answers would go here. Urgent ones lead."""
    lines = [shown(sentence, report) for sentence in report.sections.impression]
    if len(lines) > 1:
        lines = [f"{number}. {text}" for number, text in enumerate(lines, 1)]
    first, last = (
        [question.text for question in report.questions if question.in_impression == where]
        for where in ("first", "last")
    )
    return [*first, *lines, *last]


def heading_of(item: Item) -> str | None:
    """The heading of a template that it is under."""
    return (item.if_absent if isinstance(item, Question) else item).heading


def recommendation_lines(report: Report) -> list[str]:
    """One line for each."""
    return [shown(sentence, report) for sentence in report.sections.recommendations]


def addendum_lines(report: Report) -> list[str]:
    """One line for each, with the time of its signature."""
    return [
        f"{each.signed:%Y-%m-%d %H:%M %Z}: {one_line(each.text)}"
        if each.signed
        else one_line(each.text)
        for each in report.sections.addenda
    ]


def amendment_line(report: Report) -> str | None:
    """What an amendment says of itself."""
    if not (replaced := report.amends):
        return None
    author = inert(replaced.author.replace("^", ", "))
    return f"This replaces the report signed by {author} on {replaced.signed:%Y-%m-%d at %H:%M %Z}."


def render_text(report: Report, notices: bool = True) -> str:
    """The sections under their headings, then the notices, each in brackets on its own line."""
    sections = report.sections
    bodies = {name: [inert(getattr(sections, name) or "")] for name in SECTIONS[:2]}
    bodies |= {"technique": [technique_line(report)]}
    bodies |= {"findings": findings_lines(report), "impression": impression_lines(report)}
    order = [name for name in SECTIONS if name not in sections.headings]
    at = sum(name in SECTIONS[:3] for name in order)
    order[at:at] = sections.headings
    blocks = [(sections.headings.get(name, name.upper()), bodies[name]) for name in order]
    blocks.insert(0, ("AMENDED REPORT", [amendment_line(report) or ""]))
    blocks.append(("RECOMMENDATIONS", recommendation_lines(report)))
    blocks.append(("ADDENDUM", addendum_lines(report)))
    if notices and report.notices:
        blocks.append(("NOTICES", [f"[{notice}]" for notice in report.notices]))
    return "\n\n".join("\n".join([f"{heading}:", *body]) for heading, body in blocks if any(body))
