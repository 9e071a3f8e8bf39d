"""A linear layer's matrix in bytes, as ONNX Runtime's DynamicQuantizeMatMul takes it.

The layer's input is scaled anew on each pass, so no films are needed to find its range.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_LEVELS, _SCALES = ":levels", ":scales"
# Half a byte's range (`reduce_range`), or the sums overflow on a CPU without VNNI.
_LARGEST = 63


def parts(name: str, matrix: NDArray[np.floating]) -> dict[str, NDArray[Any]]:
    """The levels, and a scale for each output, under the names that a graph knows them by."""
    rows = matrix.astype(np.float32)
    scales = np.maximum(abs(rows).max(1), 1e-12) / _LARGEST
    levels = np.rint(rows / scales[:, None]).astype(np.int8)
    return {name + _LEVELS: np.ascontiguousarray(levels.T), name + _SCALES: scales}


def matrix_of(name: str) -> str | None:
    """The weight whose levels have this name, if any do."""
    return name.removesuffix(_LEVELS) if name.endswith(_LEVELS) else None
