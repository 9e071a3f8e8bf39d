"""What release b70ed96 wrote opens whole. `write_b70ed96.py` says how it was written."""

import base64
import json
import lzma
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from cxrdraft import Drafter
from cxrdraft.corpora import load_corpus
from pacs_samples import read, texts
from pacs_servers import peer
from pilot_site import row, tiny_film, write_export, write_films
from release.test_stored import STORED as EARLIER
from release.test_stored import run, stored_json, within
from serving import serving, until

STORED = Path(__file__).with_name("b70ed96")
ANSWERS = json.loads(lzma.decompress((STORED / "answers.json.xz").read_bytes()))
DOCUMENTED = (STORED / "documented.txt").read_text().split()
VERSIONS = [path.removesuffix("?format=json") for path in ANSWERS if path.endswith("=json")]
READER = {"Authorization": "Bearer reader"}
KEPT = {"retention_days": 36500, "image_retention_hours": 876000, "audit_retention_days": 36500}


def unpacked(path):
    path.write_bytes(lzma.decompress((STORED / "drafts.sqlite.xz").read_bytes()))
    return path


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return unpacked(tmp_path_factory.mktemp("released") / "drafts.sqlite")


@pytest.fixture(scope="module")
def webhook():
    with peer() as listening:
        yield listening


@pytest.fixture(scope="module")
def client(drafter, database, webhook):
    settings = {"reader_keys": "Roe^Jane:reader", "webhook_url": webhook.url, **KEPT}
    with serving(drafter, database_url=f"sqlite:///{database}", **settings) as service:
        service.client.headers.update(READER)
        yield service.client


def then_and_now(client, path):
    return ANSWERS[path].encode("latin-1"), client.get(path).raise_for_status().content


@pytest.mark.parametrize("version", VERSIONS, ids=range(len(VERSIONS)))
def test_a_version_keeps_every_field_and_every_character(client, version):
    then, now = map(stored_json, then_and_now(client, f"{version}?format=json"))
    assert within(then, now) == then
    then, now = then_and_now(client, f"{version}?format=text")
    assert now == then


def meaning_of_sr(file):
    sr = read(file)
    replaced = sr.get("PredecessorDocumentsSequence", ())
    return {
        "object": (sr.SOPInstanceUID, sr.StudyInstanceUID, sr.PatientID, sr.PatientName),
        "state": (sr.CompletionFlag, sr.VerificationFlag),
        "signer": [one.VerifyingObserverName for one in sr.get("VerifyingObserverSequence", ())],
        "replaces": [
            e.value for d in replaced for e in d.iterall() if e.keyword.endswith("InstanceUID")
        ],
        "texts": texts(sr),
    }


def meaning_of_fhir(file):
    report = json.loads(file)
    forms = [form for form in report["presentedForm"] if form["contentType"].startswith("text/p")]
    return {
        "state": report["status"],
        "text": base64.b64decode(forms[0]["data"]),
        "conclusion": report["conclusion"],
        "codes": sorted(
            c["code"] for one in report.get("conclusionCode", ()) for c in one["coding"]
        ),
    }


def meaning_of_hl7(file):
    segments = [line.split("|") for line in file.decode().split("\r")]
    (patient,), (request,) = ([s for s in segments if s[0] == name] for name in ("PID", "OBR"))
    return {"patient": patient[3].split("^")[0], "state": request[25]}


@pytest.mark.parametrize("version", VERSIONS, ids=range(len(VERSIONS)))
def test_its_exports_mean_what_they_did(client, version):
    for name, meaning in {
        "sr": meaning_of_sr,
        "fhir": meaning_of_fhir,
        "hl7": meaning_of_hl7,
    }.items():
        then, now = then_and_now(client, f"{version}?format={name}")
        assert meaning(now) == meaning(then)
    sections = json.loads(ANSWERS[f"{version}?format=json"].encode("latin-1"))["sections"]
    for sentence in (*sections["findings"], *sections["impression"]):
        assert sentence["text"].replace("&", "\\T\\") in now.decode()


def test_the_worklist_and_the_audit_log_hold_what_they_did(client):
    then, now = (json.loads(one)["rows"] for one in then_and_now(client, "/worklist"))
    then, now = (sorted(rows, key=lambda row: row["study_uid"]) for rows in (then, now))
    assert len(then) == 4 and within(then, now) == then
    then, now = map(json.loads, then_and_now(client, "/audit?action=signed"))
    assert len(then) == 3 and within(then, now) == then


@pytest.mark.usefixtures("client")
def test_the_signed_reports_that_waited_are_delivered_and_the_amendment_last(webhook):
    signed = [json.loads(ANSWERS[f"{v}?format=json"].encode("latin-1")) for v in VERSIONS]
    newest = {one["id"]: one["text"] for one in signed if one["status"] != "draft"}

    def received():
        return {(one := json.loads(sent.body))["id"]: one["text"] for sent in webhook.requests}

    assert len(newest) == 2 and until(lambda: newest.items() <= received().items())


