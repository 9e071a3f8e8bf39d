"""Decoded samples of any kind → one small plane of grey levels, still in stored units."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cxrdraft.imaging.colour import to_grey
from cxrdraft.imaging.refusals import refusal
from cxrdraft.imaging.shutter import Bounds, Shutter

Samples = NDArray[Any]  # rows, columns and perhaps channels, of any numeric type

_WITH_BORDER = 3.5  # times the side asked for: from here on, a wide border reduces the film further
_LEAST_CONTENT = 32  # pixels a side
_CARRY = 0.25  # of the stored range
_SHARPER = 0.08  # of the difference from each neighbour
_BAND = 32  # rows of blocks, which fit in the cache as floats


@dataclass(frozen=True)
class Storage:
    """What a DICOM header says of its samples. With no `bits`, every bit counts.

    They are reduced by the largest whole factor that leaves `side` pixels.
    """

    side: int
    bits: int = 0
    signed: bool = False
    padding: tuple[float, float] | None = None
    palette: Samples | None = None
    shutter: Shutter = field(default_factory=Shutter)


@dataclass(frozen=True)
class Plane:
    """The picture inside its flat border, whose widths are ((top, bottom), (left, right))."""

    values: NDArray[np.float32]
    border: tuple[tuple[int, int], tuple[int, int]]
    is_reduced: bool
    shuttered: NDArray[np.bool_] | None = None


def to_plane(samples: Samples, storage: Storage) -> Plane:
    """The border goes first, so that it changes neither the bits' meaning nor the reduction."""
    if samples.ndim == 2 and storage.palette is not None:
        samples = storage.palette.take(samples, axis=0, mode="clip")
    if samples.ndim == 3:
        samples = to_grey(samples)
    rows, columns = samples.shape
    top, bottom, left, right = _content(samples, storage.shutter.bounds(rows, columns))
    shorter = min(bottom - top, right - left)
    factor = max(1, max(shorter, int(max(rows, columns) / _WITH_BORDER)) // storage.side)
    if shorter // factor < _LEAST_CONTENT:
        raise refusal("blank_image")
    samples = _without_padding(_stored_bits(samples[top:bottom, left:right], storage), storage)
    above, below, before, after = (
        round(width / factor) for width in (top, rows - bottom, left, columns - right)
    )
    values, shuttered = _reduce(samples, factor), None
    if storage.shutter.outlines:
        shuttered = storage.shutter.hides(rows, columns, (top, bottom, left, right), factor)
        if shuttered.all():
            raise refusal("blank_image")
        values[shuttered] = np.median(values[~shuttered])  # so that it sways no window
    return Plane(values, ((above, below), (before, after)), factor > 1, shuttered)


def sharpened(plane: Plane) -> Plane:
    """With the fine detail that reducing it has weakened, and within its own range of greys."""
    values = plane.values.copy()
    for lines in (values, values.T):
        steps = lines[1:] - lines[:-1]
        steps *= _SHARPER
        lines[1:] += steps
        lines[:-1] -= steps
    return replace(plane, values=values.clip(plane.values.min(), plane.values.max(), out=values))


def _content(samples: Samples, within: Bounds) -> Bounds:
    """The bounds left when edge lines of one single value are peeled off."""

    def is_flat(line: Samples) -> bool:
        return bool(line[0] == line[-1] and (line == line[0]).all())

    top, bottom, left, right = within
    while True:
        before = top, bottom, left, right
        while top < bottom and is_flat(samples[top, left:right]):
            top += 1
        while top < bottom and is_flat(samples[bottom - 1, left:right]):
            bottom -= 1
        while top < bottom and left < right and is_flat(samples[top:bottom, left]):
            left += 1
        while top < bottom and left < right and is_flat(samples[top:bottom, right - 1]):
            right -= 1
        if top == bottom or left == right or before == (top, bottom, left, right):
            return top, bottom, left, right


def _stored_bits(samples: Samples, storage: Storage) -> Samples:
    """Drop the bits above BitsStored, unless the picture shows that they belong to it.

    Where such bits change from one pixel to the next, an overlay leaves the lower bits smooth,
    but an understated depth makes them wrap round.
    """
    if samples.dtype.kind not in "iu":
        return samples
    depth, span = 8 * samples.itemsize, 1 << storage.bits
    if storage.signed:
        samples = samples.view(f"i{samples.itemsize}")
    spare = depth - storage.bits
    least = -span // 2 if samples.dtype.kind == "i" else 0
    if not 0 < spare < depth or least <= int(samples.min()) <= int(samples.max()) < least + span:
        return samples
    masked: Samples = (samples << spare) >> spare
    lower, whole = masked[::4].astype(np.int64), samples[::4].astype(np.int64)
    jumps = np.abs(np.diff(lower))[np.diff(whole - lower) != 0]
    return samples if jumps.size and jumps.mean() > _CARRY * span else masked


def _without_padding(samples: Samples, storage: Storage) -> Samples:
    """Padding that is no plain border is moved to the nearer end of the film's own range."""
    if storage.padding is None:
        return samples
    some = samples[::4, ::4]
    film = some[(some < storage.padding[0]) | (some > storage.padding[1])]
    if not film.size:
        raise refusal("blank_image")
    return samples if film.size == some.size else samples.clip(film.min(), film.max())


def _reduce(samples: Samples, factor: int) -> NDArray[np.float32]:
    """Block means, by strided sums: several times faster than a mean over reshaped axes."""
    if factor == 1:
        return samples.astype(np.float32, order="C")
    rows, columns = (side // factor for side in samples.shape)
    whole = samples[: rows * factor, : columns * factor]
    blocks = np.zeros((rows, columns), np.float32)
    for top in range(0, rows, _BAND):
        band = whole[top * factor : (top + _BAND) * factor].astype(np.float32, order="C")
        strips = band.reshape(-1, factor, columns * factor).sum(1)
        for offset in range(factor):
            blocks[top : top + _BAND] += strips[:, offset::factor]
    blocks /= factor**2
    return blocks
