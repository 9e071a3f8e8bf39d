"""A part of a film: as a query for the index, and as a region to show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from cxrdraft.findings.zones import Bounds, Weights, centres, lung_zones
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.exam.study import View
from cxrdraft.reports.finding import PatchMap, Region

_IN_REGION = 0.25  # of the strongest patch's weight
_TOUCHING = np.ones((3, 3), bool)


@dataclass(frozen=True, eq=False)
class Place:
    """Weighted patches. With no `zone`, the place is named for the lung zone that it peaks in."""

    view: View
    encoding: Encoding
    weights: Weights
    zone: str | None = None

    @cached_property
    def query(self) -> NDArray[np.float32]:
        """The patches' mean, as a unit vector."""
        used = self.weights.nonzero()[0]
        mean = self.weights[used] @ _patches(self.encoding)[used]
        return np.asarray(mean / np.sqrt(mean @ mean))

    def toward(self, sentence: NDArray[np.float32]) -> "Place":
        """The same patches, the stronger for being more like a sentence."""
        inside = self.weights >= _IN_REGION * self.weights.max()
        similarity = (_patches(self.encoding) @ sentence)[inside]
        similarity -= similarity.min()
        weights = np.zeros(len(inside), np.float32)
        weights[inside] = 0.5 + 0.5 * similarity / (similarity.max() + 1e-6)
        return Place(self.view, self.encoding, weights, self.zone)

    def region(self, whole: bool = False) -> Region:
        """Boxes the strong patches that touch the strongest, or with `whole` all of them."""
        grid, peak = self.encoding.grid, int(self.weights.argmax())
        strong = (self.weights >= _IN_REGION * self.weights[peak]).reshape(grid, grid)
        if not whole:
            islands = ndimage.label(strong, _TOUCHING)[0]
            strong = islands == islands.flat[peak]
        rows, columns = (each.tolist() for each in strong.nonzero())
        box = min(columns), rows[0], max(columns) + 1, rows[-1] + 1
        x, y = self.view.to_sent(*centres(grid)[peak].tolist())
        sides, levels = lung_zones(grid, self.view.anatomy)
        zone = self.zone or f"{sides[peak]}_{levels[peak]}_lung"
        return Region(
            zone=re.sub("^(left|right)_", "", zone) if self.view.mirrored else zone,
            box=self._sent([edge / grid for edge in box]),
            point=(round(x, 4), round(y, 4)),
            image=self.view.image,
        )

    def patch_map(self) -> PatchMap:
        """The weights, turned as the image was sent."""
        grid = self.encoding.grid
        values = (self.weights / self.weights.max()).astype(float).round(2).reshape(grid, grid)
        origin = np.array(self.view.to_sent(0, 0))
        across, down = self.view.to_sent(1, 0) - origin, self.view.to_sent(0, 1) - origin
        values = values[:: int(np.sign(down.sum())), :: int(np.sign(across.sum()))]
        values = values.T if abs(across[1]) > abs(across[0]) else values
        return PatchMap(box=self._sent((0, 0, 1, 1)), values=values.tolist())

    def _sent(self, box: Sequence[float]) -> Bounds:
        corners = (*self.view.to_sent(*box[:2]), *self.view.to_sent(*box[2:]))
        x0, y0, x1, y1 = [round(min(max(value, 0), 1), 4) for value in corners]
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


@lru_cache(8)
def _patches(encoding: Encoding) -> NDArray[np.float32]:
    """In single precision. A draft reads them some twenty times, and converting them is slow."""
    return encoding.patches.astype(np.float32)
