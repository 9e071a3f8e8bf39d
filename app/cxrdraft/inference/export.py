"""Torch networks → ONNX graphs that leave their weights in the model folder."""

import logging
import warnings
from collections.abc import Collection
from pathlib import Path

import numpy as np
import onnx_ir as ir
import torch
from onnx_ir.convenience import replace_nodes_and_values
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from onnxscript.optimizer import optimize

from cxrdraft.folders import replacing
from cxrdraft.inference import folder
from cxrdraft.inference.runtime import eight_bits, graphs
from cxrdraft.inference.torch_modules import torch_module


def export(model: folder.ModelFolder, name: str, out: Path) -> None:
    """Write one graph's folder. Only a frozen backbone from the hub stays inside the graph."""
    module, shape = torch_module(model, name)
    example = (torch.zeros(shape, dtype=torch.uint8),)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(module, example, dynamo=True, optimize=False, verbose=False)
    assert program is not None
    network = graphs.networks(model)[name]
    names = _leave_out(program.model, network.weights(), network.in_eight_bits)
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
    for node in list(graph) if in_eight_bits else ():
        weights |= _in_eight_bits(graph, node, weights)
    used = sorted(name for name, value in weights.items() if value.uses())
    for name in used:
        value = weights[name]
        assert value.dtype is not None and value.shape is not None
        value.const_value = ir.ExternalTensor(
            "safetensors", None, None, value.dtype, shape=value.shape, name=name
        )
        graph.register_initializer(value)
    return used


def _in_eight_bits(graph: ir.Graph, node: ir.Node, weights: Collection[str]) -> dict[str, ir.Value]:
    """If the node is a linear layer's product, replace it, and return the inputs that it needs."""
    factor = node.inputs[1] if node.op_type == "MatMul" else None
    turned = factor.producer() if factor and len(factor.uses()) == 1 else None
    matrix = turned.inputs[0] if turned and turned.op_type == "Transpose" else None
    if not (turned and matrix and matrix.name in weights and matrix.shape):
        return {}
    examples = eight_bits.parts(str(matrix.name), np.ones(matrix.shape.numpy()))
    parts = {name: ir.val(name, ir.tensor(a).dtype, a.shape) for name, a in examples.items()}
    inputs = [node.inputs[0], *parts.values()]
    product = ir.node("DynamicQuantizeMatMul", inputs, domain="com.microsoft")
    graph.opset_imports[product.domain] = 1
    replace_nodes_and_values(graph, node, [node, turned], [product], node.outputs, product.outputs)
    return parts
