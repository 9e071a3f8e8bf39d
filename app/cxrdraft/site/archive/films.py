"""A study's files → reduced pictures that carry no tag."""

import io
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.dicom.study_facts import StudyFacts
from cxrdraft.imaging import Identity, read_radiograph
from cxrdraft.imaging.header import read_header, text
from cxrdraft.imaging.lettering import Pixels, without_lettering
from cxrdraft.imaging.refusals import DETAILS

SIDE = 640  # pixels of the shorter side, at most; a detector takes the lungs from it at 384

_GREYS = 4095
_PERSONAL = (
    *("PatientName", "PatientID", "OtherPatientIDs", "OtherPatientNames", "PatientBirthName"),
    *("PatientBirthDate", "PatientAddress", "PatientTelephoneNumbers", "AccessionNumber"),
    *("ReferringPhysicianName", "PerformingPhysicianName", "NameOfPhysiciansReadingStudy"),
    *("RequestingPhysician", "OperatorsName", "InstitutionName"),
)


@dataclass(frozen=True, repr=False)
class ReducedFilm:
    """A PNG file. `personal` is what the original's header knew of people."""

    png: bytes
    identity: Identity
    facts: StudyFacts
    personal: tuple[str, ...]


def reduce_study(files: Iterable[bytes], keep_annotated: bool) -> list[ReducedFilm]:
    """Each distinct film that its tags do not rule out. Raises RefusalError if there is none."""
    films: dict[bytes, ReducedFilm] = {}
    refusals = []
    for data in files:
        try:
            film = _reduce(data, keep_annotated)
            films.setdefault(film.png, film)
        except RefusalError as refusal:
            refusals.append(refusal.code)
    if not films:
        order = {code: n for n, code in enumerate(DETAILS)}
        code = min(refusals, key=lambda code: order.get(code, -1), default="no_image")
        raise RefusalError(code, "no usable film")
    return list(films.values())


def _reduce(data: bytes, keep_annotated: bool) -> ReducedFilm:
    radiograph, dataset = read_radiograph(data, SIDE), read_header(data).dataset
    if text(dataset, "BurnedInAnnotation").upper() == "YES" and not keep_annotated:
        raise RefusalError("burned_in_annotation", "The film says that it names its patient.")
    pixels = radiograph.tagged.undo(without_lettering(_resized(radiograph.pixels)))
    file = io.BytesIO()
    greys = np.rint(pixels.clip(0, 1) * _GREYS).astype(np.uint16) << 4
    Image.fromarray(greys).save(file, "PNG", compress_level=3)
    identity = radiograph.identity or Identity()
    personal = tuple(text(dataset, keyword) for keyword in _PERSONAL)
    return ReducedFilm(file.getvalue(), identity, StudyFacts.of(identity), personal)


def _resized(pixels: Pixels) -> Pixels:
    scale = SIDE / min(pixels.shape)
    if scale >= 1:
        return pixels
    size = round(pixels.shape[1] * scale), round(pixels.shape[0] * scale)
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.HAMMING))
