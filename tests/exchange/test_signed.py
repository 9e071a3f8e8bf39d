"""Signed versions, a finding's details, names in their own bytes, and the Secondary Capture."""

import json
import re
from collections import defaultdict
from xml.etree import ElementTree

import numpy as np
import pytest
from fhir.resources.R4B.diagnosticreport import DiagnosticReport
from hl7apy.consts import VALIDATION_LEVEL
from hl7apy.parser import parse_message

from cxrdraft.exchange import render
from cxrdraft.exchange.dicom.capture import secondary_capture
from cxrdraft.exchange.document import Document
from cxrdraft.exchange.hl7.message import read_messages
from cxrdraft.imaging import read_identity
from cxrdraft.reports.finding import Finding, Instance
from cxrdraft.reports.report import Addendum, Amended, Sections
from cxrdraft.reports.sentence import Sentence
from cxrdraft.reports.text import render_text
from cxrdraft.reports.version import ReportVersion
from cxrdraft.service.pacs.intake import identify
from pacs_samples import EFFUSION, faults, film, identity, read, report, saying, texts

OWN = "NOTE: ≥6.5\xa0mm  [L] <b> | ^ & ~ \\.br\\ 結節."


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
    obr, _, *results = (segment.split("|") for segment in text.split("\r")[2:-1])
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


def nodules(status="final"):
    """Two nodules, two lines, a default, an assessment that could not be made, and advice."""
    sized = Instance(side="left", level="upper", lobe="upper", millimetres=6.5, change="unchanged")
    findings = (
        Finding(name="lung_lesion", probability=1, state="present").with_instances(
            [
                sized,
                Instance(side="right", certain=False),
                Instance(side="right", change="resolved"),
            ]
        ),
        Finding(name="fracture", probability=0, state="absent", stated=False),
        Finding(name="cardiomegaly", probability=0, state="not_assessed", decided_by="reader"),
    )
    default = Sentence(text="No fracture.", source=EFFUSION.source, checked=status != "draft")
    sections = Sections(
        technique="Supine AP [lordotic].",
        findings=(Sentence(text=OWN, owner="reader"), default),
        impression=(Sentence(text="Nodules."),),
        recommendations=(Sentence(text="CT."),),
        addenda=(Addendum(text="Ward told."),),
    )
    replaced = Amended(id="r", version=1, author="Doe^Al", signed=report().created)
    whole = report(status=status, sections=sections, questions=(), amends=replaced, notices=())
    whole = whole.model_copy(update={"findings": findings, "text": render_text(whole)})
    return ReportVersion.of(whole, 2, "Roe^Jane", "General")


def test_each_instance_has_its_own_codes_and_nothing_else_has_any():
    rows = [row.split("|") for row in render("hl7", nodules(), identity()).decode().split("\r")]
    groups = defaultdict(list)
    for row in rows:
        if row[0] == "OBX" and row[2] in ("CE", "CWE", "NM"):
            groups[row[4].split(".")[0]].append(row[5].split("^")[row[2] != "NM"])
    expected = [
        ["Present", "Left", "Upper lobe of lung", "Unchanged", "6.5"],
        ["Possible", "Right"],
        ["Absent", "Right", "Resolved"],
    ]
    assert list(groups.values()) == expected

    def value(part):
        return part.get("valueCodeableConcept", {}).get("text") or str(
            part["valueQuantity"]["value"]
        )

    contained = json.loads(render("fhir", nodules(), identity()))["contained"]
    coded = [
        {value(o), *map(value, o["component"])} for o in contained if "valueCodeableConcept" in o
    ]
    assert coded == list(map(set, expected))

    sr = read(render("sr", nodules(), identity()))
    (assessment,) = (
        c for c in sr.ContentSequence if c.ConceptNameCodeSequence[0].CodeValue == "assessment"
    )
    assert [
        [
            i.ConceptCodeSequence[0].CodeMeaning
            if i.ValueType == "CODE"
            else str(i.MeasuredValueSequence[0].NumericValue)
            for i in (item, *item.ContentSequence)
        ]
        for item in assessment.ContentSequence
    ] == expected


@pytest.mark.parametrize("format", ["sr", "sr-tid1500", "fhir", "hl7"])
def test_an_amendment_holds_the_readers_words_each_in_its_section(format):
    def said(version):
        file = render(format, version, identity(), "2.25.1")
        if format == "fhir":
            return "\n".join(ElementTree.fromstring(json.loads(file)["text"]["div"]).itertext())
        if format == "hl7":
            assert parse_message(file.decode(), validation_level=VALIDATION_LEVEL.STRICT).validate()
            rows = [row for row in next(read_messages(file)).segments if row.get(2) == "TX"]
            return "\n".join(f"{row.get(3, 2)}\n{row.text(5)}" for row in rows[:-1])
        assert faults(file) == []
        return "\n".join(
            e.value for e in read(file).iterall() if e.keyword in ("CodeMeaning", "TextValue")
        )

    text = said(nodules("amended"))
    for words in (
        "AMENDED REPORT",
        "replaces the report signed by Doe, Al",
        "Supine AP [lordotic].",
        OWN,
    ):
        assert words in text
    assert re.search(r"Recommendations?\nCT\.\nAddendum\n(Comment\n)?Ward told\.", text)
    assert "\nNo fracture." in text and "\n[No fracture.]" in said(nodules("draft"))


@pytest.mark.parametrize(("urgent", "opening"), [(False, "AMENDED"), (True, "URGENT - AMENDED")])
def test_an_amendments_whole_text_is_headed_once(urgent, opening):
    version = nodules("amended").model_copy(update={"urgent": urgent})
    text = render("hl7", version, identity(), "2.25.1").decode().split("\r")[-2].split("|")[5]
    assert text.startswith(f"{opening} REPORT:~This replaces") and text.count("AMENDED") == 1


@pytest.mark.parametrize("format", ["sr", "sr-tid1500"])
def test_an_issuers_oid_is_kept(format):
    file = render(format, report(), identity(issuer_oid="1.2.8"))
    assert read(file).IssuerOfPatientIDQualifiersSequence[0].UniversalEntityID == "1.2.8"
    assert faults(file) == []
    assert b"|MRN-42^^^GENERAL&1.2.8&ISO^MR|" in render(
        "hl7", report(), identity(issuer_oid="1.2.8")
    )


@pytest.mark.parametrize("format", ["sr", "sr-tid1500"])
def test_a_report_may_have_no_code_at_all(format):
    assert faults(render(format, report().model_copy(update={"findings": ()}), identity())) == []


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
