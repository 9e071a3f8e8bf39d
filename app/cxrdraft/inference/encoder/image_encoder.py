"""Squares → encodings, on the back end that suits the device."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Protocol

import numpy as np
from onnxruntime import InferenceSession

from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.preprocess import Square
from cxrdraft.inference.runtime import graphs
from cxrdraft.inference.runtime.devices import cpu_threads


class ImageEncoder(Protocol):
    """`batch` is how many squares one pass takes."""

    device: str
    batch: int

    def encode(self, squares: Sequence[Square]) -> list[Encoding]:
        """One encoding for each square, whatever others come with it."""


def open_encoder(model: ModelFolder, device: str) -> ImageEncoder:
    """ONNX Runtime on a CPU, and torch on a GPU."""
    if device == "cpu":
        return OnnxEncoder(model)
    from cxrdraft.inference.encoder.torch_encoder import TorchEncoder

    return TorchEncoder(model, device)


class OnnxEncoder:
    """A lone film is spread over all threads. In a batch each film has one, so that none waits."""

    def __init__(self, model: ModelFolder) -> None:
        self.device, self.batch = "cpu", cpu_threads()
        session = partial(graphs.open_session, model, graphs.ENCODER)
        self._wide = session(self.batch)
        self._narrow = session(1) if self.batch > 1 else self._wide
        self._threads = ThreadPoolExecutor(self.batch, thread_name_prefix="onnx")
        self.encode([Square(np.zeros((model.config.size,) * 2, np.uint8), (0, 0, 1, 1))])

    def encode(self, squares: Sequence[Square]) -> list[Encoding]:
        """One encoding for each square."""
        if 2 * len(squares) <= self.batch:
            return [_encoded(self._wide, square) for square in squares]
        return list(self._threads.map(partial(_encoded, self._narrow), squares))


def _encoded(session: InferenceSession, square: Square) -> Encoding:
    outputs = session.run(None, {"pixels": square.pixels[None]})
    return Encoding(*(output[0].astype(np.float16) for output in outputs))
