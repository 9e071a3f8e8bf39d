import csv
import json
import shutil

import pytest

from cxrdraft import CxrdraftError, Drafter, paths
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.lab.banks.build import build_bank
from cxrdraft.lab.banks.recipe import read_recipe
from cxrdraft.retrieval.bank import Bank
from cxrdraft.retrieval.index import SentenceIndex


@pytest.fixture(scope="module")
def model():
    return ModelFolder.open()


def test_every_sentence_has_its_provenance(drafter):
    recipe = read_recipe(paths.shipped("index/default.yaml"))
    listed = set(" ".join(recipe.studies.values()).split())
    assert len(drafter.bank.entries) > 500
    for entry in drafter.bank.entries:
        for source in entry.sources:
            text = drafter.source_report(source.report_id)[source.section]
            assert text[source.start : source.end] == entry.text
            assert source.report_id in listed


def test_the_default_bank_lists_exactly_the_train_and_val_studies(shared):
    rows = list(csv.DictReader((shared / "openi/images.csv").read_text().splitlines()))
    for split, ids in read_recipe(paths.shipped("index/default.yaml")).studies.items():
        assert set(ids.split()) == {row["study"] for row in rows if row["split"] == split}


def test_the_example_bank_drafts(example_index, chest):
    report = Drafter.load(index=example_index, device="cpu").draft(chest)
    assert {s.source.corpus for s in report.sections.findings if not s.affirms} == {"example"}
    assert {s.source.corpus for s in report.sections.findings} <= {"example", "phrasebook"}


def test_another_models_index_is_refused_with_the_command_that_rebuilds_it(example_index):
    with pytest.raises(
        CxrdraftError, match=r"another model.*cxrdraft index build \S+example.yaml --out"
    ):
        Bank.open(example_index, "0123456789ab")


def test_a_damaged_or_newer_index_is_refused(example_index, model, tmp_path):
    copy = shutil.copytree(example_index, tmp_path / "copy")
    (copy / "index.faiss").write_bytes((copy / "index.faiss").read_bytes()[:-8])
    with pytest.raises(CxrdraftError, match="damaged"):
        Bank.open(copy, model.space)
    manifest = json.loads((copy / "manifest.json").read_text())
    (copy / "manifest.json").write_text(json.dumps(manifest | {"format": 2}))
    with pytest.raises(CxrdraftError, match="Upgrade"):
        Bank.open(copy, model.space)


def test_a_failed_write_leaves_the_old_index(example_index, model, tmp_path, monkeypatch):
    copy = shutil.copytree(example_index, tmp_path / "copy")
    bank = Bank.open(copy, model.space)

    def full_disk(self, path):
        raise OSError("No space left on device")

    monkeypatch.setattr(SentenceIndex, "save", full_disk)
    with pytest.raises(OSError):
        bank.save(copy)
    assert Bank.open(copy, model.space).manifest == bank.manifest
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]


def test_a_folder_of_other_files_is_never_replaced(example_index, model, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(CxrdraftError, match="other files"):
        Bank.open(example_index, model.space).save(tmp_path)
    assert (tmp_path / "thesis.txt").exists()


def test_rebuilding_keeps_what_the_user_put_beside_the_index(example_index, model, tmp_path):
    copy = shutil.copytree(example_index, tmp_path / "copy")
    (copy / "notes.txt").write_text("mine")
    Bank.open(copy, model.space).save(copy)
    assert (copy / "notes.txt").read_text() == "mine"
    assert Bank.open(copy, model.space).entries


@pytest.mark.parametrize("key", [None, "a key of some length"])
def test_a_sites_bank_holds_no_identifier(model, tmp_path, key):
    manifest = tmp_path / "site.csv"
    manifest.write_text(
        "study,split,report\n"
        'ACC99120,train,"FINDINGS: The heart appears enlarged. No effusion for Mrs Testname. '
        'Unchanged since 3 March 2021. IMPRESSION: Told Dr. Example on 555-0142, MRN 7731904."\n'
        "ACC99121,train,\n"
    )
    bank = build_bank(manifest, tmp_path / "bank", model, "cpu", id_key=key)
    assert [entry.text for entry in bank.entries] == ["The heart appears enlarged."]
    assert bank.manifest.counts["empty_reports"] == 1
    source = bank.entries.get(0).sources[0]
    shown = bank.reports[source.report_id][source.section]
    assert shown[source.start : source.end] == bank.entries.get(0).text
    stored = b"".join(path.read_bytes() for path in (tmp_path / "bank").iterdir())
    for secret in (
        b"ACC9912",
        b"Testname",
        b"Example",
        b"March",
        b"555-0142",
        b"7731904",
        b"a key",
    ):
        assert secret not in stored


def test_a_balanced_bank_holds_few_of_each_finding_and_says_how_it_was_made(model, tmp_path):
    recipe = paths.shipped("index/example.yaml")
    bank = build_bank(recipe, tmp_path / "bank", model, "cpu", pool="balanced", cap=2)
    assert bank.composition()["no_finding"] == 2
    assert len(bank.entries) == bank.manifest.counts["in_pool"] < bank.manifest.counts["quotable"]
    assert bank.manifest.rebuild.endswith("--pool balanced --cap 2")
