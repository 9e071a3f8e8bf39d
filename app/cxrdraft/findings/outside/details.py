"""The side, level, kind and place that detectors give a finding."""

from collections.abc import Sequence

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.findings.instances import instances_of
from cxrdraft.findings.location import anatomy_of, locate, place_in
from cxrdraft.findings.model import Film
from cxrdraft.findings.outside.answers import STATE_FROM, Score
from cxrdraft.findings.outside.calibration import MODEL
from cxrdraft.findings.outside.claims import Claim
from cxrdraft.findings.outside.verdict import state_of
from cxrdraft.findings.place import Place
from cxrdraft.reports.finding import Finding, Instance, Side
from cxrdraft.reports.requests import Sensitivity


def with_details(
    finding: Finding,
    held: Finding | None,
    claims: Sequence[Claim],
    films: Sequence[Film],
    sensitivity: Sensitivity,
) -> tuple[Finding, Place | None]:
    """From the scores that are as high as the best. Where they give no place, the model's stays."""
    if finding.state == "absent":
        return finding, None
    facts = CATALOGUE[finding.name]
    scores = sorted((s for c in claims for s in c.scores), key=lambda s: -s[0].probability)
    best = state_of(scores[0][0].probability, sensitivity)
    alike = [s for s in scores if state_of(s[0].probability, sensitivity) == best != "absent"]
    places = [_place(score, films) for score, _ in alike]
    mirrored = any(view.mirrored for view, _ in films)
    instances = []
    if facts.has_side and (not mirrored or any(claim.answer.from_caller for claim in claims)):
        found = (_instance(finding.name, s, at) for (s, _), at in zip(alike, places, strict=True))
        instances = _distinct([each for each in found if each.side])
        if not facts.multiple and opposite_sides(finding.name, None, claims, films):
            instances = [Instance()]  # one's left and another's right do not make it bilateral
    if not (instances or any(places)) and held and held.state in ("present", finding.state):
        instances = list(instances_of(held))
    kinds = [kind for _, kind in alike if kind and best == "present"]
    kind = min(kinds, key=lambda kind: kind not in facts.urgent_kinds, default=None)
    kinded = (each.model_copy(update={"kind": kind}) for each in instances or [Instance()])
    return finding.with_instances(kinded), next(filter(None, places), None)


def opposite_sides(
    name: str, held: Finding | None, claims: Sequence[Claim], films: Sequence[Film]
) -> dict[str, Side]:
    """The side that each source states, if one says left alone and another right alone."""
    said = {MODEL: {held.side}} if held and held.state == "present" else {}
    for claim in claims:
        stated = (score for score, _ in claim.scores if score.probability >= STATE_FROM)
        said[claim.answer.source] = {_instance(name, s, _place(s, films)).side for s in stated}
    both: tuple[Side, ...] = "left", "right"
    sided = {source: side for source in said for side in both if said[source] - {None} == {side}}
    return sided if CATALOGUE[name].has_side and len(set(sided.values())) > 1 else {}


def _instance(name: str, score: Score, boxed: Place | None) -> Instance:
    """A side that the detector names counts for more than where its box lies."""
    side, level = locate(name, boxed) if boxed else (None, None)
    if score.side not in (None, side) or not boxed:
        return Instance(side=score.side)
    return Instance(side=side, level=level, region=boxed.region())


def _distinct(instances: Sequence[Instance]) -> list[Instance]:
    """Two names, films or detectors may report one thing."""
    kept: list[Instance] = []
    for new in sorted(instances, key=lambda each: each.side != "bilateral"):
        sides = (each for each in kept if each.side in (new.side, "bilateral"))
        if all(each.level and new.level and each.level != new.level for each in sides):
            kept.append(new)
    return kept


def _place(score: Score, films: Sequence[Film]) -> Place | None:
    image = min(view.image for view, _ in films) if score.image is None else score.image
    film = next((film for film in films if film[0].image == image), None)
    return place_in(anatomy_of(("lungs",), *film), score.box) if film and score.box else None
