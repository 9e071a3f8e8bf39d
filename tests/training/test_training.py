"""Small real training runs, on copies of a real chest with a bright spot painted on half."""

import math

import pytest
import torch
import yaml
from typer.testing import CliRunner

from cxrdraft import CxrdraftError, Drafter, cli, paths
from cxrdraft.corpora import load_corpus
from cxrdraft.folders import read_settings
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.lab.banks.build import build_bank
from cxrdraft.lab.training.align import info_nce
from cxrdraft.lab.training.recipe import Recipe
from cxrdraft.lab.training.train import train

SMALL = {
    "name": "small",
    "backbone": {"library": "timm", "name": "resnet18.a1_in1k", "frozen": ["conv1", "layer1"]},
    "sentence_encoder": "sentence-transformers/all-MiniLM-L6-v2",
    "findings": ["lung_opacity"],
    "stages": [{"size": 64, "epochs": 8, "learning_rate": 0.002, "batch": 8}],
    "alignment": {"epochs": 5, "dimensions": 16},
}


def run(*arguments):
    result = CliRunner().invoke(cli.build(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_train_index_draft_and_calibrate(site, tmp_path):
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(SMALL))
    corpus, model, bank = site / "manifest.csv", tmp_path / "model", tmp_path / "bank"
    run("train", "--corpus", corpus, "--recipe", tmp_path / "recipe.yaml", "--out", model)
    run("index", "build", corpus, "--model", model, "--out", bank)
    drafter = Drafter.load(model, bank)
    assert "A right lung opacity is evident." in drafter.draft(site / "31.png").text
    assert "A right lung opacity is evident." not in drafter.draft(site / "30.png").text

    refitted = tmp_path / "refitted"
    table = run(
        "calibrate", "--corpus", corpus, "--model", model, "--split", "all", "--out", refitted
    )
    assert "lung_opacity" in table
    again = Drafter.load(refitted, bank)
    assert again.versions.model != drafter.versions.model
    assert again.model.calibration.findings["lung_opacity"].positives == 16


def test_calibrating_keeps_the_findings_that_a_site_does_not_label(site, tmp_path):
    run("calibrate", "--corpus", site / "manifest.csv", "--out", tmp_path / "model")
    before, after = ModelFolder.open(), ModelFolder.open(tmp_path / "model")
    fits = before.calibration.findings
    assert [n for n in fits if fits[n] != after.calibration.findings[n]] == ["lung_opacity"]
    assert after.space == before.space


def test_the_rad_dino_recipe_runs_with_stand_ins(site, tmp_path):
    recipe = read_settings(paths.shipped("models/recipes/rad-dino.yaml"), Recipe).model_dump()
    recipe["backbone"]["name"] = "facebook/dinov2-small"
    recipe["sentence_encoder"] = "google-bert/bert-base-uncased"
    recipe["stages"] = [{"size": 56, "epochs": 8, "learning_rate": 0.003, "batch": 8}]
    corpus, out = site / "manifest.csv", tmp_path / "model"
    train(Recipe(**recipe), [load_corpus(corpus)], out, tmp_path / "checkpoint", "cpu")
    assert sum(path.stat().st_size for path in out.iterdir()) < 5e6
    assert len(ModelFolder.open(out).config.backbone.revision) == 40
    build_bank(corpus, tmp_path / "bank", ModelFolder.open(out), "cpu")
    drafter = Drafter.load(out, tmp_path / "bank", "cpu")
    clear, spotted = (
        {f.name: f for f in drafter.draft(site / f"{i}.png").findings} for i in (30, 31)
    )
    assert spotted["lung_opacity"].probability > clear["lung_opacity"].probability
    assert spotted["fracture"].state == "not_assessed"


def test_info_nce_on_a_case_worked_by_hand():
    logits = torch.tensor([[2.0, 0.0], [1.0, 1.0]])
    rows = math.log(1 + math.exp(-2)) + math.log(2)
    columns = 2 * math.log(1 + math.exp(-1))
    assert info_nce(logits, torch.eye(2, dtype=bool)).item() == pytest.approx((rows + columns) / 4)


def test_a_misspelt_recipe_is_named(tmp_path):
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(SMALL | {"findings": ["cardiomegally"]}))
    with pytest.raises(CxrdraftError, match="cardiomegally"):
        read_settings(tmp_path / "recipe.yaml", Recipe)


def test_a_released_recipe_keeps_its_meaning():
    stage = SMALL["stages"][0] | {"implants": 0.2}
    recipe = Recipe(**SMALL | {"stages": [stage], "screen_steps": 7})
    assert (recipe.stages[0].synthetic_nodules, recipe.view_check_steps) == (0.2, 7)


@pytest.mark.parametrize("path", sorted(paths.shipped("models/recipes").glob("*.yaml")))
def test_the_shipped_recipes_load(path):
    assert "pneumothorax" in read_settings(path, Recipe).findings
