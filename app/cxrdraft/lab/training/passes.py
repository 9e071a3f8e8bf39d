"""The network on films as they are. A frozen backbone sees each once; its output stays on disk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from tqdm import tqdm

from cxrdraft.corpora.corpus import Film
from cxrdraft.inference.networks.image import Features, ImageNetwork
from cxrdraft.lab.training.augment import resized
from cxrdraft.lab.training.examples import LabelledFilm
from cxrdraft.lab.training.film_cache import FilmCache, write_arrays

_BATCH = 8


@dataclass(frozen=True)
class BackboneOutputs:
    """What one backbone gives for each film at one size, in half precision."""

    cache: FilmCache
    size: int
    name: str

    @classmethod
    def of(cls, network: ImageNetwork, cache: FilmCache, size: int) -> Self:
        """Named by the backbone's weights, so that no other's outputs are taken for them."""
        digest = sha256()
        for tensor in network.backbone.state_dict().values():
            digest.update(tensor.cpu().numpy().tobytes())
        return cls(cache, size, f"{digest.hexdigest()[:12]}-{size}")

    @torch.no_grad()
    def encode(self, network: ImageNetwork, films: Sequence[LabelledFilm]) -> None:
        """Run the backbone on the films that it has not yet seen."""
        new = [labelled.film for labelled in films if not self._path(labelled.film).exists()]
        for batch in _batches(new, "encoding"):
            stages = network.backbone.eval()(_images(network, self.cache, batch, self.size))
            for row, film in enumerate(batch):
                arrays = {str(i): stage[row].half().cpu().numpy() for i, stage in enumerate(stages)}
                write_arrays(self._path(film), arrays)

    def read(self, film: Film) -> list[Tensor]:
        """The output of each of the backbone's stages."""
        return [stage for _, stage in sorted(load_file(self._path(film)).items())]

    def _path(self, film: Film) -> Path:
        return self.cache.path(film).with_suffix(f".{self.name}")


@torch.no_grad()
def passes(
    network: ImageNetwork, cache: FilmCache, films: Sequence[LabelledFilm], keep: bool
) -> Iterator[Features]:
    """The output for each film in turn, as a batch of one, on the CPU.

    With `keep`, the backbone's part is read from the disk, or left there for the next time.
    """
    kept = BackboneOutputs.of(network, cache, cache.size) if keep else None
    if kept:
        kept.encode(network, films)
    for batch in _batches([labelled.film for labelled in films], "scoring"):
        if kept:
            stages = stacked([kept.read(film) for film in batch], network.position.device)
            features = network.eval().heads(stages)
        else:
            features = network.eval()(_images(network, cache, batch, cache.size))
        yield from map(Features, *(tensor.cpu().split(1) for tensor in features))


def stacked(films: Sequence[Sequence[Tensor]], device: torch.device) -> list[Tensor]:
    """Each film's tensors → a batch of each."""
    batches = (torch.stack(tensors).to(device).float() for tensors in zip(*films, strict=True))
    return [batch.contiguous(memory_format=torch.channels_last) for batch in batches]


def _batches(films: Sequence[Film], title: str) -> Iterator[Sequence[Film]]:
    for start in tqdm(range(0, len(films), _BATCH), title, unit="batch", mininterval=5, delay=2):
        yield films[start : start + _BATCH]


def _images(network: ImageNetwork, cache: FilmCache, films: Sequence[Film], size: int) -> Tensor:
    pixels = torch.from_numpy(np.stack([cache.read(film).pixels for film in films]))
    return resized(pixels.to(network.position.device)[:, None] / 255, size)
