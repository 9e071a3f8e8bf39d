"""A vector for every sentence of the default recipe's reports, quotable or not.

So they outlast any change to the lexicon. Each is kept under its sentence's hash: the sentences
themselves are Open-i's, and are not ours to ship.
"""

import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from cxrdraft.folders import replacing
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.runtime import prepared
from cxrdraft.inference.runtime.full_install import call_apart
from cxrdraft.language import split_sentences
from cxrdraft.retrieval.arrays import Vectors
from cxrdraft.retrieval.openi import default_reports

FILE = "vectors.safetensors"


def key_of(sentence: str) -> int:
    """64 bits of its SHA-256."""
    return int.from_bytes(hashlib.sha256(sentence.encode()).digest()[:8], signed=True)


def folder_name(space: str) -> str:
    """Vectors belong to one embedding space."""
    return f"vectors-{space}"


def default_sentences() -> list[str]:
    """Each distinct sentence of the default recipe's reports."""
    bodies = (body for sections in default_reports().values() for body in sections.values())
    return sorted({body[start:end] for body in bodies for start, end in split_sentences(body)})


def vectors_folder(model: ModelFolder) -> Path:
    """Where a model's vectors are; they are made if need be."""
    make = partial(write_vectors, model)
    return prepared.find_or_make(folder_name(model.space), model, "Open-i's vectors", make)


def read_vectors(folder: Path) -> dict[int, Vectors]:
    """Unit vectors, by `key_of` their sentences."""
    arrays = load_file(folder / FILE)
    return dict(zip(arrays["keys"].tolist(), arrays["vectors"].astype(np.float32), strict=True))


def write_vectors(model: ModelFolder, out: Path) -> None:
    """Embed every sentence. Half precision is what an index keeps."""
    sentences = sorted(default_sentences(), key=key_of)
    keys = np.array([key_of(sentence) for sentence in sentences], np.int64)
    vectors = embed(model, sentences, "cpu").astype(np.float16)
    with replacing(out, [FILE]) as new:
        (new / FILE).write_bytes(save({"keys": keys, "vectors": vectors}))


def embed(model: ModelFolder, sentences: Sequence[str], device: str) -> Vectors:
    """With torch and the sentence encoder, neither of which enters this process."""
    encode = "cxrdraft.inference.encoder.sentence_encoder:encode_sentences"
    return np.asarray(call_apart(encode, model, sentences, device))
