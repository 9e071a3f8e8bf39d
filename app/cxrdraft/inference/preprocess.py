"""Display pixels → the square that the encoder sees. Training and serving share this."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# Part of every cache key and model folder: raise it with any change to the output.
VERSION = 1

Crop = Literal["film", "lungs"]  # what a network is shown

_FLAT_LINE = 0.01  # of the picture's range
_RANKED_MARGIN = 0.1  # of each side
_BINS = 8192


@dataclass(frozen=True)
class Square:
    """The encoder's input, and the part of the picture it shows as (x0, y0, x1, y1) fractions."""

    pixels: NDArray[np.uint8]
    crop: tuple[float, float, float, float]
    for_detectors: tuple["Square", ...] = ()  # the same film, as each of them is shown it

    def reduced(self, size: int) -> NDArray[np.uint8]:
        """For a small network."""
        return np.asarray(
            Image.fromarray(self.pixels).resize((size, size), Image.Resampling.HAMMING)
        )

    def regridded(self, maps: NDArray[np.float32], of: "Square", grid: int) -> NDArray[np.float32]:
        """Maps over another square of the picture, on this one's grid; beyond it, their least."""
        own, other = np.reshape(self.crop, (2, 2, 1)), np.reshape(of.crop, (2, 2, 1))
        edges = own[0] + np.linspace(0, 1, grid + 1) * (own[1] - own[0])
        cells = other[0] + np.linspace(0, 1, maps.shape[-1] + 1) * (other[1] - other[0])
        overlaps = np.diff(cells[:, None].clip(edges[:, :-1, None], edges[:, 1:, None]))
        across, down = (overlaps / np.diff(edges)[..., None]).astype(np.float32)
        least = maps.min((1, 2), keepdims=True)
        return np.asarray(down @ (maps - least) @ across.T + least)


def prepare(pixels: NDArray[np.float32], size: int) -> Square:
    """Trim flat borders, squash to a square and replace each grey level by its rank.

    Ranks make the result the same under any window or LUT that keeps the order of grey levels.
    They are taken from the middle, where neither collimation nor lettering can skew them.
    """
    rows, columns = pixels.shape
    top, bottom, left, right = _content(pixels)
    content = Image.fromarray(np.ascontiguousarray(pixels[top:bottom, left:right]))
    small = np.asarray(content.resize((size, size), Image.Resampling.HAMMING))
    margin = round(size * _RANKED_MARGIN)
    middle = np.sort(small[margin:-margin, margin:-margin], axis=None)
    levels, first, counts = np.unique(
        middle[:: max(1, middle.size // 1024)], return_index=True, return_counts=True
    )
    crop = (left / columns, top / rows, right / columns, bottom / rows)
    return Square(_ranked(small, levels, (first + counts / 2) / counts.sum()), crop)


def prepare_part(
    pixels: NDArray[np.float32], bounds: tuple[int, int, int, int], size: int
) -> Square:
    """The same of what lies within (top, bottom, left, right)."""
    (rows, columns), (top, bottom, left, right) = pixels.shape, bounds
    square = prepare(pixels[top:bottom, left:right], size)
    x0, x1 = ((left + x * (right - left)) / columns for x in square.crop[::2])
    y0, y1 = ((top + y * (bottom - top)) / rows for y in square.crop[1::2])
    return Square(square.pixels, (x0, y0, x1, y1))


def side_for(size: int) -> int:
    """The resolution to ask of the decoder, so that how it reduces hardly shows in the square."""
    return max(size, 256) * 440 // 256


def _ranked(
    pixels: NDArray[np.float32], levels: NDArray[np.float32], ranks: NDArray[np.float64]
) -> NDArray[np.uint8]:
    """Interpolated ranks as bytes. A table settles most pixels, several times as fast."""

    def exact(values: NDArray[np.floating]) -> NDArray[np.uint8]:
        return np.asarray(np.rint(np.interp(values, levels, ranks) * 255), np.uint8)

    low, step = float(levels[0]), (float(levels[-1]) - float(levels[0])) / _BINS or 1
    places = np.subtract(pixels, low, dtype=float)
    places /= step
    places += 1
    edges = exact(low + np.arange(-1, _BINS + 2) * step).astype(np.int16)
    table = np.where(edges[:-1] == edges[1:], edges[:-1], -1)
    ranked = table.take(places.clip(0, _BINS + 1, out=places).astype(np.intp))
    unsure = np.flatnonzero(ranked < 0)
    ranked.put(unsure, exact(pixels.take(unsure)))
    return ranked.astype(np.uint8)


def _content(pixels: NDArray[np.float32]) -> tuple[int, int, int, int]:
    """The bounds left when flat edge lines are peeled off, frame within frame."""
    top, bottom, left, right = 0, pixels.shape[0], 0, pixels.shape[1]
    while True:
        inner = pixels[top:bottom, left:right]
        flat = _FLAT_LINE * np.ptp(inner)
        rows = np.flatnonzero(np.ptp(inner, axis=1) > flat)
        columns = np.flatnonzero(np.ptp(inner, axis=0) > flat)
        if min(rows.size, columns.size) < 8:
            return top, bottom, left, right
        height, width = int(rows[-1] - rows[0]) + 1, int(columns[-1] - columns[0]) + 1
        if (height, width) == inner.shape:
            return top, bottom, left, right
        top, left = top + int(rows[0]), left + int(columns[0])
        bottom, right = top + height, left + width
