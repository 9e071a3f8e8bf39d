"""A site's bank after an upgrade: made again from its own stored text, into the cache."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from cxrdraft.errors import CxrdraftError
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.runtime import prepared
from cxrdraft.inference.runtime.full_install import has_torch
from cxrdraft.language import LEXICON_VERSION, read_sentence
from cxrdraft.retrieval.arrays import Vectors
from cxrdraft.retrieval.bank import MANIFEST, Bank, Manifest, read_content, read_manifest
from cxrdraft.retrieval.cached_banks import cached_bank
from cxrdraft.retrieval.collect import is_quotable, with_ids
from cxrdraft.retrieval.entries import Entry
from cxrdraft.retrieval.report_ids import are_public, content_id
from cxrdraft.retrieval.sentence_vectors import embed, folder_name, read_vectors, vectors_folder

log = logging.getLogger(__name__)

# The embedding space of each default model that was released, with its dimensions.
RELEASED_SPACES = {"b7cbbf55c705": 128}

_RIDGE = 1e-3


def open_bank(folder: Path, model: ModelFolder, device: str) -> Bank:
    """The bank in `folder` or, if an earlier release, lexicon or model built it, its copy."""
    manifest = read_manifest(folder)
    if manifest.space == model.space:
        outdated = manifest.lexicon != LEXICON_VERSION or manifest.ids is None
    else:
        upgraded = manifest.space in RELEASED_SPACES and model.space == ModelFolder.open().space
        outdated = upgraded or manifest.space in model.adapted_from
    if not outdated:
        return Bank.open(folder, model.space)
    log.warning(
        "The index %s was built for an earlier release, model or lexicon, so a migrated copy "
        "serves. For the sentences that only this lexicon can quote, rebuild it with: %s",
        *(folder, manifest.rebuild),
    )
    migrate = partial(_migrate, folder, manifest, model, device)
    return cached_bank(f"a copy of {folder}", model.space, [folder / MANIFEST], migrate)


def carry_over(vectors: Vectors, space: str, model: ModelFolder) -> Vectors:
    """Vectors of a released space in the model's, by a linear map fitted on Open-i's sentences.

    They only rank sentences that a film supports, so an error costs wording and never a claim.
    """
    old = read_vectors(prepared.SHIPPED / folder_name(space))
    new = read_vectors(vectors_folder(model))
    keys = sorted(old.keys() & new.keys())
    before, after = (np.array([table[key] for key in keys], np.float64) for table in (old, new))
    gram = before.T @ before + _RIDGE * np.eye(before.shape[1])
    moved = vectors @ np.linalg.solve(gram, before.T @ after)
    return np.asarray(moved / np.linalg.norm(moved, axis=1, keepdims=True), np.float32)


def _migrate(folder: Path, manifest: Manifest, model: ModelFolder, device: str) -> Bank:
    dimensions = RELEASED_SPACES.get(manifest.space, model.config.dimensions)
    lines, vectors, reports = read_content(folder, dimensions)
    every = [Entry(line.text, read_sentence(line.text), line.uses, line.sources) for line in lines]
    kept = [row for row, entry in enumerate(every) if is_quotable(entry.text, entry.reading)]
    if not kept:
        raise CxrdraftError(
            f"No sentence of {folder} is quotable now. Rebuild it with: {manifest.rebuild}"
        )
    entries, vectors = [every[row] for row in kept], vectors[kept]
    if manifest.space != model.space:
        sentences = [entry.text for entry in entries]
        vectors = _embedded_anew(sentences, vectors, manifest.space, model, device)
    counts = {**manifest.counts, "in_pool": len(kept), "no_longer_quotable": len(every) - len(kept)}
    ids = manifest.ids or ("kept" if are_public(manifest.corpus, reports) else "hidden")
    if manifest.ids is None and "--hide-ids" in manifest.rebuild.split():
        ids = "hidden"
    elif manifest.ids is None and ids == "hidden":
        hidden = {name: content_id(sections) for name, sections in reports.items()}
        entries, reports = with_ids(entries, reports, hidden)
    now = {"space": model.space, "lexicon": LEXICON_VERSION, "counts": counts, "ids": ids}
    return Bank.of(manifest.model_copy(update=now), entries, vectors, reports)


def _embedded_anew(
    sentences: Sequence[str], vectors: Vectors, space: str, model: ModelFolder, device: str
) -> Vectors:
    if has_torch():
        try:
            return embed(model, sentences, device)
        except CxrdraftError as error:
            log.warning("%s", error)
    log.warning("With no sentence encoder, the index's vectors are carried over by a linear map.")
    return carry_over(vectors, space, model)
