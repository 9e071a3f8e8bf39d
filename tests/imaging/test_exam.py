"""Several files, warnings from tags, and the way back to the image as it was sent."""

import itertools

import numpy as np
import pytest
from pydicom import Dataset, uid

from cxrdraft.imaging.refusals import refusal
from cxrdraft.inference.exam.view import read_view
from imaging.forms import WHITE, dicom, film, form


def report(**tags):
    usual = {"SOPClassUID": uid.ComprehensiveSRStorage, "SOPInstanceUID": "2.25.9"}
    return dicom(film(), PixelData=None, **usual, **tags)


def test_a_study_uses_its_frontals_and_lists_the_rest(exam_of):
    lateral = dicom(film(), ViewPosition="RL", SOPInstanceUID="2.25.4")
    second = dicom(film()[20:, 10:], SOPInstanceUID="2.25.5")
    exam = exam_of(report(), form("clean"), lateral, form("clean"), second, b"notes")
    assert [view.image for view in exam.views] == [1, 4]
    assert [(i.sop_uid, i.view, i.used, i.skipped) for i in exam.images] == [
        ("2.25.9", "other", False, "structured_report"),
        ("2.25.3", "frontal", True, None),
        ("2.25.4", "lateral", False, "lateral_view"),
        ("2.25.3", "frontal", False, "duplicate"),
        ("2.25.5", "frontal", True, None),
        (None, "other", False, "unsupported_format"),
    ]
    assert [i and i.sop_uid for i in exam.identity.instances] == [i.sop_uid for i in exam.images]
    assert exam.warnings[0].message == (
        "Not analysed: a structured report; a lateral view; a file that is not an image."
    )


def test_a_lateral_that_cannot_be_shown_is_no_view(exam_of):
    exam = exam_of(form("clean"), dicom(film(), ViewPosition="LL")[:9000])
    assert (exam.images[1].view, exam.images[1].skipped) == ("other", "truncated")
    assert exam.warnings[0].message == "Not analysed: an image that is cut short."


@pytest.mark.parametrize("code", ["lateral_view", "not_chest"])
def test_no_picture_that_names_nobody_is_added_to_a_patients_films(code, exam_of, monkeypatch):
    def seen_as(index, *others):
        if index == 0:
            raise refusal(code)
        return read_view(index, *others)

    monkeypatch.setattr("cxrdraft.inference.exam.study.read_view", seen_as)
    exam = exam_of(form("PNG"), form("clean"))
    assert (exam.images[0].view, exam.images[0].skipped) == ("other", "no_identity")
    assert exam.warnings[0].message == "Not analysed: a picture that names no patient."
    assert exam_of(form("PNG"), form("PNG")).images[0].skipped == code


def test_one_uid_with_different_pixels_is_two_films(exam_of):
    assert len(exam_of(dicom(film()), dicom(film()[20:, 10:])).views) == 2


def test_pictures_have_no_identity(exam_of):
    assert exam_of(form("PNG")).identity is None
    assert exam_of(form("PNG"), report()).identity.patient_id == "TEST-1"


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"PatientID": "TEST-2"}, "mixed_patients"),
        ({"PatientBirthDate": "19600101"}, "mixed_patients"),
        ({"PatientID": "", "PatientName": "Test^Other"}, "mixed_patients"),
        ({"StudyInstanceUID": "2.25.8"}, "mixed_studies"),
        ({"PatientName": "TEST^CHEST^X"}, "accepted"),
        ({"PatientID": "", "PatientName": "TEST^CHEST^^"}, "accepted"),
    ],
)
def test_even_a_skipped_file_must_be_of_the_same_study(tags, expected, outcome):
    assert outcome(dicom(film(), PatientBirthDate="19500101"), report(**tags)) == expected


def test_the_most_telling_refusal_is_raised(outcome):
    lateral = dicom(film(), ViewPosition="LL")
    assert outcome(b"notes", report(), lateral) == "lateral_view"
    assert outcome(report(), lateral, form("clean")[:9000]) == "truncated"


def coded(value):
    item = Dataset()
    item.CodeValue = value
    return [item]


@pytest.mark.filterwarnings("ignore:Invalid value for VR AS")
@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"PatientAge": "017Y"}, {"child"}),
        ({"PatientAge": "030M"}, {"child"}),
        ({"PatientAge": "7"}, {"child"}),
        ({"PatientAge": "018Y", "ViewPosition": "PA"}, set()),
        ({"PatientBirthDate": "20020602", "StudyDate": "20200601"}, {"child"}),
        ({"PatientBirthDate": "20020601", "StudyDate": "20200601"}, set()),
        ({"ViewPosition": "AP"}, {"ap_projection"}),
        ({"ViewCodeSequence": coded("399348003")}, {"ap_projection"}),
        ({"SeriesDescription": "Chest, portable"}, {"ap_projection"}),
        ({"SeriesDescription": "Chest radiograph, apices"}, set()),
        (
            {"SOPClassUID": uid.SecondaryCaptureImageStorage, "ViewPosition": "AP",
             "PatientAge": "004Y"},
            {"child", "ap_projection"},
        ),
    ],
)  # fmt: skip
def test_children_and_ap_films_get_a_warning(tags, expected, exam_of):
    assert {warning.code for warning in exam_of(dicom(film(), **tags)).warnings} == expected


@pytest.mark.parametrize(("turns", "mirrored"), list(itertools.product(range(4), [False, True])))
def test_a_point_of_the_square_leads_back_to_the_image_as_sent(turns, mirrored, exam_of):
    marked = np.minimum(film(), WHITE - 100)
    marked[150:156, 100:106] = WHITE
    sent = np.pad(np.rot90(marked[:, ::-1] if mirrored else marked, turns), ((10, 80), (120, 30)))
    view = exam_of(dicom(sent)).views[0]
    assert view.mirrored == mirrored
    patch = view.square.pixels[70:130, 40:100]
    y, x = (np.argwhere(patch == patch.max()).mean(0) + np.array([70.5, 40.5])) / len(
        view.square.pixels
    )
    row, column = (np.argwhere(sent == WHITE).mean(0) + 0.5) / sent.shape
    assert view.to_sent(x, y) == pytest.approx((column, row), abs=0.005)
