"""The two small networks that put patches and sentences in one space."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cxrdraft.inference.networks.image import WIDTH


class Projection(nn.Module):
    """Features → unit vectors."""

    def __init__(self, width: int, dimensions: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 256),
            nn.GELU(),
            nn.Dropout(0.2),
            nn.Linear(256, dimensions),
        )

    def forward(self, features: Tensor) -> Tensor:
        return functional.normalize(self.layers(features), dim=-1)


def patch_projection(labels: int, dimensions: int) -> Projection:
    """The projection of `in_context`'s output."""
    return Projection(WIDTH + labels, dimensions)


def in_context(patches: Tensor, logits: Tensor) -> Tensor:
    """Each patch's features beside the logits of its whole film: B, patches, width."""
    rows = patches.flatten(2).transpose(1, 2)
    return torch.cat([rows, (logits / 2)[:, None].expand(-1, rows.shape[1], -1)], dim=2)
