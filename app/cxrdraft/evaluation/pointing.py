"""Whether a finding's point lies in a radiologist's box."""

from collections.abc import Mapping, Sequence

import numpy as np

from cxrdraft.corpora.corpus import Box
from cxrdraft.evaluation.bootstrap import Estimate, Floats, estimate
from cxrdraft.evaluation.truth import Truth
from cxrdraft.reports.value import Value

Point = tuple[float, float]

_GRID = np.arange(201) / 200


class Pointing(Value):
    """`gain` is `inside` less `fixed`, the rate of the best single point for these very boxes."""

    inside: Estimate
    fixed: Estimate
    gain: Estimate
    fixed_point: Point | None = None


def score_pointing(truth: Truth, points: Sequence[Mapping[str, Point]]) -> dict[str, Pointing]:
    """By finding, and "all". `points` lie on each study's first frontal; a missing one misses."""
    boxes = [study.frontals[0].boxes if study.frontals else () for study in truth.studies]
    scores, pooled = {}, np.zeros((3, len(boxes)))
    for finding in sorted({box.finding for drawn in boxes for box in drawn}):
        cases = [[box for box in drawn if box.finding == finding] for drawn in boxes]
        fixed = best_fixed_point(cases)
        counts = np.array(
            [
                (_inside(said.get(finding), case), _inside(fixed, case), bool(case))
                for said, case in zip(points, cases, strict=True)
            ],
            float,
        ).T
        pooled += counts
        scores[finding] = _pointing(truth, counts, fixed)
    return scores | {"all": _pointing(truth, pooled, None)} if scores else {}


def best_fixed_point(cases: Sequence[Sequence[Box]]) -> Point:
    """The point, on a grid of half percents, that lies in a box of the most cases."""
    hits = np.zeros((len(_GRID), len(_GRID)), int)
    for case in filter(None, cases):
        masks = [
            np.outer((x0 <= _GRID) & (x1 >= _GRID), (y0 <= _GRID) & (y1 >= _GRID))
            for x0, y0, x1, y1 in (box.bounds for box in case)
        ]
        hits += np.any(masks, axis=0)
    x, y = np.unravel_index(hits.argmax(), hits.shape)
    return float(_GRID[x]), float(_GRID[y])


def _inside(point: Point | None, boxes: Sequence[Box]) -> bool:
    return point is not None and any(
        x0 <= point[0] <= x1 and y0 <= point[1] <= y1
        for x0, y0, x1, y1 in (box.bounds for box in boxes)
    )


def _pointing(truth: Truth, counts: Floats, point: Point | None) -> Pointing:
    inside, fixed, cases = counts
    return Pointing(
        inside=truth.bootstrap.rate(inside, cases),
        fixed=truth.bootstrap.rate(fixed, cases),
        gain=estimate(truth.bootstrap.ratios(inside - fixed, cases)),
        fixed_point=point,
    )
