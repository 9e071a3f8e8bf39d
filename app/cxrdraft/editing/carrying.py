"""A reader's work, carried over to a newer draft of the same study."""

from itertools import count

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.drafting.situation import Situation
from cxrdraft.drafting.wording import Wording
from cxrdraft.drafting.writing import called_for, written
from cxrdraft.editing.upgrade import upgraded
from cxrdraft.language.sections import BODY
from cxrdraft.reports.basis import Basis, Decision, Edits, finding_of
from cxrdraft.reports.report import Report
from cxrdraft.reports.sentence import Sentence


def carry_over(earlier: Report, fresh: Report, wording: Wording) -> Report:
    """`fresh` with the lines, the decisions and the header that a reader gave `earlier`."""
    earlier, fresh = upgraded(earlier), upgraded(fresh)
    edits = _both(_still_meant(Situation(earlier, wording), fresh.basis or Basis()), fresh.edits)
    header = set(earlier.edits.header) - set(fresh.edits.header)
    sections = {name: getattr(earlier.sections, name) for name in ("addenda", *header)}
    sections |= {name: _lines(name, earlier, fresh) for name in (*BODY, "recommendations")}
    changes = {"sections": fresh.sections.model_copy(update=sections), "edits": edits}
    now = Situation(fresh.model_copy(update=changes), wording)
    return written(now, called_for(now)).model_copy(update={"removed": ()})


def _lines(section: str, earlier: Report, fresh: Report) -> tuple[Sentence, ...]:
    """In the earlier order. The draft's own lines then come and go with the new list."""
    new = {line.id: line for line in getattr(fresh.sections, section)}
    lines = [
        new.get(line.id, line) if line.owner == "draft" else line
        for line in getattr(earlier.sections, section)
    ]
    known = {each for line in lines for each in (line.id, line.text)}
    since = (s for s in new.values() if s.owner == "reader" and known.isdisjoint((s.id, s.text)))
    return (*lines, *since)


def _both(earlier: Edits, fresh: Edits) -> Edits:
    """What the reader has done on the new draft already is the later word."""
    lists = ("dismissed", "deleted", "header")
    joined = {n: tuple(sorted({*getattr(earlier, n), *getattr(fresh, n)})) for n in lists}
    urgent = earlier.urgent if fresh.urgent is None else fresh.urgent
    return Edits(decisions=earlier.decisions | fresh.decisions, urgent=urgent, **joined)


def _still_meant(then: Situation, basis: Basis) -> Edits:
    """An answer goes with its question, and a Yes keeps the details to which it was said."""
    asked = {question.id: question for question in then.basis.questions}

    def renamed(key: str) -> str | None:
        if key not in asked or (key in CATALOGUE and key not in unsaid):
            return key
        same = [question.id for question in basis.questions if question.text == asked[key].text]
        return key if key in same else next(iter(same), None)

    unsaid, decisions = then.listing.unsaid, dict[str, Decision]()
    for key, decision in then.edits.decisions.items():
        new = renamed(key)
        if key not in unsaid or (new and key in asked):
            decisions |= {new: decision} if new else {}
            continue
        taken = {*then.edits.decisions, *(question.id for question in basis.questions)}
        name = finding_of(key)
        free = (each for n in count(1) if (each := f"{name}.{n}") not in (*taken, *decisions))
        for at, instance in enumerate(unsaid[key].instances):
            own = instance.model_copy(update={"region": None})
            held = Decision(state="present", details=own, only=True)
            decisions[key if key == name and not at else next(free)] = held
    dismissed = tuple(filter(None, map(renamed, then.edits.dismissed)))
    return then.edits.model_copy(update={"decisions": decisions, "dismissed": dismissed})
