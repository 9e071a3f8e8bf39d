"""A save → the next version. It is turned into lines and edits once; all else follows from them."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.drafting.basis import normal_report
from cxrdraft.drafting.reassurance import is_urgent
from cxrdraft.drafting.sentences import family, key_of
from cxrdraft.drafting.situation import Situation
from cxrdraft.drafting.wording import Wording
from cxrdraft.drafting.writing import Called, called_for, written
from cxrdraft.editing.amendments import with_addendum
from cxrdraft.editing.lines import read_lines
from cxrdraft.editing.upgrade import upgraded
from cxrdraft.errors import RefusalError
from cxrdraft.findings.decisions import decide, dismiss, undecide
from cxrdraft.language.sections import BODY
from cxrdraft.reports.basis import Basis, Edits, finding_of
from cxrdraft.reports.report import Report
from cxrdraft.reports.requests import Revision
from cxrdraft.reports.sentence import Sentence

_HEADER = ("indication", "comparison", "technique")


def revise(base: Report, revision: Revision, wording: Wording) -> Report:
    """Raises RefusalError for a decision that means nothing."""
    if unknown := [finding.name for finding in base.findings if finding.name not in CATALOGUE]:
        raise RefusalError("unknown_finding", f"Put {unknown[0]} back in the site's catalogue.")
    base = upgraded(base)
    report = _with_decisions(_with_lines(base, revision, wording), base, revision)
    if revision.template is not None:
        report = _laid_out(report, revision.template, wording)
    to_update = _to_update(base, report, revision)
    report = with_addendum(_with_header(report, revision), revision.addendum)
    now = Situation(report.model_copy(update={"created": datetime.now(UTC)}), wording)
    called = called_for(now)
    if declined := _declined(now, called, base, revision, to_update):
        edits = now.edits.model_copy(
            update={"deleted": tuple(sorted({*now.edits.deleted, *declined}))}
        )
        now = Situation(now.report.model_copy(update={"edits": edits}), wording)
        called = called_for(now)
    return written(now, called, to_update)


def _with_lines(base: Report, revision: Revision, wording: Wording) -> Report:
    """With the sections that were sent, and a note of what the reader took out of them."""
    sent = {
        name: read_lines(revision, name, base, wording.quotations)
        for name in (*BODY, "recommendations")
        if getattr(revision, name) is not None
    }
    old, new = base.sections, base.sections.model_copy(update=sent)
    edits = _withdrawn(
        base, [line for line in old.findings if line not in new.findings], new.findings
    )
    texts = {line.text for line in (*new.findings, *new.impression)}
    unwanted = [line for line in old.findings if line not in new.findings and not _reports(line)]
    unwanted += [line for line in old.impression if line not in new.impression]
    deleted = {line.id for line in unwanted if line.owner == "draft"}
    answered = [
        q.id for q in base.questions if q.finding not in CATALOGUE and q.if_absent.text in texts
    ]
    edits = dismiss(edits, answered)
    edits = edits.model_copy(update={"deleted": tuple(sorted({*edits.deleted, *deleted}))})
    return base.model_copy(update={"sections": new, "edits": edits})


def _reports(line: Sentence) -> bool:
    return key_of(line) != "normal" and bool(line.source) and bool(line.affirms or not line.coded)


def _withdrawn(base: Report, removed: Sequence[Sentence], left: Sequence[Sentence]) -> Edits:
    """A finding leaves with its sentence: neither the model nor a decision brings it back."""
    names = {name for line in removed if key_of(line) != "normal" for name in line.affirms}
    keys = {key for key, each in base.edits.decisions.items() if each.state == "present"}
    keys = {key for key in (*keys, *names) if finding_of(key) in names}
    keys |= {key_of(line) for line in removed if line.owner == "draft" and _reports(line)}
    keys -= {key_of(line) for line in left if line.owner == "draft" and _reports(line)}
    keys -= {question.id for question in base.questions}
    keys -= {key for key, each in base.edits.decisions.items() if each.state != "present"}
    return dismiss(base.edits, keys)


def _with_decisions(report: Report, base: Report, revision: Revision) -> Report:
    basis = report.basis or Basis()
    edits = undecide(basis, report.edits, revision.unsettled)
    edits = decide(basis, edits, revision.settled, [question.id for question in base.questions])
    if edits != report.edits:
        # What the reader decides anew gets its lines anew.
        changed = {k for k, each in edits.decisions.items() if each != base.edits.decisions.get(k)}
        just = set(report.edits.deleted) - set(base.edits.deleted)
        kept = (id for id in edits.deleted if id in just or id.partition("~")[0] not in changed)
        edits = edits.model_copy(update={"deleted": tuple(kept)})
    return report.model_copy(update={"edits": edits})


def _with_header(report: Report, revision: Revision) -> Report:
    given = revision.model_dump(include=set(_HEADER), exclude_none=True)
    header = {name: text.strip() or None for name, text in given.items()}
    changed = (name for name, text in header.items() if text != getattr(report.sections, name))
    edits: dict[str, object] = {"header": tuple(sorted({*report.edits.header, *changed}))}
    if "urgent" in revision.model_fields_set:
        edits["urgent"] = revision.urgent
    sections = report.sections.model_copy(update=header)
    return report.model_copy(
        update={"sections": sections, "edits": report.edits.model_copy(update=edits)}
    )


def _laid_out(report: Report, template: str, wording: Wording) -> Report:
    """The draft's lines are written afresh in another template, around the reader's."""
    normal, basis = (
        normal_report(template, Situation(report, wording).wording),
        report.basis or Basis(),
    )
    ours = [s for s in report.sections.findings if s.owner == "draft" and key_of(s) != "normal"]
    layout = {"normal": normal.findings, "retired": (), "worded": (*basis.worded, *ours)}
    own = tuple(line for line in report.sections.findings if line.owner == "reader")
    changes = {
        "basis": basis.model_copy(update=layout),
        "normal_impression": normal.impression,
        "sections": report.sections.model_copy(
            update={"findings": own, "headings": normal.headings}
        ),
    }
    return report.model_copy(update=changes)


def _to_update(base: Report, report: Report, revision: Revision) -> list[str]:
    """A section that is sent is taken as it is. An edit that changes nothing changes no word."""
    if revision.mend or revision.template is not None:
        return list(BODY)
    same = all(getattr(base.sections, name) == getattr(report.sections, name) for name in BODY)
    unworded = any(
        f.state == "present" and f.decided_by == "model" and not f.stated for f in base.findings
    )
    if same and base.edits == report.edits and not unworded:
        return []
    return [name for name in BODY if getattr(revision, name) is None]


def _declined(
    now: Situation, called: Called, base: Report, revision: Revision, to_update: Collection[str]
) -> set[str]:
    """The lines that a section which the reader wrote out does without, now and in later saves."""
    sections, declined = now.report.sections, set[str]()
    if revision.findings is not None and "findings" not in to_update:
        declined |= {line.id for line in called.findings if not _reports(line)}
    if revision.impression is not None and "impression" not in to_update:
        declined |= {line.id for line in called.impression}
    elif sections.impression != base.sections.impression and {
        line.owner for line in sections.impression
    } == {"reader"}:
        urgent = {name for name, finding in now.findings.items() if is_urgent(finding)}
        declined |= {s.id for s in called.impression if urgent.isdisjoint(family(*s.affirms))}
    return declined - {line.id for line in (*sections.findings, *sections.impression)}
