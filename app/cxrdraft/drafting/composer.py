"""The findings list → the first draft. Nothing here writes a clinical sentence."""

import uuid
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings, conflicts
from cxrdraft.drafting.basis import basis_of, normal_report
from cxrdraft.drafting.header import comparison_of, indication_of, technique_of
from cxrdraft.drafting.normal_lines import against_findings, why_not
from cxrdraft.drafting.questions import question_of
from cxrdraft.drafting.sentences import key_of, parse
from cxrdraft.drafting.situation import Situation
from cxrdraft.drafting.wording import Wording
from cxrdraft.drafting.writing import called_for, written
from cxrdraft.findings.decisions import decide
from cxrdraft.findings.evidence import Evidence
from cxrdraft.findings.instances import instances_of
from cxrdraft.findings.prior import Prior, with_prior
from cxrdraft.imaging import Identity
from cxrdraft.inference.exam.study import Exam
from cxrdraft.reports.basis import Basis, Edits, finding_of
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.report import Caution, Dropped, Report, Sections, StudyRef, Versions
from cxrdraft.reports.requests import Options, Settled
from cxrdraft.reports.sentence import Sentence
from cxrdraft.reports.version import bare_basis

_LEFT_OUT_WHEN_BRIEF = {"mediastinum", "bones"}


def compose(
    exam: Exam,
    evidence: Evidence,
    wording: Wording,
    dropped: Sequence[Dropped],
    options: Options,
    versions: Versions,
) -> Report:
    """The normal report, with what the film, the prior and the reader's decisions make of it."""
    identity = exam.identity or Identity()
    study = StudyRef(
        study_uid=identity.study_uid or None,
        accession=identity.accession or None,
        images=exam.images,
    )
    report = _normal(study, evidence.warnings, wording, options, versions)
    header = {"indication": indication_of(exam, options), "technique": technique_of(exam)}
    doubts = map(question_of, {doubt.id: doubt for doubt in evidence.doubts}.values())
    start = (report.basis or Basis()).model_copy(update={"questions": tuple(doubts)})
    basis = basis_of(start, evidence.findings, evidence.seen, evidence.prior, wording)
    changes = {
        "sections": report.sections.model_copy(update=header),
        "detector": evidence.detector,
        "dropped": tuple(dropped),
        "basis": basis,
        "edits": _decided(basis, options.settled, evidence),
    }
    return _first(report.model_copy(update=changes), wording)


def blank(
    study: StudyRef, warning: Caution, wording: Wording, options: Options, versions: Versions
) -> Report:
    """A draft of a film that nothing has judged: the template's defaults, and no verdict."""
    unjudged = warning.model_copy(update={"unfamiliar": True})
    report = _normal(study, (unjudged,), wording, options, versions)
    edits = decide(report.basis or Basis(), Edits(), options.settled, ())
    return _first(report.model_copy(update={"edits": edits}), wording)


def under_prior(draft: Report, options: Options, wording: Wording) -> Report:
    """A draft that no reader has edited, under another prior or none. Its probabilities stay."""
    basis, prior = draft.basis or Basis(), Prior.of(options, options.prior_date or date.today())
    before = {finding.name: finding for finding in basis.before_prior}
    seen = {
        f.name: before.get(f.name, f).model_copy(update={"prior": None})
        for f in basis.findings
        if f.prior != "present" or f.name in before
    }
    listed = {
        name: f.with_instances(instances_of(f)) if f.state == "indeterminate" else f
        for name, f in with_prior(seen, prior).items()
    }
    doubts = (q for q in basis.questions if finding_of(q.id) not in (*CATALOGUE, "prior"))
    start = basis.model_copy(update={"questions": tuple(doubts), "retired": ()})
    header = {"comparison": comparison_of(options), "findings": (), "impression": ()}
    changes = {
        "id": str(uuid.uuid4()),
        "created": datetime.now(UTC),
        "sections": draft.sections.model_copy(update=header),
        "dropped": tuple(d for d in draft.dropped if all(d.text != s.text for s in basis.normal)),
        "basis": basis_of(start, listed, seen, prior, Situation(draft, wording).wording),
    }
    return _first(draft.model_copy(update=changes), wording)


def _normal(
    study: StudyRef,
    warnings: Sequence[Caution],
    wording: Wording,
    options: Options,
    versions: Versions,
) -> Report:
    normal = normal_report(options.template, wording)
    lines = tuple(
        line
        for line in normal.findings
        if options.length == "full"
        or not (topics := parse(line).topics)
        or not _LEFT_OUT_WHEN_BRIEF.issuperset(topics)
    )
    return Report(
        id=str(uuid.uuid4()),
        created=datetime.now(UTC),
        urgent=False,
        study=study,
        text="",
        sections=Sections(
            indication=options.indication or None,
            comparison=comparison_of(options),
            findings=(),
            impression=(),
            headings=normal.headings,
        ),
        notices=(),
        findings=(),
        normal_impression=normal.impression,
        dropped=(),
        warnings=tuple(warnings),
        versions=versions,
        basis=Basis(normal=lines),
    )


def _decided(basis: Basis, settled: Settled, evidence: Evidence) -> Edits:
    """While the film is at hand, what the reader reports gets its place on it."""
    edits = decide(basis, Edits(), settled, [question.id for question in basis.questions])
    decisions = dict(edits.decisions)
    for key, decision in decisions.items():
        if decision.state == "present" and (name := finding_of(key)) in CATALOGUE:
            own = Finding(name=name, probability=1, state="present", decided_by="reader")
            place = evidence.place_of(own.with_instances([decision.details]))
            region = place.region(whole=decision.details.side == "bilateral")
            details = decision.details.model_copy(update={"region": region})
            decisions[key] = decision.model_copy(update={"details": details})
    return edits.model_copy(update={"decisions": decisions})


def _first(report: Report, wording: Wording) -> Report:
    """Writes it, and notes in its basis what a later version, which has no film, must keep to."""
    now = Situation(report, wording)
    draft, basis = written(now, called_for(now)), now.basis
    lines = (*basis.worded, *draft.sections.findings, *draft.sections.impression)
    worded = {line.id: line for line in lines if key_of(line) != "normal"}
    # A site's own line comes back whole. Of a built-in one, the parts that are still true stay.
    built_in = (line for line in basis.normal if line.source and line.source.corpus != "template")
    retired = tuple(line.id for line in built_in if against_findings(line, now))
    basis = basis.model_copy(update={"worded": tuple(worded.values()), "retired": retired})
    dropped = (*draft.dropped, *_unsupported(now, draft.sections.findings, now.findings))
    return draft.model_copy(update={"basis": bare_basis(basis), "dropped": dropped})


def _unsupported(now: Situation, kept: Sequence[Sentence], findings: Findings) -> Iterator[Dropped]:
    for line in now.basis.normal:
        if all(line.id != each.id for each in kept) and (why := why_not(line, now)):
            reason = "contradiction" if conflicts(parse(line), findings) else "unsupported"
            yield Dropped.model_validate({"text": line.text, "reason": reason, "detail": why})
