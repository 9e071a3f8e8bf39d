"""Inner-product search within chosen groups, on FAISS.

Every inverted list, or cell, holds sentences of one group, and a large group is clustered into
many. A search reads all the cells of its groups or, where they hold more rows than its effort,
those nearest the query. So a small bank, and a rare finding in any bank, are searched exactly.
"""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, Self

import faiss
import numpy as np
from faiss.contrib.ivf_tools import add_preassigned

from cxrdraft.retrieval.arrays import Numbers as Numbers
from cxrdraft.retrieval.arrays import Vectors as Vectors

Hits = list[tuple[int, float]]

_CELL_ROWS = 128
_MOST_CELLS = 2048  # in one search: the limit of FAISS on a GPU
_LANES = 16  # FAISS scans a row with vector instructions only if its width is a multiple


class Scanner(Protocol):
    """Where the rows lie and are compared."""

    device: str

    def scan(
        self, queries: Vectors, k: int, among: Numbers, effort: int
    ) -> tuple[Vectors, Numbers]:
        """Scores and ids, padded with id -1. `among` has groups for each query, or one row."""


class SentenceIndex:
    """Each row is a sentence's unit vector and, in one more column, its wording prior.

    A query with 1 in that column ranks by similarity plus prior, and one with 0 by similarity
    alone, so neither ranking needs a second pass that could lose its best sentence.
    """

    def __init__(self, index: faiss.IndexIVF, cells: Sequence[int]) -> None:
        """`cells` is the number of cells of each group."""
        index.make_direct_map()
        self._index, self.cells = index, tuple(cells)
        self.scanner: Scanner = FaissScanner(index, cells)

    @classmethod
    def build(cls, vectors: Vectors, priors: Vectors, groups: Numbers) -> Self:
        """Index unit vectors with their priors. `groups` numbers each one's group, from 0."""
        width = (vectors.shape[1] // _LANES + 1) * _LANES
        rows = _widened(vectors, priors, width)
        centres = faiss.IndexFlatIP(width)
        cell_of, cells = np.empty(len(rows), np.int64), []
        ends = np.cumsum(np.bincount(groups))[:-1]
        for members in np.split(np.argsort(groups, kind="stable"), ends):
            means, assigned = _cluster(rows[members])
            cell_of[members] = centres.ntotal + assigned
            centres.add(means)
            cells.append(len(means))
        half, product = faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
        index = faiss.IndexIVFScalarQuantizer(centres, width, centres.ntotal, half, product, False)
        index.train(rows[:1])  # half precision has nothing to learn, and the centres are given
        add_preassigned(index, rows, cell_of)
        return cls(index, cells)

    @classmethod
    def open(cls, path: Path, cells: Sequence[int]) -> Self:
        """Read what `save` wrote."""
        return cls(_read(path), cells)

    def save(self, path: Path) -> None:
        """In FAISS's own format."""
        faiss.serialize_index(self._index).tofile(path)

    def move_to(self, device: str, with_faiss: bool | None = None) -> None:
        """Search on a GPU from now on: by default with FAISS if built for one, else with torch."""
        if faiss.get_num_gpus() if with_faiss is None else with_faiss:
            self.scanner = FaissScanner(self._index, self.cells, device)
        else:
            from cxrdraft.retrieval.torch_scanner import TorchScanner

            self.scanner = TorchScanner(*self.rows(), device)

    def search(
        self, queries: Vectors, k: int, among: Numbers, effort: int, with_prior: bool = False
    ) -> list[Hits]:
        """For each query, up to k ids with their scores; ties go by id.

        `among` is a row of groups for each query, or one row for all. `effort` is how many
        sentences each query is compared with, at the least.
        """
        if not among.size:
            return [[] for _ in queries]
        scores, ids = self.scanner.scan(
            _widened(queries, np.float32(with_prior), self._index.d), k, among, effort
        )
        rounded = np.where(ids < 0, 0, scores).astype(float).round(4)
        order = np.lexsort((ids, -rounded))
        columns = (np.take_along_axis(column, order, 1).tolist() for column in (ids, rounded))
        return [
            [hit for hit in zip(*row, strict=True) if hit[0] >= 0]
            for row in zip(*columns, strict=True)
        ]

    def row(self, sentence: int) -> Vectors:
        """One sentence's unit vector, padded, with its wording prior last."""
        return np.asarray(self._index.reconstruct(sentence))

    def vector(self, sentence: int, dimensions: int) -> Vectors:
        """One sentence's unit vector."""
        return self.row(sentence)[:dimensions]

    def rows_of(self, sentences: Numbers) -> Vectors:
        """The `row` of each."""
        return np.asarray(self._index.reconstruct_batch(sentences))

    def rows(self) -> tuple[Vectors, Numbers]:
        """Every row by id, and the group of each."""
        return self._index.reconstruct_n(0, self._index.ntotal), self.group_of()

    def group_of(self) -> Numbers:
        """Each sentence's group."""
        cell_of = faiss.vector_to_array(self._index.direct_map.array) >> 32
        return np.asarray(np.repeat(np.arange(len(self.cells)), self.cells)[cell_of])

    def priors(self) -> Vectors:
        """Each sentence's wording prior, read in parts so that no copy of the index is held."""
        parts = np.array_split(np.arange(self._index.ntotal), self._index.ntotal // 50_000 + 1)
        return np.concatenate([self.rows_of(part)[:, -1].copy() for part in parts])

    def group_centres(self) -> Vectors:
        """About the mean row of each group."""
        centres, counts = self._index.quantizer.reconstruct_n(0, self._index.nlist), self.cells
        sums = np.add.reduceat(centres, np.cumsum(counts) - counts)
        return np.asarray(sums / np.array(counts)[:, None], np.float32)


class FaissScanner:
    """Names the cells to read, since an index on a GPU would ignore a selector of ids."""

    def __init__(self, index: faiss.IndexIVF, cells: Sequence[int], device: str = "cpu") -> None:
        self.device = device
        self._centres: Vectors = index.quantizer.reconstruct_n(0, index.nlist)
        self._sizes = np.array([index.invlists.list_size(cell) for cell in range(index.nlist)])
        self._counts = np.array(cells)
        self._starts = self._counts.cumsum() - self._counts
        self._lock = threading.Lock()  # for `nprobe`, and because a GPU index is not thread-safe
        if device != "cpu":
            self._resources = faiss.StandardGpuResources()
            index = faiss.index_cpu_to_gpu(self._resources, int(device[5:] or 0), index)
        self._index = index

    def scan(
        self, queries: Vectors, k: int, among: Numbers, effort: int
    ) -> tuple[Vectors, Numbers]:
        """As `Scanner` says."""
        if len(among) == 1:
            probes = self._probes(queries, among[0], effort)
        elif among.shape[1] == 1 and self._counts[among].max() == 1:
            probes = self._starts[among]
        else:
            each = [
                self._probes(q[None], s, effort)[0] for q, s in zip(queries, among, strict=True)
            ]
            probes = np.full((len(each), max(map(len, each))), -1)
            for row, cells in zip(probes, each, strict=True):
                row[: len(cells)] = cells
        # Per calling thread. Idle OpenMP workers would spin against the encoder's.
        faiss.omp_set_num_threads(1)
        with self._lock:
            self._index.nprobe = probes.shape[1]
            scores, ids = self._index.search_preassigned(queries, k, probes, None)
        return scores, ids

    def _probes(self, queries: Vectors, groups: Numbers, effort: int) -> Numbers:
        """The cells for each query, padded with -1."""
        counts = self._counts[groups]
        cells = np.repeat(self._starts[groups] - counts.cumsum() + counts, counts)
        cells += np.arange(len(cells))
        if len(cells) <= _MOST_CELLS and self._sizes[cells].sum() <= effort:
            return np.tile(cells, (len(queries), 1))
        nearest = cells[np.argsort(-(queries @ self._centres[cells].T))[:, :_MOST_CELLS]]
        wanted = self._sizes[nearest].cumsum(1) - self._sizes[nearest] < effort
        return np.where(wanted, nearest, -1)[:, : wanted.sum(1).max()]


def stored_vectors(path: Path, dimensions: int) -> Vectors:
    """The unit vectors of a saved index, by id."""
    index = _read(path)
    return np.asarray(index.reconstruct_n(0, index.ntotal)[:, :dimensions])


def _read(path: Path) -> faiss.IndexIVF:
    with path.open("rb") as file:
        return faiss.read_index(faiss.PyCallbackIOReader(file.read))


def _widened(vectors: Vectors, last: Vectors | np.float32, width: int) -> Vectors:
    rows = np.zeros((len(vectors), width), np.float32)
    rows[:, : vectors.shape[1]], rows[:, -1] = vectors, last
    return rows


def _cluster(rows: Vectors) -> tuple[Vectors, Numbers]:
    """The centres of one group's cells, and the cell of each row."""
    if len(rows) < 4 * _CELL_ROWS:
        return rows.mean(0, keepdims=True), np.zeros(len(rows), np.int64)
    means = faiss.Kmeans(
        rows.shape[1], len(rows) // _CELL_ROWS, niter=8, seed=0, max_points_per_centroid=64
    )
    means.train(rows)
    return means.centroids, means.assign(rows)[1]
