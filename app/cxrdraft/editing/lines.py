"""A section as a save sends it → its lines, each with an id and an owner."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import count, takewhile

from cxrdraft.drafting.quotations import Quotations
from cxrdraft.drafting.sentences import line_id, parse, sentence_of
from cxrdraft.reports.report import Report
from cxrdraft.reports.requests import Line, Revision
from cxrdraft.reports.sentence import Sentence


def read_lines(
    revision: Revision, section: str, report: Report, bank: Quotations | None
) -> tuple[Sentence, ...]:
    """A line that was there stays what it was. Any other is the reader's, to the character."""
    old: Sequence[Sentence] = getattr(report.sections, section)
    given = _given(getattr(revision, section), report)
    named = {line.id for line in given}
    anew = _is_written_anew(_given(revision.findings or (), report), report)
    kept = list(
        _matched(given, [s for s in old if not anew or s.owner == "reader" or s.id in named])
    )
    taken = {line.id for line in kept if line}
    lines: list[Sentence] = []
    for line, same in zip(given, kept, strict=True):
        if same is None:
            gone = [each for each in old if each.id not in taken]
            heading = _heading(line, gone, old, lines) if section == "findings" else None
            same = _own(line, heading, report, bank)
            same = same.model_copy(update={"id": _id(line, section, old, taken)})
            taken.add(same.id)
        lines.append(same)
    return tuple(lines)


def _given(sent: Sequence[str | Line], report: Report) -> list[Line]:
    """Less blank lines, and the questions that a client sends back as it was shown them."""
    fields = {question.text for question in report.questions}
    given = (Line(text=line) if isinstance(line, str) else line for line in sent)
    return [line for line in given if line.text.strip() and line.text not in fields]


def _is_written_anew(given: Sequence[Line], report: Report) -> bool:
    """In a report that is typed in whole, a sentence is the reader's even if the draft had it."""
    old = report.sections.findings
    kept = sum(line is not None for line in _matched(given, old))
    return 2 * kept < len(old) and 2 * kept < len(given)


def _matched(given: Sequence[Line], old: Sequence[Sentence]) -> Iterator[Sentence | None]:
    """Who writes a sentence of the draft's twice has made both their own, unless ids tell."""
    times, before = Counter(line.text for line in given), Counter(line.text for line in old)
    named = {line.id for line in given}
    left = [
        s for s in old if s.owner == "reader" or s.id in named or times[s.text] <= before[s.text]
    ]
    for line in given:
        free = (each for each in left if each.id == line.id or each.id not in named)
        same = [each for each in free if line.text in _spellings(each)]
        match = next((each for each in same if each.id == line.id), same[0] if same else None)
        if match:
            left.remove(match)
        yield match


def _spellings(line: Sentence) -> tuple[str, ...]:
    return (line.text,) if line.checked else (line.text, f"[{line.text}]")


def _own(line: Line, heading: str | None, report: Report, bank: Quotations | None) -> Sentence:
    """One that the draft offered, or that the bank bears out, keeps its source."""
    held = (*report.sections.findings, *report.sections.impression)
    answers = (each for q in report.questions for each in (q.if_present, q.if_absent))
    offered = (each for shown in (*held, *answers) for each in (shown, *shown.alternatives))
    chosen = next((each for each in offered if each.text == line.text and each.source), None)
    source = chosen.source if chosen else line.source if bank and bank.bears_out(line) else None
    shown = {name: getattr(chosen, name) for name in ("region", "regions", "score") if chosen}
    shown |= {"region": line.region} if line.region else {}
    return sentence_of(line.text, source, heading).model_copy(update={"owner": "reader", **shown})


def _id(line: Line, section: str, old: Sequence[Sentence], taken: Collection[str]) -> str:
    """The id that was sent, unless it is one of the kind that the draft's lines have."""
    is_own = "~" not in (line.id or "~") or any(
        s.id == line.id and s.owner == "reader" for s in old
    )
    if line.id and is_own and line.id not in taken:
        return line.id
    ids = (line_id("reader", section, line.text, number) for number in count())
    return next(each for each in ids if each not in taken)


def _heading(
    line: Line, gone: Sequence[Sentence], old: Sequence[Sentence], above: Sequence[Sentence]
) -> str | None:
    """That of the line which it replaces, or of one on the same part, or of the one above."""
    headings = {each.heading.lower() for each in old if each.heading}
    if line.text.partition(":")[0].strip().lower() in headings:
        return None
    named = [each for each in gone if each.id == line.id]
    topics = parse(Sentence(text=line.text)).topics
    alike = [each for each in (*gone, *old) if set(topics).intersection(parse(each).topics)]
    # A word such as "Enlarged." takes its meaning from the line in whose place it is written.
    ids = [each.id for each in old]
    after = max((ids.index(each.id) for each in above if each.id in ids), default=-1) + 1
    rewritten = len(list(takewhile(lambda each: each.id not in ids, reversed(above))))
    in_place = [each for each in old[after + rewritten :][:1] if each in gone]
    return next((each.heading for each in (*named, *alike, *in_place, *above[-1:])), None)
