"""A normal report, as a site or a reader writes it: lines, headings and order."""

import re
from collections.abc import Iterator
from functools import lru_cache

from cxrdraft.drafting.sentences import sentence_of
from cxrdraft.errors import RefusalError
from cxrdraft.language import split_sections, split_sentences
from cxrdraft.reports.sentence import Sentence, Source
from cxrdraft.reports.text import SECTIONS
from cxrdraft.reports.value import Value

_LABEL = re.compile(r"[\s*#-]*([^\W\d][\w ,/&-]{0,40}?)[\s*]*:[\s*]*")
_FIELD = re.compile(r"\[([^\]]*)\]")
_MOST_LINES = 100


class NormalReport(Value):
    """`headings` are the template's own, by section and in its order."""

    findings: tuple[Sentence, ...]
    impression: tuple[Sentence, ...]
    headings: dict[str, str]


@lru_cache(64)
def read_template(text: str) -> NormalReport:
    """Lines before any heading are findings. Each sentence cites its offsets in `text`."""
    lines: dict[str, list[Sentence]] = {name: [] for name in SECTIONS}
    headings: dict[str, str] = {}
    section, heading = "findings", None
    for line in re.finditer(r"[^\r\n\ufeff]+", text):
        start = line.start()
        label = _LABEL.match(line[0]) or _LABEL.fullmatch(line[0] + ":")
        if label and (named := _section_of(label[1])):
            section, heading, start = named, None, start + label.end()
            headings.setdefault(named, label[1])
        elif label and ":" in line[0]:
            heading, start = label[1], start + label.end()
        elif heading and lines[section] and lines[section][-1].heading == heading:
            heading = None
        lines[section] += _sentences(text, start, line.end(), section, heading)
    if not any(sentence.denies for sentence in lines["findings"]):
        raise RefusalError(
            "invalid_parameter", "template: no line of its findings calls anything normal."
        )
    if sum(map(len, lines.values())) > _MOST_LINES:
        raise RefusalError("invalid_parameter", f"template: it has over {_MOST_LINES} sentences.")
    if len(headings.keys() & {"findings", "impression"}) == 1:
        headings = {name: headings.get(name, name.upper()) for name in SECTIONS}
    return NormalReport(
        findings=tuple(lines["findings"]), impression=tuple(lines["impression"]), headings=headings
    )


def _section_of(label: str) -> str | None:
    sections = split_sections(f"FINDINGS: One.\n\nIMPRESSION: Two.\n\n{label}:\nThree.")
    return next((n for n in SECTIONS if re.search(r"(^|\n\n)Three", sections.get(n, ""))), None)


def _sentences(
    text: str, start: int, end: int, section: str, heading: str | None
) -> Iterator[Sentence]:
    for first, last in split_sentences(text[start:end]):
        source = Source(
            corpus="template",
            report_id="template",
            section=section,
            start=start + first,
            end=start + last,
        )
        # A dictation system's field stands for its default text.
        if words := _FIELD.sub(r"\1", text[source.start : source.end]).strip("[] "):
            yield sentence_of(words, source, heading)
