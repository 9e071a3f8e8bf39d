"""Drawn nodules and granulomas, for training only.

A few hundred reports that mention a spot three pixels wide do not teach a network to look for
one. A spot drawn at a known place does.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_erosion, gaussian_filter, uniform_filter

from cxrdraft.lab.training.examples import LUNG_GRID, Example


@dataclass(frozen=True)
class _Spot:
    radius: tuple[float, float]  # fractions of the film's side
    brightness: tuple[float, float]  # share of the way to white
    most: int
    rate: float
    unsettles: tuple[str, ...]  # labels that such a spot may or may not earn


_SPOTS = {
    "granuloma": _Spot((0.005, 0.012), (0.12, 0.38), 2, 0.8, ("calcification", "lung_lesion")),
    "lung_lesion": _Spot((0.011, 0.06), (0.09, 0.3), 3, 1.0, ("mass", "lung_opacity")),
}
_AERATED = 170  # grey rank, of 255


def with_nodule(
    example: Example, labels: Sequence[str], share: float, random: np.random.Generator
) -> Example:
    """The film as it is or, about `share` of the time, with a finding that it is known to lack."""
    for name, spot in _SPOTS.items():
        lacks = name in labels and example.targets[labels.index(name)] == 0
        if lacks and random.random() < share * spot.rate:
            return _draw(example, labels, name, random)
    return example


def _draw(
    example: Example, labels: Sequence[str], name: str, random: np.random.Generator
) -> Example:
    spot, pixels = _SPOTS[name], example.pixels.astype(np.float32)
    size = len(pixels)
    y, x = (np.ogrid[:size, :size][axis].astype(np.float32) / size for axis in (0, 1))
    cells = np.arange(LUNG_GRID) * size // LUNG_GRID
    aerated = uniform_filter(pixels, size // 16)[np.ix_(cells, cells)] < _AERATED
    lung = np.argwhere(binary_erosion(example.lungs > 0.5, iterations=2) & aerated)
    if not lung.size:
        return example
    regions = []
    for cell in random.choice(lung, min(spot.most, random.geometric(0.65))):
        middle, centre = ((cell + random.random(2)) / LUNG_GRID).tolist()
        radius, stretch = np.exp(random.uniform(*np.log(spot.radius))), random.uniform(0.8, 1.25)
        across, down = (x - centre) * stretch, (y - middle) / stretch
        angle = np.arctan2(down, across)
        lobes = sum(
            random.uniform(0, 0.25 / n) * np.sin(n * angle + random.uniform(0, 7))
            for n in (2, 3, 5)
        )
        distance = np.hypot(across, down) / (radius * (1 + lobes))
        ball = np.clip(1 - distance**2, 0, 1) ** random.uniform(0.3, 0.9)
        ball = gaussian_filter(ball, 0.4 + radius * size * random.uniform(0.03, 0.2))
        # A thicker lesion is denser.
        pixels += (255 - pixels) * ball * random.uniform(*spot.brightness) * (1 + 12 * radius)
        reach = radius + 0.03
        regions.append((name, (centre - reach, middle - reach, centre + reach, middle + reach)))
    changed = dict.fromkeys(spot.unsettles, np.nan) | {name: 1.0, "normal": np.nan}
    return example.drawn_on(pixels, labels, changed, *regions)
