"""A film as a detector is shown it: whole, upright, and with bones white."""

import io
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from cxrdraft.imaging import Pose, read_radiograph
from cxrdraft.imaging.frame import find_film
from cxrdraft.imaging.header import is_dicom
from cxrdraft.imaging.lettering import without_lettering
from cxrdraft.inference.exam.study import View
from cxrdraft.reports.finding import Box

Pixels = NDArray[np.float32]

_LETTERING_SIDE = 512  # at which lettering is looked for
_BRIGHT = 0.7  # tissue on which white letters are faint, and can still be read
_FRAMED = 0.8  # of the picture's area: a film that fills less is cut out of its frame


@dataclass(frozen=True)
class Picture:
    """`pixels` run from 0 to 1, and show the part `crop` of a file that was sent in `pose`."""

    pixels: Pixels
    pose: Pose
    crop: Box

    @classmethod
    def of(cls, view: View, file: bytes, side: int) -> Self:
        """With at least `side` pixels each way, if the file has them."""
        # Only the tags can say that a film is mirrored: a heart on the right may be the patient's.
        pose = replace(view.pose, mirrored=view.pose.mirrored and view.tagged_mirrored)
        pixels = pose.undo(_shown(file, side))
        (rows, columns), (top, bottom, left, right) = pixels.shape, find_film(pixels)
        if (bottom - top) * (right - left) >= _FRAMED * pixels.size:
            return cls(pixels, pose, (0, 0, 1, 1))
        crop = left / columns, top / rows, right / columns, bottom / rows
        return cls(np.ascontiguousarray(pixels[top:bottom, left:right]), pose, crop)

    def to_sent(self, box: Box) -> Box:
        """Fractions of this picture → fractions of the image as it was sent to us."""
        left, top, right, bottom = self.crop
        (x0, y0), (x1, y1) = (
            self.pose.to_sent(left + x * (right - left), top + y * (bottom - top))
            for x, y in (box[:2], box[2:])
        )
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)

    def png(self, side: int) -> bytes:
        """In 8 bits and at most `side` across, with no tag and with lettering painted over."""
        pixels = _painted_over(_painted_over(_at_most(self.pixels, side), 0), _BRIGHT)
        file = io.BytesIO()
        greys = np.rint(pixels.clip(0, 1) * 255).astype(np.uint8)
        Image.fromarray(greys).save(file, "PNG", compress_level=1)
        return file.getvalue()


def resized(pixels: Pixels, shape: tuple[int, ...]) -> Pixels:
    """Bilinear, and smoothed where it shrinks: what torchvision does."""
    size = shape[1], shape[0]
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR))


def _painted_over(pixels: Pixels, black: float) -> Pixels:
    """Without the lettering that stands out once the greys from `black` up fill the display."""
    small = (_at_most(pixels, _LETTERING_SIDE).clip(black, 1) - black) / (1 - black)
    cleaned = without_lettering(small)
    painted = resized((cleaned != small).astype(np.float32), pixels.shape) > 0
    return np.where(painted, black + (1 - black) * resized(cleaned, pixels.shape), pixels)


def _shown(file: bytes, side: int) -> Pixels:
    """Public models learnt from 8-bit pictures as they are, so their contrast is left alone."""
    if not is_dicom(file):
        with (
            suppress(OSError, Image.DecompressionBombError),
            Image.open(io.BytesIO(file)) as picture,
        ):
            if picture.mode == "L" and picture.getexif().get(ExifTags.Base.Orientation, 1) == 1:
                reduced = picture.reduce(max(min(picture.size) // side, 1))
                return np.asarray(np.asarray(reduced) / 255, np.float32)
    return read_radiograph(file, side).pixels


def _at_most(pixels: Pixels, side: int) -> Pixels:
    scale = min(side / min(pixels.shape), 1)
    return resized(pixels, tuple(round(length * scale) for length in pixels.shape))
