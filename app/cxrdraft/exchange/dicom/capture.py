"""A report's findings drawn on its films: a Secondary Capture, which every viewer shows."""

from collections.abc import Sequence

import highdicom as hd
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from cxrdraft.clinical.catalogue import describe
from cxrdraft.exchange import codes
from cxrdraft.exchange.assessments import Assessment
from cxrdraft.exchange.dicom.envelope import MAKER, UTF_8, long_string, write
from cxrdraft.exchange.document import Document
from cxrdraft.exchange.uids import derive_uid, series_uid
from cxrdraft.imaging import read_full

_SIDE = 1536
_LINE = 44
_MARGIN = 16
_WHITE = (255, 255, 255)
_COLOURS = {"present": (255, 196, 0), "indeterminate": (90, 200, 255)}


def capture_uid(document: Document) -> str:
    """One for each version, so that a second request stores nothing new."""
    return derive_uid("capture", document.uid)


def secondary_capture(document: Document, files: Sequence[bytes]) -> bytes:
    """`files` are those of `report.study.images`."""
    uid = capture_uid(document)
    image = hd.sc.SCImage(
        pixel_array=np.asarray(_picture(document, files)),
        photometric_interpretation="RGB",
        bits_allocated=8,
        coordinate_system="PATIENT",
        patient_orientation=("L", "F"),
        study_instance_uid=document.identity.study_uid,
        series_instance_uid=series_uid(uid),
        series_number=9003,
        sop_instance_uid=uid,
        instance_number=1,
        manufacturer=MAKER,
        software_versions=long_string(document.report.versions.service),
        series_description=f"{document.mark}: chest X-ray findings",
        specific_character_set=UTF_8,
    )
    image.PatientOrientation = []  # highdicom insists on one, but the films are as they came
    image.BodyPartExamined = "CHEST"
    image.BurnedInAnnotation = "NO"  # which means: none that identifies the patient
    return write(document, image)


def _picture(document: Document, files: Sequence[bytes]) -> Image.Image:
    """The analysed films side by side, with numbered boxes, above their legend."""
    font = ImageFont.load_default(_LINE * 0.7)
    seen = [finding for finding in document.assessments if finding.is_seen]
    used = [index for index, image in enumerate(document.report.study.images) if image.used]
    legend = [
        (document.mark, _WHITE),
        *((f"{n}. {_caption(f)}", _COLOURS[f.state]) for n, f in enumerate(seen, 1)),
        ("A box shows where the software's evidence lies. Not for diagnosis.", _WHITE),
    ]
    canvas = Image.new("RGB", (_SIDE * len(used), _SIDE + _LINE * len(legend) + 2 * _MARGIN))
    draw = ImageDraw.Draw(canvas)
    for place, index in enumerate(used):
        film = read_full(files[index]).picture()
        scale = _SIDE / max(film.size)
        film = film.resize((round(film.width * scale), round(film.height * scale)))
        left, top = place * _SIDE + (_SIDE - film.width) // 2, (_SIDE - film.height) // 2
        canvas.paste(film, (left, top))
        for number, finding in enumerate(seen, 1):
            if finding.region and finding.region.image == index:
                box = np.clip(finding.region.box, 0, 1) * (film.size * 2) + (left, top) * 2
                colour = _COLOURS[finding.state]
                draw.rectangle(box.tolist(), outline=colour, width=4)
                # Findings often share a box, so each number has a place of its own along it.
                at = box[0] + _MARGIN + (number - 1) * _LINE * 0.6, box[1] + _MARGIN / 2
                draw.text(at, str(number), colour, font, stroke_width=2, stroke_fill="black")
    for row, (text, ink) in enumerate(legend):
        draw.text((_MARGIN, _SIDE + _MARGIN + row * _LINE), text, ink, font)
    return canvas


def _caption(found: Assessment) -> str:
    one = found.instance
    place = found.details[codes.LOBE].meaning.lower() if one.lobe else one.level
    length = one.millimetres and f"{one.millimetres:g} mm"
    details = filter(None, (length, one.size, one.side, place, one.kind))
    words = ", ".join([describe(found.name).capitalize(), *map(str, details)])
    credit = f" ({found.detector})" if found.detector else ""
    return f"{words}: {found.state_code.meaning.lower()}{credit}"
