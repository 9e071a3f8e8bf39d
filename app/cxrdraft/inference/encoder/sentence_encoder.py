"""Sentences → vectors in the patches' space. Only training and index building need this."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cxrdraft.errors import CxrdraftError
from cxrdraft.inference import folder
from cxrdraft.inference.encoder.projections import Projection
from cxrdraft.inference.networks.weights import load_weights


def base_embeddings(name: str, texts: Sequence[str], device: str) -> Tensor:
    """The frozen sentence-transformers model's own vectors."""
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    try:
        base = SentenceTransformer(name, device=device)
    except OSError as error:
        raise CxrdraftError(
            f"The sentence encoder {name} could not be loaded. It is fetched from huggingface.co "
            "once: check the name and the connection."
        ) from error
    return torch.from_numpy(base.encode(list(texts), batch_size=64, show_progress_bar=False))


def encode_sentences(
    model: folder.ModelFolder, texts: Sequence[str], device: str
) -> NDArray[np.float32]:
    """One unit vector for each text."""
    return projected(model, base_embeddings(model.config.sentence_encoder, texts, device))


@torch.inference_mode()
def projected(model: folder.ModelFolder, embeddings: Tensor) -> NDArray[np.float32]:
    """The same, from `base_embeddings`."""
    projection = Projection(embeddings.shape[1], model.config.dimensions)
    load_weights(projection, model, folder.SENTENCE)
    return np.asarray(projection.eval()(embeddings))
