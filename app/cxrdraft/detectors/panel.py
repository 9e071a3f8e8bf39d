"""All the detectors that a site has named, asked together."""

import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Self

from cxrdraft.detectors.file import SETTING, DetectorFile, read_file
from cxrdraft.detectors.interface import Detector, Sender, Study, UnavailableError
from cxrdraft.detectors.onnx_model import OnnxModel
from cxrdraft.detectors.scale import answer_of
from cxrdraft.errors import CxrdraftError, RefusalError, TryAgainError
from cxrdraft.findings.outside.answers import NO_ANSWERS, Answer, Answers
from cxrdraft.findings.outside.calibration import read_fits
from cxrdraft.inference.exam.study import Exam
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.runtime.full_install import require_torch
from cxrdraft.reports.report import Caution
from cxrdraft.reports.text import inert

log = logging.getLogger(__name__)

Named = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

_MOST = 5  # a calibration has a fit for every set of them


class Panel:
    """No answer is kept, so a detector that was away is asked again with the next request."""

    def __init__(self, files: Sequence[DetectorFile], model: ModelFolder, device: str) -> None:
        if len(files) > _MOST or len({file.name for file in files}) < len(files):
            raise CxrdraftError(
                f"{SETTING} takes up to {_MOST} detectors, each under its own name."
            )
        self._members = [(file, _open(file, device)) for file in files]
        self._vendors = {f.name: each for f, each in self._members if isinstance(each, Sender)}
        self.services = {file.name for file in files if file.url}
        self.has_vendors = bool(self._vendors)
        self.fingerprints = {file.name: file.fingerprint for file in files}
        self.fits = read_fits(model, self.fingerprints) if files else {}

    @classmethod
    def open(cls, named: Named | None, model: ModelFolder, device: str) -> Self:
        """Files in a list or with commas between them. None means those of CXRDRAFT_DETECTOR."""
        named = os.environ.get(SETTING, "") if named is None else named
        if isinstance(named, str):
            named = [part.strip() for part in named.split(",") if part.strip()]
        several = [named] if isinstance(named, os.PathLike) else named
        return cls([read_file(Path(each)) for each in several], model, device)

    def __len__(self) -> int:
        return len(self._members)

    def reads(self, file: bytes) -> bool:
        """Whether a DICOM object holds the results of one of them."""
        return any(vendor.wrote(file) for vendor in self._vendors.values())

    def ask(self, exam: Exam, files: Sequence[bytes], documents: Sequence[bytes] = ()) -> Answers:
        """It blocks until each has answered or run out of time. A failure is a warning."""
        if not self._members:
            return NO_ANSWERS
        with ThreadPoolExecutor(len(self), thread_name_prefix="detect") as threads:
            said = list(threads.map(partial(_ask, Study(exam, files, documents)), self._members))
        pairs = zip(self.fingerprints, said, strict=True)
        return Answers(
            given=tuple(each for each in said if isinstance(each, Answer)),
            missing=tuple(name for name, each in pairs if isinstance(each, Caution)),
            warnings=tuple(each for each in said if isinstance(each, Caution)),
            fits=self.fits,
            read=tuple(index for index, file in enumerate(files) if self.reads(file)),
        )

    def ask_about(self, exam: Exam, films: Sequence[Path]) -> Answers:
        """For films of a corpus, where the SR of NAME for `1.png` is `1.NAME.dcm` beside it."""
        if not self._members:
            return NO_ANSWERS
        beside = (f.with_name(f"{f.stem}.{name}.dcm") for f in films for name in self._vendors)
        documents = [path.read_bytes() for path in beside if path.is_file()]
        return self.ask(exam, [film.read_bytes() for film in films], documents)


def _ask(study: Study, member: tuple[DetectorFile, Detector]) -> Answer | Caution:
    file, detector = member
    try:
        return answer_of(file, detector.detect(study))
    except (UnavailableError, RefusalError, TryAgainError) as error:
        log.log(logging.INFO if file.sr else logging.WARNING, "%s", error)
    except Exception:  # a bug, but one that another's data led to, and the study needs its draft
        log.exception("%s could not be asked.", file.name)
    # The cause is in the log alone, so that a draft says the same however the detector fails.
    why = "has sent no result that can be read" if file.sr else "gave no answer"
    message = f"{inert(file.name)} {why}, so this draft was made without it."
    return Caution(code="detector_unavailable", message=message)


def _open(file: DetectorFile, device: str) -> Detector:
    """Each kind's libraries take a while to import, which only its users should pay."""
    if file.sr:
        from cxrdraft.detectors.vendor_sr import VendorSr

        return VendorSr(file.name, file.sr)
    if file.onnx and file.input:
        return OnnxModel(file, file.input, device)
    if file.torchxrayvision:
        require_torch(file.name)
        from cxrdraft.detectors.xrv_model import XrvModel

        return XrvModel(file, file.torchxrayvision, device)
    from cxrdraft.detectors.http_service import HttpService

    return HttpService(file)
