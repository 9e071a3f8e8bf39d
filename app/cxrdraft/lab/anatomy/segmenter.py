"""Train the segmenter on a few drawn masks, then also on its own outlines of many other films."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from cxrdraft.inference.exam.anatomy import SIZE
from cxrdraft.inference.networks.segmenter import SegmenterNetwork
from cxrdraft.lab.anatomy.fitting import draw, fit
from cxrdraft.lab.anatomy.pictures import SIDE, Squares
from cxrdraft.lab.anatomy.variation import Variation

_WIDEST = 2.2  # fields, in widths of the film
_TRUSTED = 0.7  # of the films without masks: those whose outlines agree best with their mirror's


def train_segmenter(
    drawn: Squares, masks: NDArray[np.uint8], films: Squares, seed: int, steps: int
) -> SegmenterNetwork:
    """`drawn` pictures have `masks`, and `films` none."""
    random = torch.Generator().manual_seed(seed)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = SegmenterNetwork()
    known = torch.from_numpy(np.concatenate([drawn[:, None], masks], 1))
    hearts = known[known[:, 2].amax((1, 2)) > 0]

    def loss(*pools: tuple[Tensor, int]) -> Tensor:
        batch = torch.cat([draw(pool, count, random) for pool, count in pools])
        return _loss(network, batch, random)

    fit(network, lambda: loss((known, 12), (hearts, 4)), steps * 2 // 5, 6e-3, "masks")
    own = _outlined(network, torch.from_numpy(films[:, None]))
    fit(network, lambda: loss((known, 6), (hearts, 3), (own, 7)), steps * 3 // 5, 4e-3, "films")
    return network


@torch.no_grad()
def _outlined(network: SegmenterNetwork, films: Tensor) -> Tensor:
    """Films with the network's masks as further channels."""
    outlined, agreement = [], []
    for batch in films.split(64):
        small = functional.interpolate(batch / 255, SIZE, mode="bilinear")
        plain, mirror = network(small)[0].sigmoid(), network(small.flip(3))[0].sigmoid().flip(3)
        masks = functional.interpolate((plain + mirror) / 2, SIDE, mode="bilinear") > 0.5
        outlined.append(torch.cat([batch, masks.byte() * 255], 1))
        agreement.append(_dice(plain, mirror).sum(1))
    best = torch.cat(agreement).argsort(descending=True)[: round(_TRUSTED * len(films))]
    return torch.cat(outlined)[best]


def _loss(network: SegmenterNetwork, batch: Tensor, random: torch.Generator) -> Tensor:
    mirrored = torch.rand(len(batch), 1, 1, 1, generator=random) < 0.3
    batch = torch.where(mirrored, batch.flip(3), batch)
    variation = Variation(len(batch), SIZE, _WIDEST, random)
    logits, box = network(variation.of_pictures(batch[:, :1]))
    truth = functional.avg_pool2d(variation.of_masks(batch[:, 1:]), 2)
    is_drawn = batch[:, 1:].amax((2, 3)) > 0.5
    wrong = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
    of_masks = (2 * wrong.mean((2, 3)) + 1 - _dice(logits.sigmoid(), truth)) * is_drawn
    of_box = (box - _box(batch[:, 1], variation.affine)).abs().sum(1) * is_drawn[:, 0]
    return torch.mean(of_masks.sum(1) + of_box)


def _dice(one: Tensor, other: Tensor) -> Tensor:
    return (2 * (one * other).sum((2, 3)) + 1) / ((one**2 + other**2).sum((2, 3)) + 1)


def _box(lungs: Tensor, affine: Tensor) -> Tensor:
    """The lungs' bounds in fractions of the varied picture, with what it cuts off."""
    line = (torch.arange(0, SIDE, 2) + 1) / SIDE * 2 - 1
    points = torch.cartesian_prod(line, line).flip(1).T
    moved = affine[:, :, :2].inverse() @ (points - affine[:, :, 2:]) / 2 + 0.5
    outside = functional.avg_pool2d(lungs, 2).flatten(1)[:, None] < 0.3
    low, high = moved.masked_fill(outside, 2).amin(2), moved.masked_fill(outside, -1).amax(2)
    return torch.cat([low, high], 1)
