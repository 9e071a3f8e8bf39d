"""A TorchXRayVision classifier. The library itself prepares the film and scales the scores."""

import contextlib
import hashlib
import math
import pickle
import shutil
import sys
import tempfile
import threading
import warnings
from pathlib import Path
from typing import Any

import torch

from cxrdraft.detectors.file import DetectorFile
from cxrdraft.detectors.interface import Output, Study, UnavailableError
from cxrdraft.detectors.picture import Picture
from cxrdraft.errors import CxrdraftError
from cxrdraft.findings.outside.answers import Score

with warnings.catch_warnings():  # it would turn off every warning of the process
    import torchxrayvision as xrv


class XrvModel:
    """Labels that the weights were not trained for always score 0.5, and are left out."""

    def __init__(self, file: DetectorFile, name: str, device: str) -> None:
        known = [each for each in xrv.models.model_urls if "-res" in each]
        if name not in known:
            raise CxrdraftError(f"TorchXRayVision has no {name}. It has {', '.join(known)}.")
        about = xrv.models.model_urls[name]
        pairs = zip(about["labels"], about["op_threshs"], strict=True)
        self._labels = [label if not math.isnan(point) else "" for label, point in pairs]
        self._name, self._size, self._device = file.name, about["input_resolution"], device
        with contextlib.redirect_stdout(sys.stderr):  # it prints, and a draft goes to stdout
            self._network = _load(file, name).to(device)
        self._one_at_a_time = threading.Lock()
        # It would print a guess at whether the first film is scaled rightly.
        xrv.utils.warning_log["norm_check"] = True

    def detect(self, study: Study) -> Output:
        """Each frontal by itself."""
        scores = []
        for view in study.exam.views:
            pixels = Picture.of(view, study.files[view.image], 2 * self._size).pixels
            film = xrv.datasets.XRayCenterCrop()(xrv.utils.normalize(pixels.clip(0, 1), 1)[None])
            film = torch.from_numpy(xrv.datasets.XRayResizer(self._size)(film))[None]
            try:
                with self._one_at_a_time, torch.inference_mode():
                    output = self._network(film.to(self._device))[0].tolist()
            except RuntimeError as error:  # such as a GPU that is out of memory
                raise UnavailableError(f"{self._name} failed: {type(error).__name__}.") from None
            if not all(map(math.isfinite, output)):
                raise UnavailableError(f"{self._name} gave a score that is no number.")
            pairs = zip(self._labels, output, strict=True)
            scores += [Score(label, score, image=view.image) for label, score in pairs if label]
        return Output(scores)


def _load(file: DetectorFile, name: str) -> Any:
    """The library unpickles its weights, which can run code. So they are checked first."""
    address = xrv.models.model_urls[name]["weights_url"]
    try:
        path = file.weights or Path(xrv.models.get_weights(name))
    except OSError as error:
        raise CxrdraftError(
            f"The weights of {name} could not be downloaded. Put {address} in "
            f"{xrv.utils.get_cache_dir()}, or name a copy as `weights`."
        ) from error
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copyfile(path, Path(folder) / address.rpartition("/")[2]))
        digest = hashlib.sha256(copy.read_bytes()).hexdigest()
        if file.sha256 and digest != file.sha256.lower():
            raise CxrdraftError(f"{path} does not have the sha256 that {file.name} gives.")
        try:
            if not file.sha256:
                torch.load(copy, map_location="cpu", weights_only=True)
            return xrv.models.get_model(name, cache_dir=folder)
        except (pickle.UnpicklingError, RuntimeError, EOFError, AttributeError) as error:
            remedy = f" If you trust it, add `sha256: {digest}` to its file." * (not file.sha256)
            raise CxrdraftError(f"{path} is not just the weights of {name}.{remedy}") from error
