"""The pictures that the view check and the segmenter learn from, as small squares."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tqdm import tqdm

from cxrdraft.corpora.corpus import Corpus
from cxrdraft.corpora.table import read_table
from cxrdraft.errors import CxrdraftError, RefusalError
from cxrdraft.imaging import read_radiograph
from cxrdraft.inference.preprocess import Square, prepare

SIDE = 112  # before the random crop
ADULT, CHILD, OTHER = CONTENTS = ("adult chest", "child chest", "other anatomy")

Squares = NDArray[np.uint8]  # N, SIDE, SIDE


@dataclass(frozen=True)
class Picture:
    """A row of a table of pictures. `masks` are its lungs and its heart, where they were drawn."""

    path: Path
    shows: str
    masks: tuple[Path | None, ...]


def listed(table: Path, split: str) -> list[Picture]:
    """One split of a table with the columns image, shows, split, lung_mask and heart_mask."""
    pictures = []
    for row in read_table(table, ["image"]):
        if (shows := row.need("shows").lower()) not in CONTENTS:
            raise row.error(f"shows must be one of: {', '.join(CONTENTS)}")
        if row.need("split").lower() == split:
            names = (row.get("lung_mask"), row.get("heart_mask"))
            masks = tuple(table.parent / name if name else None for name in names)
            pictures.append(Picture(table.parent / row.need("image"), shows, masks))
    return pictures


def films_by_view(
    corpora: Sequence[Corpus], split: str, most: int, seed: int
) -> dict[str, list[Path]]:
    """Up to `most` random films of each view in each corpus, under names such as "nih AP"."""
    random = np.random.default_rng(seed)
    groups = defaultdict(list)
    for corpus in corpora:
        for film in (film for study in corpus.split(split) for film in study.films):
            view = "lateral" if film.view == "lateral" else film.projection or "frontal"
            groups[f"{corpus.name} {view}"].append(film.path)
    return {
        name: [paths[index] for index in random.permutation(len(paths))[:most]]
        for name, paths in groups.items()
    }


def sample_films(corpora: Sequence[Corpus], most: int, seed: int) -> dict[str, Squares]:
    """The "frontals" and "laterals" to train on: `most` of each view, lest PA crowd out AP."""
    paths: dict[str, list[Path]] = {"frontals": [], "laterals": []}
    for name, some in films_by_view(corpora, "train", most, seed).items():
        paths["laterals" if name.endswith("lateral") else "frontals"] += some
    pictures = {name: squares_of(some, name) for name, some in paths.items()}
    if len(pictures["frontals"]) < 2:
        raise CxrdraftError("The view check needs frontal films in the train split: add a corpus.")
    return pictures


def squares_of(paths: Sequence[Path], what: str) -> Squares:
    """Every file that can be read, DICOM or picture."""
    pixels = [square.pixels for _, square in _readable(paths, what)]
    return np.array(pixels, np.uint8).reshape(-1, SIDE, SIDE)


def with_masks(pictures: Sequence[Picture]) -> tuple[Squares, NDArray[np.uint8]]:
    """The pictures that have a mask, and N, 2, SIDE, SIDE masks. One not drawn is all zero."""
    drawn = {picture.path: picture.masks for picture in pictures if any(picture.masks)}
    read = list(_readable(list(drawn), "masks"))
    masks = [[mask_in(square, mask) for mask in drawn[path]] for path, square in read]
    return np.array([square.pixels for _, square in read]), np.array(masks)


def mask_in(square: Square, mask: Path | None) -> NDArray[np.uint8]:
    """The part of a mask that a square shows, from 0 to 255."""
    if mask is None:
        return np.zeros_like(square.pixels)
    with Image.open(mask) as image:
        inside = Image.fromarray((np.asarray(image.convert("L")) > 0) * np.uint8(255))
    box = tuple(np.multiply(square.crop, inside.size * 2))
    return np.asarray(inside.resize(square.pixels.shape, Image.Resampling.HAMMING, box))


def _readable(paths: Sequence[Path], what: str) -> Iterator[tuple[Path, Square]]:
    for path in tqdm(paths, what, mininterval=10):
        try:
            yield path, prepare(read_radiograph(path.read_bytes()).pixels, SIDE)
        except RefusalError:  # such as a limb too narrow to reach any network
            continue
