"""A normal report, as a site or a reader writes it: lines, headings and order."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from cxrdraft.drafting.sentences import parse, sentence_of
from cxrdraft.drafting.template_forms import BLANK, as_text, with_defaults
from cxrdraft.errors import RefusalError
from cxrdraft.language import read_line, split_sentences
from cxrdraft.language.sections import BODY, section_of
from cxrdraft.reports.sentence import Sentence, Source
from cxrdraft.reports.text import SECTIONS
from cxrdraft.reports.value import Value

_LABEL = re.compile(r"[\s*#-]{0,20}([^\W\d][\w ,/&()-]{0,60}?)[\s*]{0,20}:[\s*]*")
_MOST_LINES = 100
_MOST_CHARACTERS = 10000


class NormalReport(Value):
    """`headings` are the template's own, by section and in its order."""

    findings: tuple[Sentence, ...]
    impression: tuple[Sentence, ...]
    headings: dict[str, str]


@lru_cache(64)
def read_template(template: str) -> NormalReport:
    """Each sentence cites its offsets in the text. Raises RefusalError for an unusable one."""
    text = as_text(template)
    if len(text) > _MOST_CHARACTERS:
        raise _unusable(f"it has over {_MOST_CHARACTERS} characters of text")
    lines: dict[str, list[Sentence]] = {"findings": [], "impression": []}
    headings: dict[str, str] = {}
    section, heading = "findings", None
    for line in re.finditer(r"[^\r\n\ufeff]+", text):
        start = line.start()
        label = _LABEL.match(line[0]) or _LABEL.fullmatch(line[0] + ":")
        if label and (named := section_of(label[1])):
            if named == "findings" and "findings" not in headings:
                # What stands above is a title, unless it says something of the chest.
                lines[named] = [each for each in lines[named] if parse(each).topics]
            section, heading, start = named, None, start + label.end()
            if named in SECTIONS:
                headings.setdefault(named, label[1])
        elif label and ":" in line[0]:
            heading, start = label[1], start + label.end()
        elif heading and lines.get(section) and lines[section][-1].heading == heading:
            heading = None
        if (
            section not in BODY
            and "findings" not in headings
            and _is_a_finding(text[start : line.end()], heading)
        ):
            section = "findings"
        if section in BODY:
            lines[section] += _sentences(text, start, line.end(), section, heading)
    _check(lines["findings"], lines["impression"])
    if headings and not headings.keys() >= set(BODY):
        headings = {name: headings.get(name, name.upper()) for name in SECTIONS}
    return NormalReport(
        findings=tuple(lines["findings"]), impression=tuple(lines["impression"]), headings=headings
    )


def _is_a_finding(text: str, heading: str | None) -> bool:
    """Whether a line below "Comparison: None." begins findings that have no heading."""
    return any(
        claim.implied for claim in read_line(with_defaults(text, heading), heading).assertions
    )


def _check(findings: Sequence[Sentence], impression: Sequence[Sentence]) -> None:
    if not any(line.denies or parse(line).excludes for line in findings):
        raise _unusable("no line of its findings calls anything normal")
    if len(findings) + len(impression) > _MOST_LINES:
        raise _unusable(f"it has over {_MOST_LINES} sentences")


def _unusable(why: str) -> RefusalError:
    return RefusalError("invalid_parameter", f"template: {why}.")


def _sentences(
    text: str, start: int, end: int, section: str, heading: str | None
) -> Iterator[Sentence]:
    line = text[start:end]
    filled = with_defaults(line, heading)
    for first, last in split_sentences(filled):
        words = filled[first:last]
        at = line.find(words)
        span = (start + at, start + at + len(words)) if at >= 0 else (start, end)
        if BLANK in words:
            # "Compared with the film of []." is a prompt, and says nothing until it is filled in.
            words = re.sub(r"\s*\[\]", "", words).strip()
            if not words.strip(".") or not read_line(words, heading).topics:
                continue
        source = Source(
            corpus="template", report_id="template", section=section, start=span[0], end=span[1]
        )
        yield sentence_of(" ".join(words.split()), source, heading)
