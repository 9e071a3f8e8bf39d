"""Rewrites an exported graph so that its linear layers run in eight bits."""

import math
from collections.abc import Mapping

import numpy as np
import onnx_ir as ir
from onnx_ir.convenience import replace_nodes_and_values

from cxrdraft.inference.runtime import eight_bits

_PRODUCT, _DOMAIN = "DynamicQuantizeMatMul", "com.microsoft"
_IN_CACHE = 600_000  # floats


def in_eight_bits(graph: ir.Graph, weights: Mapping[str, ir.Value]) -> dict[str, ir.Value]:
    """Change the graph, and return the inputs that it needs in place of the matrices."""
    parts: dict[str, ir.Value] = {}
    for node in list(graph):
        parts |= _replace_layer(graph, node, weights)
    for node in list(graph):
        if node.op_type == "Gelu":
            _in_strips(graph, node)
    return parts


def _replace_layer(
    graph: ir.Graph, node: ir.Node, weights: Mapping[str, ir.Value]
) -> dict[str, ir.Value]:
    """The product takes the bias too. ONNX Runtime would else add it in a much slower GELU."""
    factor = node.inputs[1] if node.op_type == "MatMul" else None
    turned = factor.producer() if factor and len(factor.uses()) == 1 else None
    matrix = turned.inputs[0] if turned and turned.op_type == "Transpose" else None
    if not (turned and matrix and matrix.name in weights and matrix.shape):
        return {}
    examples = eight_bits.linear_parts(str(matrix.name), np.ones(matrix.shape.numpy()))
    parts = {name: ir.val(name, ir.tensor(a).dtype, a.shape) for name, a in examples.items()}
    inputs, old = [node.inputs[0], *parts.values()], [turned, node]
    bias = weights.get(str(matrix.name).removesuffix("weight") + "bias")
    if bias and (add := _only_user(node, "Add")) and bias in add.inputs:
        inputs, old = [*inputs, None, bias], [*old, add]
    product = ir.node(_PRODUCT, inputs, domain=_DOMAIN)
    graph.opset_imports[_DOMAIN] = 1
    replace_nodes_and_values(graph, node, old, [product], old[-1].outputs, product.outputs)
    return parts


def _in_strips(graph: ir.Graph, gelu: ir.Node) -> None:
    """Run two layers and the GELU between them on strips of the picture that fit in the cache."""
    hidden, last = gelu.inputs[0], _only_user(gelu, _PRODUCT)
    first = hidden.producer() if hidden else None
    if not (first and last and hidden and hidden.shape and len(hidden.shape) > 2):
        return
    shape = hidden.shape.numpy()
    wanted = range(1, math.prod(shape) // _IN_CACHE + 2)
    count = max(number for number in wanted if shape[1] % number == 0)
    if first.op_type != _PRODUCT or not _only_user(first, "Gelu") or count < 3:
        return
    how = {"axis": 1, "num_outputs": count}
    nodes, ends = [ir.node("Split", first.inputs[:1], how, num_outputs=count)], []
    for strip in nodes[0].outputs:
        for step in (first, gelu, last):
            inputs = [strip, *step.inputs[1:]]
            nodes.append(ir.node(step.op_type, inputs, dict(step.attributes), domain=step.domain))
            strip = nodes[-1].outputs[0]
        ends.append(strip)
    nodes.append(ir.node("Concat", ends, {"axis": 1}))
    old = [first, gelu, last]
    replace_nodes_and_values(graph, last, old, nodes, last.outputs, nodes[-1].outputs)


def _only_user(node: ir.Node, kind: str) -> ir.Node | None:
    users = node.outputs[0].consumers()
    return users[0] if len(users) == 1 and users[0].op_type == kind else None