def test_an_unsigned_report_can_be_edited_and_keeps_the_readers_sentence(drafter, tmp_path):
    url = f"sqlite:///{unpacked(tmp_path / 'drafts.sqlite')}"
    own = "Old healed fracture of the right 6th rib."
    path = next(v for v in VERSIONS if own in ANSWERS[f"{v}?format=text"]).rpartition("/v")[0]
    with serving(drafter, database_url=url, reader_keys="Roe^Jane:reader", **KEPT) as service:
        headers = READER | {
            "If-Match": service.client.get(f"{path}/current", headers=READER).headers["etag"]
        }
        edit = {"settled": "edema:absent"}
        saved = service.client.post(f"{path}/versions", json=edit, headers=headers)
    assert saved.status_code == 201, saved.text
    assert own in saved.json()["text"] and saved.json()["sections"]["indication"] == "Cough"


@pytest.mark.usefixtures("client")
def test_no_row_is_lost_or_rewritten(database, tmp_path):
    queries = (
        "select study_uid, refusal_code from studies",
        "select study_uid, sop_uid, digest, data from images",
        "select id, study_uid, accession, signed, created, report, identity from drafts",
        "select report_id, number, signed, created, report from versions",
        "select study_uid, silent, report_id, refusal from outcomes",
        "select id, number, report from returned_reports",
        "select id, actor, action, report_id, version from audit",
    )
    with (
        closing(sqlite3.connect(unpacked(tmp_path / "then.sqlite"))) as then,
        closing(sqlite3.connect(database)) as now,
    ):
        assert then.execute("select * from alembic_version").fetchall() == [("0004",)]
        for query in queries:
            assert set() != set(then.execute(query)) <= set(now.execute(query)), query


def test_the_pilot_and_the_reviews_are_counted_as_they_were(tmp_path):
    url = {"CXRDRAFT_DATABASE_URL": f"sqlite:///{unpacked(tmp_path / 'drafts.sqlite')}"}
    then = json.loads(ANSWERS["pilot"])
    now = json.loads(run("pilot", "--out", tmp_path / "pilot.html", "--json", **url))
    assert now["silent_studies"] == then["silent_studies"] == 3
    for figure in ("studies", "signed", "refusals", "questions"):
        assert now["overall"][figure] == then["overall"][figure]
    for name in ("pneumothorax", "cardiomegaly"):
        fates = then["overall"]["findings"][name]
        assert fates["reported"] and within(fates, now["overall"]["findings"][name]) == fates
    then, now = (
        sorted(map(json.loads, lines.splitlines()), key=lambda review: review["id"])
        for lines in (ANSWERS["reviews"], run("reviews", "export", **url))
    )
    assert len(then) == 3 and within(then, now) == then


def test_the_documented_metrics_routes_and_settings_are_there(client):
    metrics = client.get("/metrics").text
    source = "".join(path.read_text() for path in STORED.parents[2].glob("app/cxrdraft/**/*.py"))
    pinned = STORED.with_name("surface.txt").read_text().splitlines()
    for name in DOCUMENTED:
        assert f"# TYPE {name} " in metrics or name in pinned or f'"{name}"' in source, name
    for route in ("/", "/docs", "/auth/login", "/auth/callback"):
        assert client.options(route).status_code == 405, route


def test_an_imported_corpus_opens_and_grows(tmp_path):
    for name in ("corpus", "corpus.import"):
        shutil.copytree(STORED / name, tmp_path / name)
    then = load_corpus(tmp_path / "corpus").studies
    assert [len(study.frontals) for study in then] == [1, 1, 1]
    assert then[1].sections["findings"] == "Small left pleural effusion. No pneumothorax."
    export = write_export(tmp_path / "later.csv", [row(3)])
    films = write_films(tmp_path / "films", [tiny_film(3)])
    given = ["--reports", export, "--films", films, "--key", STORED / "archive.key"]
    assert "4 studies of 4" in run("archive", "import", *given, "--out", tmp_path / "corpus")
    now = load_corpus(tmp_path / "corpus").studies
    for old, new in zip(then, now[:3], strict=True):
        for field in ("id", "patient", "date", "age", "films", "sections"):
            assert getattr(new, field) == getattr(old, field)


def test_a_bank_serves_every_sentence_with_its_sources():
    stored = map(json.loads, (STORED / "bank/sentences.jsonl").read_text().splitlines())
    bank = Drafter.load(index=STORED / "bank", device="cpu").bank
    assert {entry.text: len(entry.sources) for entry in bank.entries} == {
        line["text"]: len(line["sources"]) for line in stored
    }


def test_a_calibrated_model_folder_judges_as_it_did(tmp_path, chest):
    model = shutil.copytree(EARLIER / "model", tmp_path / "model")
    shutil.copyfile(STORED / "calibration.json", model / "calibration.json")
    assert json.loads((model / "calibration.json").read_text())["format"] == 2
    now = {
        f.name: f for f in Drafter.load(model, EARLIER / "model-bank", "cpu").draft(chest).findings
    }
    for name, (chance, state) in json.loads((STORED / "model-findings.json").read_text()).items():
        assert (now[name].probability, now[name].state) == (pytest.approx(chance, abs=0.01), state)


def test_a_sites_lexicon_reads_as_it_did():
    """Also where the catalogue now has a finding of the same name."""
    then = json.loads((STORED / "lexicon-labels.json").read_text())
    site = os.environ | {"CXRDRAFT_LEXICON": str(STORED / "lexicon.yaml")}
    command = [sys.executable, "-m", "cxrdraft", "label"]
    lines = subprocess.check_output(command, input="\n".join(then), text=True, env=site)
    now = dict(zip(then, map(json.loads, lines.splitlines()), strict=True))
    assert within(then, now) == then
