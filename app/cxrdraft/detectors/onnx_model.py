"""A classifier in an ONNX file: one film in, one score for each name out."""

import logging

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from scipy.special import expit

from cxrdraft.detectors.file import DetectorFile, Input
from cxrdraft.detectors.interface import Output, Study, UnavailableError
from cxrdraft.detectors.picture import Picture, Pixels, resized
from cxrdraft.errors import CxrdraftError
from cxrdraft.findings.outside.answers import Score
from cxrdraft.inference.runtime.devices import cpu_threads

log = logging.getLogger(__name__)

_CUDA = "CUDAExecutionProvider"
_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(uint8)": np.uint8}


class OnnxModel:
    """The graph gives the layout, the channels and, unless that is open, the size."""

    def __init__(self, file: DetectorFile, wanted: Input, device: str) -> None:
        self._file, self._wanted = file, wanted
        self._session = _open(file, device)
        (first, *others) = self._session.get_inputs()
        shape = [side if isinstance(side, int) else None for side in first.shape]
        if others or len(shape) != 4 or first.type not in _TYPES or {1, 3}.isdisjoint(shape[1::2]):
            raise CxrdraftError(f"{file.onnx} must take one input: pictures of 1 or 3 channels.")
        self._name, self._type, self._channels_first = first.name, first.type, shape[1] in (1, 3)
        channels, rows, columns = shape[1:] if self._channels_first else (shape[3], *shape[1:3])
        rows, columns = rows or wanted.size, columns or wanted.size
        if not (channels and rows and columns) or wanted.size not in (None, rows):
            raise CxrdraftError(f"{file.name}: give an input.size that {file.onnx} takes.")
        self._shape = rows, columns, channels
        try:
            self._scores(np.linspace(0, 1, rows * columns, dtype=np.float32).reshape(rows, columns))
        except UnavailableError as error:
            raise CxrdraftError(str(error)) from None

    def detect(self, study: Study) -> Output:
        """Each frontal by itself."""
        scores = []
        for view in study.exam.views:
            picture = Picture.of(view, study.files[view.image], 2 * max(self._shape))
            pairs = zip(self._file.outputs, self._scores(picture.pixels), strict=True)
            scores += [Score(name, score, image=view.image) for name, score in pairs if name]
        return Output(scores)

    def _scores(self, pixels: Pixels) -> list[float]:
        name, count = self._file.name, len(self._file.outputs)
        try:
            output = self._session.run(None, {self._name: self._tensor(pixels)})[0]
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise UnavailableError(f"{name} failed: {' '.join(str(error).split())[:200]}") from None
        scores = np.asarray(output, float).ravel()
        scores = expit(scores) if self._file.logits else scores
        if len(scores) != count:
            raise UnavailableError(
                f"{name} gives {len(scores)} scores, and its file names {count}."
            )
        if not ((scores >= 0) & (scores <= 1)).all():
            raise UnavailableError(f"{name} gives scores beyond 0 to 1. Are they `logits`?")
        return [float(score) for score in scores]

    def _tensor(self, pixels: Pixels) -> NDArray[np.generic]:
        wanted, (black, white) = self._wanted, self._wanted.range
        greys = black + (white - black) * resized(_fitted(pixels, wanted.fit), self._shape)
        values = (greys[..., None] - np.array(wanted.mean)) / np.array(wanted.std)
        values = np.broadcast_to(values, self._shape)
        values = np.rint(values) if self._type == "tensor(uint8)" else values
        laid_out = values.transpose(2, 0, 1) if self._channels_first else values
        return np.ascontiguousarray(laid_out[None], _TYPES[self._type])


def _fitted(pixels: Pixels, fit: str) -> Pixels:
    if fit == "pad":
        spare = [max(pixels.shape) - length for length in pixels.shape]
        return np.pad(pixels, [(each // 2, each - each // 2) for each in spare])
    if fit == "crop":
        side = min(pixels.shape)
        top, left = (length // 2 - side // 2 for length in pixels.shape)
        return np.ascontiguousarray(pixels[top : top + side, left : left + side])
    return pixels


def _open(file: DetectorFile, device: str) -> onnxruntime.InferenceSession:
    providers: list[object] = ["CPUExecutionProvider"]
    if device != "cpu" and _CUDA in onnxruntime.get_available_providers():
        providers.insert(0, (_CUDA, {"device_id": int(device.partition(":")[2] or 0)}))
    elif device != "cpu":
        log.warning("%s runs on the CPU. For the GPU, install onnxruntime-gpu.", file.name)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cpu_threads()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(str(file.onnx), options, providers)
    except Exception as error:  # as in `_scores`
        raise CxrdraftError(f"{file.onnx} is not an ONNX model that can be run here.") from error
