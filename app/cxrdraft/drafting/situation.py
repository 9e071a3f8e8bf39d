"""All that the draft's own lines are worked out from."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings, is_reported
from cxrdraft.drafting.sentences import Part, line_id, parse, parts_of
from cxrdraft.drafting.wording import Wording
from cxrdraft.findings.overlap import repeats
from cxrdraft.findings.reader import list_findings
from cxrdraft.findings.said import Said
from cxrdraft.reports.basis import Basis
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.report import Report
from cxrdraft.reports.sentence import Question, Sentence


def statement_id(key: str, finding: Finding | Question, section: str = "findings") -> str:
    """The id of the line that says just these instances."""
    said = [each.model_dump(exclude={"region"}) for each in finding.instances]
    return line_id(key, section, said)


class Situation:
    """A report's basis, its edits and the reader's lines, and the findings list that follows."""

    def __init__(self, report: Report, wording: Wording) -> None:
        self.report, self.basis, self.edits = report, report.basis or Basis(), report.edits
        self.body, self.impression = (
            list(parts_of(line for line in section if line.owner == "reader"))
            for section in (report.sections.findings, report.sections.impression)
        )
        # A Yes to a sentence says all that the sentence says.
        body = [*(p.parsed for p in self.body), *(parse(q.if_present) for q in self.confirmed)]
        self.said = Said(body, [part.parsed for part in self.impression])
        self.listing = list_findings(self.basis, self.edits, self.said)
        self.findings: Findings = self.listing.findings
        normal = (*self.basis.normal, *report.normal_impression)
        self.wording = replace(
            wording, regions={parse(line).topics: line.region for line in normal}
        )

    def line(self, id: str, new: Sentence | Callable[[], Sentence]) -> Sentence:
        """A line of the draft's. One that has been worded before keeps its words."""
        line = self._worded.get(id) or (new() if callable(new) else new)
        return line if line.id == id else line.model_copy(update={"id": id})

    def marks_change(self, key: str) -> bool:
        """Whether all that is left to say under this key is how a typed finding has changed."""
        return key in CATALOGUE and self.said.lacks_only_change(key, self.edits.decisions.get(key))

    @cached_property
    def questions(self) -> list[Question]:
        """Those that are still open."""
        spoken = [part.text for part in (*self.body, *self.impression)]
        return self.listing.questions + [
            question
            for question in self._doubts
            if question.id not in (*self.edits.decisions, *self.edits.dismissed)
            and not any(repeats(text, question.if_present.text) for text in spoken)
        ]

    @cached_property
    def confirmed(self) -> list[Question]:
        """The questions about what has no code, to which the reader said Yes."""
        decided = self.edits.decisions
        return [q for q in self._doubts if q.id in decided and decided[q.id].state == "present"]

    @cached_property
    def uncoded(self) -> list[Part]:
        """What is reported or asked about, has no code, and is not incidental."""
        asked = (q for q in (*self.questions, *self.confirmed) if q.finding not in CATALOGUE)
        own = [part for part in (*self.body, *self.impression) if part.parsed.uncoded]
        parts = [*own, *(Part(q.if_present.text, doubted(q)) for q in asked)]
        return [part for part in parts if part.parsed.urgent or not part.parsed.incidental]

    @cached_property
    def possible(self) -> Findings:
        """What would be reported if every open question were answered Yes."""
        findings = {name: each for name, each in self.findings.items() if is_reported(each)}
        for question in self.listing.questions:
            held = self.findings[question.finding]
            known = findings[held.name].instances if held.name in findings else ()
            both = held.with_instances((*known, *question.instances))
            findings[question.finding] = both.model_copy(update={"state": "present"})
        return findings

    @cached_property
    def unseen(self) -> set[str]:
        """What the reader says that the film cannot show."""
        decided = (k for k, each in self.edits.decisions.items() if each.state == "not_assessed")
        return {*decided, *(self.said.not_assessed - self.edits.decisions.keys())}

    @cached_property
    def _doubts(self) -> list[Question]:
        return [question for question in self.basis.questions if question.finding not in CATALOGUE]

    @cached_property
    def _worded(self) -> dict[str, Sentence]:
        sections = self.report.sections
        lines = {statement_id(q.id, q): q.if_present for q in self.basis.questions}
        lines |= {line_id(q.id, "absent"): q.if_absent for q in self.basis.questions}
        known = (*self.basis.worded, *sections.findings, *sections.impression)
        return lines | {line.id: line for line in known if line.owner == "draft"}


def doubted(question: Question) -> ParsedSentence:
    """The reading of a question with no code."""
    parsed = parse(question.if_present)
    placed = tuple(topic for topic in (*parsed.uncoded, *parsed.topics) if topic != "other")
    return replace(
        parsed, uncoded=placed or ((question.topic,) if question.topic else parsed.uncoded)
    )
