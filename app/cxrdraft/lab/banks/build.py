"""Reports → a bank."""

import logging
import shlex
from collections.abc import Callable
from pathlib import Path

from cxrdraft.errors import CxrdraftError
from cxrdraft.findings.zones import affirmed
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.lab.banks.recipe import hide_ids, load_reports, read_recipe
from cxrdraft.lab.banks.unknown_words import costly_words
from cxrdraft.language import LEXICON_VERSION, mask_identifiers
from cxrdraft.retrieval.bank import Bank, Manifest
from cxrdraft.retrieval.collect import collect_sentences
from cxrdraft.retrieval.pools import Pool, draw_pool

log = logging.getLogger(__name__)


def build_bank(
    source: Path,
    out: Path,
    model: ModelFolder,
    device: str,
    id_key: str | None = None,
    pool: Pool = "original",
    cap: int | None = None,
    on_unknown: Callable[[dict[str, int]], None] | None = None,
) -> Bank:
    """Build into `out` from a recipe or a corpus. With `id_key`, report ids are hidden.

    `on_unknown` is told the unknown words that cost the most sentences. They may be names, so they
    are neither logged nor stored.
    """
    from cxrdraft.inference.encoder.sentence_encoder import encode_sentences

    recipe = read_recipe(source)
    corpus = load_reports(recipe)
    for note in corpus.notes:
        log.info("%s", note)
    if recipe.mask and not id_key:
        log.warning(
            "Drafts will cite report ids as they are. If those are accession numbers or file "
            "names, build with --hide-ids."
        )
    corpus = hide_ids(corpus, id_key) if id_key else corpus
    texts = {study.id: study.sections for study in corpus.studies}
    entries, counts = collect_sentences(corpus.name, texts)
    if on_unknown and (costly := costly_words(texts)):
        on_unknown(costly)
    if not entries:
        raise CxrdraftError(
            f"No quotable sentence in the {counts['reports']} reports of {source} "
            f"(splits: {', '.join(recipe.splits)})."
        )
    entries = [entries[i] for i in draw_pool([affirmed(e.reading) for e in entries], pool, cap=cap)]
    cited = {source.report_id for entry in entries for source in entry.sources}
    shown = mask_identifiers if recipe.mask else str
    reports = {
        study.id: {name: shown(text) for name, text in study.sections.items()}
        for study in sorted(corpus.studies, key=lambda study: study.id)
        if study.id in cited
    }
    vectors = encode_sentences(model, [entry.text for entry in entries], device)
    command = ["cxrdraft", "index", "build", str(source.resolve()), "--out", str(out.resolve())]
    command += ["--pool", pool] * (pool != "original") + ["--cap", str(cap)] * bool(cap)
    manifest = Manifest(
        corpus=corpus.name,
        space=model.space,
        lexicon=LEXICON_VERSION,
        rebuild=shlex.join(command + ["--hide-ids"] * bool(id_key)),
        counts={**counts, "in_pool": len(entries)},
    )
    Bank.of(manifest, entries, vectors, reports).save(out)
    return Bank.open(out, model.space)
