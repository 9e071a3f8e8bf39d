"""When a sentence and a finding cannot both be believed.

A line of ours goes as soon as a finding is `ruled_out` by it. A reader's line `conflicts` only
where a radiologist would call it wrong: "The lungs are clear" may stay beside a granuloma.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from cxrdraft.clinical.assertions import Assertion, ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE, MUST_NOT_MISS, describe
from cxrdraft.reports.finding import DETAILS, Finding, Instance, Topic

Findings = Mapping[str, Finding]
Reported = Assertion | Instance
# Two lengths that differ by more than this factor are not one length, rounded.
_ROUNDING = 1.5


def conflicts(parsed: ParsedSentence, findings: Findings) -> dict[str, str]:
    """For each finding about which the sentence disagrees with the list, how it does."""
    found = {}
    for name, finding in findings.items():
        held = is_reported(finding) and name in CATALOGUE and not narrower_finding(finding)
        if held and any(
            _denies(parsed, name, each) and not _is_explained(name, each, findings)
            for each in _instances(finding)
        ):
            found[name] = f"This rules out {describe(name)}, which the report holds."
    for claim in parsed.affirmed:
        if message := next(_disagreements(claim, parsed, findings), None):
            found[claim.finding] = message
    return found


def contradicts(parsed: ParsedSentence, instance: Assertion) -> bool:
    """Whether a reader's sentence denies an instance that another sentence reports."""
    return _denies(parsed, instance.finding, instance)


def speaks_for(parsed: ParsedSentence, topics: tuple[Topic, ...]) -> bool:
    """Whether a normal line vouches for any of these parts of the chest, or for all of it."""
    denials = [claim for claim in parsed.assertions if claim.polarity == "denied"]
    # "No pneumothorax" says nothing of the rest of the pleura.
    vouches = parsed.excludes or any(
        c.implied or CATALOGUE[c.finding].topic == "lungs" for c in denials
    )
    return bool(vouches and topics) and not {"overall", *topics}.isdisjoint(parsed.topics)


def is_reported(finding: Finding | None) -> bool:
    """Present, or called possible by the reader."""
    if finding is None:
        return False
    return finding.state == "present" or (finding.state == "indeterminate" and finding.settled)


def narrower_finding(finding: Finding | None) -> str | None:
    """The narrower finding for whose sake a wider one is listed, as an opacity for a pneumonia."""
    facts = CATALOGUE.get(finding.kind or "") if finding else None
    return finding.kind if finding and facts and facts.kind_of == finding.name else None


@lru_cache(16384)
def ruled_out(parsed: ParsedSentence) -> tuple[str, ...]:
    """The findings for which a sentence leaves no room, whether it names them or not."""
    denials = [a for a in parsed.assertions if a.polarity == "denied" and not is_partial(a)]
    names = {denial.finding for denial in denials}
    signs = {sign for name in names for sign in CATALOGUE[name].suggested_by}
    # "The lungs are clear" leaves room for nothing in them, not even a granuloma.
    clear = "lungs" in parsed.topics and any(
        denial.implied and denial.finding == "lung_opacity" for denial in denials
    )
    reassures = "overall" in parsed.topics and bool(denials)
    # "Normal chest" says more than "no acute disease".
    normal = reassures and not all(denial.acute_only for denial in denials)
    affirmed = {claim.finding for claim in parsed.affirmed}
    return tuple(
        name
        for name, facts in CATALOGUE.items()
        if name not in affirmed
        and (
            name in names
            or name in parsed.excludes
            or facts.kind_of in names
            or (name in signs and facts.topic in parsed.topics)
            or (clear and facts.topic == "lungs" and facts.has_side)
            or (reassures and (facts.acute or facts.urgent or facts.never_reassuring))
            or (normal and facts.in_impression and facts.topic not in ("devices", "overall"))
        )
    )


def is_partial(denial: Assertion) -> bool:
    """Whether it denies one side, level, size or kind only, as "no large effusion" does."""
    facts = CATALOGUE[denial.finding]
    one_kind = denial.kind and denial.kind not in facts.plain_kinds and not facts.kind_of
    placed = denial.level or denial.side in ("left", "right")
    of_change = denial.change not in (None, "resolved")
    measured = denial.size or denial.millimetres
    return bool(one_kind or placed or measured or not denial.certain or of_change)


def _instances(finding: Finding) -> tuple[Instance, ...]:
    if finding.instances:
        return finding.instances
    shared = {detail: getattr(finding, detail) for detail in DETAILS}
    return (Instance(**shared, certain=finding.state == "present"),)


def _is_explained(name: str, instance: Instance, findings: Findings) -> bool:
    """Whether it is only the sight of something else there, as an opacity is of atelectasis."""
    causes = (findings[n] for n in CATALOGUE[name].explained_by if is_reported(findings.get(n)))
    return instance.kind not in CATALOGUE[name].plain_kinds and any(
        (other.side, other.level) == (instance.side, instance.level)
        for cause in causes
        for other in _instances(cause)
    )


