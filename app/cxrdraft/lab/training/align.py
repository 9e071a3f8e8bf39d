"""The contrastive stage: symmetric InfoNCE between a film's patches and its report's sentences.

A sentence is paired with patches drawn from where it belongs: the map of the finding that it
affirms, or else the anatomy that it speaks of. Drafting looks for it in the same places.
"""

import logging
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from cxrdraft.errors import CxrdraftError
from cxrdraft.findings.zones import affirmed, topic_weights
from cxrdraft.inference.encoder.projections import Projection, in_context, patch_projection
from cxrdraft.inference.encoder.sentence_encoder import base_embeddings
from cxrdraft.inference.folder import PATCH, SENTENCE, ModelFolder
from cxrdraft.inference.networks.image import WIDTH, ImageNetwork
from cxrdraft.inference.networks.weights import read_weights
from cxrdraft.lab.training.examples import LabelledFilm
from cxrdraft.lab.training.film_cache import FilmCache
from cxrdraft.lab.training.passes import passes
from cxrdraft.lab.training.recipe import Recipe
from cxrdraft.language import read_sentence, split_sentences

log = logging.getLogger(__name__)

_DRAWS = 12  # patches kept for each sentence
_TEMPERATURE = 0.1
_BY_INPUT = ("layers.0.weight", "layers.0.bias", "layers.1.weight")  # a column for each input
_NO_REPORTS = "Training needs films with reports in both the train and val splits."


@dataclass(frozen=True)
class Pairs:
    """Row i is one sentence of one report; equal texts share a number."""

    patches: Tensor  # rows, _DRAWS, width
    sentences: Tensor  # rows, the base encoder's width
    texts: Tensor  # rows


def check_alignable(
    recipe: Recipe,
    train: Sequence[LabelledFilm],
    val: Sequence[LabelledFilm],
    start: ModelFolder | None,
) -> None:
    """Refuse films without reports, unless `start`'s projections can stand."""
    if not (_reported(train) and _reported(val)) and not _carried_over(recipe, start):
        raise CxrdraftError(_NO_REPORTS)


def align(
    recipe: Recipe,
    network: ImageNetwork,
    cache: FilmCache,
    train: Sequence[LabelledFilm],
    val: Sequence[LabelledFilm],
    start: ModelFolder | None,
) -> tuple[Projection, Projection]:
    """The patch and the sentence projection, from the epoch with the least loss on `val`."""
    torch.manual_seed(recipe.seed)
    settings, old = recipe.alignment, _carried_over(recipe, start)
    pairs, held_out = (_pairs(recipe, network, cache, films) for films in (train, val))
    if pairs is None or held_out is None:
        if old is None:
            raise CxrdraftError(_NO_REPORTS)
        log.info("A split has no reports, so the alignment is that of the starting model.")
        return old
    patch, sentence = old or (
        patch_projection(len(recipe.labels), settings.dimensions),
        Projection(pairs.sentences.shape[1], settings.dimensions),
    )
    both = nn.ModuleList([patch, sentence])
    optimizer = torch.optim.AdamW(both.parameters(), settings.learning_rate, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, settings.epochs)
    order = torch.randperm(len(held_out.texts))

    def loss(of: Pairs, rows: Tensor, draws: Tensor | int) -> Tensor:
        similarity = patch(of.patches[rows, draws].float()) @ sentence(of.sentences[rows]).T
        return info_nce(similarity / _TEMPERATURE, of.texts[rows, None] == of.texts[rows])

    @torch.no_grad()
    def scored() -> tuple[float, dict[str, Tensor]]:
        both.eval()
        total = sum(
            loss(held_out, rows, 0).item() * len(rows) for rows in order.split(settings.batch)
        )
        return total / len(order), deepcopy(both.state_dict())

    best, kept = scored()
    for _ in trange(settings.epochs, desc="aligning", unit="epoch", mininterval=5):
        both.train()
        for rows in torch.randperm(len(pairs.texts)).split(settings.batch):
            optimizer.zero_grad()
            loss(pairs, rows, torch.randint(_DRAWS, rows.shape)).backward()
            optimizer.step()
        schedule.step()
        best, kept = min((best, kept), scored(), key=lambda epoch: epoch[0])
    log.info("val InfoNCE %.3f", best)
    both.load_state_dict(kept)
    return patch, sentence


def info_nce(logits: Tensor, matches: Tensor) -> Tensor:
    """The mean of patch → sentence and sentence → patch; `matches` marks every true pair."""
    both_ways = logits.log_softmax(0) + logits.log_softmax(1)
    return -((both_ways * matches).sum(1) / matches.sum(1)).mean() / 2


def _carried_over(
    recipe: Recipe, start: ModelFolder | None
) -> tuple[Projection, Projection] | None:
    """`start`'s projections, if they are of the recipe's space. A new label adds nothing yet."""
    space = recipe.sentence_encoder, recipe.alignment.dimensions
    if start is None or (start.config.sentence_encoder, start.config.dimensions) != space:
        return None
    patch_weights, sentence_weights = read_weights(start, PATCH), read_weights(start, SENTENCE)
    old = {label: WIDTH + i for i, label in enumerate(start.config.labels)}
    columns = [*range(WIDTH), *(old.get(label, -1) for label in recipe.labels)]
    for name in _BY_INPUT:
        patch_weights[name] = functional.pad(patch_weights[name], (0, 1))[..., columns]
    patch = patch_projection(len(recipe.labels), space[1])
    sentence = Projection(len(sentence_weights[_BY_INPUT[0]]), space[1])
    patch.load_state_dict(patch_weights)
    sentence.load_state_dict(sentence_weights)
    return patch, sentence


def _reported(films: Sequence[LabelledFilm]) -> list[LabelledFilm]:
    return [film for film in films if film.study.sections]


def _pairs(
    recipe: Recipe, network: ImageNetwork, cache: FilmCache, films: Sequence[LabelledFilm]
) -> Pairs | None:
    films = _reported(films)
    films = [films[i] for i in torch.randperm(len(films))[: recipe.alignment.films]]
    outputs = passes(network, cache, films, recipe.encodes_once(recipe.stages[-1]))
    numbers: dict[str, int] = {}
    patches, texts = [], []
    for film, features in zip(films, outputs, strict=True):
        rows = in_context(features.patches, features.logits)[0]
        for section in film.study.sections.values():
            for start, end in split_sentences(section):
                parsed = read_sentence(section[start:end])
                if not parsed.assertions:
                    continue
                if found := [name for name in affirmed(parsed) if name in recipe.findings]:
                    weights = features.maps[0, recipe.labels.index(found[0])].flatten().softmax(0)
                else:
                    weights = torch.tensor(topic_weights(parsed.topics, features.maps.shape[-1]))
                patches.append(rows[weights.multinomial(_DRAWS, replacement=True)].half())
                texts.append(numbers.setdefault(section[start:end].lower(), len(numbers)))
    if not texts:
        return None
    embeddings = base_embeddings(
        recipe.sentence_encoder, list(numbers), str(network.position.device)
    )
    return Pairs(torch.stack(patches), embeddings[texts], torch.tensor(texts))
