import highdicom as hd
import pytest

from cxrdraft.errors import RefusalError
from cxrdraft.exchange import render
from cxrdraft.reports.report import Caution, Image, StudyRef
from pacs_samples import EFFUSION, NAME, NOTICES, faults, identity, read, report, saying, texts

both = pytest.mark.parametrize("format", ["sr", "sr-tid1500"])


@both
@pytest.mark.parametrize(
    "draft",
    [
        report(indication="Cough | fever ^ 3\\4 days\n胸部\x1b$B\0", urgent=True),
        saying("The reader's own words."),
        report(findings=()),
    ],
    ids=["urgent", "edited", "emptied"],
)
def test_validators_find_no_fault(format, draft):
    assert faults(render(format, draft, identity(), predecessor="2.25.1")) == []


@both
def test_it_is_an_unverified_draft_of_this_patient(format):
    sr = read(render(format, report(), identity()))
    assert (sr.VerificationFlag, sr.CompletionFlag) == ("UNVERIFIED", "PARTIAL")
    assert sr.SeriesDescription.startswith("UNVERIFIED DRAFT")
    assert (sr.PatientName, sr.PatientID, sr.IssuerOfPatientID) == (NAME, "MRN-42", "GENERAL")
    assert (sr.StudyInstanceUID, sr.AccessionNumber, sr.StudyDate) == ("1.2.3", "ACC-9", "20240506")
    assert sr.ContributingEquipmentSequence[0].SoftwareVersions[1:] == ["model-ab12", "bank-cd34"]
    assert {EFFUSION.text, *NOTICES} <= set(texts(sr))
    # Today's notices hold the warnings. Those of a draft that release 0.1 stored do not.
    assert "The film has been turned." in texts(read(render(format, report(format=1), identity())))
    (series,) = sr.CurrentRequestedProcedureEvidenceSequence[0].ReferencedSeriesSequence
    assert series.ReferencedSOPSequence[0].ReferencedSOPInstanceUID == "1.2.3.2.1"


def test_the_narrative_has_sections_states_and_sources():
    sr = read(render("sr", report(indication="a|b^c\nd\\e", urgent=True), identity()))
    sections = {
        item.ConceptNameCodeSequence[0].CodeMeaning: item
        for item in sr.ContentSequence
        if item.ValueType == "CONTAINER"
    }
    assert sr.ContentTemplateSequence[0].TemplateIdentifier == "2000"
    assert sr.SeriesDescription.startswith("URGENT")
    assert texts(sections["Draft Status"]) == ["URGENT - UNVERIFIED DRAFT"]
    assert texts(sections["Indications for Procedure"]) == ["a|b^c\r\nd\\e"]
    assert texts(sections["Findings"]) == [EFFUSION.text]
    assert texts(sections["Sources"])[0] == (
        "Finding 1: example report r7, findings, characters 12-42"
    )
    states = {
        item.ConceptNameCodeSequence[0].CodeMeaning: item.ConceptCodeSequence[0].CodeMeaning
        for item in sections["Assessment"].ContentSequence
    }
    assert states["Pulmonary edema"] == "Indeterminate: review"
    assert "Fracture of bone" not in states


def test_boxes_are_in_pixels_and_only_around_what_was_seen():
    content = hd.sr.EnhancedSR.from_dataset(
        read(render("sr-tid1500", report(), identity()))
    ).content
    effusion, edema = content.get_planar_roi_measurement_groups()
    assert (effusion.finding_type.value, edema.finding_type.value) == ("60046008", "19242006")
    corners = [[500, 500], [750, 500], [750, 2000], [500, 2000], [500, 500]]
    assert effusion.roi.value.tolist() == corners
    assert effusion.roi.ContentSequence[0].referenced_sop_instance_uid == "1.2.3.2.1"
    assert effusion.get_measurements()[0].value == 0.81
    heart, _ = content.get_image_measurement_groups()
    assert heart.finding_type is None
    assert heart.get_qualitative_evaluations()[0].value.meaning == "Absent"


@both
def test_the_uid_follows_from_the_content(format):
    def uid(draft, known=None, predecessor=None):
        return read(render(format, draft, known or identity(), predecessor)).SOPInstanceUID

    versions = report().versions.model_copy(update={"model": "another"})
    assert render(format, report(), identity()) == render(format, report(), identity())
    others = [
        uid(report()),
        uid(saying("Other words.")),
        uid(report(versions=versions)),
        uid(report(warnings=())),
        uid(report(), identity("1.2.4")),
        uid(report(), identity(patient_name="Corrected^Name")),
        uid(report(), predecessor="2.25.1"),
    ]
    assert len(set(others)) == len(others)


def test_in_an_old_draft_a_lateral_changes_nothing_but_an_unreadable_image_is_named():
    def with_image(skipped):
        images = (*report().study.images, Image(view="other", used=False, skipped=skipped))
        warnings = (*report().warnings, Caution(code="skipped_files", message="file 3"))
        draft = report(study=StudyRef(images=images), warnings=warnings, format=1)
        return render("sr", draft, identity())

    assert with_image("lateral_view") == render("sr", report(format=1), identity())
    assert "An image could not be read (truncated)." in texts(read(with_image("truncated")))


@both
def test_a_successor_names_the_object_that_it_replaces(format):
    first = read(render(format, report(), identity()))
    narrative = read(render("sr", report(), identity())).SOPInstanceUID
    second = read(render(format, saying("More."), identity(), predecessor=narrative))
    (series,) = second.PredecessorDocumentsSequence[0].ReferencedSeriesSequence
    assert series.SeriesInstanceUID == first.SeriesInstanceUID
    assert series.ReferencedSOPSequence[0].ReferencedSOPInstanceUID == first.SOPInstanceUID
    assert "PredecessorDocumentsSequence" not in first


def test_what_devices_misspell_is_mended_or_left_blank():
    sloppy = identity(birth_date="1961.03.04", study_date="00000000", study_time="07:15", sex="U")
    file = render("sr", report(), sloppy)
    sr = read(file)
    assert (sr.PatientBirthDate, sr.StudyDate, sr.StudyTime) == ("19610304", "", "0715")
    assert sr.PatientSex == ""
    assert faults(file) == []


@pytest.mark.filterwarnings("ignore:The value length")
def test_an_overlong_accession_is_kept_so_that_the_pacs_can_match_it():
    assert read(render("sr", report(), identity(accession="A" * 20))).AccessionNumber == "A" * 20


def test_a_png_gets_a_narrative_that_cites_no_image():
    png = identity(instances=())
    file = render("sr", report(), png)
    assert "CurrentRequestedProcedureEvidenceSequence" not in read(file)
    assert faults(file) == []
    with pytest.raises(RefusalError, match="draws on a DICOM image"):
        render("sr-tid1500", report(), png)
    with pytest.raises(RefusalError, match="form field study_uid"):
        render("sr", report(), png.model_copy(update={"study_uid": ""}))
