"""Torch networks → ONNX graphs that leave their weights in the model folder."""

import logging
import warnings
from collections.abc import Collection
from pathlib import Path

import onnx_ir as ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from onnxscript.optimizer import optimize
from safetensors.torch import load_file
from torch import Tensor, nn

from cxrdraft.folders import replacing
from cxrdraft.inference import folder
from cxrdraft.inference.encoder.torch_encoder import EncoderNetwork
from cxrdraft.inference.exam import anatomy, view_check
from cxrdraft.inference.networks.segmenter import SegmenterNetwork
from cxrdraft.inference.networks.view_check import ViewCheckNetwork
from cxrdraft.inference.runtime import graphs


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
    weights = graphs.networks(model)[name].files["network"]
    if name == graphs.SEGMENTER:
        return _Segmenting(weights).eval(), (1, anatomy.SIZE, anatomy.SIZE)
    network = ViewCheckNetwork.load(weights)
    return _ViewChecking(network).eval(), (2, view_check.SIZE, view_check.SIZE)


def export(model: folder.ModelFolder, name: str, out: Path) -> None:
    """Write one graph's folder. Only a frozen backbone from the hub stays inside the graph."""
    module, shape = torch_module(model, name)
    example = (torch.zeros(shape, dtype=torch.uint8),)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(module, example, dynamo=True, optimize=False, verbose=False)
    assert program is not None
    names = _leave_out(program.model, graphs.networks(model)[name].weights())
    ClearMetadataAndDocStringPass()(program.model)  # stack traces, with this machine's paths
    with replacing(out, (graphs.GRAPH, graphs.WEIGHT_NAMES)) as new:
        ir.save(program.model, new / graphs.GRAPH)
        (new / graphs.WEIGHT_NAMES).write_text("".join(f"{name}\n" for name in names), "utf-8")


def _leave_out(model: ir.Model, stored: Collection[str]) -> list[str]:
    """Optimise a graph with its stored weights as inputs, so that none is folded into it."""
    graph = model.graph
    weights = {name: graph.initializers.pop(name) for name in stored if name in graph.initializers}
    for value in weights.values():
        value.const_value = None
        graph.inputs.append(value)
    optimize(model)
    del graph.inputs[1:]
    used = sorted(name for name, value in weights.items() if value.uses())
    for name in used:
        value = weights[name]
        assert value.dtype is not None and value.shape is not None
        value.const_value = ir.ExternalTensor(
            "safetensors", None, None, value.dtype, shape=value.shape, name=name
        )
        graph.register_initializer(value)
    return used
