"""A ResNet's stages in bytes. It only describes a graph: ONNX Runtime has the operators."""

from collections.abc import Mapping
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from cxrdraft.inference.runtime import eight_bits

_Coding = tuple[float, int]  # what a level is worth, in steps; and the level of zero

_POSITIVE: _Coding = 1.0, 0  # which is also the ReLU
_SIGNED: _Coding = eight_bits.BRANCH_STEP, 128


class EightBitResNet(nn.Module):
    """In place of a `TimmBackbone`. The first convolution stays in floats."""

    def __init__(self, net: nn.Module, parts: Mapping[str, NDArray[Any]]) -> None:
        super().__init__()
        self.net: Any = net
        for name, array in parts.items():
            owner, _, part = name.removeprefix(eight_bits.RESNET).rpartition(".")
            net.get_submodule(owner).register_buffer(part, torch.from_numpy(array))

    def forward(self, images: Tensor) -> list[Tensor]:
        net, outputs = self.net, []
        stem = net.maxpool(net.act1(net.bn1(net.conv1((images - 0.5) / 0.25))))
        steps = stem * (1 / net.layer1.step[:, None, None])
        levels = _operator("QuantizeLinear", [steps, *_tensors(_POSITIVE)], stem.shape)
        for stage in (net.layer1, net.layer2, net.layer3, net.layer4):
            for block in stage:
                levels = _block(block, levels)
            outputs.append(levels.float() * stage.step[:, None, None])
        return outputs[-2:]


def _block(block: Any, levels: Tensor) -> Tensor:
    branch = _convolved(block.conv2, _convolved(block.conv1, levels, _POSITIVE), _SIGNED)
    shortcut = [levels, *_tensors(_POSITIVE)]
    if block.downsample is not None:
        shortcut = [_convolved(block.downsample[0], levels, _SIGNED), *_tensors(_SIGNED)]
    inputs = [branch, *_tensors(_SIGNED), *shortcut, *_tensors(_POSITIVE)]
    return _operator("com.microsoft::QLinearAdd", inputs, branch.shape)


def _convolved(layer: Any, levels: Tensor, coding: _Coding) -> Tensor:
    weights = layer.levels, layer.scales, torch.tensor(0, dtype=torch.int8)
    inputs = [levels, *_tensors(_POSITIVE), *weights, *_tensors(coding), layer.offsets]
    side = -(-levels.shape[-1] // layer.stride[0])
    attributes = {"strides": list(layer.stride), "pads": list(layer.padding) * 2}
    return _operator("QLinearConv", inputs, (1, layer.out_channels, side, side), attributes)


def _tensors(coding: _Coding) -> tuple[Tensor, Tensor]:
    return torch.tensor(coding[0]), torch.tensor(coding[1], dtype=torch.uint8)


def _operator(
    name: str, inputs: list[Tensor], shape: tuple[int, ...], attributes: Any = None
) -> Tensor:
    version = 1 if "::" in name else None
    return symbolic(name, inputs, attributes, dtype=torch.uint8, shape=shape, version=version)
