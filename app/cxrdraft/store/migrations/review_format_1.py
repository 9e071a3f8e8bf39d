"""A reader's edit as release 0.1 stored it, read as a version and as a pair."""

from datetime import datetime
from typing import Literal

from cxrdraft.clinical.catalogue import describe
from cxrdraft.reports import pairs
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.report import Report, Sections
from cxrdraft.reports.requests import Options
from cxrdraft.reports.sentence import Sentence, Source
from cxrdraft.reports.value import Value
from cxrdraft.reports.version import ReportVersion

# Those reviews did not name their reader.
_AUTHOR = "anonymous"


class Line(Value):
    """What was `drafted` (None for an addition), and the `text` there now (None if removed)."""

    section: pairs.Section
    drafted: str | None
    text: str | None
    source: Source | None = None


class Edit(Value):
    """The reader's work."""

    options: Options
    indication: str = ""
    comparison: str = ""
    lines: tuple[Line, ...]


class ShownFinding(Finding):
    """An `unworded` one was present, and the bank had no sentence for it."""

    unworded: bool = False


class Shown(Report):
    """A draft of release 0.1."""

    findings: tuple[ShownFinding, ...]


class Review(Value):
    """`draft` is the one last shown, with what was settled; `practice` marks the sample film."""

    version: Literal[1] = 1
    saved: datetime
    practice: bool = False
    draft: Shown
    edit: Edit

    def as_version(self, report_id: str) -> ReportVersion:
        """The report as the reader left it."""
        sections = Sections(
            indication=self.edit.indication.strip() or None,
            comparison=self.edit.comparison.strip() or None,
            findings=self._sentences("findings"),
            impression=self._sentences("impression"),
        )
        findings = (
            finding.model_copy(update={"decided_by": "reader"}) if finding.settled else finding
            for finding in self.draft.findings
        )
        notices = self._notices(sections)
        changes = {
            "id": report_id,
            "created": self.saved,
            "sections": sections,
            "findings": tuple(findings),
            "notices": notices,
            "text": _text(sections, notices),
        }
        return ReportVersion.of(self.draft.model_copy(update=changes), 1, _AUTHOR)

    def as_pair(self, edited: Report) -> pairs.Pair:
        """The line that release 0.1 exported, which knew what each sentence was made from."""
        options, drafted = self.edit.options, pairs.wording(self.draft)
        sentences = []
        for line in self.edit.lines:
            # A line may have been made from a sentence that a later redraft no longer has.
            before = line.drafted if line.drafted in drafted[line.section] else None
            after = Sentence(text=line.text, source=line.source) if line.text else None
            if before or after:
                sentences.append(pairs.sentence_pair(line.section, before, after))
        aligned = pairs.pair(self.draft, edited, options.length, options.sensitivity)
        return aligned.model_copy(update={"id": edited.id, "sentences": sentences})

    def _sentences(self, section: pairs.Section) -> tuple[Sentence, ...]:
        drafted = (*self.draft.sections.impression, *self.draft.sections.findings)
        offered = (other for sentence in drafted for other in sentence.alternatives)
        known = {(s.text, s.source): s for s in (*offered, *drafted)}
        return tuple(
            known.get((line.text, line.source)) or Sentence(text=line.text, source=line.source)
            for line in self.edit.lines
            if line.section == section and line.text
        )

    def _notices(self, sections: Sections) -> tuple[str, ...]:
        """The draft's, less the one that asks for words once the reader has given them all."""
        notices = self.draft.notices
        unworded = {finding.name for finding in self.draft.findings if finding.unworded}
        if not unworded:
            return notices
        from cxrdraft.language import read_sentence

        said = {
            assertion.finding
            for sentence in (*sections.findings, *sections.impression)
            for assertion in read_sentence(sentence.text).assertions
            if assertion.polarity == "affirmed"
        }
        asking = next((n for n in notices if all(describe(name) in n for name in unworded)), None)
        return tuple(notice for notice in notices if notice != asking or not unworded <= said)


def _text(sections: Sections, notices: tuple[str, ...]) -> str:
    """In the layout of release 0.1, whatever today's is."""
    impression = [sentence.text for sentence in sections.impression]
    if len(impression) > 1:
        impression = [f"{number}. {text}" for number, text in enumerate(impression, 1)]
    blocks = {
        "INDICATION": sections.indication and [sections.indication],
        "COMPARISON": sections.comparison and [sections.comparison],
        "FINDINGS": [sentence.text for sentence in sections.findings],
        "IMPRESSION": impression or ["[See the notices.]"],
        "NOTICES": [f"[{notice}]" for notice in notices],
    }
    return "\n\n".join(
        "\n".join([f"{heading}:", *lines]) for heading, lines in blocks.items() if lines is not None
    )
