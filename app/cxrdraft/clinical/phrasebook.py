"""This project's own plain wording, for what no quotation fits. `data/phrasebook.yaml` holds it."""

import re
from collections.abc import Mapping, Sequence
from typing import get_args

from cxrdraft.clinical.catalogue import CATALOGUE, describe, read_data
from cxrdraft.clinical.conflicts import narrower_finding
from cxrdraft.reports.finding import Finding, Instance, Level, Lobe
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
_COUNTED = re.compile(r"\b(nodule|mass|lesion|granuloma|fracture|infiltrate)$")
TEMPLATE = _BOOK.template


def statement(finding: Finding) -> str:
    """A present finding with every detail that the list holds of it."""
    return changed(_capital(_phrase(finding)), finding)


def changed(words: str, finding: Finding) -> str:
    """As a sentence, with how the finding compares with the prior study."""
    return f"{words}{_BOOK.changes[finding.change] if finding.change else ''}."


def compared(finding: Finding) -> str:
    """How a finding that another sentence reports compares with the prior study."""
    words = _phrase(finding)
    return f"The {words} {'are' if _is_plural(words) else 'is'} {finding.change}."


def question(finding: Finding) -> str:
    """The field that asks about an open finding."""
    known = ", reported before" * (finding.prior == "present")
    return f"[{_capital(_phrase(finding))}{known}?]"


def denial(name: str) -> str:
    """That a finding is absent."""
    return _BOOK.findings.get(name, _PLAIN).absent or f"No {describe(name)}."


def gone(finding: Finding) -> str:
    """That it was there before, and is no longer. A tube is removed; it does not resolve."""
    placed = finding.side or finding.level or finding.kind
    words = _phrase(finding) if placed else describe(finding.name)
    have = "have" if _is_plural(words) else "has"
    is_device = CATALOGUE[finding.name].topic == "devices"
    return f"The {words} {have} {'been removed' if is_device else 'resolved'}."


def not_assessed(name: str) -> str:
    """That the film cannot show a finding."""
    return f"{_capital(describe(name))} cannot be assessed."


def as_phrased(finding: Finding) -> Finding:
    """Less the levels that one phrase cannot give for several instances."""
    own = finding.instances
    levels = {each.level for each in own}
    if len(levels) < 2 or (
        finding.side in ("left", "right") and len(levels - {None}) == 2 == len(levels)
    ):
        return finding
    return finding.with_instances(each.model_copy(update={"level": None}) for each in own)


def _is_plural(words: str) -> bool:
    return words.split(" in ")[0].endswith(("ies", "ons", "les", "ses", "ces"))


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _phrase(finding: Finding) -> str:
    if kind := narrower_finding(finding):
        return _phrase(finding.model_copy(update={"name": kind, "kind": None}))
    facts, entry = CATALOGUE[finding.name], _BOOK.findings.get(finding.name, _PLAIN)
    in_lungs = facts.topic == "lungs" and facts.has_side
    pattern = entry.says or ("{size} {noun} {zone}" if in_lungs else "{size} {side} {level} {noun}")
    size = _BOOK.grades.get(finding.size or "", "") if entry.graded else finding.size or ""
    one = _shared(finding.instances)
    measured = f"{one.millimetres:g} mm" if one.millimetres else ""
    words = pattern.format(
        noun=_noun(finding, entry),
        size=f"{size} {'old' * one.old} {measured}",
        side=finding.side or "",
        level=_BOOK.levels.get(finding.level or "", ""),
        zone=_zone(finding, one.lobe),
        under=_BOOK.diaphragm[finding.side or "unknown"],
    )
    return " ".join(words.split())


def _shared(instances: Sequence[Instance]) -> Instance:
    """The length, the lobe and the age that all of them have."""
    said = {name: {getattr(i, name) for i in instances} for name in ("millimetres", "lobe", "old")}
    return Instance(**{name: values.pop() for name, values in said.items() if len(values) == 1})


def _noun(finding: Finding, entry: _Entry) -> str:
    facts, kind = CATALOGUE[finding.name], finding.kind
    several = finding.side == "bilateral" or (facts.multiple and len(finding.instances) > 1)
    noun = (several and entry.plural) or entry.noun or facts.words
    if not kind:
        return noun
    plain = "{noun} with its tip in the {kind}" if kind in facts.positions else "{noun} ({kind})"
    noun = entry.kinds.get(kind, plain).format(noun=noun, kind=kind)
    return _COUNTED.sub(r"\g<0>s", noun).replace("masss", "masses") if several else noun


def _zone(finding: Finding, lobe: Lobe | None) -> str:
    if lobe == "lingula":
        return "in the lingula"
    levels = [level for level in get_args(Level) if level in {i.level for i in finding.instances}]
    if finding.side in ("left", "right") and len(levels) > 1:
        return f"in the {finding.side} {' and '.join(levels)} zones"
    part = f"{lobe} lobe" if lobe else f"{finding.level} zone" if finding.level else "lung"
    if finding.side == "bilateral":
        return f"in both {part}s"
    if finding.side:
        return f"in the {finding.side} {part}"
    return f"in the {part}" if part != "lung" else ""