def _denies(parsed: ParsedSentence, name: str, instance: Reported) -> bool:
    facts = CATALOGUE[name]
    family = {name, facts.kind_of}
    if parsed.otherwise or any(claim.finding in family for claim in parsed.affirmed):
        return False
    if not instance.certain and not facts.urgent:
        return False
    denials = [claim for claim in parsed.assertions if claim.polarity == "denied"]
    if "overall" in parsed.topics and denials and _is_news(name, instance):
        return True
    if facts.urgent and name in parsed.excludes:
        return True
    if instance.size == "small" and any("normal" in words for words in parsed.embellishments):
        return False  # "Top normal" and "borderline" are one size.
    return any(
        _covers(denial, name, instance)
        for denial in denials
        if denial.finding in family and not ("overall" in parsed.topics and denial.acute_only)
    )


def _is_news(name: str, instance: Reported) -> bool:
    """Whether "no acute abnormality" is wrong beside it."""
    facts = CATALOGUE[name]
    if facts.urgent or instance.kind in facts.urgent_kinds:
        return True
    known = instance.old or instance.change in ("unchanged", "improved")
    known |= instance.kind in facts.lesser_kinds
    in_chest = facts.topic not in ("bones", "other")
    return facts.acute and in_chest and not (facts.minor or known or instance.size == "small")


def _covers(denial: Assertion, name: str, instance: Reported) -> bool:
    facts = CATALOGUE[name]
    if not denial.certain or denial.millimetres:
        return False
    if instance.old and (denial.acute_only or denial.implied or instance.kind in facts.old_kinds):
        return False
    if denial.sweeping and not (
        facts.acute or facts.never_reassuring or denial.finding in MUST_NOT_MISS
    ):
        return False
    if denial.implied and not facts.in_impression:
        return False
    if instance.kind in facts.lesser_kinds and not (denial.implied or denial.kind):
        return False
    if denial.implied and facts.minor and instance.size in (None, "small") and not instance.kind:
        return False
    if denial.change == "resolved" and facts.multiple and not (denial.side or denial.kind):
        # One of several tubes or opacities may have gone.
        return instance.side is None
    # "No airspace disease" leaves room for a streaky opacity, and "no mass" for a nodule.
    if denial.finding == name and denial.kind and not facts.kind_of:
        alike = {denial.kind, instance.kind} <= {*facts.plain_kinds}
        unnamed = instance.kind is None and name != "lung_opacity" and not is_partial(denial)
        if not (instance.kind == denial.kind or alike or unnamed):
            return False
    change = None if denial.change == "resolved" else denial.change
    said = (denial.side, denial.level, denial.lobe, denial.size, change)
    held = (instance.side, instance.level, instance.lobe, instance.size, instance.change)
    return all(
        word is None or its in (word, "bilateral") for word, its in zip(said, held, strict=True)
    )


def _disagreements(claim: Assertion, parsed: ParsedSentence, findings: Findings) -> Iterator[str]:
    finding, words = findings.get(claim.finding), describe(claim.finding)
    if finding is None or not is_reported(finding):
        yield f"This reports {words}, which the report does not hold."
        return
    # Where there may be several, a sentence that has one of them right may add another.
    several = CATALOGUE[claim.finding].multiple
    claims = [claim, *(c for c in parsed.affirmed if several and c.finding == claim.finding)]
    differences = [_difference(c, instance) for c in claims for instance in _instances(finding)]
    if all(differences) and (difference := differences[0]):
        yield f"This calls the {words} {difference[0]}, and the report holds it as {difference[1]}."
    for other in CATALOGUE[claim.finding].conflicts:
        if (
            claim.certain
            and not claim.kind
            and (rival := findings.get(other))
            and rival.state == "present"
            and not rival.kind
        ):
            yield f"This reports {words}, which excludes {describe(other)}."


def _difference(claim: Assertion, instance: Instance) -> tuple[str, str] | None:
    facts = CATALOGUE[claim.finding]
    for detail in ("side", "level", "size") if facts.has_side else ("size",):
        said, held = getattr(claim, detail), getattr(instance, detail)
        overlaps = detail == "level" and levels_overlap(claim, instance)
        if said and held and said != held and "bilateral" not in (said, held) and not overlaps:
            return said, held
    if claim.kind == "well placed" and instance.kind and instance.kind in facts.urgent_kinds:
        return claim.kind, "misplaced"
    lengths = [each for each in (claim.millimetres, instance.millimetres) if each]
    if facts.multiple and len(lengths) == 2 and max(lengths) > _ROUNDING * min(lengths):
        return f"{lengths[0]:g} mm", f"{lengths[1]:g} mm"
    return None


def levels_overlap(one: Reported, other: Reported) -> bool:
    """The middle zone lies over every lobe, and the lingula is part of the upper lobe."""
    if one.lobe and other.lobe:
        return {one.lobe, other.lobe} == {"upper", "lingula"}
    return bool(one.lobe or other.lobe) and "middle" in (one.level, other.level)
