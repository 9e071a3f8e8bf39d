"""The default model on real films."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from cxrdraft.corpora import Corpus, Study, load_corpus
from cxrdraft.corpora.corpus import Box, Film
from cxrdraft.errors import CxrdraftError
from cxrdraft.evaluation import output
from cxrdraft.evaluation.drafts import read_drafts
from cxrdraft.evaluation.films import see
from cxrdraft.evaluation.neighbours import Neighbours
from cxrdraft.evaluation.results import evaluate_drafts
from cxrdraft.evaluation.selection import select
from cxrdraft.evaluation.systems import evaluate_drafter, own_reports
from cxrdraft.reports.requests import Options


@pytest.fixture
def cache(drafter, tmp_path, monkeypatch):
    """Asks for the drafter first, so that its bank stays in the usual cache."""
    monkeypatch.setenv("CXRDRAFT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def study(name, split, path, sick=False):
    film = Film(name, path, boxes=(Box("cardiomegaly", (0, 0, 1, 1)),) * sick)
    return Study(name, split, (film,), {"findings": f"Report {name}."}, {"cardiomegaly": sick})


def test_a_whole_evaluation(drafter, chest, cache, tmp_path):
    (tmp_path / "page.png").write_text("<html>")
    # The scored study takes the id of a report that its draft would otherwise quote.
    own = drafter.draft(chest).sections.findings[0].source.report_id
    studies = (
        study(own, "test", chest, sick=True),
        study("broken", "test", tmp_path / "page.png", sick=True),
        study("lost", "test", tmp_path / "lost.png"),
        study("near", "train", chest),
    )
    selection = select(Corpus("site", studies), "test")
    evaluation = evaluate_drafter(selection, drafter, Options(), neighbours=5)
    results, drafts = evaluation.results, evaluation.drafts

    assert list(results.systems) == ["drafts", "fixed_normal", "nearest_image", "ungated_top_k"]
    assert (sum(results.refused.values()), results.refused["missing_file"]) == (2, 1)
    assert results.systems["drafts"].recall.of == 2
    assert (results.pointing["all"].inside.count, results.pointing["all"].inside.of) == (1, 2)
    assert results.model.audit.drafts == 1
    assert results.model.audit.examples == ()
    assert results.model.pool == drafter.bank.composition()
    assert drafts["nearest_image"][own].text == "FINDINGS:\nReport near."
    assert len(drafts["ungated_top_k"][own].text.splitlines()) == 11

    output.write(evaluation, tmp_path)
    again = evaluate_drafts(selection, read_drafts(tmp_path / "drafts.jsonl")).results
    assert (again.systems["drafts"], again.refused) == (results.systems["drafts"], results.refused)
    assert {"calibration.png", "pointing.png"} < {path.name for path in tmp_path.iterdir()}


def test_a_corpus_whose_films_are_all_missing_is_an_error(drafter):
    selection = select(Corpus("site", (study("1", "test", Path("nowhere.png")),)), "test")
    with pytest.raises(CxrdraftError, match="check its image paths"):
        evaluate_drafter(selection, drafter, Options(), neighbours=0)


def test_films_are_cached_by_content_and_a_damaged_entry_is_made_again(drafter, chest, cache):
    first = see(drafter, study("1", "train", chest)).encodings[0].to_bytes()
    (file,) = cache.rglob("*.json")
    moved, written = study("2", "train", Path(shutil.copy(chest, cache / "copy"))), file.stat()
    assert see(drafter, moved).encodings[0].to_bytes() == first
    assert file.stat().st_mtime_ns == written.st_mtime_ns
    file.write_bytes(b"")
    assert see(drafter, moved).encodings[0].to_bytes() == first
    assert file.stat().st_size == written.st_size


def test_the_nearest_image_is_never_the_same_patients():
    patients = {"a": "p", "b": "p", "c": "q", "d": "r"}
    studies = tuple(replace(study(n, "train", Path()), patient=p) for n, p in patients.items())
    neighbours = Neighbours(studies, np.array([[1, 0], [0.8, 0.6], [0, 1], [0.6, 0.8]]))
    assert neighbours.nearest_report(np.array([1, 0]), studies[0]) == "FINDINGS:\nReport d."


def test_a_report_behind_a_hashed_id_is_known_by_its_text(drafter):
    manifest = drafter.bank.manifest.model_copy(update={"ids": "hidden"})
    reports = {"f00d": {"findings": "Report 1."}, "beef": {"findings": "Another."}}
    bank = replace(drafter.bank, manifest=manifest, reports=reports)
    assert own_reports(bank, study("1", "train", Path())) == {"f00d"}


def test_real_drafts_keep_the_rules_and_beat_the_fixed_report(drafter, shared):
    selection = select(load_corpus(shared / "openi"), "val", limit=30)
    results = evaluate_drafter(selection, drafter, Options(), neighbours=0).results
    assert (results.refused, results.model.audit.examples) == ({}, ())
    assert results.micro_f1 > results.systems["fixed_normal"].micro_f1.value
    assert results.probabilities.overall.macro_auroc.value > 0.6
