"""Signed versions, a finding's details, names in their own bytes, and the Secondary Capture."""

import json

import numpy as np
import pytest
from fhir.resources.R4B.diagnosticreport import DiagnosticReport
from hl7apy.consts import VALIDATION_LEVEL
from hl7apy.parser import parse_message

from cxrdraft.exchange import render
from cxrdraft.exchange.dicom.capture import secondary_capture
from cxrdraft.exchange.document import Document
from cxrdraft.imaging import read_identity
from cxrdraft.reports.version import ReportVersion
from cxrdraft.service.pacs.intake import identify
from pacs_samples import faults, film, identity, read, report, saying, texts


def version(status="final", author="Roe^Jane"):
    heart, effusion, _, *others = report().findings
    details = {"size": "small", "level": "lower", "change": "new", "decided_by": "detector"}
    findings = (heart, effusion.model_copy(update=details), *others)
    final = report(status=status, notices=(), detector="Finder 2.1")
    return ReportVersion.of(final.model_copy(update={"findings": findings}), 2, author, "General")


@pytest.mark.parametrize("format", ["sr", "sr-tid1500"])
def test_a_signed_sr_is_verified_and_credits_its_detector(format):
    signed = version(author="Jane Roe")
    file = render(format, signed, identity(), "2.25.1")
    sr = read(file)
    assert faults(file) == [] and file == render(format, signed, identity(), "2.25.1")
    flags = sr.VerificationFlag, sr.CompletionFlag, sr.PreliminaryFlag
    assert flags == ("VERIFIED", "COMPLETE", "FINAL")
    assert sr.VerifyingObserverSequence[0].VerificationDateTime.startswith("2024050")
    meanings = {element.value for element in sr.iterall() if element.keyword == "CodeMeaning"}
    assert {"Left", "Small", "Lower", "New"} <= meanings and "Finder 2.1" in texts(sr)
    assert meanings.isdisjoint({"Notices", "Not assessed", "Probability"})


@pytest.mark.parametrize(("status", "letter"), [("final", "F"), ("amended", "C")])
def test_a_signed_oru_and_diagnostic_report(status, letter):
    known = identity(placer_order="ORDER-7")
    text = render("hl7", version(status), known).decode()
    assert parse_message(text, validation_level=VALIDATION_LEVEL.STRICT).validate()
    obr, *results = (segment.split("|") for segment in text.split("\r")[2:-1])
    assert (obr[2], obr[25], obr[32]) == ("ORDER-7", letter, "&Roe&Jane")
    assert {(row[0], row[11]) for row in results} == {("OBX", letter)}
    assert "Finder 2.1" in text and "DRAFT" not in text.replace("CXRDRAFT", "")

    file = render("fhir", version(status), known)
    assert DiagnosticReport.model_validate_json(file).status == status
    contained = {resource["id"]: resource for resource in json.loads(file)["contained"]}
    effusion = contained["result-1"]
    assert (effusion["status"], effusion["device"]) == (status, {"reference": "#detector"})
    site = effusion["bodySite"]
    assert (site["coding"][0]["code"], site["text"]) == ("3120008", "Left pleura")
    assert contained["detector"]["deviceName"][0]["name"] == "Finder 2.1"
    assert contained["reader"]["name"][0]["family"] == "Roe"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("name", "encoding", "declared"),
    [
        ("Müller^Jörg", "utf-8", ""),
        ("王^小東", "gbk", ""),
        ("홍^길동", "euc-kr", ""),
        ("Müller^Jörg", "latin-1", "ISO_IR 100"),
    ],
)
def test_an_sr_has_the_images_own_bytes_for_a_name(name, encoding, declared):
    own = name.encode(encoding)
    known = read_identity(film("1.2.3", PatientName=own, SpecificCharacterSet=declared))
    file = render("sr", saying("Plain."), known)
    assert own in file and read(file).get("SpecificCharacterSet", "") == declared

    file = render("sr", saying("Nodule ≥ 2 cm."), known)
    assert "Nodule ≥ 2 cm." in texts(read(file))
    assert read(file).PatientName == name if declared else own in file


def test_a_capture_boxes_what_is_present_and_is_never_taken_for_a_film():
    file = secondary_capture(Document.of(version(), identity(), None), [b"", film("1.2.3")])
    assert faults(file, "SCImage") == []
    image = read(file)
    assert (image.PatientID, image.StudyInstanceUID) == ("MRN-42", "1.2.3")
    rows, columns = np.nonzero((image.pixel_array[: image.Columns] == (255, 196, 0)).all(axis=2))
    box = np.array([columns.min(), rows.min(), columns.max(), rows.max()]) / image.Columns
    assert box == pytest.approx((0.5, 0.25, 0.75, 1.0), abs=0.02)
    assert not identify(file).may_be_radiograph
