"""Painting over the lines of text that a scanner burns into a film's margins."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Pixels = NDArray[np.float32]

# In pixels of a film that is about 512 a side.
_STROKE = 7
_LETTER_GAP = 13
_LINE = range(3, 41)
_BLOCK = range(41, 129)  # several lines that touch
_CONTRAST = 0.15  # of the display's range: more than a rib or a vessel has within one stroke
_MARGINS = (0.18, 0.1)  # of the height and of the width: short of the lungs
_FEWEST_STROKES = {_LINE: 4, _BLOCK: 10}  # along one row: more than a marker or wires have


def without_lettering(pixels: Pixels) -> Pixels:
    """Each line of light or dark letters that reaches into a margin becomes a flat patch."""
    cleaned = pixels.copy()
    for tophat in (ndimage.white_tophat, ndimage.black_tophat):
        strokes = tophat(cleaned, _STROKE) > _CONTRAST
        lines, _ = ndimage.label(ndimage.maximum_filter1d(strokes, _LETTER_GAP, axis=1))
        for rows, columns in ndimage.find_objects(lines):
            if _in_margin(rows, columns, pixels.shape) and _is_text(strokes[rows, columns]):
                patch = cleaned[max(0, rows.start - 2) : rows.stop + 2, columns]
                patch[:] = np.median(patch[[0, -1]])
    return cleaned


def _in_margin(rows: slice, columns: slice, shape: tuple[int, ...]) -> bool:
    return any(
        span.start < margin * side or span.stop > (1 - margin) * side
        for span, side, margin in zip((rows, columns), shape, _MARGINS, strict=True)
    )


def _is_text(strokes: NDArray[np.bool_]) -> bool:
    crossings = (strokes[:, 1:] & ~strokes[:, :-1]).sum(1)
    fewest = [count for heights, count in _FEWEST_STROKES.items() if len(strokes) in heights]
    return bool(fewest and np.percentile(crossings, 75) >= fewest[0])
