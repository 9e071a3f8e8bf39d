"""A model's encoder and its detectors, run together on the back end that suits the device."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cxrdraft.inference.detectors.combination import Combination
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.preprocess import Square
from cxrdraft.inference.runtime import graphs
from cxrdraft.inference.runtime.devices import cpu_threads
from cxrdraft.inference.runtime.onnx_runner import OnnxRunner

Outputs = list[NDArray[np.float16]]


class _Runner(Protocol):
    batch: int

    def run(self, films: Sequence[NDArray[np.uint8]]) -> list[Outputs]: ...


class Ensemble:
    """ONNX Runtime on a CPU, and torch on a GPU. `batch` is how many squares one pass takes.

    On a CPU the encoder runs in one thread beside the detectors, which leave cores idle at times.
    """

    def __init__(self, model: ModelFolder, device: str, in_torch: bool = False) -> None:
        self._runners: list[_Runner] = []
        in_onnx = device == "cpu" and not in_torch
        beside = in_onnx and bool(model.config.detectors) and cpu_threads() > 1
        self._beside = ThreadPoolExecutor(thread_name_prefix="encoder") if beside else None
        names = [graphs.ENCODER, *map(graphs.name_of, model.config.detectors)]
        for name, config in zip(names, model.config.networks, strict=True):
            if in_onnx:
                runner: _Runner = OnnxRunner(model, name, not (beside and name == graphs.ENCODER))
            else:
                from cxrdraft.inference.torch_modules import torch_runner

                runner = torch_runner(model, name, config, device)
            runner.run([np.zeros((config.size, config.size), np.uint8)])
            self._runners.append(runner)
        self.device, self.batch = device, self._runners[0].batch
        self._combination = Combination(model.config)

    def encode(self, squares: Sequence[Square]) -> list[Encoding]:
        """One encoding for each square, whatever others come with it."""
        encoder, *detectors = self._runners
        encode: Callable[[], list[Outputs]] = partial(encoder.run, [s.pixels for s in squares])
        if self._beside:
            encode = self._beside.submit(encode).result
        detected = [
            detector.run([square.for_detectors[number].pixels for square in squares])
            for number, detector in enumerate(detectors)
        ]
        return [self._combined(*film) for film in zip(squares, encode(), *detected, strict=True)]

    def _combined(self, square: Square, encoded: Outputs, *detected: Outputs) -> Encoding:
        """The patches are the encoder's alone, so a bank does not depend on the detectors."""
        alone = Encoding(*encoded)
        maps: list[NDArray[np.floating]] = [alone.maps]
        for number, (own, _) in enumerate(detected):
            seen = square.for_detectors[number]
            moved = square.regridded(own.astype(np.float32), seen, alone.grid)
            maps.append(moved.reshape(len(own), -1))
        logits = [alone.logits, *(logits for _, logits in detected)]
        means = (self._combination.mean(each).astype(np.float16) for each in (maps, logits))
        return Encoding(alone.patches, *means)
