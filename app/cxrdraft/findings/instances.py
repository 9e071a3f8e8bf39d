"""When two accounts of a finding are of the same thing, and what they come to together."""

from collections.abc import Iterable

from cxrdraft.clinical.assertions import Assertion
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.reports.finding import Finding, Instance, Region

_ALL_DETAILS = ("side", "level", "lobe", "millimetres", "size", "kind", "change")
_PLACE = ("side", "level", "lobe")


def instance_of(claim: Assertion) -> Instance:
    """What an affirmation says, less the details that its finding does not have."""
    facts = CATALOGUE[claim.finding]
    return Instance(
        side=claim.side if facts.has_side else None,
        level=claim.level if facts.has_level else None,
        lobe=claim.lobe if facts.has_level else None,
        millimetres=claim.millimetres,
        size=claim.size if facts.has_size else None,
        kind=claim.kind if claim.kind in facts.kinds else None,
        change=claim.change,
        certain=claim.certain,
        old=claim.old,
    )


def instances_of(finding: Finding) -> tuple[Instance, ...]:
    """Its instances, or the one that its flat details describe."""
    flat = {"side", "level", "size", "kind", "change", "region"}
    return finding.instances or (Instance(**finding.model_dump(include=flat)),)


def details_of(instance: Instance) -> dict[str, object]:
    """Those that are known."""
    return {name: value for name in _ALL_DETAILS if (value := getattr(instance, name)) is not None}


def differences(one: Instance, other: Instance) -> set[str]:
    """The details that both give, and not alike."""
    theirs = details_of(other)
    return {name for name, value in details_of(one).items() if theirs.get(name, value) != value}


def may_be_same(name: str, one: Instance, other: Instance) -> bool:
    """Whether they could be one thing: it may grow, and a tube may move, but not change sides."""
    facts, differing = CATALOGUE[name], differences(one, other)
    if "bilateral" in (one.side, other.side):
        differing.discard("side")
    if one.lobe and other.lobe:
        differing.discard("level")
    # A rib is no clavicle, and a valve no tracheostomy; but a nodule may be called a mass.
    sorts = facts.topic in ("bones", "devices") and not facts.positions
    return differing.isdisjoint((*_PLACE, "kind") if sorts else _PLACE)


def says_all(one: Instance, other: Instance) -> bool:
    """Whether `one` gives every detail that `other` does."""
    return details_of(other).items() <= details_of(one).items()


def joined(one: Instance, other: Instance) -> Instance:
    """`one`, with what only `other` knows."""
    both = {**details_of(other), **details_of(one), "region": one.region or other.region}
    both |= {"certain": one.certain or other.certain, "old": one.old or other.old}
    return one.model_copy(update=both)


def corrected(held: Instance, details: Instance) -> Instance:
    """`held` with a reader's details. On the other side, its old level means nothing."""
    differing = differences(held, details)
    stale = ("level", "lobe") if "side" in differing else ("lobe",) * ("level" in differing)
    both = joined(details, held.model_copy(update=dict.fromkeys(stale)))
    return located(both, [details.region, held.region])


def located(instance: Instance, regions: Iterable[Region | None]) -> Instance:
    """At the first of the regions that lies where the instance is said to."""
    return instance.model_copy(
        update={"region": next((r for r in regions if r and _lies_in(instance, r)), None)}
    )


def _lies_in(instance: Instance, region: Region) -> bool:
    said = [word for word in (instance.side, instance.level) if word not in (None, "bilateral")]
    return all(str(word) in region.zone for word in said)
