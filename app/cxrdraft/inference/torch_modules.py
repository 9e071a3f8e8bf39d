"""The torch module of each network that a model serves with."""

from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor, nn

from cxrdraft.inference import folder
from cxrdraft.inference.detectors.network import DetectorNetwork
from cxrdraft.inference.encoder.network import EncoderNetwork
from cxrdraft.inference.exam import anatomy, view_check
from cxrdraft.inference.networks.segmenter import SegmenterNetwork
from cxrdraft.inference.networks.view_check import ViewCheckNetwork
from cxrdraft.inference.runtime import graphs
from cxrdraft.inference.runtime.torch_runner import TorchRunner


class _ViewChecking(nn.Module):
    def __init__(self, network: ViewCheckNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        features, *logits, child = self.network(pixels[:, None] / 255)
        distance = self.network.distance(features) / self.network.reach
        return *logits, distance <= 1, distance, child


class _Segmenting(nn.Module):
    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.network = SegmenterNetwork()
        self.network.load_state_dict(load_file(weights))

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        masks, box = self.network(pixels[:, None] / 255)
        return masks.sigmoid(), box


def torch_module(model: folder.ModelFolder, name: str) -> tuple[nn.Module, tuple[int, ...]]:
    """One of `graphs.networks`, and the shape of the bytes that it takes."""
    if name == graphs.ENCODER:
        return EncoderNetwork(model).eval(), (1, model.config.size, model.config.size)
    for detector in model.config.detectors:
        if name == graphs.name_of(detector):
            return DetectorNetwork(model, detector).eval(), (1, detector.size, detector.size)
    weights = graphs.networks(model)[name].files["network"]
    if name == graphs.SEGMENTER:
        return _Segmenting(weights).eval(), (1, anatomy.SIZE, anatomy.SIZE)
    network = ViewCheckNetwork.load(weights)
    return _ViewChecking(network).eval(), (2, view_check.SIZE, view_check.SIZE)


def torch_runner(
    model: folder.ModelFolder, name: str, config: folder.NetworkConfig, device: str
) -> TorchRunner:
    """The encoder or a detector, ready on a device."""
    return TorchRunner(torch_module(model, name)[0], config, device)
