"""Pixels alone decide what is a frontal chest. None of these pictures was trained on."""

import csv
import io
from collections import Counter
from pathlib import Path

import numpy as np
import pydicom
import pytest
import torch
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter

from cxrdraft import CxrdraftError
from cxrdraft.corpora.corpus import Corpus, Film, Study
from cxrdraft.imaging import Pose
from cxrdraft.inference.exam.adequacy import slice_likeness
from cxrdraft.inference.networks.view_check import ViewCheckNetwork
from cxrdraft.inference.preprocess import prepare
from cxrdraft.lab.training.view_check import train_own_view_check
from imaging import forms

PIXELS_REFUSE = {"not_chest", "lateral_view", "colour_image", "too_small", "multi_frame"}


def called_a_chest(path):
    ds, out = pydicom.dcmread(path), io.BytesIO()
    ds.Modality, ds.BodyPartExamined, ds.ViewPosition = "CR", "CHEST", "PA"
    ds.save_as(out)
    return out.getvalue()


@pytest.mark.parametrize(
    "name", ["RG3_J2KI", "MR2_J2KI", "693_J2KR", "US1_J2KI", "JPEG-LL", "mlut_18", "vlut_04"]
)
def test_other_anatomy_is_refused_whatever_its_tags_say(name, chest, outcome):
    assert outcome(called_a_chest(chest.with_name(f"{name}.dcm"))) in PIXELS_REFUSE


def test_noise_and_text_are_refused(outcome):
    noise = np.random.default_rng(0).integers(256, size=(300, 300), dtype=np.uint8)
    page = Image.new("L", (400, 400), 255)
    ImageDraw.Draw(page).text((20, 20), "Request form: chest, two views.\n" * 12, font_size=22)
    assert outcome(forms.picture(noise, "PNG")) == "not_chest"
    assert outcome(forms.picture(np.asarray(page), "PNG")) == "not_chest"


def test_every_real_file_gets_its_due(shared, outcome, exam_of):
    rows = list(csv.DictReader((shared / "dicom/manifest.csv").read_text().splitlines()))
    assert len(rows) == 20
    for row in rows:
        path = shared / "dicom" / row["file"]
        if row["really_shows"] == "frontal chest":
            codes = {warning.code for warning in exam_of(path.read_bytes()).warnings}
            assert codes == ({"negative"} if "Fake" in path.name else set()), path.name
        elif row["really_shows"] == "not chest":
            assert outcome(called_a_chest(path)) in PIXELS_REFUSE, path.name
        else:
            assert outcome(path.read_bytes()) in {"no_image", "structured_report"}, path.name


def test_open_i_laterals_are_refused_and_frontals_are_not(shared, view_check):
    seen = {"frontal": Counter(), "lateral": Counter()}
    for row in csv.DictReader((shared / "openi/images.csv").read_text().splitlines()):
        if row["split"] == "test":
            pixels = (
                np.asarray(Image.open(shared / f"openi/images/{row['image']}.jpg"), np.float32)
                / 255
            )
            found = view_check.judge(prepare(pixels, 224))
            kind, pose = found.kind, found.pose
            seen[row["view"]].update(all=1, accepted=kind == "frontal", posed=pose != Pose())
    assert seen["lateral"]["accepted"] <= 0.02 * seen["lateral"]["all"]
    assert seen["frontal"]["accepted"] >= 0.99 * seen["frontal"]["all"] > 0
    assert seen["frontal"]["posed"] <= 0.005 * seen["frontal"]["all"]


def test_training_is_seeded_and_survives_saving(tmp_path):
    studies = []
    for index in range(4):
        path = tmp_path / f"{index}.png"
        Image.fromarray(forms.eight(forms.film(8))[5 * index :]).save(path)
        studies.append(Study(str(index), "train", (Film(str(index), path),)))
    studies.append(Study("held out", "test", (Film("held out", Path("never-read.png")),)))
    first, second = (train_own_view_check([Corpus("few", tuple(studies))], 1, 8) for _ in range(2))
    first.save(tmp_path / "screen.safetensors")
    loaded = ViewCheckNetwork.load(tmp_path / "screen.safetensors").state_dict()
    assert all(torch.equal(loaded[name], value) for name, value in second.state_dict().items())
    assert loaded["reach"].isfinite()


def test_a_damaged_view_check_is_named(tmp_path):
    (tmp_path / "screen.safetensors").write_bytes(b"version https://git-lfs")
    with pytest.raises(CxrdraftError, match="missing or damaged"):
        ViewCheckNetwork.load(tmp_path / "screen.safetensors")


@pytest.mark.parametrize(("air", "tissue"), [(40, 225), (0, 130)])
def test_a_coronal_slice_is_refused(air, tissue, pixels, outcome):
    """A real chest's outlines, filled evenly as a CT slice is: in a lung and a tissue window."""
    film = np.asarray(Image.fromarray(pixels).resize((400, 400), Image.Resampling.BOX))
    broad = gaussian_filter(film, 7)
    even = np.where(broad < np.percentile(broad, 38), air, tissue) + (film - film.mean()) * 60
    grain = np.random.default_rng(0).normal(0, 3, film.shape)
    picture = (gaussian_filter(even, 1) + grain).clip(0, 255).astype(np.float32)
    assert slice_likeness(picture[50:320, 50:350]) > 1 > slice_likeness(film[50:320, 50:350])
    assert outcome(forms.picture(picture.astype(np.uint8), "PNG")) == "not_chest"
