"""The files of one request → the frontal chests among them, set upright for the encoder."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from cxrdraft.errors import RefusalError
from cxrdraft.imaging import Identity, limits, read_identity
from cxrdraft.imaging.header import read_header
from cxrdraft.imaging.pixel_data import read_plane
from cxrdraft.imaging.reader import USUAL_SIDE
from cxrdraft.imaging.refusals import DETAILS, refusal
from cxrdraft.inference.exam.adequacy import OUT_OF_VIEW
from cxrdraft.inference.exam.view import View, read_view
from cxrdraft.inference.exam.view_check import Kind, ViewCheck
from cxrdraft.reports.report import Caution, Image

__all__ = ["Exam", "View", "examine", "merge_identities", "sop_uid_of"]

File = TypeVar("File")

# Pictures that are not analysed, but that a reader would be shown as this patient's.
_SHOWN = ("lateral_view", "not_chest", "blank_image", "too_small")
_IN_WORDS = {
    "too_large": "a file that is too large",
    "truncated": "an image that is cut short",
    "unsupported_encoding": "an image in an unsupported encoding",
    "multi_frame": "a file of several frames",
    "too_small": "an image that is too small",
    "lateral_view": "a lateral view",
    "not_chest": "an image that is not a frontal chest",
    "blank_image": "a blank image",
    "colour_image": "a colour picture",
    "wrong_modality": "an image that is not a radiograph",
    "structured_report": "a structured report",
    "pdf_document": "a PDF document",
    "no_image": "a file that is not an image",
    "unsupported_format": "a file that is not an image",
    "no_identity": "a picture that names no patient",
    "empty": "an empty file",
}
_UNIDENTIFIED = Caution(
    code="unidentified_image",
    message="A film that names no patient was read together with other files. Check that all are "
    "of one patient and one study.",
)


@dataclass(frozen=True)
class Exam:
    """One study: at least one view, and an entry in `images` for every file sent."""

    views: tuple[View, ...]
    images: tuple[Image, ...]
    identity: Identity | None
    warnings: tuple[Caution, ...]


def examine(files: Sequence[bytes], check: ViewCheck) -> Exam:
    """The usable films as squares for the model of `check`; a `RefusalError` if there are none."""
    limits.check_study([len(file) for file in files])
    if len(files) == 1:  # the usual request, which is spared a second reading of its header
        view, identity = read_view(0, files[0], check)
        return Exam((view,), (_image(identity, True, True, None),), identity, view.warnings)
    start = time.monotonic()
    identities = [read_identity(file) for file in _in_time(files, start)]
    _check_one_study([identity for identity in identities if identity])
    named = [_is_named(identity) for identity in identities]
    views: list[View] = []
    frontals: set[int] = set()
    refusals: dict[int, RefusalError] = {}
    for index in _in_time(sorted(range(len(files)), key=lambda i: not named[i]), start):
        try:
            view, _ = read_view(index, files[index], check)
        except RefusalError as error:
            # A copy, because the traceback would keep each file's pixels alive.
            refusals[index] = RefusalError(error.code, error.detail)
            if views and named[views[0].image] and not named[index] and error.code in _SHOWN:
                refusals[index] = refusal("no_identity")
            elif error.code == "lateral_view" and identities[index]:
                refusals[index] = _damage(files[index]) or refusals[index]
            continue
        frontals.add(index)
        if any(np.array_equal(view.square.pixels, seen.square.pixels) for seen in views):
            continue
        if views and named[views[0].image] and not named[index]:
            refusals[index] = refusal("no_identity")
        else:
            views.append(view)
    if not views:
        order = list(DETAILS)
        raise min(refusals.values(), key=lambda e: order.index(e.code), default=refusal("empty"))
    used = [view.image for view in views]
    images = tuple(
        _image(identity, index in used, index in frontals, refusals.get(index))
        for index, identity in enumerate(identities)
    )
    warnings = _of_all(views)
    if not named[used[0]] and (any(named) or len(used) > 1):
        warnings.append(_UNIDENTIFIED)
    return Exam(
        tuple(views), images, merge_identities(identities, used), (*warnings, *_skipped(refusals))
    )


def _damage(lateral: bytes) -> RefusalError | None:
    """A lateral is known by its tags, but counts as a view only if a reader can be shown it."""
    try:
        read_plane(read_header(lateral), USUAL_SIDE)
    except RefusalError as error:
        return RefusalError(error.code, error.detail)
    return None


def _of_all(views: Sequence[View]) -> list[Caution]:
    """A tall chest takes two films, and what one of them shows is not out of view."""
    on_each = set.intersection(*({caution.code for caution in view.warnings} for view in views))
    every = dict.fromkeys(caution for view in views for caution in view.warnings)
    return [one for one in every if one.code in on_each or one.code not in OUT_OF_VIEW]


def _is_named(identity: Identity | None) -> bool:
    return bool(identity and (identity.patient_id or identity.patient_name or identity.study_uid))


def _in_time(files: Sequence[File], start: float) -> Iterator[File]:
    for file in files:
        limits.check_time(time.monotonic() - start)
        yield file


def _check_one_study(identities: Sequence[Identity]) -> None:
    """A value that a file leaves empty contradicts nothing."""

    def differ(field: str) -> bool:
        values = {getattr(identity, field).casefold().rstrip("^= ") for identity in identities}
        return len(values - {""}) > 1

    # Systems spell one name in different ways, so it decides only where an id is missing.
    by_name = not all(identity.patient_id for identity in identities) and differ("patient_name")
    if any(map(differ, ("patient_id", "issuer", "issuer_oid", "birth_date"))) or by_name:
        raise RefusalError(
            "mixed_patients", "The files are of different patients. Send one study at a time."
        )
    if differ("study_uid"):
        raise RefusalError(
            "mixed_studies", "The files are of different studies. Send one study at a time."
        )


def merge_identities(identities: Sequence[Identity | None], used: Sequence[int]) -> Identity | None:
    """The identity of a film that was used, if one has any, with every file's instance."""
    known = [identity for identity in (*(identities[i] for i in used), *identities) if identity]
    instances = tuple(identity.instances[0] if identity else None for identity in identities)
    return known[0].model_copy(update={"instances": instances}) if known else None


def sop_uid_of(identity: Identity | None) -> str | None:
    """The UID of the one file that an identity was read from."""
    return (identity.instances[0].sop_uid or None) if identity and identity.instances[0] else None


def _image(
    identity: Identity | None, used: bool, frontal: bool, error: RefusalError | None
) -> Image:
    sop_uid = sop_uid_of(identity)
    if error is None:
        return Image(
            sop_uid=sop_uid, view="frontal", used=used, skipped=None if used else "duplicate"
        )
    view: Kind = "lateral" if error.code == "lateral_view" else "frontal" if frontal else "other"
    return Image(sop_uid=sop_uid, view=view, used=False, skipped=error.code)


def _skipped(refusals: dict[int, RefusalError]) -> tuple[Caution, ...]:
    kinds = Counter(_IN_WORDS.get(e.code, "a damaged file") for _, e in sorted(refusals.items()))
    files = "; ".join(f"{kind} ({n} of them)" if n > 1 else kind for kind, n in kinds.items())
    return (Caution(code="skipped_files", message=f"Not analysed: {files}."),) if files else ()
