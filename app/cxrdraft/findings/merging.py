"""The instances of one finding, from the draft and from both of the reader's sections.

One that disagrees with a decision or with Findings is left out, so that its sentence is flagged.
"""

from collections.abc import Iterable, Sequence

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import levels_overlap
from cxrdraft.findings.instances import differences, joined, may_be_same
from cxrdraft.reports.finding import Instance


def with_findings(
    name: str, ours: Sequence[Instance], typed: Iterable[Instance], decided: Sequence[Instance]
) -> list[Instance]:
    """Each `typed` one adds to one of the draft's, or else is a further one."""
    found, spare = list(ours), list(range(len(ours)))
    for own in typed:
        at = next((i for i in spare if not differences(found[i], own)), None)
        if at is not None:
            found[at] = joined(found[at], own)
            spare.remove(at)
        elif not decided or not all(_disagrees(name, own, each) for each in decided):
            found.append(own)
    return found


def with_impression(
    name: str, in_findings: Sequence[Instance], concluded: Iterable[Instance]
) -> list[Instance]:
    """The impression adds details to what Findings reports."""
    found = list(in_findings)
    for own in concluded:
        alike = [i for i, each in enumerate(found) if not differences(each, own)]
        alike = alike or [i for i, each in enumerate(in_findings) if _is_reworded(each, own)]
        if in_findings and len(alike) == 1:
            held = found[alike[0]]
            found[alike[0]] = (
                joined(held, own) if held.lobe or not own.lobe else _in_lobe(held, own)
            )
        elif not in_findings or (not alike and _is_further(name, own, found)):
            found.append(own)
    return found


def _in_lobe(held: Instance, own: Instance) -> Instance:
    return joined(held.model_copy(update={"level": own.level}), own)


def _is_reworded(held: Instance, own: Instance) -> bool:
    """As a nodule in the right middle zone is, by "right upper lobe nodule"."""
    return differences(held, own) <= {"level", "lobe"} and levels_overlap(held, own)


def _disagrees(name: str, own: Instance, decided: Instance) -> bool:
    differing = differences(own, decided) - {"kind", "change", "millimetres"}
    if decided.side == "bilateral":
        differing.discard("side")
    further = CATALOGUE[name].multiple and not may_be_same(name, own, decided)
    return bool(differing) and not further


def _is_further(name: str, own: Instance, found: Sequence[Instance]) -> bool:
    """Whether the impression may mean another one. Another side or another lobe is a slip."""
    sides = {each.side for each in found}
    if not CATALOGUE[name].multiple:
        return False
    if own.side == "bilateral" and not ("bilateral" in sides or sides >= {"left", "right"}):
        return True
    near = [differences(i, own) for i in found if {i.side, own.side} != {"left", "right"}]
    return all(each & {"level", "size"} for each in near) and any("lobe" not in d for d in near)
