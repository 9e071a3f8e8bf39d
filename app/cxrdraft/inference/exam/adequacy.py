"""What a film cannot show: because its edge cuts the lungs, or because its detail is lost."""

from importlib.resources import files
from typing import Literal

import numpy as np
import yaml
from numpy.typing import NDArray
from PIL import Image
from scipy import fft

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.inference.exam.anatomy import Anatomy
from cxrdraft.reports.report import Caution
from cxrdraft.reports.value import Value

Edge = Literal["left", "top", "right", "bottom"]

# Of the box around the lungs. The worst of 400 real films has the value in brackets.
_LEAST_LEVELS = 30  # grey levels, counted by their entropy (69)
_MOST_BURNT = 0.2  # the share of the darkest level (0.13)
_LEAST_DETAIL = 0.55  # (0.81)
_LEAST_LINES = 60
_DETAIL_SIDE = 128
# Of the same box. The steepest of 770 real films has the value in brackets.
_STEEPEST_MIDDLE = 0.26  # the step at the middle greys, as a share of the range of greys (0.20)
_STEEPEST_EDGES = 4.6  # the steps at edges, over those elsewhere (3.8)
_STEP_SIDE = 48


class _Rule(Value):
    code: str
    edges: tuple[Edge, ...]
    beyond: float
    message: str
    hides: tuple[str, ...]


_RULES = [
    _Rule(**rule)
    for rule in yaml.safe_load((files("cxrdraft.clinical") / "data/out_of_view.yaml").read_bytes())
]
OUT_OF_VIEW = frozenset(rule.code for rule in _RULES)


def cut_off(anatomy: Anatomy) -> dict[Edge, float]:
    """The share of the lungs' width or height that lies beyond each edge; negative within it."""
    x0, y0, x1, y1 = anatomy.lungs
    wide, tall = x1 - x0, y1 - y0
    return {
        "left": -x0 / wide,
        "top": -y0 / tall,
        "right": (x1 - 1) / wide,
        "bottom": (y1 - 1) / tall,
    }


def out_of_view(anatomy: Anatomy) -> list[Caution]:
    """A warning for the bases, the apices and the sides, each where it is cut off."""
    lost = cut_off(anatomy)
    holding = {r.code: r for r in _RULES if any(lost[edge] > r.beyond for edge in r.edges)}
    return [
        Caution(
            code=rule.code,
            message=f"{rule.message} What may lie there is neither stated nor denied.",
            hides=tuple(
                name for name, facts in CATALOGUE.items() if {name, facts.topic} & {*rule.hides}
            ),
        )
        for rule in holding.values()
    ]


def poor_quality(lungs: NDArray[np.float32]) -> list[Caution]:
    """A warning that hides every finding, if the display pixels around the lungs are spoilt."""
    if min(lungs.shape) < 16 or not np.ptp(lungs):
        return []
    levels, burnt = _grey_levels(lungs[::2, ::2])
    if burnt > _MOST_BURNT:
        fault = "The lungs are burnt black"
    elif levels < _LEAST_LEVELS:
        fault = "The film has too few grey levels"
    elif _distinct_lines(lungs) < _LEAST_LINES or _detail(lungs) < _LEAST_DETAIL:
        fault = "The film is blurred, or enlarged from a thumbnail"
    else:
        return []
    message = f"{fault}, so no finding is stated or denied. Send the film as it was taken."
    return [Caution(code="poor_quality", message=message, hides=tuple(CATALOGUE))]


def has_few_greys(pixels: NDArray[np.float32]) -> bool:
    """Whether a picture is posterised."""
    return _grey_levels(pixels[::2, ::2])[0] < _LEAST_LEVELS


def slice_likeness(lungs: NDArray[np.float32]) -> float:
    """Over 1 if the pixels around the lungs are a slice of a CT or MR scan; a film's is up to 0.8.

    A radiograph sums the whole depth of the chest, so its greys pass gradually into each other.
    A slice has even tissues with steep steps between them.
    """
    small = np.asarray(Image.fromarray(lungs).resize((_STEP_SIDE,) * 2, Image.Resampling.BOX))
    low, high = np.percentile(small, (10, 90))
    greys = (small - low) / (high - low + 1e-6)
    steps = np.hypot(*np.gradient(greys))
    middle = steps[(greys > 0.25) & (greys < 0.6)]
    usual, at_edges = np.percentile(steps, (50, 93))
    steepness = np.median(middle) / _STEEPEST_MIDDLE if middle.size else 0
    return float(max(steepness, at_edges / (usual + 0.01) / _STEEPEST_EDGES))


def _grey_levels(pixels: NDArray[np.float32]) -> tuple[float, float]:
    """How many are in use, and the share of the darkest."""
    bins = ((pixels - pixels.min()) * (4095 / max(float(np.ptp(pixels)), 1e-9))).astype(np.intp)
    shares = np.bincount(bins.ravel()) / bins.size
    used = shares[shares > 0]
    return float(np.exp(-used @ np.log(used))), float(shares[0])


def _distinct_lines(pixels: NDArray[np.float32]) -> int:
    """Enlarging without smoothing repeats whole rows and columns."""
    rows, columns = (
        np.count_nonzero(np.diff(lines[:, ::8], axis=0).any(1)) for lines in (pixels, pixels.T)
    )
    return int(max(rows, columns))


def _detail(pixels: NDArray[np.float32]) -> float:
    """The strength of ribs' and vessels' edges, over that of shapes three times as coarse."""
    small = Image.fromarray(pixels).resize((_DETAIL_SIDE,) * 2, Image.Resampling.BOX)
    waves = np.abs(fft.dctn(np.asarray(small)))
    fine, coarse = waves[:64, 54:72], waves[:21, 18:24]
    return float(9 * fine.mean() / (coarse.mean() + 1e-9))
