"""Drafts and studies for the tests of the hospital formats and of the PACS loop."""

import subprocess
import tempfile
import uuid
from datetime import UTC, datetime
from functools import cache
from io import BytesIO

import numpy as np
import pydicom
from pydicom.data import get_testdata_file
from pydicom.uid import ComputedRadiographyImageStorage, generate_uid

from cxrdraft.imaging.radiograph import Identity, Instance
from cxrdraft.reports.basis import Basis
from cxrdraft.reports.finding import Finding, Region
from cxrdraft.reports.report import Caution, Image, Report, Sections, StudyRef, Versions
from cxrdraft.reports.sentence import Sentence, Source
from cxrdraft.reports.text import render_text
from serving import program

NAME = "Yamada^Tarou=山田^太郎=やまだ^たろう"
NOTICES = ("To review: edema.", "Not assessed: fracture, free air.")
REGION = Region(zone="left_lower_lung", box=(0.5, 0.25, 0.75, 1.0), point=(0.6, 0.7), image=1)
EFFUSION = Sentence(
    text="Fluid layers at the left base.",
    score=0.5,
    region=REGION,
    source=Source(corpus="example", report_id="r7", section="findings", start=12, end=42),
    affirms=("pleural_effusion",),
)


def identity(study_uid="1.2.3", **changes):
    instances = tuple(
        Instance(
            series_uid=f"{study_uid}.{number}",
            sop_class_uid=ComputedRadiographyImageStorage,
            sop_uid=f"{study_uid}.{number}.1",
            rows=2000,
            columns=1000,
        )
        for number in (1, 2)
    )
    known = Identity(
        patient_id="MRN-42",
        issuer="GENERAL",
        patient_name=NAME,
        birth_date="19610304",
        sex="M",
        study_uid=study_uid,
        study_id="7",
        study_date="20240506",
        study_time="071500.25",
        accession="ACC-9",
        referring_physician="Müller^Jörg^^Dr.",
        instances=instances,
    )
    return known.model_copy(update=changes)


def report(findings=(EFFUSION,), indication=None, **changes):
    """The draft of a lateral, which was skipped, and a frontal."""
    sections = Sections(indication=indication, findings=findings, impression=findings[:1])
    images = (
        Image(view="lateral", used=False, skipped="lateral_view"),
        Image(view="frontal", used=True),
    )
    draft = Report(
        id=str(uuid.uuid4()),
        created=datetime(2024, 5, 6, 7, 20, tzinfo=UTC),
        urgent=False,
        study=StudyRef(images=images),
        text="",
        sections=sections,
        notices=NOTICES,
        findings=(
            Finding(name="cardiomegaly", probability=0.0, state="absent", region=REGION),
            Finding(
                name="pleural_effusion",
                probability=0.81,
                state="present",
                region=REGION,
                side="left",
            ),
            Finding(name="edema", probability=0.2, state="indeterminate", region=REGION),
            Finding(name="fracture", probability=0.03, state="not_assessed"),
            Finding(name="spine_degeneration", probability=0.01, state="absent"),
        ),
        dropped=(),
        basis=Basis(),
        warnings=(Caution(code="rotated", message="The film has been turned."),),
        versions=Versions(service="0.1.0", model="model-ab12", index="bank-cd34"),
    )
    return draft.model_copy(update={"text": render_text(draft), **changes})


def saying(text, **changes):
    return report(findings=(Sentence(text=text),), **changes)


@cache
def _chest():
    dataset = pydicom.dcmread(get_testdata_file("RG1_UNCR.dcm"))
    return dataset, dataset.pixel_array


