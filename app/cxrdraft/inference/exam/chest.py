"""A picture → the chest in it, upright and framed as the finding model is used to."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cxrdraft.errors import RefusalError
from cxrdraft.imaging import Pose, Radiograph
from cxrdraft.imaging.frame import find_film
from cxrdraft.imaging.refusals import refusal
from cxrdraft.imaging.shutter import Bounds
from cxrdraft.inference.exam.adequacy import cut_off, has_few_greys, slice_likeness
from cxrdraft.inference.exam.anatomy import USUAL, Anatomy
from cxrdraft.inference.exam.view_check import Judgement, ViewCheck
from cxrdraft.inference.preprocess import Crop, Square, prepare_part
from cxrdraft.reports.finding import Box

Pixels = NDArray[np.float32]

_LONGEST = 2.5  # a chest film's longer side over its shorter
_NARROW = 0.52  # of the film's width: lungs are wider on all but a few ordinary films
_MOST_CUT = 0.55  # of the lungs: with more of them missing, it is a film of something else
_LUNG_MARGINS = np.array([[-0.06, -0.08], [0.06, 0.08]])  # of their width and height
_UNFAMILIAR_SLICE = 0.75  # what is unlike the known films needs less likeness to a slice
_SLICE = (
    "This looks like a slice of a CT or MR scan, or a film whose lungs are burnt black. Send a PA "
    "or AP chest radiograph as it was taken."
)
_FEW_GREYS = (
    "The picture has too few grey levels to be read as a chest. Send the film as it was taken."
)


@dataclass(frozen=True)
class Chest:
    """`pixels` are the whole picture, corrected. `anatomy` is None where none could be made out."""

    pixels: Pixels
    lungs: Pixels  # the box around them
    square: Square
    judgement: Judgement
    anatomy: Anatomy | None


def find_chest(radiograph: Radiograph, check: ViewCheck, size: int) -> Chest:
    """An ordinary film keeps its framing; a chest that is small in the field is framed anew."""
    pixels = radiograph.pixels
    square = _film(pixels, size)
    judgement = check.judge(square)
    if judgement.kind == "lateral":
        raise refusal("lateral_view")
    pose, tagged = judgement.pose, radiograph.tagged
    if tagged.mirrored and tagged.turns == pose.turns and not judgement.is_side_clear:
        judgement = replace(judgement, pose=(pose := replace(pose, mirrored=True)))
    if pose != Pose():
        square = _film(pixels := pose.undo(pixels), size)
    anatomy = check.segmenter.segment(square).anatomy
    if anatomy and anatomy.lungs[2] - anatomy.lungs[0] < _NARROW:
        square = prepare_part(pixels, _bounds(pixels, _usual_crop(square, anatomy)), size)
        anatomy, closer = check.segmenter.segment(square).anatomy, check.judge(square)
        # Reframed, a shoulder or a hip can pass for a small child's chest.
        is_chest = judgement.kind == "frontal" or not closer.is_child
        if is_chest and closer.is_familiar and closer.pose == Pose():
            judgement = replace(closer, pose=pose, is_familiar=judgement.kind == "frontal")
    is_whole = max(cut_off(anatomy).values()) < _MOST_CUT if anatomy else judgement.is_familiar
    if judgement.kind != "frontal" or not is_whole:
        few_greys = has_few_greys(part_of(pixels, square.crop))
        raise RefusalError("not_chest", _FEW_GREYS) if few_greys else refusal("not_chest")
    lungs = part_of(part_of(pixels, square.crop), (anatomy or USUAL).lungs)
    if slice_likeness(lungs) > (1 if judgement.is_familiar and anatomy else _UNFAMILIAR_SLICE):
        raise RefusalError("not_chest", _FEW_GREYS if has_few_greys(lungs) else _SLICE)
    return Chest(pixels, lungs, square, judgement, anatomy)


def cropped(
    pixels: Pixels, square: Square, anatomy: Anatomy | None, crop: Crop, size: int
) -> Square:
    """A square's film, or its lungs with a narrow margin, taken anew from the picture."""
    lungs = np.reshape((anatomy or USUAL).lungs, (2, 2))
    around = _within(square, lungs + _LUNG_MARGINS * (lungs[1] - lungs[0]))
    return prepare_part(pixels, _bounds(pixels, around if crop == "lungs" else square.crop), size)


def part_of(pixels: Pixels, box: Box) -> Pixels:
    """What lies within a box of fractions."""
    top, bottom, left, right = _bounds(pixels, box)
    return pixels[top:bottom, left:right]


def _film(pixels: Pixels, size: int) -> Square:
    top, bottom, left, right = bounds = find_film(pixels)
    shorter, longer = sorted((bottom - top, right - left))
    if longer > _LONGEST * shorter:
        raise refusal("not_chest")
    return prepare_part(pixels, bounds, size)


def _usual_crop(square: Square, anatomy: Anatomy) -> Box:
    """The part of a square's picture that has its lungs where a usual film has them."""
    lungs, usual = (np.reshape(box, (2, 2)) for box in (anatomy.lungs, USUAL.lungs))
    scale = (lungs[1] - lungs[0]) / (usual[1] - usual[0])
    return _within(square, lungs[0] + ([[0], [1]] - usual[0]) * scale)


def _within(square: Square, corners: NDArray[np.float64]) -> Box:
    """Two corners in fractions of a square → a box in fractions of its picture."""
    crop = np.reshape(square.crop, (2, 2))
    x0, y0, x1, y1 = (crop[0] + corners.clip(0, 1) * (crop[1] - crop[0])).ravel().tolist()
    return x0, y0, x1, y1


def _bounds(pixels: Pixels, box: Box) -> Bounds:
    left, top, right, bottom = np.clip(box, 0, 1) * (pixels.shape[::-1] * 2)
    return (
        round(top),
        max(round(bottom), round(top) + 1),
        round(left),
        max(round(right), round(left) + 1),
    )
