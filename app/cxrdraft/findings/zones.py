"""Anatomical zones on the patch grid, and where on it a sentence is looked for."""

from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
import yaml
from numpy.typing import NDArray

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.inference.exam.anatomy import USUAL, Anatomy
from cxrdraft.reports.value import Value

Bounds = tuple[float, float, float, float]
Weights = NDArray[np.float32]  # one for each patch, row by row, summing to 1

_FILMS = 64  # whose zones are remembered while they are drafted


class _Area(Value):
    zone: str
    boxes: tuple[Bounds, ...]


class _UsualFilm(Value):
    zones: dict[str, Bounds]
    topics: dict[str, _Area]


ANATOMY = _UsualFilm(
    **yaml.safe_load((files("cxrdraft.clinical") / "data/zones.yaml").read_bytes())
)


@cache
def centres(grid: int) -> NDArray[np.float64]:
    """The (x, y) of every patch."""
    steps = (np.arange(grid) + 0.5) / grid
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)


def on_patient(zone: str, box: Bounds, anatomy: Anatomy) -> Bounds:
    """A box of the usual film, moved and stretched as this film's heart or its lungs are."""
    is_central = zone in ("heart", "mediastinum")
    usual, own = (one.heart if is_central else one.lungs for one in (USUAL, anatomy))
    x0, y0, x1, y1 = (
        own[axis]
        + (value - usual[axis]) * (own[axis + 2] - own[axis]) / (usual[axis + 2] - usual[axis])
        for axis, value in zip((0, 1, 0, 1), box, strict=True)
    )
    # What is out of view keeps the patches nearest to it.
    return min(x0, 0.99), min(y0, 0.99), max(x1, 0.01), max(y1, 0.01)


@lru_cache(_FILMS)
def zones_of(anatomy: Anatomy) -> dict[str, Bounds]:
    """The box of each zone on one film."""
    return {zone: on_patient(zone, box, anatomy) for zone, box in ANATOMY.zones.items()}


def weights_of(boxes: Sequence[Bounds], grid: int) -> Weights:
    """Each patch's share of the boxes' area."""
    corners = np.array(boxes)[..., None]
    edges = np.minimum(np.maximum(np.arange(grid + 1) / grid, corners[:, :2]), corners[:, 2:])
    lengths = edges[..., 1:] - edges[..., :-1]
    areas = (lengths[:, 1].T @ lengths[:, 0]).ravel()
    return np.asarray(areas / areas.sum(), np.float32)


@lru_cache(16 * _FILMS)
def topic_weights(topics: tuple[str, ...], grid: int, anatomy: Anatomy = USUAL) -> Weights:
    """The patches of a sentence's topics."""
    if len(topics) > 1:
        each = (topic_weights((topic,), grid, anatomy) for topic in topics)
        return np.asarray(sum(each) / len(topics), np.float32)
    area = ANATOMY.topics[topics[0] if topics else "overall"]
    return weights_of([on_patient(area.zone, box, anatomy) for box in area.boxes], grid)


@lru_cache(_FILMS)
def lung_zones(grid: int, anatomy: Anatomy) -> tuple[NDArray[np.str_], NDArray[np.str_]]:
    """The patient's side and the level of every patch."""
    x, y = centres(grid).T
    _, top, midline, bottom = zones_of(anatomy)["right_middle_lung"]
    levels = np.array(["upper", "middle", "lower"])[np.digitize(y, [top, bottom])]
    return np.where(x < midline, "right", "left"), levels


def zone_at(x: float, y: float, anatomy: Anatomy) -> str:
    """The zone that holds a point; the heart and mediastinum lie in front of the lungs."""
    zones = zones_of(anatomy)
    for name in ("mediastinum", "heart", *zones):
        x0, y0, x1, y1 = zones[name]
        if x0 <= x < x1 and y0 <= y < y1:
            return name
    return "chest"


@lru_cache(16384)
def affirmed(reading: ParsedSentence) -> tuple[str, ...]:
    """The findings that a sentence affirms. It is looked for where the first of them lies."""
    return tuple(dict.fromkeys(a.finding for a in reading.assertions if a.polarity == "affirmed"))
