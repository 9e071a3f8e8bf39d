"""Between a finding's side and level, and its place on the film."""

from dataclasses import replace

import numpy as np

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.findings.place import Place
from cxrdraft.findings.zones import ANATOMY, centres, lung_zones, topic_weights
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.exam.study import View
from cxrdraft.reports.finding import Box, Finding, Level, Side

# Shares of a finding's map, on the side or level of its strongest patch.
_ONE_SIDE = 0.62
_CLEAR_SIDE = 0.8
_CLEAR_LEVEL = 0.6


def locate(name: str, place: Place) -> tuple[Side | None, Level | None]:
    """The side and the level of a place, each only where it is clear."""
    facts, weights = CATALOGUE[name], place.weights / place.weights.sum()
    if not facts.has_side or place.view.mirrored:
        return None, None
    sides, levels = lung_zones(place.encoding.grid, place.view.anatomy)
    peak = int(weights.argmax())
    on_side, on_level = weights[sides == sides[peak]].sum(), weights[levels == levels[peak]].sum()
    side: Side | None = sides[peak].item() if on_side >= _CLEAR_SIDE else None
    if on_side < _ONE_SIDE and facts.often_bilateral:
        side = "bilateral"
    has_level = on_level >= _CLEAR_LEVEL and facts.has_level and facts.topic == "lungs"
    return side, levels[peak].item() if has_level else None


def anatomy_of(topics: tuple[str, ...], view: View, encoding: Encoding) -> Place:
    """The parts of the chest that a sentence speaks of."""
    zone = ANATOMY.topics[topics[0]].zone if len(topics) == 1 else "chest"
    return Place(view, encoding, topic_weights(topics, encoding.grid, view.anatomy), zone)


def place_in(film: Place, box: Box) -> Place:
    """The patches of a box that is given in fractions of the image as it was sent."""
    sent = np.array([film.view.to_sent(x, y) for x, y in centres(film.encoding.grid).tolist()])
    low, high = np.array(box[:2]), np.array(box[2:])
    distance = np.linalg.norm(sent - (low + high) / 2, axis=1)
    inside = ((sent >= low) & (sent <= high)).all(1) | (distance == distance.min())
    return Place(film.view, film.encoding, (inside * (2 - distance)).astype(np.float32))


def narrowed(place: Place, finding: Finding) -> Place:
    """The place, within the side and level that a reader or a detector gave."""
    if finding.decided_by == "model" or not (finding.side or finding.level):
        return place
    sides, levels = lung_zones(place.encoding.grid, place.view.anatomy)
    inside = np.ones(len(sides), bool)
    if finding.side in ("left", "right"):
        inside &= (sides == finding.side) != place.view.mirrored
    if finding.level:
        inside &= levels == finding.level
    chest = anatomy_of(("lungs",), place.view, place.encoding).weights
    weights = inside * (place.weights / place.weights.max() + chest + 1e-4)
    return replace(place, weights=weights.astype(np.float32), zone=None)
