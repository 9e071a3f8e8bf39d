"""A reader's work, carried over to a newer draft of the same study."""

from cxrdraft.drafting.sentences import key_of
from cxrdraft.drafting.situation import Situation
from cxrdraft.drafting.wording import Wording
from cxrdraft.drafting.writing import BOTH, called_for, written
from cxrdraft.editing.upgrade import upgraded
from cxrdraft.reports.basis import Basis, Edits, finding_of
from cxrdraft.reports.report import Report


def carry_over(earlier: Report, fresh: Report, wording: Wording) -> Report:
    """`fresh` with the lines, the decisions and the header that a reader gave `earlier`."""
    earlier, fresh = upgraded(earlier), upgraded(fresh)
    edits = _still_meant(earlier, fresh.basis or Basis())
    carried = ("recommendations", "addenda", *edits.header)
    sections = {name: getattr(earlier.sections, name) for name in carried}
    shown = {s.id: s for s in (*fresh.sections.findings, *fresh.sections.impression)}
    for name in BOTH:
        # The draft's lines hold the reader's in their places, and then follow the new film.
        lines = [
            shown.get(line.id, line) if line.owner == "draft" else line
            for line in getattr(earlier.sections, name)
        ]
        there = {line.id for line in lines}
        lines += [
            s for s in getattr(fresh.sections, name) if s.owner == "reader" and s.id not in there
        ]
        sections[name] = tuple(line for line in lines if line.id not in edits.deleted)
    changes = {"sections": fresh.sections.model_copy(update=sections), "edits": edits}
    now = Situation(fresh.model_copy(update=changes), wording)
    return written(now, called_for(now)).model_copy(update={"removed": ()})


def _still_meant(earlier: Report, basis: Basis) -> Edits:
    """An answer goes with its question. A Yes keeps the details to which it was said."""
    before = {q.id: q for q in (earlier.basis or Basis()).questions}
    ids = {question.text: question.id for question in basis.questions}
    said = {key_of(line) for line in earlier.sections.findings if line.owner == "draft"}
    stated = {f.name: f.instances for f in (earlier.basis or Basis()).findings}

    def renamed(key: str) -> str | None:
        question = before.get(key)
        if question is None or question.text in ids:
            return ids[question.text] if question else key
        return key if key in stated else None

    decisions = {}
    for key, decision in earlier.edits.decisions.items():
        own = before[key].instances if key in before else stated.get(key, ())
        if decision.state == "present" and not decision.only and len(own) == 1 and key in said:
            details = own[0].model_copy(
                update=decision.details.model_dump(exclude_none=True, exclude={"region", "old"})
            )
            decision = decision.model_copy(
                update={"details": details.model_copy(update={"region": None})}
            )
        new = renamed(key)
        if new is None and decision.state == "present" and finding_of(key) in stated:
            new = f"{finding_of(key)}.{len(basis.questions) + len(decisions) + 1}"
        if new:
            decisions[new] = decision
    dismissed = tuple(filter(None, map(renamed, earlier.edits.dismissed)))
    return earlier.edits.model_copy(update={"decisions": decisions, "dismissed": dismissed})
