"""A model's networks as ONNX graphs, with which a CPU serves without torch.

A graph holds no weights. It takes them from the model's safetensors when it is opened, so one
graph serves every model of its architecture.
"""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from cxrdraft.errors import CxrdraftError
from cxrdraft.folders import digest
from cxrdraft.inference import folder
from cxrdraft.inference.runtime import eight_bits, prepared
from cxrdraft.inference.runtime.full_install import call_apart

ENCODER, VIEW_CHECK, SEGMENTER = "encoder", "view-check", "segmenter"
OWN_VIEW_CHECK = "own-view-check"
GRAPH, WEIGHT_NAMES = "graph.onnx", "weights.names"
# The digest of the file that a model folder holds unless its site trained a view check.
_FIRST_VIEW_CHECK = "e4b87bef2a6b"


@dataclass(frozen=True)
class Network:
    """`files` fill the torch module's attributes of those names.

    `architecture` is whatever shapes the forward pass beside the tensors' names and shapes. Raise
    `revision` when the pass changes and they do not.
    """

    name: str
    files: Mapping[str, Path]
    architecture: object = None
    revision: int = 1
    in_eight_bits: Literal["linear layers", "resnet"] | None = None

    def weights(self) -> dict[str, NDArray[Any]]:
        """By their names in the torch module."""
        return self._of_each(lambda file, name: file.get_tensor(name))

    def graph_name(self) -> str:
        """The same for all networks that one graph serves."""
        shapes = self._of_each(lambda file, name: file.get_slice(name).get_shape())
        described = json.dumps([self.revision, self.architecture, shapes], sort_keys=True)
        return f"{self.name}-{hashlib.sha256(described.encode()).hexdigest()[:12]}"

    def _of_each(self, read: Callable[[Any, str], Any]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for attribute, path in self.files.items():
            try:
                with safe_open(path, "numpy") as file:
                    found |= {
                        f"{attribute}.{name}": read(file, name) for name in file.offset_keys()
                    }
            except SafetensorError as error:
                raise CxrdraftError(f"{path} is damaged. Restore the model.") from error
        return found


def networks(model: folder.ModelFolder) -> dict[str, Network]:
    """All that a CPU runs. `torch_modules.py` has the torch module of each."""
    every = (
        Network(
            ENCODER,
            {"image": model.path / folder.IMAGE, "projection": model.path / folder.PATCH},
            _architecture(model.config),
            in_eight_bits="resnet" if model.config.eight_bits else None,
        ),
        Network(VIEW_CHECK, {"network": model.anatomy / folder.VIEW_CHECK}),
        Network(SEGMENTER, {"network": model.anatomy / folder.SEGMENTER}),
    )
    named = {network.name: network for network in every}
    for detector in model.config.detectors:
        files, architecture = {"image": model.path / detector.file}, _architecture(detector)
        named[name_of(detector)] = Network("detector", files, architecture, 2, "linear layers")
    if digest([model.path / folder.SCREEN]) != _FIRST_VIEW_CHECK:
        named[OWN_VIEW_CHECK] = Network(VIEW_CHECK, {"network": model.path / folder.SCREEN})
    return named


def name_of(detector: folder.DetectorConfig) -> str:
    """Its name among `networks`."""
    return f"detector-{detector.name}"


def _architecture(config: folder.NetworkConfig) -> object:
    shaping = {"backbone", "size", "dimensions", "preprocessing", "eight_bits"}
    described = config.model_dump(mode="json", include=shaping, exclude_defaults=True)
    return [described, len(config.labels)]


def open_session(model: folder.ModelFolder, name: str) -> onnxruntime.InferenceSession:
    """A session of one thread on the CPU, which several threads may run at once."""
    return open_sessions(model, name, [1])[0]


def open_sessions(
    model: folder.ModelFolder, name: str, threads: Sequence[int]
) -> list[onnxruntime.InferenceSession]:
    """A session for each number of threads."""
    network = networks(model)[name]
    export = partial(call_apart, "cxrdraft.inference.export:export", model, name)
    graph = prepared.find_or_make(network.graph_name(), model, f"the {name}'s graph", export)
    names, weights = (graph / WEIGHT_NAMES).read_text("utf-8").split(), network.weights()
    for matrix in filter(None, map(eight_bits.matrix_of, names)):
        weights |= eight_bits.linear_parts(matrix, weights[matrix])
    if network.in_eight_bits == "resnet":
        weights |= eight_bits.resnet_parts(weights)
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(_widened(weights[name])) for name in names]
    sessions = []
    for count in threads:
        options = onnxruntime.SessionOptions()
        options.add_external_initializers(names, values)
        options.intra_op_num_threads = count
        # Between passes, spinning workers would take the cores from decoding and composing.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = onnxruntime.InferenceSession(graph / GRAPH, options, ["CPUExecutionProvider"])
        session.lent_weights = values  # ONNX Runtime may go on reading them where they lie
        sessions.append(session)
    return sessions


def _widened(array: NDArray[Any]) -> NDArray[Any]:
    return array.astype(np.float32) if array.dtype == np.float16 else array
