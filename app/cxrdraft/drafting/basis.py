"""What a draft starts from: the normal report, and the worded findings and questions."""

from collections.abc import Iterator, Sequence

from cxrdraft.clinical import phrasebook
from cxrdraft.clinical.conflicts import Findings
from cxrdraft.drafting.questions import as_worded, question_of, questions_of
from cxrdraft.drafting.sentences import line_id
from cxrdraft.drafting.situation import statement_id
from cxrdraft.drafting.template import NormalReport, read_template
from cxrdraft.drafting.wording import Wording
from cxrdraft.findings.prior import Prior
from cxrdraft.reports.basis import Basis
from cxrdraft.reports.sentence import Sentence


def normal_report(template: str | None, wording: Wording) -> NormalReport:
    """A template's own lines, or the bank's commonest way to say each of the phrasebook's."""
    plain = read_template(phrasebook.TEMPLATE)
    own = read_template(template) if template and template.strip() else None

    def lines(section: str) -> Iterator[Sentence]:
        given: Sequence[Sentence] = getattr(own, section, ())
        for at, line in enumerate(given or getattr(plain, section)):
            worded = wording.placed(line) if given else wording.normal(line.text)
            place = (line.heading, at) if given else ()
            yield worded.model_copy(update={"id": line_id("normal", section, line.text, *place)})

    return NormalReport(
        findings=tuple(lines("findings")),
        impression=tuple(lines("impression")),
        headings=own.headings if own else {},
    )


def basis_of(
    start: Basis, listed: Findings, seen: Findings, prior: Prior, wording: Wording
) -> Basis:
    """Each finding keeps just the details that its sentence or its questions name."""
    findings, worded = dict(listed), {line.id: line for line in start.worded}
    for name, finding in listed.items():
        if finding.state == "present" and statement_id(name, finding) not in worded:
            sentence = wording.statement(phrasebook.as_phrased(finding), "findings")
            findings[name] = as_worded(phrasebook.as_phrased(finding), sentence)
            id = statement_id(name, findings[name])
            worded[id] = sentence.model_copy(update={"id": id})
    questions = list(questions_of(findings, seen, prior, wording))
    for name, finding in listed.items():
        if finding.state == "indeterminate":
            asked = (each for q in questions if q.finding == name for each in q.instances)
            findings[name] = finding.with_instances(asked)
    affirmed = (name for name, finding in listed.items() if finding.prior == "present")
    before = (findings[n] if seen[n].state == "present" else seen[n] for n in affirmed if n in seen)
    known = {
        "findings": tuple(findings.values()),
        "before_prior": tuple(before),
        "worded": tuple(worded.values()),
        "questions": (*questions, *start.questions, *map(question_of, prior.doubts)),
    }
    return start.model_copy(update=known)
