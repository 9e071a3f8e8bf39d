"""One network on a CPU, in ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.runtime import graphs
from cxrdraft.inference.runtime.devices import cpu_threads


class OnnxRunner:
    """With `spread`, a lone film takes all threads. In a batch each has one, so none waits."""

    def __init__(self, model: ModelFolder, name: str, spread: bool = True) -> None:
        self.batch = cpu_threads()
        sessions = graphs.open_sessions(model, name, sorted({1, self.batch if spread else 1}))
        self._narrow, self._wide = sessions[0], sessions[-1]
        self._threads = ThreadPoolExecutor(self.batch, thread_name_prefix="onnx")

    def run(self, films: Sequence[NDArray[np.uint8]]) -> list[list[NDArray[np.float16]]]:
        """The network's outputs for each film."""
        if len(films) == 1 or (2 * len(films) <= self.batch and self._wide is not self._narrow):
            return [_outputs(self._wide, pixels) for pixels in films]
        return list(self._threads.map(partial(_outputs, self._narrow), films))


def _outputs(session: InferenceSession, pixels: NDArray[np.uint8]) -> list[NDArray[np.float16]]:
    return [output[0].astype(np.float16) for output in session.run(None, {"pixels": pixels[None]})]