def film(study_uid, offset=0, **tags):
    """A real frontal chest at a quarter of its size, as a new image of this study.

    Each `offset` gives other pixels.
    """
    source, pixels = _chest()
    pixels = np.ascontiguousarray(pixels[offset * 20 :: 4, offset * 20 :: 4])
    dataset = pydicom.Dataset()
    for element in source:
        if element.VR != "SQ":
            dataset.add_new(element.tag, element.VR, element.value)
    values = {
        "SpecificCharacterSet": "ISO_IR 192",
        "PatientName": NAME,
        "PatientID": "MRN-42",
        "AccessionNumber": f"A{study_uid[-8:]}",
        "StudyInstanceUID": study_uid,
        "SeriesInstanceUID": generate_uid(),
        "SOPInstanceUID": generate_uid(),
        "Rows": pixels.shape[0],
        "Columns": pixels.shape[1],
        "PixelData": pixels.tobytes(),
    }
    dataset.update(values | tags)
    file = BytesIO()
    dataset.save_as(file, implicit_vr=True, little_endian=True, enforce_file_format=True)
    return file.getvalue()


def lateral(study_uid):
    """A lateral by its tags, which is enough to have it skipped."""
    return film(study_uid, offset=3, ViewPosition="LL")


def related(*files):
    """The keyword arguments of a STOW-RS request."""
    parts = [b"--edge\r\nContent-Type: application/dicom\r\n\r\n" + f + b"\r\n" for f in files]
    content_type = 'multipart/related; type="application/dicom"; boundary=edge'
    return {"content": b"".join(parts) + b"--edge--", "headers": {"Content-Type": content_type}}


def read(file):
    return pydicom.dcmread(BytesIO(file))


def texts(sr):
    """Every TEXT item of an SR, in order."""
    return [element.value for element in sr.iterall() if element.keyword == "TextValue"]


def faults(file, kind="EnhancedSR"):
    """The errors that dciodvfy finds in an object, and all that DCMTK's parser objects to."""
    with tempfile.NamedTemporaryFile() as saved:
        saved.write(file)
        saved.flush()
        verdict, dump = (
            subprocess.run([program(name), saved.name], capture_output=True)
            for name in ("dciodvfy", "dsrdump" if kind == "EnhancedSR" else "dcmdump")
        )
    lines = (verdict.stderr + dump.stderr).decode(errors="replace").splitlines()
    assert kind in lines
    # DCMTK warns that it cannot check UTF-8.
    return [
        line
        for line in lines
        if line.startswith(("Error", "E:", "F:", "W:")) and "ISO_IR 192" not in line
    ]


def coded(value, meaning, scheme="DCM"):
    code = pydicom.Dataset()
    code.update({"CodeValue": value, "CodingSchemeDesignator": scheme, "CodeMeaning": meaning})
    return [code]


def beside(image, sop_class, title, content, **tags):
    """A report or a note with these content items, filed in the study of `image`."""
    source, dataset = read(image), pydicom.Dataset()
    for element in source:
        if element.keyword.startswith(("Patient", "Study", "Issuer", "Specific", "Accession")):
            dataset.add(element)
    item = pydicom.Dataset()
    item.update({"RelationshipType": "CONTAINS", **content})
    own = {
        "SOPClassUID": sop_class,
        "SOPInstanceUID": generate_uid(),
        "SeriesInstanceUID": generate_uid(),
        "ValueType": "CONTAINER",
        "ConceptNameCodeSequence": title,
        "ContentSequence": [item],
    }
    dataset.update(own | tags)
    file = BytesIO()
    dataset.save_as(file, implicit_vr=True, little_endian=True, enforce_file_format=True)
    return file.getvalue()


def filed_report(image, text, **tags):
    """A radiologist's report of `image`, as a RIS files it in the PACS."""
    content = {
        "ValueType": "TEXT",
        "ConceptNameCodeSequence": coded("121071", "Finding"),
        "TextValue": text,
    }
    tags = {"Modality": "SR", "VerificationFlag": "VERIFIED", **tags}
    return beside(
        image, pydicom.uid.BasicTextSRStorage, coded("18748-4", "Report"), content, **tags
    )


def rejection_note(image, code="113037"):
    cited = pydicom.Dataset()
    cited.ReferencedSOPInstanceUID = read(image).SOPInstanceUID
    content = {"ValueType": "IMAGE", "ReferencedSOPSequence": [cited]}
    note = pydicom.uid.KeyObjectSelectionDocumentStorage
    return beside(image, note, coded(code, "Rejected"), content, Modality="KO")
