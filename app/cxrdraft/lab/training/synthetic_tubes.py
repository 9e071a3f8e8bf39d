"""Drawn tubes and lines, each on its usual course, for training only.

Few labelled films have one. A chest drain that is drawn on a film without a pneumothorax also
teaches that the drain is not the finding.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw
from scipy.interpolate import make_interp_spline

from cxrdraft.inference.exam.anatomy import box_of
from cxrdraft.lab.training.examples import Example

_CHANGED = {"support_devices": 1.0, "normal": np.nan, "surgical_material": np.nan}


@dataclass(frozen=True)
class _Tube:
    """Lengths are fractions of the lungs' box, from its top corner on the patient's right."""

    course: tuple[tuple[float, float], ...]
    width: float
    sway: float
    either_side: bool = False


_TUBES = {
    "endotracheal": _Tube(((0.5, -0.3), (0.5, -0.1), (0.49, 0.05), (0.49, 0.2)), 0.035, 0.015),
    "gastric": _Tube(
        ((0.5, -0.3), (0.52, 0.3), (0.53, 0.8), (0.66, 1.05), (0.8, 1.1)), 0.014, 0.02
    ),
    "jugular": _Tube(((0.33, -0.3), (0.38, -0.05), (0.41, 0.2), (0.41, 0.48)), 0.009, 0.015),
    "right arm": _Tube(((-0.2, 0.3), (0.15, 0.08), (0.37, 0.17), (0.41, 0.48)), 0.007, 0.02),
    "left arm": _Tube(((1.2, 0.3), (0.8, 0.08), (0.48, 0.25), (0.41, 0.48)), 0.007, 0.02),
    "apical drain": _Tube(((-0.15, 0.9), (0.07, 0.6), (0.2, 0.3), (0.3, 0.08)), 0.03, 0.05, True),
    "basal drain": _Tube(((-0.15, 0.95), (0.05, 0.7), (0.2, 0.6), (0.35, 0.6)), 0.022, 0.06, True),
}


def with_tubes(example: Example, labels: Sequence[str], random: np.random.Generator) -> Example:
    """The film with one to three tubes, if its lungs were found."""
    if example.lungs.max() <= 0.5:
        return example
    size, lungs = len(example.pixels), np.reshape(box_of(example.lungs), (2, 2))
    canvas = Image.new("L", (2 * size, 2 * size))
    draw, scale = ImageDraw.Draw(canvas), (lungs[1] - lungs[0]) * 2 * size
    for name in random.choice(list(_TUBES), random.integers(1, 4), replace=False):
        tube = _TUBES[name]
        knots = tube.course + random.normal(0, tube.sway, (len(tube.course), 2))
        knots[-1, 1] += random.normal(0, 0.05)
        if tube.either_side and random.random() < 0.5:
            knots[:, 0] = 1 - knots[:, 0]
        curve = make_interp_spline(np.linspace(0, 1, len(knots)), knots, 2)(np.linspace(0, 1, 40))
        points = lungs[0] * 2 * size + curve * scale
        width = max(2, round(tube.width * scale[0] * random.uniform(0.7, 1.2)))
        density, path = round(255 * random.uniform(0.15, 0.55)), points.ravel().tolist()
        if tube.width < 0.01:
            draw.line(path, density, width, "curve")
            continue
        # Walls around a lumen, and one opaque stripe.
        draw.line(path, round(density * random.uniform(0.2, 0.6)), width, "curve")
        draw.line(path, round(density * 0.12), round(width * 0.6), "curve")
        stripe = points + np.array([random.uniform(-0.4, 0.4) * width, 0])
        draw.line(stripe.ravel().tolist(), density, max(2, round(size / 130)), "curve")
    shadow = np.asarray(canvas.resize((size, size), Image.Resampling.BICUBIC), np.float32) / 255
    return example.drawn_on(example.pixels + (255 - example.pixels) * shadow, labels, _CHANGED)
