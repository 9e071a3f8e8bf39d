"""This project's own plain wording, for what no quotation fits. `data/phrasebook.yaml` holds it."""

from collections.abc import Mapping

from cxrdraft.clinical.catalogue import CATALOGUE, describe, read_data
from cxrdraft.clinical.conflicts import stands_for
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.value import Value


class _Entry(Value):
    noun: str | None = None
    plural: str | None = None
    says: str | None = None
    graded: bool = False
    kinds: Mapping[str, str] = {}
    absent: str | None = None


class _Phrasebook(Value):
    template: str
    grades: Mapping[str, str]
    levels: Mapping[str, str]
    diaphragm: Mapping[str, str]
    changes: Mapping[str, str]
    findings: Mapping[str, _Entry]


_BOOK = _Phrasebook(**read_data("cxrdraft.clinical", "phrasebook"))
_PLAIN = _Entry(graded=True)
TEMPLATE = _BOOK.template


def statement(finding: Finding) -> str:
    """A present finding with every detail that the list holds of it."""
    change = _BOOK.changes[finding.change] if finding.change else ""
    return f"{_phrase(finding)}{change}."


def question(finding: Finding) -> str:
    """The field that stands for an open finding."""
    known = ", reported before" * (finding.prior == "present")
    return f"[{_phrase(finding)}{known}?]"


def denial(name: str, resolved: bool = False) -> str:
    """That a finding is absent."""
    entry = _BOOK.findings.get(name, _PLAIN)
    if resolved:
        return f"The {describe(name)} has resolved."
    return entry.absent or f"No {describe(name)}."


def _phrase(finding: Finding) -> str:
    if kind := stands_for(finding):
        return _phrase(finding.model_copy(update={"name": kind, "kind": None}))
    facts, entry = CATALOGUE[finding.name], _BOOK.findings.get(finding.name, _PLAIN)
    noun = (finding.side == "bilateral" and entry.plural) or entry.noun or facts.words
    if kind := finding.kind:
        plain = (
            "{noun} with its tip in the {kind}" if kind in facts.positions else "{noun} ({kind})"
        )
        noun = entry.kinds.get(kind, plain).format(noun=noun, kind=kind)
    in_lungs = facts.topic == "lungs" and facts.has_side
    pattern = entry.says or ("{size} {noun} {zone}" if in_lungs else "{size} {side} {level} {noun}")
    size = finding.size or ""
    words = pattern.format(
        noun=noun,
        size=_BOOK.grades.get(size, "") if entry.graded else size,
        side=finding.side or "",
        level=_BOOK.levels.get(finding.level or "", ""),
        zone=_zone(finding),
        under=_BOOK.diaphragm[finding.side or "unknown"],
    )
    text = " ".join(words.split())
    return text[0].upper() + text[1:]


def _zone(finding: Finding) -> str:
    part = f"{finding.level} zone" if finding.level else "lung"
    if finding.side == "bilateral":
        return f"in both {part}s"
    if finding.side:
        return f"in the {finding.side} {part}"
    return f"in the {part}" if finding.level else ""
