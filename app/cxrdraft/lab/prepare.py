"""Making what a model needs to serve without torch."""

import logging
from pathlib import Path

from cxrdraft import paths
from cxrdraft.folders import write_checksums
from cxrdraft.inference.export import export
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.runtime import graphs, prepared
from cxrdraft.retrieval import sentence_vectors as vectors

log = logging.getLogger(__name__)


def prepare(path: Path | None) -> None:
    """Write a model's graphs and Open-i's vectors into its folder; the shipped one's beside it.

    The shipped model is taken as it lies, so this also follows a change to its weights.
    """
    path = None if path and ModelFolder.open(path).is_fast else path
    if path is None:
        write_checksums(paths.shipped("models/default"))
    model = ModelFolder.open(path)
    write_checksums(model.path)
    out = path / prepared.IN_MODEL if path else prepared.SHIPPED
    for name, network in graphs.networks(model).items():
        graph = out / network.graph_name()
        if path is None or not prepared.is_whole(prepared.SHIPPED / graph.name):
            export(model, name, graph)
            log.info("wrote %s", graph)
    name = vectors.folder_name(model.space)
    wanted = set(map(vectors.key_of, vectors.default_sentences()))
    found = filter(prepared.is_whole, (prepared.SHIPPED / name, out / name))
    if not any(vectors.read_vectors(folder).keys() >= wanted for folder in found):
        vectors.write_vectors(model, out / name)
        log.info("wrote %s", out / name)
