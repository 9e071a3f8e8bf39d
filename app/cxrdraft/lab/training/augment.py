"""Random changes of pose and processing that leave the findings as they are."""

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, uniform_filter
from torch import Tensor
from torch.nn import functional

from cxrdraft.inference.preprocess import Crop
from cxrdraft.lab.training.recipe import TrainingStage

# The usual zoom, then how far the angle, zoom, stretch and two shifts vary. The lungs are already
# framed tightly, and must keep their apices.
_POSES = {"film": (0.94, 0.13, 0.11, 0.07, 0.1, 0.1), "lungs": (1, 0.11, 0.06, 0.04, 0.06, 0.06)}


def posed(
    pixels: NDArray[np.uint8], stage: TrainingStage, crop: Crop, random: np.random.Generator
) -> tuple[NDArray[np.float32], Tensor]:
    """The film turned, cropped and resized, and the affine map from it back to the original."""
    usual_zoom, *reach = _POSES[crop]
    angle, zoom, stretch, right, down = random.uniform(-1, 1, 5) * reach
    cos, sin = np.cos(angle) * (usual_zoom + zoom), np.sin(angle) * (usual_zoom + zoom)
    rows = [[cos * (1 + stretch), -sin, right], [sin, cos / (1 + stretch), down]]
    affine = torch.tensor(rows, dtype=torch.float32)
    if random.random() < stage.mirrored:
        affine[:, 0] *= -1
    image = resized(torch.from_numpy(pixels)[None, None] / 255, stage.size)
    grid = functional.affine_grid(affine[None], list(image.shape), align_corners=False)
    image = functional.grid_sample(image, grid, "bicubic", "border", align_corners=False)
    return image[0, 0].clamp(0, 1).numpy(), affine


def resized(images: Tensor, size: int) -> Tensor:
    """A batch at another size."""
    if images.shape[-1] == size:
        return images
    return functional.interpolate(images, (size, size), mode="bilinear", antialias=True)


def reprocessed(image: NDArray[np.float32], random: np.random.Generator) -> NDArray[np.float32]:
    """As another maker's unit might show it: flattened, sharpened or softened, and noisier."""
    size = len(image)
    if random.random() < 0.5:
        broad = _smoothed(image, size * random.uniform(0.05, 0.25))
        image = image - random.uniform(0.2, 0.8) * (broad - 0.5)
    if random.random() < 0.7:
        fine = _smoothed(image, size * random.uniform(0.01, 0.04))
        image = image + random.uniform(0.3, 2) * (image - fine)
    else:
        image = gaussian_filter(image, size / 320 * random.uniform(0.4, 0.9))
    noise = random.standard_normal(image.shape, np.float32) * random.uniform(0, 0.012)
    return _ranked(image + noise)


def toned(image: NDArray[np.float32], random: np.random.Generator) -> NDArray[np.float32]:
    """With another gamma and contrast."""
    gamma, gain = float(np.exp(random.uniform(-0.3, 0.3))), random.uniform(0.85, 1.15)
    return np.asarray((image**gamma - 0.5) * gain + 0.5, np.float32)


def _smoothed(image: NDArray[np.float32], width: float) -> NDArray[np.float32]:
    odd = int(width) // 2 * 2 + 1
    return np.asarray(uniform_filter(uniform_filter(image, odd), odd))


def _ranked(image: NDArray[np.float32]) -> NDArray[np.float32]:
    """A quick likeness of `prepare`'s ranks, which every served film has."""
    margin = len(image) // 10
    levels = ((image - image.min()) / (np.ptp(image) or 1) * 1023).astype(np.intp)
    counts = np.bincount(levels[margin:-margin, margin:-margin].ravel(), minlength=1024)
    return np.asarray(
        np.asarray((counts.cumsum() - counts / 2) / counts.sum(), np.float32).take(levels)
    )
