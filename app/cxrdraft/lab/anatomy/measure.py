"""How the view check, the segmenter and the framing do on one split, as a table's rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image

from cxrdraft.errors import RefusalError
from cxrdraft.imaging import read_radiograph
from cxrdraft.inference.exam.anatomy import Anatomy, Segmenter, box_of
from cxrdraft.inference.exam.study import Exam
from cxrdraft.inference.preprocess import prepare
from cxrdraft.lab.anatomy import frames
from cxrdraft.lab.anatomy.pictures import Picture, mask_in
from cxrdraft.pipeline import Drafter
from cxrdraft.reports.requests import Options

Row = tuple[str, int, str]  # which films, how many, and what became of them

_SMALLEST = 256  # pixels a side
_MOVED = 0.15  # in the probability of any finding


def outcomes(drafter: Drafter, name: str, paths: Sequence[Path]) -> Row:
    """How many are refused, and how many get each warning."""
    seen = Counter(code for path in paths for code in _codes(_read(drafter, path.read_bytes())))
    counts = (f"{code} {count}" for code, count in seen.most_common())
    return name, len(paths), ", ".join(counts) or "no refusal or warning"


def changed(drafter: Drafter, paths: Sequence[Path], count: int, seed: int) -> Iterator[Row]:
    """The first `count` films that are no thumbnails and are drafted, under each change."""
    random = np.random.default_rng(seed)
    pictures = (read_radiograph(path.read_bytes()).picture() for path in paths)
    large = (film for film in pictures if min(film.size) >= _SMALLEST)
    before = ((film, _probabilities(drafter, frames.saved(film))) for film in large)
    films = list(islice(((film, clean) for film, clean in before if clean), count))
    for name, change in frames.HARMLESS.items():
        after = ((_probabilities(drafter, change(film, random)), clean) for film, clean in films)
        moves = [np.abs(np.subtract(one, clean)).max() if one else None for one, clean in after]
        moved = sum(move is not None and move > _MOVED for move in moves)
        yield name, len(films), f"refused {moves.count(None)}, moved by over {_MOVED} {moved}"
    for name, (change, code) in frames.HARMFUL.items():
        codes = [_codes(_read(drafter, change(film, random))) for film, _ in films]
        refused, warned = (sum(one in some for some in codes) for one in ("refused", code))
        yield name, len(films), f"refused {refused}, {code} {warned}"


def against_masks(drafter: Drafter, pictures: Sequence[Picture]) -> Iterator[Row]:
    """Overlap and width of each organ, and the cardiothoracic ratio where both were drawn."""
    segmenter = Segmenter(drafter.model)
    scores: dict[str, list[tuple[float, float]]] = {"lung masks": [], "heart masks": []}
    ratios = []
    for picture in (picture for picture in pictures if any(picture.masks)):
        square = prepare(read_radiograph(picture.path.read_bytes()).pixels, 256)
        found, boxes = segmenter.segment(square), []
        for name, mask, path in zip(scores, (found.lungs, found.heart), picture.masks, strict=True):
            if path is None:
                continue
            drawn = (mask_in(square, path) / 255).astype(np.float32)
            ours = np.asarray(Image.fromarray(mask).resize(drawn.shape, Image.Resampling.BILINEAR))
            dice = 2 * np.sum((ours > 0.5) & (drawn > 0.5)) / ((ours > 0.5).sum() + drawn.sum())
            boxes.append(box := box_of(drawn))
            x0, _, x1, _ = box_of(mask) if mask.any() else (0, 0, 0, 0)
            scores[name].append((dice, abs((x1 - x0) / (box[2] - box[0]) - 1)))
        if len(boxes) == 2 and found.anatomy:
            ratios.append(found.anatomy.cardiothoracic_ratio - Anatomy(*boxes).cardiothoracic_ratio)
    for name, pairs in scores.items():
        if pairs:
            overlap, width = np.mean(pairs, 0)
            yield name, len(pairs), f"mean Dice {overlap:.3f}, width off by {width:.1%}"
    if ratios:
        mean, most = np.abs(ratios).mean(), np.abs(ratios).max()
        yield "both masks", len(ratios), f"ratio off by {mean:.3f}, at most {most:.3f}"


def _read(drafter: Drafter, data: bytes) -> Exam | None:
    try:
        return drafter.read([data])
    except RefusalError:
        return None


def _codes(exam: Exam | None) -> list[str]:
    return [warning.code for warning in exam.warnings] if exam else ["refused"]


def _probabilities(drafter: Drafter, data: bytes) -> list[float]:
    if not (exam := _read(drafter, data)):
        return []
    report = drafter.compose(exam, drafter.encode([exam.views[0].square]), Options())
    return [finding.probability for finding in sorted(report.findings, key=lambda f: f.name)]
