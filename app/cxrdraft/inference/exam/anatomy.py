"""Where a film's own lungs and heart lie."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.preprocess import Square
from cxrdraft.inference.runtime import graphs
from cxrdraft.reports.finding import Box

Mask = NDArray[np.float32]  # the chance that each of its cells belongs to an organ

SIZE = 96

_ISLAND = 0.2  # of the largest piece of a mask: smaller pieces are mistakes
_EDGE = 0.02  # of the square: a mask that comes this near an edge may go on beyond it
_LEAST_LUNG = 0.25  # of both lungs' area, on either side of the midline


@dataclass(frozen=True)
class Anatomy:
    """Boxes in fractions of the square, a usual film's by default. `lungs` may run past it."""

    lungs: Box = (0.125, 0.125, 0.875, 0.8125)
    heart: Box = (0.375, 0.1875, 0.75, 0.75)  # with the mediastinum

    @property
    def cardiothoracic_ratio(self) -> float:
        """The heart's greatest width over that of the lungs."""
        return (self.heart[2] - self.heart[0]) / (self.lungs[2] - self.lungs[0])


USUAL = Anatomy()


@dataclass(frozen=True)
class Segmentation:
    """`anatomy` is None unless there are two lungs and a heart."""

    lungs: Mask
    heart: Mask
    anatomy: Anatomy | None


class Segmenter:
    """Outlines the lungs, with what lies behind the heart, and the heart with the mediastinum."""

    def __init__(self, model: ModelFolder) -> None:
        self._session = graphs.open_session(model, graphs.SEGMENTER)

    def segment(self, square: Square) -> Segmentation:
        """Of an upright frontal chest."""
        (masks,), (whole,) = self._session.run(None, {"pixels": square.reduced(SIZE)[None]})
        lungs, heart = (_without_islands(mask) for mask in masks)
        if not (lungs.any() and heart.any()):
            return Segmentation(lungs, heart, None)
        # A mask is the more exact, but cannot say how much an edge cuts off.
        seen = np.array(box_of(lungs))
        is_cut = np.minimum(seen, 1 - seen) < _EDGE
        beyond = np.where(
            [True, True, False, False], np.minimum(seen, whole), np.maximum(seen, whole)
        )
        x0, y0, x1, y1 = np.where(is_cut, beyond, seen).round(4).tolist()
        on_right = lungs[:, : round((x0 + x1) / 2 * len(lungs))].sum() / lungs.sum()
        has_both = _LEAST_LUNG < on_right < 1 - _LEAST_LUNG
        anatomy = Anatomy((x0, y0, x1, y1), box_of(heart)) if has_both else None
        return Segmentation(lungs, heart, anatomy)


def box_of(mask: Mask) -> Box:
    """The bounds of a mask that is not empty, to a fraction of a cell."""
    (x0, x1), (y0, y1) = _extent(mask.max(0)), _extent(mask.max(1))
    return x0, y0, x1, y1


def _extent(profile: Mask) -> tuple[float, float]:
    inside = np.flatnonzero(profile > 0.5)
    first, last = int(inside[0]), int(inside[-1])
    low = first + 1 - float(profile[max(first - 1, 0) : first + 1].sum())
    high = last + float(profile[last : last + 2].sum())
    return round(low / len(profile), 4), round(high / len(profile), 4)


def _without_islands(mask: Mask) -> Mask:
    pieces, count = ndimage.label(mask > 0.5)
    if not count:
        return np.zeros_like(mask)
    areas = np.bincount(pieces.ravel())
    is_island = areas < _ISLAND * areas[1:].max()
    is_island[0] = False
    return np.where(is_island[pieces], 0, mask)
