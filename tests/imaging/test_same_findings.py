"""One radiograph, however it is saved, gets the same findings."""

import pytest

from cxrdraft import Drafter
from cxrdraft.inference.ensemble import Ensemble
from cxrdraft.inference.folder import FAST, ModelFolder
from imaging import forms

TOLERANCE = 0.05


def assert_same(report, clean):
    """A state may differ only across a threshold, so never from present to absent."""
    for finding, expected in zip(report.findings, clean.findings, strict=True):
        assert finding.name == expected.name
        assert finding.probability == pytest.approx(expected.probability, abs=TOLERANCE), finding
        assert {finding.state, expected.state} != {"present", "absent"}, finding


@pytest.fixture(scope="module")
def clean(drafter):
    return drafter.draft(forms.form("clean"))


@pytest.mark.parametrize("name", forms.FORMS)
def test_every_form(name, drafter, clean):
    report = drafter.draft(forms.form(name))
    assert_same(report, clean)
    assert forms.FORMS[name][1] <= {warning.code for warning in report.warnings}


@pytest.mark.parametrize("name", ["RG1_J2KR.dcm", "RG1_J2KI.dcm"])
def test_a_full_size_film_decoded_reduced(name, drafter, chest):
    assert_same(drafter.draft(chest.with_name(name)), drafter.draft(chest))


def test_the_encoder_alone_skips_one_more_wavelet_level(drafter, chest):
    model = ModelFolder.open(FAST)
    fast = Drafter(model, drafter.bank, Ensemble(model, "cpu"))
    for name in ("RG1_J2KR.dcm", "RG1_J2KI.dcm"):
        assert_same(fast.draft(chest.with_name(name)), fast.draft(chest))


@pytest.mark.parametrize(
    "names",
    [("CR-MONO1-10-chest", "panimg_cxr.dcm"), ("xrv_Fake_MONOHR1.dcm", "xrv_siim_jpeg8.dcm")],
)
def test_real_files_of_one_film(names, drafter, shared):
    assert_same(*(drafter.draft(shared / "dicom" / name) for name in names))


def test_a_mirrored_film_is_given_no_side(drafter):
    report = drafter.draft(forms.form("mirrored"))
    words = " ".join(s.text for s in (*report.sections.findings, *report.sections.impression))
    assert "left" not in words.lower()
    assert "right" not in words.lower().replace("upright", "")
