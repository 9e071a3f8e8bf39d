"""Prepared films on disk, so that a run decodes each one once and holds none in memory."""

import logging
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from tqdm import tqdm

from cxrdraft.corpora.corpus import Film
from cxrdraft.errors import RefusalError
from cxrdraft.imaging import read_radiograph
from cxrdraft.inference import preprocess
from cxrdraft.inference.exam.chest import cropped, find_chest
from cxrdraft.inference.exam.view_check import ViewCheck
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.preprocess import Crop, Square
from cxrdraft.lab.training.examples import LUNG_GRID, LabelledFilm
from cxrdraft.lab.training.processes import Processes

log = logging.getLogger(__name__)

_AT_ONCE = 64  # films handed to the threads


@dataclass(frozen=True)
class FilmCache:
    """Squares of one size, under names that change with the film's file."""

    folder: Path
    size: int
    crop: Crop = "film"

    def path(self, film: Film) -> Path:
        """Where the film's square is, or will be."""
        file, stat = film.path.resolve(), film.path.stat()
        made = f"{self.size} {self.crop} {preprocess.VERSION}"
        key = f"{file} {stat.st_size} {stat.st_mtime_ns} {made}"
        name = sha256(os.fsencode(key)).hexdigest()[:32]
        return self.folder / name[:2] / f"{name[2:]}.square"

    def read(self, film: Film) -> Square:
        """The square of a film that `prepare` kept."""
        arrays = load_file(self.path(film))
        return Square(arrays["pixels"], tuple(arrays["crop"].tolist()))

    def read_lungs(self, film: Film) -> NDArray[np.float32]:
        """The mask of the lungs over the film's square, on a coarse grid."""
        return np.asarray(load_file(self.path(film))["lungs"] / 255, np.float32)

    def prepare(self, films: Sequence[LabelledFilm], processes: Processes) -> list[LabelledFilm]:
        """The films that can be used. One whose view the corpus leaves open is read as served."""
        check = ViewCheck(ModelFolder.open())
        own, problems = range(len(films))[processes.own], list[tuple[int, str]]()
        bar = tqdm(None, "reading", len(own), disable=not processes.is_first, mininterval=5)
        with bar, ThreadPoolExecutor(max(1, processes.workers)) as threads:
            for rows in (own[start : start + _AT_ONCE] for start in range(0, len(own), _AT_ONCE)):
                codes = threads.map(lambda row: self._keep(films[row].film, check), rows)
                problems += [(row, code) for row, code in zip(rows, codes, strict=True) if code]
                bar.update(len(rows))
        left_out = dict(processes.gather(problems))
        for code, count in Counter(left_out.values() if processes.is_first else ()).items():
            log.warning("left out %d films: %s", count, code)
        return [film for row, film in enumerate(films) if row not in left_out]

    def _keep(self, film: Film, check: ViewCheck) -> str | None:
        """Why the film cannot be used, if so."""
        if not film.path.is_file():
            return "missing_file"
        if (path := self.path(film)).exists():
            return None
        try:
            radiograph = read_radiograph(film.path.read_bytes(), preprocess.side_for(self.size))
            if film.view is None:
                chest = find_chest(radiograph, check, self.size)
                pixels, whole = chest.pixels, chest.square
            else:
                pixels, whole = radiograph.pixels, preprocess.prepare(radiograph.pixels, self.size)
        except RefusalError as refusal:
            return refusal.code
        square, found = whole, check.segmenter.segment(whole)
        if self.crop == "lungs":
            square = cropped(pixels, whole, found.anatomy, self.crop, self.size)
        lungs = square.regridded(found.lungs[None], whole, LUNG_GRID)[0]
        arrays = {"pixels": square.pixels, "lungs": (lungs * 255).astype(np.uint8)}
        write_arrays(path, arrays | {"crop": np.array(square.crop)})
        return None


def write_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Write the file whole or not at all, in a folder that only its owner can read."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    partial = path.with_suffix(f".{uuid4().hex}")
    save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, partial)
    partial.replace(path)
