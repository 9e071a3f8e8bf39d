"""Zones follow the patient, and a film says what it cannot show."""

import shutil

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file, save_file

from cxrdraft import CxrdraftError, RefusalError
from cxrdraft.findings.zones import ANATOMY, topic_weights, zone_at, zones_of
from cxrdraft.inference import folder
from cxrdraft.inference.exam.anatomy import USUAL, Anatomy
from cxrdraft.inference.exam.study import examine
from cxrdraft.inference.exam.view_check import ViewCheck
from cxrdraft.inference.outline import Outline
from cxrdraft.lab.anatomy import frames, measure
from cxrdraft.lab.anatomy.pictures import CHILD, OTHER, listed
from imaging.forms import dicom, eight, film, form, picture

RANDOM = np.random.default_rng


@pytest.fixture(scope="module")
def whole():
    return Image.fromarray(eight(film()))


def codes(exam):
    return {warning.code for warning in exam.warnings}


def test_zones_move_with_the_lungs():
    assert np.allclose(list(zones_of(USUAL).values()), list(ANATOMY.zones.values()))
    to_one_side = Anatomy(lungs=(0.4, 0.3, 1, 0.9), heart=(0.6, 0.35, 0.9, 0.85))
    assert zone_at(0.55, 0.4, USUAL) == "mediastinum"
    assert zone_at(0.55, 0.4, to_one_side) == "right_upper_lung"


def test_every_topic_has_patches_however_the_film_is_cut():
    for low, high in RANDOM(0).uniform((-0.8, 0.6), (0.4, 1.8), (50, 2)):
        anatomy = Anatomy(lungs=(low, low, high, high))
        for topic in ANATOMY.topics:
            assert topic_weights((topic,), 16, anatomy).sum() == pytest.approx(1)


def test_the_lungs_are_found_in_one_place_however_the_film_is_framed(exam_of):
    def lungs(pixels, left=0, top=0):
        view = exam_of(picture(pixels, "PNG")).views[0]
        corners = [view.to_sent(*view.anatomy.lungs[i : i + 2]) for i in (0, 2)]
        return np.multiply(corners, pixels.shape[::-1]) - (left, top)

    shaded = np.add.outer(np.linspace(60, 130, 900), 40 * np.sin(np.linspace(0, 4, 860)))
    shaded[100 : 100 + len(film()), 300 : 300 + film().shape[1]] = eight(film())
    assert lungs(shaded.astype(np.uint8), 300, 100) == pytest.approx(lungs(eight(film())), abs=20)


@pytest.mark.parametrize(
    ("box", "code", "hidden", "shown"),
    [
        ((0, 0, 1, 0.65), "bases_out_of_view", "pleural_effusion", "pneumothorax"),
        ((0, 0.25, 1, 1), "apices_out_of_view", "pneumothorax", "pleural_effusion"),
    ],
)
def test_what_is_out_of_view_is_neither_denied_nor_stated(box, code, hidden, shown, whole, drafter):
    report = drafter.draft(frames.saved(frames.part(whole, *box)))
    warning = next(warning for warning in report.warnings if warning.code == code)
    assert hidden in warning.hides and shown not in warning.hides
    sentences = (*report.sections.findings, *report.sections.impression)
    assert not any(hidden in (*one.affirms, *one.denies) for one in sentences)


def test_what_one_of_two_films_shows_is_not_out_of_view(whole, drafter):
    upper, lower = (frames.saved(frames.part(whole, 0, y, 1, y + 0.7)) for y in (0, 0.25))
    assert "apices_out_of_view" in codes(drafter.read([lower]))
    assert not any(warning.hides for warning in drafter.read([upper, lower]).warnings)


@pytest.mark.parametrize(
    "name", [n for n, (_, code) in frames.HARMFUL.items() if "quality" in code]
)
def test_a_spoilt_film_gets_no_denials(name, whole, drafter):
    try:
        report = drafter.draft(frames.HARMFUL[name][0](whole, RANDOM(0)))
    except RefusalError as refusal:
        assert "grey levels" in name and "too few grey levels" in refusal.detail
        return
    assert "poor_quality" in codes(report)
    assert not any(one.denies for one in (*report.sections.findings, *report.sections.impression))


@pytest.mark.parametrize("box", [(0, 0, 0.5, 1), (0, 0.7, 1, 1)], ids=["one side", "abdomen"])
def test_a_small_part_of_a_chest_is_refused(box, whole, outcome):
    assert outcome(frames.saved(frames.part(whole, *box).resize((400, 400)))) == "not_chest"


def test_no_region_of_a_mirrored_film_names_a_side(drafter):
    zones = {result.region.zone for result in drafter.retrieve(form("mirrored")).results}
    assert zones == {"upper_lung", "middle_lung", "lower_lung", "heart", "mediastinum"}


def test_the_cache_keeps_the_anatomy(exam_of):
    exam = exam_of(form("PNG"))
    kept = Outline.model_validate_json(Outline.of(exam).model_dump_json()).recall([form("PNG")])
    assert kept.views[0].anatomy == exam.views[0].anatomy != USUAL


def test_a_doubtful_film_is_drafted_with_a_warning_unless_the_sites_own_check_knows_it(tmp_path):
    path = shutil.copytree(folder.ModelFolder.open().path, tmp_path / "model")
    (path / "anatomy").mkdir()
    shutil.copy(folder.SHIPPED_ANATOMY / folder.SEGMENTER, path / "anatomy")
    with pytest.raises(CxrdraftError, match="not an anatomy folder"):
        folder.ModelFolder.open(path)
    weights = load_file(folder.SHIPPED_ANATOMY / folder.VIEW_CHECK)
    # Whatever the picture, it is a frontal chest with a chance of 0.7.
    weights["heads.weight"][:3], weights["heads.bias"][:3] = 0, np.log([0.7, 0.1, 0.2])
    save_file(weights, path / "anatomy" / folder.VIEW_CHECK)
    model = folder.ModelFolder.open(path)
    assert model.version != folder.ModelFolder.open().version
    (warning,) = examine([form("PNG")], ViewCheck(model)).warnings
    assert (warning.code, warning.unfamiliar) == ("unfamiliar_film", True)
    (path / "SHA256SUMS").unlink()
    shutil.copy(folder.SHIPPED_ANATOMY / folder.VIEW_CHECK, path / folder.SCREEN)
    assert not examine([form("PNG")], ViewCheck(folder.ModelFolder.open(path))).warnings


def test_children_are_warned_of_and_limbs_refused(shared, exam_of, outcome):
    pictures = listed(shared / "outside/images.csv", "test")
    children = [one.path for one in pictures if one.shows == CHILD][:20]
    assert sum("child" in codes(exam_of(path.read_bytes())) for path in children) >= 17
    of_age = dicom(np.asarray(Image.open(children[0])), PatientAge="030Y")
    assert "child" not in codes(exam_of(of_age))
    limbs = [one.path for one in pictures if one.shows == OTHER][:60]
    drafted = [data for path in limbs if outcome(data := path.read_bytes()) == "accepted"]
    assert len(drafted) <= 1
    assert all("unfamiliar_film" in codes(exam_of(data)) for data in drafted)


def test_the_outlines_match_drawn_masks(shared, drafter):
    rows = measure.against_masks(drafter, listed(shared / "outside/images.csv", "test"))
    name, count, result = next(rows)
    assert (name, count) == ("lung masks", 37)
    assert float(result.split()[2].rstrip(",")) > 0.9
