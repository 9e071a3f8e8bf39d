"""The image encoder in torch: how a GPU serves, and on a CPU the reference for the ONNX graph."""

import threading
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from cxrdraft.inference import folder
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.encoder.projections import in_context, patch_projection
from cxrdraft.inference.networks.image import ImageNetwork
from cxrdraft.inference.networks.weights import load_weights
from cxrdraft.inference.preprocess import Square

Pass = Callable[[Tensor], Sequence[Tensor]]

_GPU_BATCH = 16


class EncoderNetwork(nn.Module):
    """Squares of bytes → the three arrays of an `Encoding`."""

    def __init__(self, model: folder.ModelFolder) -> None:
        super().__init__()
        config, labels = model.config, len(model.config.labels)
        self.image = ImageNetwork(config.backbone, labels, pretrained=not config.backbone.is_tuned)
        self.projection = patch_projection(labels, config.dimensions)
        load_weights(self.image, model, folder.IMAGE)
        load_weights(self.projection, model, folder.PATCH)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features = self.image(pixels[:, None] / 255)
        patches = self.projection(in_context(features.patches, features.logits))
        return patches, features.maps.flatten(2), features.logits


class TorchEncoder:
    """Kernels round differently at each batch size, so every pass has the same one.

    That keeps a film's text the same alone and in a batch.
    """

    def __init__(self, model: folder.ModelFolder, device: str) -> None:
        self.device = device
        self.batch = 1 if device == "cpu" else _GPU_BATCH
        self._lock = threading.Lock()
        self._network = EncoderNetwork(model).eval().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        size = model.config.size
        self._input = torch.zeros(self.batch, size, size, dtype=torch.uint8, device=device)
        self._pass: Pass = self._eager
        # A small convolutional network spends its time launching kernels; a ViT does not.
        if device != "cpu" and model.config.backbone.library == "timm":
            self._pass = _captured(self._eager, self._input)
        self.encode([Square(np.zeros((size, size), np.uint8), (0, 0, 1, 1))])

    @torch.no_grad()
    def encode(self, squares: Sequence[Square]) -> list[Encoding]:
        """One encoding for each square."""
        encodings: list[Encoding] = []
        for start in range(0, len(squares), self.batch):
            pixels = np.stack([square.pixels for square in squares[start : start + self.batch]])
            with self._lock:
                self._input[: len(pixels)].copy_(torch.from_numpy(pixels))
                arrays = [out[: len(pixels)].cpu().numpy() for out in self._pass(self._input)]
            encodings += map(Encoding, *arrays)
        return encodings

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
