"""Tells a file's kind by its content, and reads it."""

from cxrdraft.errors import RefusalError
from cxrdraft.imaging import limits
from cxrdraft.imaging.display import display_dicom, display_picture
from cxrdraft.imaging.header import is_dicom, read_header, text
from cxrdraft.imaging.isolation import isolated
from cxrdraft.imaging.picture import decode_picture, is_heic, is_picture
from cxrdraft.imaging.pixel_data import read_plane
from cxrdraft.imaging.plane import Plane, sharpened
from cxrdraft.imaging.pose import Pose
from cxrdraft.imaging.radiograph import Identity, Radiograph
from cxrdraft.imaging.refusals import refusal
from cxrdraft.imaging.tags import cautions_of, check_tags, check_view, identity_of

USUAL_SIDE = 440


def read_radiograph(data: bytes, side: int = USUAL_SIDE, least: int | None = None) -> Radiograph:
    """The grey picture in a file, or a `RefusalError`. Whether it is a chest is not yet known.

    It is reduced by the largest whole factor that leaves `side` pixels. With `least`, as few as
    that will do, and a picture that is left with under `side` is sharpened to make up for it.
    """
    return _read(data, side, least or side, laterals=False)


def read_full(data: bytes) -> Radiograph:
    """For a person to look at: every pixel at its full depth, and also of a lateral."""
    return _read(data, limits.MAX_PIXELS, limits.MAX_PIXELS, laterals=True)


def _read(data: bytes, side: int, least: int, laterals: bool) -> Radiograph:
    def made_up(plane: Plane) -> Plane:
        is_coarse = least < side and plane.is_reduced and min(plane.values.shape) < side
        return sharpened(plane) if is_coarse else plane

    limits.check_bytes(len(data))
    if is_dicom(data):
        header = read_header(data)
        check_tags(header.dataset)
        if not laterals:
            check_view(header.dataset)
        plane = made_up(read_plane(header, least))
        pixels, warnings = display_dicom(plane, header)
        identity = identity_of(header.dataset)
        pose = Pose.tagged(text(header.dataset, "PatientOrientation"))
        return Radiograph(
            pixels, identity, warnings + cautions_of(identity), pose, plane.is_reduced
        )
    if is_picture(data):
        plane = made_up(isolated(decode_picture, data, least))
        return Radiograph(display_picture(plane), is_reduced=plane.is_reduced)
    if is_heic(data):
        raise RefusalError("unsupported_format", "HEIC is not read. Save it as JPEG or PNG.")
    if data.startswith(b"%PDF"):
        raise refusal("pdf_document")
    raise refusal("unsupported_format" if data else "empty")


def read_identity(data: bytes) -> Identity | None:
    """Whose a DICOM object is, from its header alone; None for any other or unreadable file."""
    try:
        return identity_of(read_header(data).dataset) if is_dicom(data) else None
    except RefusalError:
        return None


def warm_up() -> None:
    """Start a decoder now, so that the first compressed film does not wait for one."""
    isolated(is_picture, b"")
