"""The image network: patch features, and from them a map and a logit for each label."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrdraft.inference.folder import BackboneSpec, ModelFolder, NetworkConfig
from cxrdraft.inference.networks.backbones import build_backbone
from cxrdraft.inference.networks.weights import load_weights

WIDTH = 256


class Features(NamedTuple):
    """One pass over a batch of B films, on a G by G grid."""

    patches: Tensor  # B, WIDTH, G, G
    pooled: Tensor  # B, the backbone's width
    maps: Tensor  # B, labels, G, G; a softmax over the grid says where the evidence lies
    logits: Tensor  # B, labels


class ImageNetwork(nn.Module):
    """A label's logit is the soft maximum of its map plus a reading of the whole film."""

    def __init__(self, backbone: BackboneSpec, labels: int, pretrained: bool) -> None:
        super().__init__()
        self.backbone = build_backbone(backbone, pretrained)
        self.laterals = nn.ModuleList(
            nn.Sequential(nn.Conv2d(channels, WIDTH, 1, bias=False), nn.BatchNorm2d(WIDTH))
            for channels in self.backbone.channels
        )
        self.position = nn.Parameter(torch.zeros(1, WIDTH, 8, 8))
        self.maps = nn.Conv2d(WIDTH, labels, 1)
        self.pooled_norm = nn.BatchNorm1d(self.backbone.channels[-1], affine=False)
        self.whole = nn.Linear(self.backbone.channels[-1], labels)
        nn.init.zeros_(self.whole.weight)
        nn.init.zeros_(self.whole.bias)

    def forward(self, images: Tensor) -> Features:
        """`images` is B, 1, size, size, from 0 to 1."""
        return self.heads(self.backbone(images))

    def heads(self, stages: list[Tensor]) -> Features:
        """The rest of a pass, from the backbone's output."""
        grid = stages[0].shape[-2:]
        layers = [lateral(stage) for lateral, stage in zip(self.laterals, stages, strict=True)]
        resized = [
            functional.interpolate(layer, grid, mode="bilinear")
            for layer in (*layers, self.position * 4.0)  # torch 2.9 cannot export an int here
        ]
        patches = functional.relu(sum(resized[1:], resized[0]))
        pooled = self.pooled_norm(stages[-1].mean((2, 3)))
        maps = self.maps(patches).float()
        peaks = maps.flatten(2).logsumexp(2) - math.log(grid.numel())
        return Features(patches, pooled, maps, peaks + self.whole(pooled) / 4)


def load_image_network(model: ModelFolder, config: NetworkConfig) -> ImageNetwork:
    """The encoder's or a detector's. A frozen backbone comes from the hub."""
    from_hub = not config.backbone.is_tuned
    network = ImageNetwork(config.backbone, len(config.labels), pretrained=from_hub)
    load_weights(network, model, config.file, from_hub)
    return network
