"""Three ways to score every sentence of a pool for every film, with no gate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from cxrdraft.evaluation.films import Case
from cxrdraft.inference.encoder.projections import Projection
from cxrdraft.inference.encoder.sentence_encoder import base_embeddings, projected
from cxrdraft.lab.studies.setting import Setting
from cxrdraft.lab.training.align import info_nce
from cxrdraft.language import ParsedSentence, read_sentence, split_sentences
from cxrdraft.retrieval.index import Vectors
from cxrdraft.retrieval.search import places_of

_EPOCHS, _BATCH, _WIDTH, _TEMPERATURE = 40, 256, 128, 0.1


@dataclass(frozen=True)
class Sentences:
    """Every distinct sentence of the train reports, quotable or not."""

    texts: Sequence[str]
    readings: Sequence[ParsedSentence]


def train_sentences(setting: Setting) -> Sentences:
    """Spellings that differ only in case count once."""
    sections = (text for case in setting.train for text in case.study.sections.values())
    found = {text[a:b].lower(): text[a:b] for text in sections for a, b in split_sentences(text)}
    texts = sorted(found.values())
    return Sentences(texts, [read_sentence(text) for text in texts])


def score_all(setting: Setting, sentences: Sentences) -> dict[str, Vectors]:
    """Films by sentences, for each retriever. A sentence that one may not return has -inf."""
    model, device = setting.drafter.model, setting.drafter.devices["model"]
    reports = [" ".join(case.study.sections.values()) for case in setting.train]
    embedded = base_embeddings(model.config.sentence_encoder, [*reports, *sentences.texts], device)
    of_reports, of_sentences = embedded[: len(reports)], embedded[len(reports) :]
    whole = _global(setting, of_reports, of_sentences)
    prior = np.array(["prior study" in reading.objections for reading in sentences.readings])
    return {
        "patch": _by_patch(setting, sentences, projected(model, of_sentences)),
        "global": whole,
        "global_no_priors": np.where(prior, -np.inf, whole).astype(np.float32),
    }


def _by_patch(setting: Setting, sentences: Sentences, vectors: Vectors) -> Vectors:
    """Ours: each sentence against the patches where it belongs."""
    numbers: dict[ParsedSentence, int] = {}
    kinds = [numbers.setdefault(reading, len(numbers)) for reading in sentences.readings]
    queries = (np.array([p.query for p in places_of(numbers, seen)]) for seen in setting.evidence)
    return np.array([np.einsum("sd,sd->s", query[kinds], vectors) for query in queries])


def _global(setting: Setting, reports: torch.Tensor, sentences: torch.Tensor) -> Vectors:
    """As CXR-RePaiR: trained on whole films and whole reports, and then asked for sentences."""
    films = _features(setting.train)
    torch.manual_seed(0)
    image, text = Projection(films.shape[1], _WIDTH), Projection(reports.shape[1], _WIDTH)
    optimizer = torch.optim.AdamW([*image.parameters(), *text.parameters()], 1e-3, weight_decay=0.1)
    for _ in range(_EPOCHS):
        for rows in torch.randperm(len(films)).split(_BATCH):
            optimizer.zero_grad()
            logits = image(films[rows]) @ text(reports[rows]).T / _TEMPERATURE
            info_nce(logits, torch.eye(len(rows), dtype=torch.bool)).backward()
            optimizer.step()
    with torch.no_grad():
        pool = text.eval()(sentences)
        return np.asarray(image.eval()(_features(setting.cases)) @ pool.T)


def _features(cases: Sequence[Case]) -> torch.Tensor:
    return torch.tensor(np.array([case.encodings[0].embedding for case in cases]))
