"""What release f94cb94 wrote opens whole. `write_f94cb94.py` says how it was written."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from cxrdraft import Drafter, cli
from cxrdraft.folders import read_settings
from cxrdraft.lab.training.recipe import Recipe
from pacs_samples import read, texts
from serving import serving

STORED = Path(__file__).with_name("stored")


def stored_json(file):
    """Less `unworded`, the one field that has gone: `stated` says the same."""
    return json.loads(file, object_hook=lambda o: {k: v for k, v in o.items() if k != "unworded"})


DRAFT = stored_json((STORED / "draft.json").read_bytes())


def within(old, new):
    """`new`, less the fields that have been added since `old`."""
    if isinstance(old, dict):
        return {key: within(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and len(old) == len(new):
        return [within(*pair) for pair in zip(old, new, strict=True)]
    return new


def run(*arguments, **environment):
    arguments = list(map(str, arguments))
    result = CliRunner().invoke(cli.build(), arguments, env=environment, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return shutil.copy(STORED / "drafts.sqlite", tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def client(drafter, database):
    kept = {"retention_days": 36500, "image_retention_hours": 876000}
    with serving(drafter, database_url=f"sqlite:///{database}", **kept) as service:
        yield service.client


def test_a_stored_draft_is_the_same_in_every_field(client):
    (found,) = client.get("/reports", params={"study": "1.2.3.1"}).json()
    assert within(DRAFT, found) == DRAFT
    assert client.get(f"/reports/{DRAFT['id']}").json() == found


def test_its_text_and_its_sr_are_those_that_were_sent(client):
    text, sr = (client.get(f"/reports/{DRAFT['id']}?format={name}") for name in ("text", "sr"))
    assert text.content == (STORED / "draft.txt").read_bytes()
    then, now = read((STORED / "draft.dcm").read_bytes()), read(sr.content)
    assert (now.SOPInstanceUID, now.PatientName) == (then.SOPInstanceUID, then.PatientName)
    assert texts(now) == texts(then)


@pytest.mark.usefixtures("client")
def test_no_row_is_lost(database):
    queries = (
        "select study_uid, sent_id, refusal_code, refusal_detail from studies",
        "select study_uid, sop_uid, digest, data from images",
        "select id, study_uid, accession, is_current, created, report, identity from drafts",
    )
    with (
        closing(sqlite3.connect(f"file:{STORED}/drafts.sqlite?immutable=1", uri=True)) as then,
        closing(sqlite3.connect(database)) as now,
    ):
        for query in (*queries, "select kind, subject from jobs"):
            assert set(now.execute(query)) == set(then.execute(query)) != set()


def test_the_reviews_are_exported_and_counted_as_they_were(database):
    url = {"CXRDRAFT_DATABASE_URL": f"sqlite:///{database}"}
    then, now = (
        sorted(map(json.loads, lines.splitlines()), key=lambda review: review["id"])
        for lines in ((STORED / "reviews.jsonl").read_text(), run("reviews", "export", **url))
    )
    assert len(then) == 2 and within(then, now) == then
    counts = json.loads((STORED / "reviews-stats.json").read_bytes())
    assert within(counts, json.loads(run("reviews", "stats", "--json", **url))) == counts


def test_a_packets_key_unblinds_its_ratings():
    packet = STORED / "packet"
    ratings = [f"--ratings={path}" for path in sorted(packet.glob("ratings-*.json"))]
    then = json.loads((packet / "summary.json").read_bytes())
    now = json.loads(run("study", "readers", "--out", packet, *ratings, "--json"))
    assert within(then, now) == then


def test_a_model_folder_gives_its_logits_and_drafts_from_its_bank(chest):
    drafter = Drafter.load(STORED / "model", STORED / "model-bank", "cpu")
    (encoding,) = drafter.encode([drafter.read([chest.read_bytes()]).views[0].square])
    logits = json.loads((STORED / "model-logits.json").read_bytes())
    assert encoding.logits.tolist() == pytest.approx(logits, abs=0.01)
    assert len(drafter.bank.entries) == 2
    assert drafter.draft(chest).versions.model.startswith("tiny-")


@pytest.mark.parametrize("name", ["recipe.yaml", "default-recipe.yaml"])
def test_a_recipe_is_read(name):
    recipe = read_settings(STORED / name, Recipe)
    assert "lung_opacity" in recipe.findings and recipe.size in (64, 256)
