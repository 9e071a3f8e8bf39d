"""Runs of a tiny network: resumed, in two processes, on many films, and from another model."""

import subprocess
import sys
import tracemalloc
from dataclasses import replace

import pytest
import torch
import yaml

from cxrdraft import CxrdraftError
from cxrdraft.corpora import load_corpus
from cxrdraft.corpora.corpus import Film, Study
from cxrdraft.inference.folder import IMAGE, PATCH, ModelFolder
from cxrdraft.inference.networks.backbones import TimmBackbone
from cxrdraft.inference.networks.weights import read_weights
from cxrdraft.lab.training import checkpoint
from cxrdraft.lab.training.adapt import adapt
from cxrdraft.lab.training.learner import Learner
from cxrdraft.lab.training.recipe import Recipe
from cxrdraft.lab.training.train import train

EVERY_CHANGE = {"mirrored": 0.5, "reprocessed": 0.5, "synthetic_wires": 0.5, "averaged": 0.8}


@pytest.fixture(scope="module")
def corpus(site):
    return load_corpus(site / "labels.csv")


def recipe_for(model, **stage):
    return Recipe(
        **model.config.model_dump(include={"name", "backbone", "sentence_encoder"}),
        findings=["lung_opacity"],
        stages=[{"size": 64, "epochs": 2, "learning_rate": 0.002, "batch": 8} | stage],
    )


def trained(recipe, corpus, start, out, workers=0):
    train(recipe, [corpus], out, out.with_suffix(".checkpoint"), "cpu", start, workers)
    return read_weights(ModelFolder.open(out), IMAGE)


def distance(one, other):
    return torch.cat([(one[name] - other[name]).float().flatten() for name in one]).norm()


def test_an_interrupted_run_resumes_to_the_same_weights(corpus, tiny, tmp_path, monkeypatch):
    recipe = recipe_for(tiny, **EVERY_CHANGE)
    whole = trained(recipe, corpus, tiny, tmp_path / "whole", workers=1)
    loss, calls = Learner.forward, []

    def interrupted(*arguments):
        calls.append(None)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(checkpoint, "_SECONDS_BETWEEN", 0)
    monkeypatch.setattr(Learner, "forward", interrupted)
    with pytest.raises(KeyboardInterrupt):
        trained(recipe, corpus, tiny, tmp_path / "parts")
    assert distance(whole, trained(recipe, corpus, tiny, tmp_path / "parts")) == 0
    assert len(calls) == 5
    with pytest.raises(CxrdraftError, match="another recipe"):
        trained(recipe.model_copy(update={"seed": 1}), corpus, tiny, tmp_path / "parts")


def test_two_processes_learn_what_one_does(site, corpus, tiny, tmp_path):
    recipe = recipe_for(tiny, fixed_statistics=True, **EVERY_CHANGE)
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe.model_dump(mode="json")))
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    options = {"corpus": site / "labels.csv", "recipe": tmp_path / "recipe.yaml", "device": "cpu"}
    options |= {"from": tiny.path, "out": tmp_path / "two"}
    command = ["-m", "cxrdraft", "train", *(f"--{name}={value}" for name, value in options.items())]
    local = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    subprocess.run([*torchrun, *local, *command], check=True)
    one = trained(recipe, corpus, tiny, tmp_path / "one")
    two, before = (
        read_weights(model, IMAGE) for model in (ModelFolder.open(tmp_path / "two"), tiny)
    )
    assert distance(one, two) < 0.01 * distance(one, before)


def test_memory_is_flat_at_ten_times_the_films(site, corpus, tiny, tmp_path):
    def peak(count):
        films = [Film(str(i), tmp_path / f"{count}-{i}.png", "frontal") for i in range(count)]
        for film in films:
            film.path.hardlink_to(site / "0.png")
        studies = [Study(f.id, "train", (f,), labels={"lung_opacity": True}) for f in films]
        many = replace(corpus, studies=(*studies, *corpus.split("val")))
        tracemalloc.start()
        trained(recipe_for(tiny, size=128, epochs=1), many, tiny, tmp_path / str(count))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(160) - peak(16) < 144 * 128**2 / 4


def test_refitted_heads_learn_an_added_finding_and_keep_the_rest(
    corpus, tiny, tmp_path, monkeypatch
):
    forward, seen = TimmBackbone.forward, []
    monkeypatch.setattr(
        TimmBackbone, "forward", lambda net, x: seen.append(len(x)) or forward(net, x)
    )
    adapt(tiny, corpus, tmp_path / "site", heads_only=True, added=["lung_opacity"])
    assert (sum(seen), list(tmp_path.iterdir())) == (32, [tmp_path / "site"])
    model = ModelFolder.open(tmp_path / "site")
    assert model.calibration.findings["lung_opacity"].auroc > 0.95
    assert model.calibration.findings["edema"] == tiny.calibration.findings["edema"]
    before, after = read_weights(tiny, IMAGE), read_weights(model, IMAGE)
    assert all(before[n].equal(after[n]) for n in before if not n.startswith(("maps", "whole")))
    old, new = (read_weights(m, PATCH)["layers.1.weight"] for m in (tiny, model))
    assert new[:, -3:].equal(old[:, -3:])
    assert not new[:, -4].any()


@pytest.mark.parametrize(
    ("added", "message"), [("fracture", "No film .* has fracture"), ("gout", "gout is not")]
)
def test_a_finding_that_cannot_be_learnt_is_refused_at_once(corpus, tiny, tmp_path, added, message):
    with pytest.raises(CxrdraftError, match=message):
        adapt(tiny, corpus, tmp_path / "site", heads_only=False, added=[added])


def test_films_without_reports_are_refused_before_any_is_read(corpus, tiny, tmp_path):
    with pytest.raises(CxrdraftError, match="needs films with reports"):
        trained(recipe_for(tiny), corpus, None, tmp_path / "model")
    assert not any(tmp_path.iterdir())
