"""The image network with what only training needs, and its loss on a batch."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.networks.backbones import freeze
from cxrdraft.inference.networks.image import Features, ImageNetwork
from cxrdraft.inference.networks.weights import read_weights
from cxrdraft.lab.training.examples import LabelledFilm
from cxrdraft.lab.training.losses import label_loss, place_loss
from cxrdraft.lab.training.passes import stacked
from cxrdraft.lab.training.recipe import Recipe, TrainingStage
from cxrdraft.lab.training.stream import Shown

_PLACE_WEIGHT = 0.5
_EXTRA_LABEL_WEIGHT = 0.5
_AGE_WEIGHT = 3.0
_CONFIRMED_WEIGHT = 1.5
_OFFSET_GAIN = 20  # so that an offset can move by whole logits at the network's learning rate
_HEADS = ("maps.weight", "maps.bias", "whole.weight", "whole.bias")  # a row for each label


class Learner(nn.Module):
    """The network, and per source a correction that absorbs its prevalence and labelling bias.

    Without it the network would learn to tell corpora and resolutions apart. The first source
    has no correction: the network itself speaks for that one. Radiologists who read the film
    find more than reports mention, so their labels have an offset too.
    """

    priors: Tensor

    def __init__(
        self, recipe: Recipe, films: Sequence[LabelledFilm], start: ModelFolder | None
    ) -> None:
        super().__init__()
        self.recipe, self._encoded = recipe, False
        by_source = defaultdict(list)
        for film in films:
            by_source[film.source].append(film.targets)
        self.sources = list(by_source)
        priors = torch.stack([_prior(np.stack(targets)) for targets in by_source.values()])
        old = recipe.continues(start.config) if start else None
        backbone = old.backbone if old else recipe.backbone
        self.network = ImageNetwork(backbone, len(recipe.labels), not (old and backbone.is_tuned))
        freeze(self.network.backbone, recipe.backbone.frozen)
        self.network.whole.bias.data = priors[0] * 4
        if start and old:
            _take_weights(self.network, recipe.labels, read_weights(start, old.file), old.labels)
        known = torch.tensor(np.array([~np.isnan(rows).all(0) for rows in by_source.values()]))
        self.register_buffer("priors", (priors - priors[0]) * known)
        self.offsets = nn.Parameter(torch.zeros_like(priors))
        self.confirmed_offsets = nn.Parameter(torch.zeros(len(recipe.labels)))
        self.source_bias = nn.Parameter(torch.zeros(len(priors), *self.network.whole.weight.shape))

    def begin(self, stage: TrainingStage) -> None:
        """Let learn what the stage lets learn. A frozen layer keeps its statistics too."""
        frozen = self.recipe.frozen_in(stage)
        freeze(self.network.backbone, frozen)
        self.network.laterals.requires_grad_(not stage.heads_only)
        self.network.position.requires_grad = not stage.heads_only
        self.train(not (stage.fixed_statistics or stage.heads_only))
        self._encoded = self.recipe.encodes_once(stage)
        for name, module in self.network.backbone.net.named_modules():
            if f"{name}.".startswith(frozen):
                module.eval()

    def forward(self, batch: Sequence[Shown]) -> Tensor:
        device = self.offsets.device
        inputs = stacked([shown.inputs for shown in batch], device)
        with torch.autocast(device.type, torch.bfloat16, self.recipe.bfloat16):
            outputs = self.network.heads(inputs) if self._encoded else self.network(*inputs)
        features = Features(*(output.float() for output in outputs))
        targets = torch.stack([shown.targets for shown in batch]).to(device)
        confirmed = torch.stack([shown.confirmed for shown in batch]).to(device)
        logits = (
            self._corrected(features, batch) + confirmed * self.confirmed_offsets * _OFFSET_GAIN
        )
        weights = self._label_weights().to(device) * torch.where(confirmed, _CONFIRMED_WEIGHT, 1)
        whether = label_loss(logits, targets, weights)
        return whether + _PLACE_WEIGHT * place_loss(features.maps, batch)

    def _corrected(self, features: Features, batch: Sequence[Shown]) -> Tensor:
        source = torch.tensor([self.sources.index(shown.source) for shown in batch])
        source = source.to(features.logits.device)
        # Not an einsum: on CUDA its gradient is a kernel that Triton would have to compile.
        bias = (self.source_bias[source] * features.pooled[:, None]).sum(2) / 8
        correction = bias + self.priors[source] + self.offsets[source] * _OFFSET_GAIN
        return features.logits + correction * (source > 0)[:, None]

    def _label_weights(self) -> Tensor:
        special = dict.fromkeys(self.recipe.extra_labels, _EXTRA_LABEL_WEIGHT)
        special["older"] = _AGE_WEIGHT
        return torch.tensor([special.get(label, 1.0) for label in self.recipe.labels])


def _take_weights(
    network: ImageNetwork, labels: Sequence[str], weights: dict[str, Tensor], old: Sequence[str]
) -> None:
    """Copy the weights of a network with `old` labels. A label that it lacks keeps its new head."""
    new = network.state_dict()
    for name in _HEADS:
        rows = dict(zip(labels, new[name], strict=True))
        rows |= zip(old, weights[name].float(), strict=True)
        weights[name] = torch.stack([rows[label] for label in labels])
    network.load_state_dict(new | weights)


def _prior(targets: NDArray[np.float32]) -> Tensor:
    known = torch.from_numpy(targets)
    return ((known.nansum(0) + 1) / ((~known.isnan()).sum(0) + 2)).logit()
