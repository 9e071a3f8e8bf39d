"""The Open-i bank, put together from installed reports and prepared vectors, without torch."""

import logging
from functools import partial
from pathlib import Path

import numpy as np

from cxrdraft import paths
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.language import LEXICON_VERSION
from cxrdraft.retrieval import openi
from cxrdraft.retrieval.bank import Bank, Manifest
from cxrdraft.retrieval.cached_banks import cached_bank
from cxrdraft.retrieval.collect import collect_sentences
from cxrdraft.retrieval.sentence_vectors import FILE, key_of, read_vectors, vectors_folder

log = logging.getLogger(__name__)


def default_bank(model: ModelFolder) -> Bank:
    """Made in the cache on first use and after any upgrade, which takes seconds."""
    vectors = vectors_folder(model)
    inputs = (paths.shipped(openi.DEFAULT_RECIPE), openi.installed_archive(), vectors / FILE)
    return cached_bank("the default bank", model.space, inputs, partial(_assemble, model, vectors))


def _assemble(model: ModelFolder, folder: Path) -> Bank:
    reports, vectors = openi.default_reports(), read_vectors(folder)
    quotable, counts = collect_sentences("openi", reports)
    entries = [entry for entry in quotable if key_of(entry.text) in vectors]
    if lacking := len(quotable) - len(entries):
        log.warning("Left out %d sentences that %s lacks. Run: cxrdraft prepare", lacking, folder)
    cited = sorted({source.report_id for entry in entries for source in entry.sources})
    manifest = Manifest(
        corpus="openi",
        space=model.space,
        lexicon=LEXICON_VERSION,
        rebuild="cxrdraft index build",
        counts={**counts, "in_pool": len(entries)},
        ids="kept",
    )
    rows = np.array([vectors[key_of(entry.text)] for entry in entries])
    return Bank.of(manifest, entries, rows, {name: reports[name] for name in cited})
