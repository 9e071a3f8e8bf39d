"""A part of a film: as a query for the index, and as a region to show."""

import re
from dataclasses import dataclass
from functools import cached_property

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
        used = np.flatnonzero(self.weights)
        mean = self.weights[used] @ self.encoding.patches[used].astype(np.float32)
        return np.asarray(mean / np.linalg.norm(mean))

    def toward(self, sentence: NDArray[np.float32]) -> "Place":
        """The same patches, the stronger for being more like a sentence."""
        similarity = self.encoding.patches.astype(np.float32) @ sentence
        inside = self.weights >= _IN_REGION * self.weights.max()
        low, spread = similarity[inside].min(), np.ptp(similarity[inside])
        weights = inside * (0.5 + 0.5 * (similarity - low) / (spread + 1e-6))
        return Place(self.view, self.encoding, weights.astype(np.float32), self.zone)

    def region(self, whole: bool = False) -> Region:
        """Boxes the strong patches that touch the strongest, or with `whole` all of them."""
        grid, peak = self.encoding.grid, int(self.weights.argmax())
        strong = self.weights >= _IN_REGION * self.weights[peak]
        if not whole:
            islands = ndimage.label(strong.reshape(grid, grid), _TOUCHING)[0].ravel()
            strong = islands == islands[peak]
        xs, ys = centres(grid)[strong].T.tolist()
        x, y = self.view.to_sent(*centres(grid)[peak].tolist())
        half = 0.5 / grid
        sides, levels = lung_zones(grid, self.view.anatomy)
        zone = self.zone or f"{sides[peak]}_{levels[peak]}_lung"
        return Region(
            zone=re.sub("^(left|right)_", "", zone) if self.view.mirrored else zone,
            box=self._sent((min(xs) - half, min(ys) - half, max(xs) + half, max(ys) + half)),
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

    def _sent(self, box: Bounds) -> Bounds:
        corners = zip(self.view.to_sent(*box[:2]), self.view.to_sent(*box[2:]), strict=True)
        (x0, x1), (y0, y1) = (sorted(round(min(max(v, 0), 1), 4) for v in pair) for pair in corners)
        return x0, y0, x1, y1
