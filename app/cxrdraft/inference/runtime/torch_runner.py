"""One network in torch: how a GPU serves, and on a CPU the reference for its ONNX graph."""

import threading
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from cxrdraft.inference.folder import NetworkConfig

Pass = Callable[[Tensor], Sequence[Tensor]]

_GPU_BATCH = 16


class TorchRunner:
    """Kernels round differently at each batch size, so every pass has the same one.

    That keeps a film's text the same alone and in a batch.
    """

    def __init__(self, network: nn.Module, config: NetworkConfig, device: str) -> None:
        self.batch = 1 if device == "cpu" else _GPU_BATCH
        self._lock = threading.Lock()
        self._network = network.eval().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        shape = self.batch, config.size, config.size
        self._input = torch.zeros(shape, dtype=torch.uint8, device=device)
        self._pass: Pass = self._eager
        # A small convolutional network spends its time launching kernels; a ViT does not.
        if device != "cpu" and config.backbone.library == "timm":
            self._pass = _captured(self._eager, self._input)

    @torch.no_grad()
    def run(self, films: Sequence[NDArray[np.uint8]]) -> list[list[NDArray[np.float16]]]:
        """The network's outputs for each film."""
        outputs: list[list[NDArray[np.float16]]] = []
        for start in range(0, len(films), self.batch):
            pixels = np.stack(films[start : start + self.batch])
            with self._lock:
                self._input[: len(pixels)].copy_(torch.from_numpy(pixels))
                arrays = [out[: len(pixels)].cpu().numpy() for out in self._pass(self._input)]
            outputs += map(list, zip(*arrays, strict=True))
        return outputs

    @torch.no_grad()
    def _eager(self, pixels: Tensor) -> list[Tensor]:
        with torch.autocast("cuda", torch.float16, pixels.is_cuda, cache_enabled=False):
            return [output.half().contiguous() for output in self._network(pixels)]


def _captured(run: Pass, pixels: Tensor) -> Pass:
    """`run` as a CUDA graph, which always reads `pixels` and always writes the same outputs."""
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream(pixels.device)
    stream.wait_stream(torch.cuda.current_stream(pixels.device))
    with torch.cuda.device(pixels.device):
        with torch.cuda.stream(stream):
            for _ in range(3):  # cuDNN chooses and loads its kernels outside the capture
                run(pixels)
        with torch.cuda.graph(graph, stream=stream):
            outputs = run(pixels)

    def replay(_: Tensor) -> Sequence[Tensor]:
        with torch.cuda.device(pixels.device):
            graph.replay()
        return outputs

    return replay
