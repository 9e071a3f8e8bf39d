"""Stored values → display pixels: modality LUT, one VOI transform, then at most one inversion."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cxrdraft.imaging.header import Header, items, number, numbers, text
from cxrdraft.imaging.plane import Plane
from cxrdraft.imaging.refusals import refusal
from cxrdraft.reports.report import Caution

Values = NDArray[np.float32]
Curve = Callable[[Values], Values]

_PERCENTILES = (0.2, 99.8)
_BULK = (2, 98)  # percentiles: a marker covers less of a picture than lies outside them
_FAR = 1.5  # times the bulk's range: no anatomy lies so far beyond it
_MOST_CLIPPED = 0.5  # of the film's middle
_LEAST_CONTRAST = 0.05  # of the display's range
# The share of the display's range that keeps the order of values which a window clips. The eye
# cannot see it, but the encoder ranks grey levels, and so sees the same film under any window.
_UNCLIPPED = 0.01
_BAND = 64  # rows, which fit in the cache

_WINDOW_IGNORED = Caution(
    code="window_ignored",
    message="The file's window does not fit its pixels, so their own range was used.",
)


def display_picture(plane: Plane) -> Values:
    """A picture that carries no window."""
    return _framed(_shown(plane.values, None), plane)


def display_dicom(plane: Plane, header: Header) -> tuple[Values, tuple[Caution, ...]]:
    """The film under the first of its VOI transforms that shows it."""
    dataset, values = header.dataset, plane.values
    signed = number(dataset, "PixelRepresentation") == 1
    if table := next(_tables(header, "ModalityLUTSequence", signed), None):
        values = _look_up(*table, values)
    else:
        slope = number(dataset, "RescaleSlope") or 1
        intercept = number(dataset, "RescaleIntercept")
        values = values if (slope, intercept) == (1, 0) else values * slope + intercept
    curves = list(_curves(header, signed or bool(values.min() < 0)))
    fitting = next((curve for curve in curves if _fits(curve, values)), None)
    pixels = _shown(values, fitting)
    photometric = text(dataset, "PhotometricInterpretation").upper()
    if photometric == "MONOCHROME1" or text(dataset, "PresentationLUTShape") == "INVERSE":
        np.subtract(1, pixels, out=pixels)
    return _framed(pixels, plane), (_WINDOW_IGNORED,) if curves and not fitting else ()


def _shown(values: Values, curve: Curve | None) -> Values:
    least, most = values.min(), values.max()
    low, high = np.percentile(_without_markers(values[::8, ::8]), _PERCENTILES).tolist()
    if high - low < 1e-20:
        raise refusal("blank_image")
    curve = curve or partial(_linear, low, high)
    darkest, brightest = curve(np.array([least, most]))
    black, white = (most, least) if darkest > brightest else (least, most)
    shown = np.empty_like(values)
    for top in range(0, len(values), _BAND):
        band = values[top : top + _BAND]
        order = (band - black) * (_UNCLIPPED / (white - black))
        np.clip(curve(band) * (1 - _UNCLIPPED) + order, 0, 1, out=shown[top : top + _BAND])
    return shown


def _without_markers(values: Values) -> Values:
    """A marker burnt in at the end of the stored range would leave the film a few greys."""
    low, high = np.percentile(values, _BULK)
    reach = _FAR * (high - low)
    return values[(low - reach <= values) & (values <= high + reach)] if reach else values


def _framed(pixels: Values, plane: Plane) -> Values:
    """The border comes back black, so that fractions of the result are fractions of the file."""
    if plane.shuttered is not None:
        pixels[plane.shuttered] = 0
    return np.pad(pixels, plane.border) if np.any(plane.border) else pixels


def _fits(curve: Curve, values: Values) -> bool:
    rows, columns = values.shape
    shown = curve(values[rows // 4 : -rows // 4 : 4, columns // 4 : -columns // 4 : 4])
    clipped = np.mean((shown < 0.004) | (shown > 0.996))
    return bool(clipped < _MOST_CLIPPED and np.ptp(shown) > _LEAST_CONTRAST)


def _curves(header: Header, signed: bool) -> Iterator[Curve]:
    """Tables before windows, as viewers choose."""
    for first, table in _tables(header, "VOILUTSequence", signed):
        yield partial(_look_up, first, (table - table.min()) / np.ptp(table))
    dataset = header.dataset
    function = text(dataset, "VOILUTFunction").upper()
    centres, widths = numbers(dataset, "WindowCenter"), numbers(dataset, "WindowWidth")
    for centre, width in zip(centres[:8], widths, strict=False):
        if function == "SIGMOID" and width > 1e-6:
            yield partial(_sigmoid, centre, width)
        elif function == "LINEAR_EXACT" and width > 1e-6:
            yield partial(_linear, centre - width / 2, centre + width / 2)
        elif width > 1.001:
            yield partial(_linear, centre - width / 2, centre + width / 2 - 1)


def _tables(header: Header, keyword: str, signed: bool) -> Iterator[tuple[int, Values]]:
    """Each usable LUT's first input value and entries, read as bytes: their VR is often wrong."""
    word = np.dtype("<u2" if header.little_endian else ">u2")
    for item in items(header.dataset, keyword):
        descriptor, data = (
            getattr(item.get_item(name, keep_deferred=True), "value", None)
            for name in ("LUTDescriptor", "LUTData")
        )
        if not (isinstance(descriptor, bytes) and len(descriptor) == 6 and isinstance(data, bytes)):
            continue
        count, first, _ = np.frombuffer(descriptor, word).tolist()
        count = count or 1 << 16
        entry = word if len(data) >= 2 * count else np.dtype(np.uint8)
        if len(data) - count * entry.itemsize in (0, 1):
            table = np.frombuffer(data, entry, count).astype(np.float32)
            if np.ptp(table):
                yield first - (1 << 16 if signed and first >= 1 << 15 else 0), table


def _look_up(first: int, table: Values, values: Values) -> Values:
    index = np.clip(np.rint(values - first), 0, len(table) - 1)
    return table[index.astype(np.intp)]


def _linear(low: float, high: float, values: Values) -> Values:
    return np.clip((values - low) / max(high - low, 1e-20), 0, 1)


def _sigmoid(centre: float, width: float, values: Values) -> Values:
    return np.asarray(0.5 + 0.5 * np.tanh(2 * (values - centre) / width), np.float32)
