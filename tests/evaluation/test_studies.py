"""Each study's command, from films to results."""

import json

import pytest
from PIL import Image

from cxrdraft.corpora import load_corpus
from cxrdraft.errors import CxrdraftError
from cxrdraft.evaluation.selection import select
from cxrdraft.lab.studies.setting import Setting
from page.browser import launched


def test_pools(run, site, tmp_path):
    results = json.loads(run("study", "pools", "--corpus", site, "--json", "--out", tmp_path))
    assert (results["scope"]["studies"], results["scope"]["train_studies"]) == (4, 6)
    for curves in results["curves"].values():  # the pool is so small that ten hits are all of it
        assert curves["original"]["recall"][-1] == 1
    assert "| Spearman" in (tmp_path / "results.md").read_text()
    assert Image.open(tmp_path / "pools-by-k.png").width == 1000


def test_harm(run, site, tmp_path):
    results = json.loads(run("study", "harm", "--corpus", site, "--json", "--out", tmp_path))
    conditions = results["conditions"]
    assert conditions["mismatched"]["scores"]["recall"]["value"] == 0
    assert conditions["mismatched"]["induced"]["value"] == 1
    for kind in ("relevant", "mismatched"):
        gated, ungated = (
            conditions[name]["invented"]["count"] for name in (f"{kind}, gated", kind)
        )
        assert ungated - gated == results["gate"][kind]["unsupported_removed"]["count"]
    assert "the gate removes" in (tmp_path / "results.md").read_text()


def test_the_generator_learns_and_its_drafts_can_be_scored(run, site, tmp_path):
    run("study", "generator", "--corpus", site, "--epochs", 3, "--out", tmp_path)
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["val_loss"][-1] < results["val_loss"][0]
    again = run("evaluate", "--corpus", site, "--drafts", tmp_path / "relevant.jsonl", "--json")
    assert json.loads(again)["systems"]["drafts"] == results["conditions"]["relevant"]["scores"]


def test_wording(run, site):
    results = json.loads(run("study", "wording", "--corpus", site, "--json"))
    overlap = {name: figure["value"] for name, figure in results["overlap"].items()}
    assert results["choices"] > 0
    assert results["gain"]["random"]["value"] == pytest.approx(
        overlap["score and prior"] - overlap["random"], abs=1e-3
    )
    assert "| prior alone" in run("study", "wording", "--corpus", site)


def test_retrieval(run, site, tmp_path):
    results = json.loads(run("study", "retrieval", "--corpus", site, "--json", "--out", tmp_path))
    assert results["named"]["a fixed list, chosen on these films"]["value"] == 1
    assert results["different"]["with diverse"]["value"] >= 3
    keys = [figures["per_report"]["count"] for figures in results["keys"].values()]
    # Two lines are opened, typed and entered, and three normal lines are deleted.
    assert keys[0] == len("Cardiomegaly.") + len("Effusion.") + 2 * 2 + 3
    assert keys[2] <= keys[1]
    assert "| the draft with offers" in (tmp_path / "results.md").read_text()


def test_train_films_get_the_same_patches_without_the_detectors(drafter, site):
    setting = Setting(select(load_corpus(site), "test", None), drafter, 1)
    (alone,), (whole,) = setting.train[0].encodings, setting.reported("train", 1)[0].encodings
    assert (alone.patches == whole.patches).all() and (alone.logits != whole.logits).any()


def test_a_study_needs_reports_to_retrieve(run, site):
    with pytest.raises(CxrdraftError, match="train split"):
        run("study", "harm", "--corpus", site, "--split", "all")


def test_readers_rate_a_blinded_packet_in_a_browser(run, site, tmp_path):
    making = ("study", "readers", "--corpus", site, "--limit", 3, "--out", tmp_path)
    run(*making)
    key = json.loads((tmp_path / "key.json").read_text())["items"]
    source = (tmp_path / "packet.html").read_text()
    assert len(key) == 9
    assert not [word for word in ("cxrdraft", "nearest", "original", "NOTICES") if word in source]
    with pytest.raises(CxrdraftError, match="holds a key"):
        run(*making)

    with launched() as browser:
        for rater in ("first", "second"):
            page = browser.new_page()
            page.goto((tmp_path / "packet.html").as_uri())
            page.get_by_label("Rater").fill(rater)
            for item, origin in key.items():
                draft = page.locator("article", has_text=f"Draft {item}")
                true = origin["system"] == "original_report"
                draft.get_by_label("No significant error" if true else "Major").check()
                draft.get_by_label("Yes").check()
            page.reload()
            page.get_by_text("9 of 9 rated").wait_for()
            assert page.evaluate("[...document.images].every((i) => i.naturalWidth > 200)")
            with page.expect_download() as download:
                page.get_by_role("button", name="Save ratings").click()
            download.value.save_as(tmp_path / rater)

    files = ("--ratings", tmp_path / "first", "--ratings", tmp_path / "second")
    summary = json.loads(run("study", "readers", "--out", tmp_path, *files, "--json"))
    major = {name: shares["major"]["value"] for name, shares in summary["systems"].items()}
    assert major == {"cxrdraft": 1, "nearest_image": 1, "original_report": 0}
    assert summary["agreement"][0]["error_kappa"] == 1
    assert "kappa" in run("study", "readers", "--out", tmp_path, *files)
