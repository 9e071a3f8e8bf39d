"""A drawn pneumothorax, for training only.

It shows what the few real ones have in common apart from their drains: a fine pleural line that
follows the chest wall, with darker and emptier space beyond it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from skimage.morphology import convex_hull_image

from cxrdraft.lab.training.examples import LUNG_GRID, Example

_CHANGED = {"pneumothorax": 1.0, "normal": np.nan}


def with_pneumothorax(
    example: Example, labels: Sequence[str], random: np.random.Generator
) -> Example:
    """The film with one lung drawn back from its apex and side, if that lung can be made out."""
    pixels, size = example.pixels.astype(np.float32), len(example.pixels)
    outward = random.choice((-1, 1))
    lung = _lung(example.lungs, outward)
    if lung is None:
        return example
    # The collapsed lung is the same shape, smaller, about a point low on its inner side.
    rows, columns = np.nonzero(lung)
    root = np.array([np.quantile(rows, random.uniform(0.6, 1)), columns.mean() - outward * 9])
    collapse = np.exp(random.uniform(np.log(0.06), np.log(0.9)))
    growth = 1 + collapse * np.array([random.uniform(0.6, 1), random.uniform(0.4, 1.3)])
    outline = ndimage.gaussian_filter(lung.astype(np.float32), 2.5)
    collapsed = ndimage.affine_transform(outline, growth, root * (1 - growth), order=1)
    # Air rises, and reaches the base only when there is much. The lung stays on the mediastinum.
    cells = np.arange(LUNG_GRID)
    above = np.clip((root[0] + 25 * collapse - cells[:, None]) / 12, 0, 1)
    extent = outline * above * np.clip((cells - root[1]) * outward / 4, 0, 1)
    collapsed, extent = (_enlarged(a, size) for a in (collapsed, extent))
    beyond = (0.5 - collapsed) * size / 10  # about the pixels from the pleural line
    extent = np.clip(extent * 3 - 1, 0, 1)
    air = np.clip(beyond + 0.5, 0, 1) * extent
    if (air > 0.5).mean() < 0.003:
        return example
    # An opening takes away the vessels, which are thin and bright, and leaves the ribs.
    empty = ndimage.gaussian_filter(ndimage.grey_opening(pixels, max(2, size // 80)), 0.6)
    empty += (pixels - empty) * random.uniform(0.1, 0.9)
    pixels += air * (empty * random.uniform(0.72, 0.98) - random.uniform(0, 4) - pixels)
    denser = np.clip(0.5 - beyond, 0, 1) * np.clip(1 + beyond / (size / 20), 0, 1) * extent
    pixels += denser * collapse * random.uniform(0, 30)
    pixels += np.exp(-((beyond / random.uniform(0.6, 1.1)) ** 2)) * extent * random.uniform(4, 22)
    y, x = np.array(np.nonzero(air > 0.5)) / size
    region = "pneumothorax", (x.min(), y.min(), x.max(), y.max())
    return example.drawn_on(pixels, labels, _CHANGED, region)


def _enlarged(coarse: NDArray[np.floating], size: int) -> NDArray[np.float32]:
    picture = Image.fromarray(coarse.astype(np.float32))
    return np.asarray(picture.resize((size, size), Image.Resampling.BICUBIC))


def _lung(lungs: NDArray[np.float32], outward: int) -> NDArray[np.bool_] | None:
    """The hull of one lung, if it is of a likely size."""
    columns = np.arange(LUNG_GRID)
    middle = (lungs.sum(0) @ columns) / (lungs.sum() or 1)
    lung = (lungs > 0.5) & ((columns - middle) * outward > 3)
    return np.asarray(convex_hull_image(lung)) if lung.mean() > 0.07 else None  # type: ignore[no-untyped-call]
