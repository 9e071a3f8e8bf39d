"""Torch networks → ONNX graphs that leave their weights in the model folder."""

import logging
import warnings
from collections.abc import Collection
from pathlib import Path

import onnx_ir as ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from onnxscript.optimizer import optimize

from cxrdraft.folders import replacing
from cxrdraft.inference import folder
from cxrdraft.inference.networks.eight_bit_resnet import EightBitResNet
from cxrdraft.inference.runtime import eight_bits, graphs, linear_layers
from cxrdraft.inference.torch_modules import torch_module


def export(model: folder.ModelFolder, name: str, out: Path) -> None:
    """Write one graph's folder. Only a frozen backbone from the hub stays inside the graph."""
    module, shape = torch_module(model, name)
    network = graphs.networks(model)[name]
    weights = network.weights()
    if network.in_eight_bits == "resnet":
        weights |= (parts := eight_bits.resnet_parts(weights))
        resnet = EightBitResNet(module.get_submodule("image.backbone.net"), parts)
        module.set_submodule("image.backbone", resnet.eval())
    example = (torch.zeros(shape, dtype=torch.uint8),)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(module, example, dynamo=True, optimize=False, verbose=False)
    assert program is not None
    names = _leave_out(program.model, weights, network.in_eight_bits == "linear layers")
    ClearMetadataAndDocStringPass()(program.model)  # stack traces, with this machine's paths
    with replacing(out, (graphs.GRAPH, graphs.WEIGHT_NAMES)) as new:
        ir.save(program.model, new / graphs.GRAPH)
        (new / graphs.WEIGHT_NAMES).write_text("".join(f"{name}\n" for name in names), "utf-8")


def _leave_out(model: ir.Model, stored: Collection[str], in_eight_bits: bool) -> list[str]:
    """Optimise a graph with its stored weights as inputs, so that none is folded into it."""
    graph = model.graph
    weights = {name: graph.initializers.pop(name) for name in stored if name in graph.initializers}
    for value in weights.values():
        value.const_value = None
        graph.inputs.append(value)
    optimize(model)
    del graph.inputs[1:]
    if in_eight_bits:
        weights |= linear_layers.in_eight_bits(graph, weights)
    used = sorted(name for name, value in weights.items() if value.uses())
    for name in used:
        value = weights[name]
        assert value.dtype is not None and value.shape is not None
        value.const_value = ir.ExternalTensor(
            "safetensors", None, None, value.dtype, shape=value.shape, name=name
        )
        graph.register_initializer(value)
    return used
