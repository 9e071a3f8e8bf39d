"""A finding's separate places on a film."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import ndimage

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.findings.location import locate
from cxrdraft.findings.place import Place
from cxrdraft.findings.zones import Weights, lung_zones
from cxrdraft.reports.finding import Instance

_MOST = 6
_LOWEST = 0.1  # of the highest peak
_RIVAL = 0.6  # of the evidence for the first place: with as much, another one counts anyway
_REACH = 2.5  # patches from a peak, beyond which evidence is no longer its own


def instances_at_peaks(
    name: str, place: Place, holds_with: Callable[[float], bool]
) -> list[Instance]:
    """One for each separate peak of the evidence, the strongest first.

    A peak counts if it rivals the first, or if the finding would be stated for it alone:
    `holds_with` says so for a change of the finding's logit.
    """
    facts = CATALOGUE[name]
    if not facts.has_side or place.view.mirrored:
        return []
    in_lungs = facts.topic == "lungs"
    # A second peak of a pneumothorax is far more often a doubt about its side than a second one.
    parts = _parts(place, in_lungs) if in_lungs or facts.often_bilateral else []
    sure = [holds_with(math.log(part.sum())) for part in parts]
    counted = [
        part
        for part, is_sure in zip(parts, sure, strict=True)
        if is_sure or part.sum() >= _RIVAL * parts[0].sum()
    ]
    if len(counted) < 2 and (facts.often_bilateral or not any(sure)):
        side, level = locate(name, place)
        return [Instance(side=side, level=level if side else None)]
    instances = []
    for own in (replace(place, weights=part) for part in counted[:_MOST]):
        side, level = locate(name, own)
        instances.append(Instance(side=side, level=level, region=own.region()))
    return instances


def _parts(place: Place, each_peak: bool) -> list[Weights]:
    """The weights around each peak, or around the highest one of each side; the heaviest first."""
    grid, weights = place.encoding.grid, place.weights
    sides, _ = lung_zones(grid, place.view.anatomy)
    is_top = ndimage.maximum_filter(weights.reshape(grid, grid), 3).ravel() == weights
    tops = np.flatnonzero(is_top & (weights >= _LOWEST * weights.max()))
    cells = np.indices((grid, grid)).reshape(2, -1).T
    peaks: list[int] = []
    for top in tops[np.argsort(-weights[tops], kind="stable")].tolist():
        near = _REACH if each_peak else math.inf
        alike = (peak for peak in peaks if sides[peak] == sides[top])
        if all(math.dist(cells[peak], cells[top]) > near for peak in alike):
            peaks.append(top)
    distances = np.linalg.norm(cells[peaks, None] - cells, axis=2)
    distances[sides[peaks, None] != sides] = math.inf
    owned = (distances == distances.min(0)) & (distances <= (_REACH if each_peak else grid))
    return sorted((weights * own for own in owned), key=lambda part: -part.sum())
