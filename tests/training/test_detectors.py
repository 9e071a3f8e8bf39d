"""A detector joins a model: its bank stays valid, and every command keeps it."""

import numpy as np
import pytest
import timm

from cxrdraft import CxrdraftError
from cxrdraft.corpora import load_corpus
from cxrdraft.inference.detectors.combination import Combination
from cxrdraft.inference.folder import DetectorConfig, ModelFolder
from cxrdraft.inference.preprocess import Square
from cxrdraft.lab.training.adapt import adapt
from cxrdraft.lab.training.recalibrate import with_calibration
from cxrdraft.lab.training.recipe import Recipe
from cxrdraft.lab.training.train import train

RECIPE = {
    "name": "second",
    "role": "detector",
    "crop": "lungs",
    "backbone": {"library": "timm", "name": "test_resnet"},
    "findings": ["lung_opacity"],
    "stages": [{"size": 64, "epochs": 6, "learning_rate": 0.003, "batch": 8}],
}


@pytest.fixture(scope="module")
def corpus(site):
    return load_corpus(site / "labels.csv")


@pytest.fixture(scope="module")
def models(corpus, tiny, tmp_path_factory):
    """An encoder that judges opacity, and the same with a detector."""
    folder, create = tmp_path_factory.mktemp("detector"), timm.create_model
    adapt(tiny, corpus, folder / "alone", heads_only=True, added=["lung_opacity"])
    alone = ModelFolder.open(folder / "alone")
    with pytest.MonkeyPatch.context() as patch:  # no download: the detector starts from chance
        patch.setattr(timm, "create_model", lambda n, **k: create(n, **k | {"pretrained": False}))
        train(Recipe(**RECIPE), [corpus], folder / "both", folder / "checkpoint", "cpu", alone)
    return alone, ModelFolder.open(folder / "both")


def test_a_detector_leaves_the_space_and_the_other_findings(models):
    alone, both = models
    (detector,) = both.config.detectors
    assert (both.space, both.config.format, detector.crop) == (alone.space, 2, "lungs")
    assert both.networks != alone.networks
    assert both.calibration.findings["edema"] == alone.calibration.findings["edema"]
    assert both.calibration.findings["lung_opacity"].auroc > 0.95
    assert detector.weights["lung_opacity"] > 0
    assert "edema" not in detector.weights


def test_adapting_and_calibrating_keep_the_detector(models, corpus, tmp_path):
    both = models[1]
    adapt(both, corpus, tmp_path / "site", heads_only=True)
    site = ModelFolder.open(tmp_path / "site")
    again = with_calibration(site, both.calibration, tmp_path / "again")
    assert again.networks == site.networks
    file = both.config.detectors[0].file
    assert (again.path / file).read_bytes() == (both.path / file).read_bytes()
    (again.path / "SHA256SUMS").unlink()
    (again.path / file).unlink()
    with pytest.raises(CxrdraftError, match=file):
        ModelFolder.open(again.path)


def test_a_detector_needs_a_model_that_judges_its_findings(corpus, tiny, tmp_path):
    for start, cause in ((None, "--from"), (tiny, "does not judge lung_opacity")):
        with pytest.raises(CxrdraftError, match=cause):
            train(Recipe(**RECIPE), [corpus], tmp_path / "out", tmp_path / "state", "cpu", start)


def test_logits_are_a_weighted_mean_by_label(tiny):
    own = {"backbone": tiny.config.backbone, "size": 64, "labels": ("other", "normal", "edema")}
    detector = DetectorConfig(name="d", weights={"edema": 3, "normal": 1}, **own)
    combination = Combination(tiny.config.with_detectors([detector]))
    mean = combination.mean([np.array([0, 2, 5, 7.0]), np.array([99, 4, 4.0])])
    assert dict(zip(tiny.config.labels, mean, strict=True)) == {
        "edema": 3,
        "normal": 3,
        "ap_projection": 5,
        "older": 7,
    }


def test_a_peak_keeps_its_place_on_the_grid_of_another_crop():
    film, lungs = Square(None, (0, 0, 1, 1)), Square(None, (0.2, 0.4, 0.6, 0.8))
    maps = np.full((1, 4, 4), -2, np.float32)
    maps[0, 1, 3] = 5
    expected = np.full((1, 10, 10), -2.0)
    expected[0, 5, 5] = 5
    np.testing.assert_allclose(film.regridded(maps, lungs, 10), expected, atol=1e-5)
