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
from cxrdraft.inference.exam.study import examine
from cxrdraft.inference.exam.view_check import ViewCheck
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.preprocess import Square
from cxrdraft.lab.training.examples import LabelledFilm
from cxrdraft.lab.training.processes import Processes

log = logging.getLogger(__name__)

_AT_ONCE = 64  # films handed to the threads


@dataclass(frozen=True)
class FilmCache:
    """Squares of one size, under names that change with the film's file."""

    folder: Path
    size: int

    def path(self, film: Film) -> Path:
        """Where the film's square is, or will be."""
        file, stat = film.path.resolve(), film.path.stat()
        key = f"{file} {stat.st_size} {stat.st_mtime_ns} {self.size} {preprocess.VERSION}"
        name = sha256(os.fsencode(key)).hexdigest()[:32]
        return self.folder / name[:2] / f"{name[2:]}.square"

    def read(self, film: Film) -> Square:
        """The square of a film that `prepare` kept."""
        arrays = load_file(self.path(film))
        return Square(arrays["pixels"], tuple(arrays["crop"].tolist()))

    def prepare(self, films: Sequence[LabelledFilm], processes: Processes) -> list[LabelledFilm]:
        """The films that can be used. One whose view the corpus leaves open is read as served."""
        unsure = any(labelled.film.view is None for labelled in films)
        check = ViewCheck(ModelFolder.open()) if unsure else None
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

    def _keep(self, film: Film, check: ViewCheck | None) -> str | None:
        """Why the film cannot be used, if so."""
        if not film.path.is_file():
            return "missing_file"
        if (path := self.path(film)).exists():
            return None
        data = film.path.read_bytes()
        try:
            if check and film.view is None:
                square = examine([data], check, self.size).views[0].square
            else:
                pixels = read_radiograph(data, preprocess.side_for(self.size)).pixels
                square = preprocess.prepare(pixels, self.size)
        except RefusalError as refusal:
            return refusal.code
        write_arrays(path, {"pixels": square.pixels, "crop": np.array(square.crop)})
        return None


def write_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Write the file whole or not at all, in a folder that only its owner can read."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    partial = path.with_suffix(f".{uuid4().hex}")
    save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, partial)
    partial.replace(path)
