"""A decoded picture and whose it is."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field

from cxrdraft.imaging.pose import Pose
from cxrdraft.reports.report import Caution
from cxrdraft.reports.value import Value


class Instance(Value):
    """One DICOM object, as an SR cites it. `rows` and `columns` are those of the stored image."""

    series_uid: str
    sop_class_uid: str
    sop_uid: str
    rows: int
    columns: int
    view_position: str = ""  # such as PA, AP or LL
    manufacturer: str = ""
    model: str = ""
    station: str = ""


class Identity(Value):
    """Patient and study, in DICOM's spellings; "" where unknown. Never logged or cached."""

    patient_id: str = ""
    issuer: str = ""
    issuer_oid: str = ""  # the issuer's Universal Entity ID
    patient_name: str = ""
    birth_date: str = ""
    sex: str = ""
    study_uid: str = ""
    study_id: str = ""
    study_date: str = ""
    study_time: str = ""
    accession: str = ""
    referring_physician: str = ""
    placer_order: str = ""
    indication: str = ""
    age: float | None = None  # in years, at the study
    character_set: str = ""  # as declared
    # The file's own bytes, in hex, of each field above that is not plain ASCII. Without a valid
    # `character_set` their spelling here is a guess, and only these bytes match the archive's.
    source_bytes: dict[str, str] = Field(default={})
    # One entry for each of `Report.study.images`; None for a file that is not DICOM.
    instances: tuple[Instance | None, ...] = ()

    def __repr__(self) -> str:
        return "Identity(...)"

    __str__ = __repr__


@dataclass(frozen=True)
class Radiograph:
    """Display pixels from 0 (black) to 1 (white), perhaps reduced, oriented as they were sent."""

    pixels: NDArray[np.float32] = field(repr=False)
    identity: Identity | None = None
    warnings: tuple[Caution, ...] = ()
    tagged: Pose = field(default_factory=Pose)  # how it lies by PatientOrientation
    is_reduced: bool = False

    def picture(self) -> Image.Image:
        """In 256 greys."""
        return Image.fromarray(np.rint(self.pixels * 255).astype(np.uint8))
