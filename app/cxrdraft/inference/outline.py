"""What may be cached of a study: its encodings, and its exam without pixels or patient."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import ConfigDict

from cxrdraft.imaging import Pose, read_identity
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.exam.anatomy import Anatomy
from cxrdraft.inference.exam.study import Exam, View, merge_identities, sop_uid_of
from cxrdraft.inference.preprocess import Square
from cxrdraft.reports.finding import Box
from cxrdraft.reports.report import Caution, Image
from cxrdraft.reports.value import Value

_NO_PIXELS = np.empty((0, 0), np.uint8)  # a name may be burned into them


class _ViewOutline(Value):
    image: int
    crop: Box
    pose: Pose
    warnings: tuple[Caution, ...]
    tagged_mirrored: bool
    anatomy: Anatomy

    def recall(self) -> View:
        fields = dict(self)
        return View(square=Square(_NO_PIXELS, fields.pop("crop")), **fields)


class Outline(Value):
    """An exam, less its pixels and all that names its patient or its files."""

    views: tuple[_ViewOutline, ...]
    images: tuple[Image, ...]
    warnings: tuple[Caution, ...]

    @classmethod
    def of(cls, exam: Exam) -> Self:
        """What `recall` needs beside the files."""
        return cls(
            views=tuple(_ViewOutline(crop=view.square.crop, **vars(view)) for view in exam.views),
            images=tuple(image.model_copy(update={"sop_uid": None}) for image in exam.images),
            warnings=exam.warnings,
        )

    def recall(self, files: Sequence[bytes]) -> Exam:
        """The exam of the same files, from their headers alone. Its squares are empty."""
        identities = [read_identity(file) for file in files]
        views = tuple(view.recall() for view in self.views)
        images = tuple(
            image.model_copy(update={"sop_uid": sop_uid_of(identity)})
            for image, identity in zip(self.images, identities, strict=True)
        )
        identity = merge_identities(identities, [view.image for view in views])
        return Exam(views, images, identity, self.warnings)


class _Payload(Value):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    outline: Outline
    encodings: tuple[bytes, ...]


@dataclass(frozen=True)
class EncodedStudy:
    """A study as the model saw it: one encoding for each view of the outline."""

    outline: Outline
    encodings: Sequence[Encoding]

    def to_bytes(self) -> bytes:
        """As JSON."""
        packed = tuple(encoding.to_bytes() for encoding in self.encodings)
        return _Payload(outline=self.outline, encodings=packed).model_dump_json().encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """The reverse of `to_bytes`; ValueError for anything else."""
        read = _Payload.model_validate_json(data)
        return cls(read.outline, [Encoding.from_bytes(packed) for packed in read.encodings])
