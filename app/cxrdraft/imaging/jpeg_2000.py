"""JPEG 2000 and HTJ2K, of which no more is decoded than the networks can see."""

import io
import re
import struct
from dataclasses import replace

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cxrdraft.imaging import limits
from cxrdraft.imaging.plane import Plane, Storage, to_plane
from cxrdraft.imaging.refusals import refusal

Values = NDArray[np.float32]

_END = b"\xff\xd9"
_OVERSHOOT = 1.25  # of the stored range: what the wavelet's ringing can reach
_CODING_STYLE, _WAVELET_AT = b"\xff\x52\x00", 13
# Linear interpolation blurs. The lossless wavelet makes up for that, and the lossy one does not.
_SHARPER = 0.35
_KEPT_BITS = 11
_LEAST_GREYS = 400  # that the middle of a film must still span in so many bits
_DEPTH_AT = 42
_QUANTISATION, _TILE, _DATA = 0xFF5C, 0xFF90, 0xFF93
_HARMLESS = (0xFF51, 0xFF52, 0xFF55, 0xFF58, 0xFF64)  # size, coding style, lengths and comments
_MOST_MARKERS = 10_000
_TILE_START = re.compile(rb"\xff\x90\x00\x0a(..)", re.DOTALL)


def decode_jpeg_2000(stream: bytes, storage: Storage) -> Plane:
    """A bare codestream."""
    right, bottom, left, top, channels, depth = struct.unpack_from(">4I16xHB", stream, 8)
    limits.check_size(bottom - top, right - left)
    if channels > 4:
        raise refusal("unsupported_encoding")
    if stream.rfind(_END, len(stream) // 2) < 0 or _lacks_tiles(stream):
        raise refusal("truncated")
    bits, signed = (depth & 0x7F) + 1, bool(depth >> 7)
    halvings = (min(bottom, right) // storage.side).bit_length() - 1
    # Averages mean nothing for palette indices, or across a sign that the stream does not know.
    is_plain = channels == 1 and signed == storage.signed and storage.palette is None
    # Each wavelet level is rounded to whole greys. With only 256 of them, that moves the findings.
    if is_plain and halvings > 0 and 8 < bits <= 16 and left == top == 0:
        # Padding is known by its exact value.
        spare = 0 if storage.padding else min(bits, storage.bits or bits) - _KEPT_BITS
        values = _shallow(stream, halvings, bits, signed, spare) if spare > 0 else None
        values = _reduced(stream, halvings, bits, signed) if values is None else values
        span = 1 << (storage.bits or bits)
        if values is not None and max(values.max(), -values.min()) < _OVERSHOOT * span:
            is_lossy = not stream[stream.index(_CODING_STYLE) + _WAVELET_AT]
            values = _centred(values, halvings, _SHARPER if is_lossy and halvings > 1 else 0)
            whole_blocks = values[: bottom >> halvings, : right >> halvings]
            return replace(to_plane(whole_blocks, storage), is_reduced=True)
    return to_plane(imagecodecs.jpeg2k_decode(stream), storage)


def _lacks_tiles(stream: bytes) -> bool:
    """OpenJPEG would leave a missing tile blank, and say nothing."""
    right, bottom, width, height, left, top = struct.unpack_from(">2I8x4I", stream, 8)
    count: int = -((left - right) // width) * -((top - bottom) // height)
    # Coded data cannot hold a marker. Its tile's number follows it.
    return count > 1 and len(set(_TILE_START.findall(stream))) < count


def _shallow(stream: bytes, halvings: int, bits: int, signed: bool, spare: int) -> Values | None:
    """`_reduced` without the `spare` lowest bits, if that leaves enough greys.

    They hold noise, and take up to half of the time. OpenJPEG stops early in each block when the
    header says that the picture and all its coefficients have so many bits fewer.
    """
    exponents = _exponents(stream)
    if exponents is None or min(stream[exponents], default=0) >> 3 <= spare:
        return None
    changed = bytearray(stream)
    changed[_DEPTH_AT] -= spare
    changed[exponents] = (value - (spare << 3) for value in stream[exponents])
    values = _reduced(changed, halvings, bits - spare, signed)
    if values is None:
        return None
    rows, columns = values.shape
    middle = values[rows // 4 : -rows // 4 : 8, columns // 4 : -columns // 4 : 8]
    if np.ptp(np.percentile(middle, (5, 95))) < _LEAST_GREYS:
        return None
    values *= 1 << spare
    return values


def _exponents(stream: bytes) -> slice | None:
    """Where the subbands' exponents lie, if the stream is lossless and nothing overrules them."""
    position, tile_end, found = 2, 0, None
    for _ in range(_MOST_MARKERS):
        if stream.startswith(_END, position):
            return found
        if position + 10 > len(stream):
            break
        marker, length, style, tile_length = struct.unpack_from(">HHBxI", stream, position)
        if marker == _DATA and tile_end > position:
            position = tile_end
            continue
        if marker == _TILE:  # the last tile need not say how long it is
            tile_end = position + tile_length if tile_length else stream.rfind(_END)
        elif marker == _QUANTISATION and not (found or tile_end or style & 0x1F):
            found = slice(position + 5, position + 2 + length)
        elif marker not in _HARMLESS:
            break
        position += 2 + length
    return None


def _reduced(stream: bytes | bytearray, halvings: int, bits: int, signed: bool) -> Values | None:
    """The picture without its finest wavelet levels, if it has that many."""
    try:
        image = Image.open(io.BytesIO(stream), formats=["JPEG2000"])
        # OpenJPEG rounds the reduced size up and Pillow to the nearest, and they must agree.
        step = 1 << halvings
        image._size = (-(-image.width // step) * step, -(-image.height // step) * step)
        image.reduce = halvings  # type: ignore[method-assign, assignment]
        image.load()
    except (OSError, ValueError):
        return None
    samples = np.asarray(image)
    # Pillow shifts samples up to fill their type, and offsets signed ones.
    values: Values = (samples >> (8 * samples.itemsize - bits)).astype(np.float32)
    return values - (1 << (bits - 1)) if signed else values


def _centred(values: Values, halvings: int, sharper: float) -> Values:
    """The wavelet samples each block at its corner. Moved to the centre, they match block means."""
    shift = 0.5 - 0.5 / (1 << halvings)
    for lines in (values, values.T):
        steps = lines[1:] - lines[:-1]
        if sharper:
            lines[1:-2] += (steps[:-2] - steps[2:]) * (sharper * shift * (1 - shift))
        steps *= shift
        lines[:-1] += steps
    return values
