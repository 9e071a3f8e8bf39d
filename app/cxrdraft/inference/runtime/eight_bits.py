"""Weights in bytes, made from the stored floats as a graph is opened. No films are needed for it.

A linear layer's input is scaled anew on each pass. A ResNet's activations get fixed ranges, one
for each channel, from the means and spreads that its batch normalisation learnt.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Weights = dict[str, NDArray[Any]]

RESNET = "image.backbone.net."
BRANCH_STEP = 1.5  # of a stage's step: what is added to its activations may be negative too

_LEVELS, _SCALES = ":levels", ":scales"
_LARGEST = 126  # 128, less the rounding of two weights
_SPREADS = 8  # standard deviations above its mean, at which an activation is cut off
_EPSILON = 1e-5  # of torch's batch normalisation


def linear_parts(name: str, matrix: NDArray[np.floating]) -> Weights:
    """The levels, and a scale for each output, under the names that a graph knows them by."""
    rows = matrix.astype(np.float32)
    scales = _scales(rows)
    levels = np.rint(rows / scales[:, None]).astype(np.int8)
    return {name + _LEVELS: np.ascontiguousarray(levels.T), name + _SCALES: scales}


def matrix_of(name: str) -> str | None:
    """The weight whose levels have this name, if any do."""
    return name.removesuffix(_LEVELS) if name.endswith(_LEVELS) else None


def resnet_parts(weights: Mapping[str, NDArray[Any]]) -> Weights:
    """For a ResNet of basic blocks: each stage's `step`, which is what one level of each channel
    is worth, and each convolution's `levels`, `scales` and `offsets`.
    """
    net = {name.removeprefix(RESNET): array for name, array in weights.items()}
    parts: Weights = {}
    before = None
    for stage in ("layer1", "layer2", "layer3", "layer4"):
        blocks = [f"{stage}.{n}" for n in range(len(net)) if f"{stage}.{n}.bn2.bias" in net]
        shortcut = f"{stage}.0.downsample"
        first = "bn1" if before is None else f"{shortcut}.1"
        step = parts[f"{stage}.step"] = _step(net, first, *(f"{block}.bn2" for block in blocks))
        if before is None:
            before = step
        else:
            parts |= _convolution(net, f"{shortcut}.0", first, before, step)
        for block in blocks:
            inner = _step(net, f"{block}.bn1")
            parts |= _convolution(net, f"{block}.conv1", f"{block}.bn1", before, inner)
            parts |= _convolution(net, f"{block}.conv2", f"{block}.bn2", inner, step)
            before = step
    return {RESNET + name: array for name, array in parts.items()}


def _step(net: Weights, *added: str) -> Floats:
    """One that suits the output of a normalisation, and its sum with each of the next ones."""
    mean = variance = top = np.zeros(1, np.float32)
    for norm in added:
        mean, variance = mean.clip(0) + net[f"{norm}.bias"], variance + net[f"{norm}.weight"] ** 2
        top = np.maximum(top, mean + _SPREADS * np.sqrt(variance))
    return np.asarray(top.clip(1e-3) / 255, np.float32)


def _convolution(net: Weights, name: str, norm: str, before: Floats, after: Floats) -> Weights:
    """With its normalisation folded in, from the steps of its input to those of its output."""
    gain = net[f"{norm}.weight"] / np.sqrt(net[f"{norm}.running_var"] + _EPSILON)
    bias = (net[f"{norm}.bias"] - net[f"{norm}.running_mean"] * gain) / after
    kernels = net[f"{name}.weight"] * before[:, None, None] * (gain / after)[:, None, None, None]
    scales = _scales(kernels)
    # Each weight makes up for the rounding of the one before it. Neighbouring pixels of a
    # radiograph are alike, so the errors cancel, which makes them three times smaller.
    sums = np.rint((kernels.reshape(len(kernels), -1) / scales[:, None]).cumsum(1))
    return {
        f"{name}.levels": np.diff(sums, prepend=np.float32(0))
        .astype(np.int8)
        .reshape(kernels.shape),
        f"{name}.scales": scales,
        f"{name}.offsets": np.rint(bias / scales).clip(-(2**30), 2**30).astype(np.int32),
    }


def _scales(weights: NDArray[np.floating]) -> Floats:
    """For each output. A CPU without VNNI adds the products of two neighbouring inputs in 16 bits,
    so not only each weight but also the sum of each such pair must fit in a byte.
    """
    even, odd = weights[:, :-1:2], weights[:, 1::2]
    sizes = (abs(some).reshape(len(weights), -1).max(1) for some in (weights, even + odd))
    return np.asarray(np.maximum(*sizes).clip(1e-9) / _LARGEST, np.float32)
