"""A corpus's frontal films as arrays, with their labels and where their findings lie."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from cxrdraft.corpora.corpus import Corpus, Film, Study
from cxrdraft.findings.zones import Bounds
from cxrdraft.inference.preprocess import Square

LUNG_GRID = 64

# The patient's right is on the left of the image. Levels overlap, as radiologists' use does.
_SIDES = {"right": [(0.0, 0.5)], "left": [(0.5, 1.0)], "bilateral": [(0.0, 0.5), (0.5, 1.0)]}
_LEVELS = {"upper": (0.05, 0.42), "middle": (0.3, 0.68), "lower": (0.48, 0.92)}


@dataclass(frozen=True)
class Example:
    """One film. `targets` is NaN where the label is unknown."""

    study: Study
    source: str
    pixels: NDArray[np.uint8]
    targets: NDArray[np.float32]
    regions: tuple[tuple[int, Bounds], ...]  # label index, and bounds within `pixels`
    lungs: NDArray[np.float32]  # their mask, on `LUNG_GRID`

    def drawn_on(
        self,
        pixels: NDArray[np.floating],
        labels: Sequence[str],
        changed: Mapping[str, float],
        *regions: tuple[str, Bounds],
    ) -> Self:
        """The example with something drawn on it, which changes some labels and has a place."""
        targets = [changed.get(label, old) for label, old in zip(labels, self.targets, strict=True)]
        return replace(
            self,
            pixels=np.rint(pixels.clip(0, 255)).astype(np.uint8),
            targets=np.array(targets, np.float32),
            regions=(*self.regions, *((labels.index(name), bounds) for name, bounds in regions)),
        )


@dataclass(frozen=True, slots=True)
class LabelledFilm:
    """What is known of a film before it is read. `source` is "corpus" or "corpus/source"."""

    study: Study
    film: Film
    source: str
    targets: NDArray[np.float32]

    def example(self, square: Square, lungs: NDArray[np.float32], labels: Sequence[str]) -> Example:
        """The film with its pixels."""
        regions = tuple(
            (labels.index(name), bounds)
            for name, bounds in _regions(self.study, self.film, square)
            if name in labels
        )
        return Example(self.study, self.source, square.pixels, self.targets, regions, lungs)


def labelled_films(
    corpora: Sequence[Corpus], split: str, labels: Sequence[str]
) -> list[LabelledFilm]:
    """Every frontal film of one split. No file is opened."""
    films = []
    for corpus in corpora:
        for study in corpus.split(split):
            source = f"{corpus.name}/{study.source}" if study.source else corpus.name
            films += [
                LabelledFilm(study, film, source, _targets(study, film, labels))
                for film in study.frontals
            ]
    return films


def relabelled(films: Sequence[LabelledFilm], labels: Sequence[str]) -> list[LabelledFilm]:
    """The same films, with their targets for other labels."""
    return [replace(each, targets=_targets(each.study, each.film, labels)) for each in films]


def _targets(study: Study, film: Film, labels: Sequence[str]) -> NDArray[np.float32]:
    known: dict[str, float] = {**study.labels, **{box.finding: True for box in film.boxes}}
    if film.projection:
        known["ap_projection"] = film.projection == "AP"
    if study.age is not None:
        # A soft label. Age is the best predictor of the chronic findings, which few corpora code.
        known["older"] = expit((study.age - 50) / 10)
    return np.array([known.get(label, np.nan) for label in labels], np.float32)


def _regions(study: Study, film: Film, square: Square) -> list[tuple[str, Bounds]]:
    left, top, right, bottom = square.crop
    width, height = right - left, bottom - top
    regions = []
    for box in film.boxes:
        x0, y0, x1, y1 = box.bounds
        bounds = (x0 - left) / width, (y0 - top) / height, (x1 - left) / width, (y1 - top) / height
        regions.append((box.finding, bounds))
    for place in study.places:
        y0, y1 = _LEVELS.get(place.level or "", (0.0, 1.0))
        for x0, x1 in _SIDES.get(place.side or "", [(0.0, 1.0)]):
            regions.append((place.finding, (x0, y0, x1, y1)))
    return regions
