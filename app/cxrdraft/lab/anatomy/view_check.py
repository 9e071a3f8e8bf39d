"""Train the view check further: on chests, laterals and other pictures, each in every pose."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cxrdraft.inference.exam.view_check import KINDS, SIZE
from cxrdraft.inference.networks.view_check import ViewCheckNetwork
from cxrdraft.inference.preprocess import prepare
from cxrdraft.lab.anatomy.fitting import draw, fit
from cxrdraft.lab.anatomy.negatives import make_negative
from cxrdraft.lab.anatomy.pictures import ADULT, CHILD, OTHER, SIDE, Squares
from cxrdraft.lab.anatomy.variation import Variation

# Each pool's kind, and its pictures in a batch.
_POOLS = {
    "frontals": ("frontal", 24),
    ADULT: ("frontal", 8),
    CHILD: ("frontal", 6),
    "laterals": ("lateral", 5),
    OTHER: ("other", 13),
    "made up": ("other", 8),
}
_STORED = 80  # pixels a side: more would alias when cropped to SIZE
_WIDEST = 1.55  # fields, in widths of the film
_REACH = 2  # median distances; a high quantile would follow the films that are mislabelled


def train_view_check(
    network: ViewCheckNetwork, pictures: Mapping[str, Squares], seed: int, steps: int, rate: float
) -> ViewCheckNetwork:
    """`pictures` has "frontals", and any of "laterals" and the contents of a table of pictures."""
    random = torch.Generator().manual_seed(seed)
    pictures = {**pictures, "made up": _made_up(pictures["frontals"], min(steps, 4000), seed)}
    pools = {name: _reduced(squares) for name, squares in pictures.items() if len(squares)}
    names = [name for name in pools for _ in range(_POOLS[name][1])]
    kinds = torch.tensor([KINDS.index(_POOLS[name][0]) for name in names])
    children = torch.tensor([name == CHILD for name in names])

    def loss() -> Tensor:
        images = torch.cat([draw(pool, _POOLS[name][1], random) for name, pool in pools.items()])
        images = Variation(len(images), SIZE, _WIDEST, random).of_pictures(images)
        return _loss(network, images, kinds, children, random)

    fit(network, loss, steps, rate, "view check")
    _fit_distance(network, pools["frontals"], random)
    return network


def _made_up(frontals: Squares, count: int, seed: int) -> Squares:
    random = np.random.default_rng(seed)
    films = (frontals[i] / np.float32(255) for i in random.integers(len(frontals), size=count))
    return np.array([prepare(make_negative(film, random), SIDE).pixels for film in films])


def _reduced(squares: Squares) -> Tensor:
    images = torch.from_numpy(squares[:, None])
    return functional.interpolate(images, _STORED, mode="bilinear", antialias=True)


def _loss(
    network: ViewCheckNetwork,
    images: Tensor,
    kinds: Tensor,
    children: Tensor,
    random: torch.Generator,
) -> Tensor:
    """Most pictures stay upright positives, on which the final verdict is always taken."""
    chance = torch.rand(4, len(images), generator=random)
    posed, mirrored = chance[0] < 0.4, chance[1] < 0.5
    negative, turns = posed & (chance[2] < 0.5), posed * (chance[3] * 4).long()
    images = torch.where(mirrored.view(-1, 1, 1, 1), images.flip(3), images)
    images = torch.where(negative.view(-1, 1, 1, 1), 1 - images, images)
    for turn in (1, 2, 3):
        images[turns == turn] = images[turns == turn].rot90(turn, (2, 3))
    seen = network(images)
    frontal, chest = kinds == KINDS.index("frontal"), kinds != KINDS.index("other")
    upright = frontal & (turns == 0) & ~negative
    binary = functional.binary_cross_entropy_with_logits
    losses = (
        2 * functional.cross_entropy(seen.kind, kinds, reduction="none", label_smoothing=0.005)
        + chest * functional.cross_entropy(seen.turns, turns, reduction="none")
        + chest * binary(seen.negative, negative.float(), reduction="none")
        + 2 * upright * binary(seen.mirrored, mirrored.float(), reduction="none")
        + upright * binary(seen.child, children.float(), reduction="none")
    )
    return losses.mean()


@torch.no_grad()
def _fit_distance(network: ViewCheckNetwork, frontals: Tensor, random: torch.Generator) -> None:
    """Record where the features of upright frontals lie, however they are varied."""
    batches = (draw(frontals, 128, random) for _ in range(min(32, len(frontals))))
    varied = (Variation(128, SIZE, _WIDEST, random).of_pictures(batch) for batch in batches)
    features = torch.cat([network(batch).features for batch in varied])
    variances, axes = torch.linalg.eigh(features.T.cov())
    network.centre = features.mean(0)
    network.whitening = axes / (variances + 1e-3 * variances.mean()).sqrt()
    network.reach = _REACH * network.distance(features).median()
