"""What a reader adds to the findings list: decisions, and the claims of their own sentences."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from cxrdraft.clinical.assertions import Assertion
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings, is_reported, stands_for
from cxrdraft.clinical.decisions import DETAILS, Decision, read_decision
from cxrdraft.errors import RefusalError
from cxrdraft.findings.names import identify
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.requests import Settled

Decisions = Mapping[str, Decision]
Detail = TypeVar("Detail")


def read_settled(settled: Settled) -> dict[str, Decision]:
    """Raises RefusalError for a name or a word that means nothing."""
    decisions = {}
    for given, words in settled.items():
        if not (known := identify(given)):
            names = ", ".join(name for name in CATALOGUE if identify(name))
            raise RefusalError("unknown_finding", f"Only these findings can be settled: {names}.")
        name, kind = known
        decision = read_decision(name, words)
        if kind and decision.state == "present" and not decision.kind:
            decision = decision.model_copy(update={"kind": kind})
        decisions[name] = decision
    return decisions


def decision_of(claims: Iterable[Assertion]) -> Decision:
    """What some affirmations of one finding come to. A detail on which they differ is left out."""
    claims = list(claims)
    facts = CATALOGUE[claims[0].finding]
    sides = {claim.side for claim in claims if claim.side and facts.has_side}
    return Decision(
        state="present" if any(claim.certain for claim in claims) else "indeterminate",
        side="bilateral" if len(sides) > 1 else _agreed(sides),
        level=_agreed(claim.level for claim in claims if facts.has_level),
        size=_agreed(claim.size for claim in claims if facts.has_size),
        kind=_agreed(claim.kind for claim in claims if claim.kind in facts.kinds),
        change=_agreed(claim.change for claim in claims),
        only=True,
    )


def with_decisions(findings: Findings, decisions: Decisions) -> Findings:
    """The list as the reader has it. A wider finding follows its kinds, and they follow it."""
    decided = dict(findings)
    for name, decision in decisions.items():
        decided[name] = _decided(name, findings.get(name), decision)
    for name, decision in decisions.items():
        if decision.state == "absent":
            for kind in (n for n in findings if CATALOGUE[n].kind_of == name):
                decided[kind] = _decided(kind, findings[kind], decisions.get(kind, decision))
    for wider in {CATALOGUE[name].kind_of or name for name in decisions}:
        kinds = [f for n, f in decided.items() if CATALOGUE[n].kind_of == wider and is_reported(f)]
        held = decided.get(wider)
        stands_in = stands_for(held)
        if kinds and (stands_in or not is_reported(held)):
            # Its `kind` marks it as there for that one's sake, so that the two leave together.
            first = min(kinds, key=lambda kind: kind.state != "present")
            place = {"side": first.side, "level": first.level} if CATALOGUE[wider].has_side else {}
            said = {"state": first.state, "kind": first.name, "only": True, **place}
            decided[wider] = _decided(wider, held, Decision.model_validate(said))
        elif stands_in and not kinds and held and held.settled and wider not in decisions:
            decided[wider] = _decided(wider, held, Decision(state="absent"))
    return decided


def _decided(name: str, held: Finding | None, decision: Decision) -> Finding:
    if held is None:
        held = Finding(name=name, probability=decision.state != "absent", state="absent")
    details = {detail: getattr(decision, detail) for detail in DETAILS}
    moved = any(
        details[detail] and details[detail] != getattr(held, detail) for detail in ("side", "level")
    )
    elsewhere = decision.side is not None and held.side not in (None, decision.side)
    if decision.state != "absent" and held.state != "absent" and not decision.only:
        for detail in DETAILS:
            if details[detail] is None and not (elsewhere and detail == "level"):
                details[detail] = getattr(held, detail)
    zone = held.region.zone if held.region else ""
    fits = all(details[d] in (None, "bilateral") or details[d] in zone for d in ("side", "level"))
    # The model's place says where its evidence lies, which need not be what the reader saw.
    lost = {"region": None, "patch_map": None} if moved and not fits else {}
    settled = {"state": decision.state, "decided_by": "reader", "settled": True, "routine": False}
    return held.model_copy(update=details | lost | settled | {"unworded": False})


def _agreed(values: Iterable[Detail | None]) -> Detail | None:
    distinct = set(values) - {None}
    return distinct.pop() if len(distinct) == 1 else None
