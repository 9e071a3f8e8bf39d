"""Reports → a bank."""

import logging
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from cxrdraft.errors import CxrdraftError
from cxrdraft.findings.zones import affirmed
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.lab.banks.recipe import load_reports, read_recipe
from cxrdraft.lab.banks.unknown_words import costly_words
from cxrdraft.language import LEXICON_VERSION, mask_identifiers
from cxrdraft.retrieval.bank import Bank, Manifest
from cxrdraft.retrieval.collect import collect_sentences, with_ids
from cxrdraft.retrieval.pools import Pool, draw_pool
from cxrdraft.retrieval.report_ids import SIGNED, are_public, content_id, keyed_id

log = logging.getLogger(__name__)


def build_bank(
    source: Path,
    out: Path,
    model: ModelFolder,
    device: str,
    *,
    id_key: str | None = None,
    keep_ids: bool = False,
    signed: Sequence[Mapping[str, str]] = (),
    pool: Pool = "original",
    cap: int | None = None,
    on_unknown: Callable[[dict[str, int]], None] | None = None,
) -> Bank:
    """Build into `out` from a recipe or a corpus, and the sections of a site's `signed` reports.

    Report ids are hidden, under `id_key` if one is given, unless they are public or `keep_ids`.
    `on_unknown` is told the unknown words that cost the most sentences. They may be names, so they
    are neither logged nor stored.
    """
    from cxrdraft.inference.encoder.sentence_encoder import encode_sentences

    recipe = read_recipe(source)
    corpus = load_reports(recipe)
    for note in corpus.notes:
        log.info("%s", note)
    theirs = {study.id: study.sections for study in corpus.studies}
    own = {f"{SIGNED} {number:09}": sections for number, sections in enumerate(signed)}
    texts = theirs | own
    entries, counts = collect_sentences(corpus.name, texts, own)
    if on_unknown and (costly := costly_words(texts)):
        on_unknown(costly)
    if not entries:
        raise CxrdraftError(
            f"No quotable sentence in the {counts['reports']} reports of {source} "
            f"(splits: {', '.join(recipe.splits)})."
        )
    entries = [entries[i] for i in draw_pool([affirmed(e.reading) for e in entries], pool, cap=cap)]
    keeps = not id_key and (keep_ids or are_public(corpus.name, theirs))
    shown, ids = {}, {}
    for name in {source.report_id for entry in entries for source in entry.sources}:
        mask = mask_identifiers if recipe.mask or name in own else str
        shown[name] = {section: mask(text) for section, text in texts[name].items()}
        if name in own or not (keeps or id_key):
            ids[name] = content_id(shown[name])
        else:
            ids[name] = keyed_id(name, id_key) if id_key else name
    entries, reports = with_ids(entries, shown, ids)
    command = ["cxrdraft", "index", "build", str(source.resolve()), "--out", str(out.resolve())]
    command += ["--pool", pool] * (pool != "original") + ["--cap", str(cap)] * bool(cap)
    flags = {"--hide-ids": id_key, "--keep-ids": keep_ids, "--signed": signed}
    manifest = Manifest(
        corpus=corpus.name,
        space=model.space,
        lexicon=LEXICON_VERSION,
        rebuild=shlex.join(command + [flag for flag, given in flags.items() if given]),
        counts={**counts, "in_pool": len(entries)} | ({"signed_reports": len(own)} if own else {}),
        ids="kept" if keeps else "hidden",
    )
    vectors = encode_sentences(model, [entry.text for entry in entries], device)
    Bank.of(manifest, entries, vectors, reports).save(out)
    return Bank.open(out, model.space)
