"""No draft shows another patient's accession number, and a site's own words can join its bank."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from cxrdraft import Drafter, paths
from cxrdraft.cli import index as cli
from cxrdraft.corpora import Study
from cxrdraft.evaluation.systems import own_reports
from cxrdraft.lab.banks.build import build_bank
from cxrdraft.reports.requests import Line
from cxrdraft.reports.retrieval import Wanted
from cxrdraft.retrieval.bank import Bank
from cxrdraft.retrieval.migration import open_bank
from cxrdraft.retrieval.report_ids import are_public
from cxrdraft.site.signed_sentences import signed_sections
from drafts import draft_of
from serving import serving

REPORTS = {"ACC1001": "The heart is enlarged.", "ACC1002": "Small left pleural effusion."}


@pytest.fixture
def build(drafter, tmp_path, monkeypatch):
    """Vectors play no part here, so the sentence encoder is not loaded."""

    def encode(model, texts, device):
        return np.eye(model.config.dimensions, dtype=np.float32)[[0] * len(texts)]

    monkeypatch.setattr("cxrdraft.inference.encoder.sentence_encoder.encode_sentences", encode)
    rows = "".join(f"{name},train,FINDINGS: {text}\n" for name, text in REPORTS.items())

    def build(name="site", **options):
        (table := tmp_path / f"{name}.csv").write_text(f"study,split,report\n{rows}")
        return build_bank(table, tmp_path / name, drafter.model, "cpu", **options)

    return build


def cited(bank):
    return {
        e.text: (s.report_id, bank.reports[s.report_id]) for e in bank.entries for s in e.sources
    }


@pytest.mark.parametrize("name", ["site", "openi", "example"])
def test_ids_are_hidden_by_default_whatever_the_file_is_called(build, name):
    bank = build(name)
    assert "ACC" not in str(cited(bank)) and cited(bank) == cited(build("again"))
    study = Study("ACC1001", "train", sections={"findings": REPORTS["ACC1001"]})
    assert own_reports(bank, study) == {cited(bank)[REPORTS["ACC1001"]][0]}


def test_ids_are_kept_on_request_and_where_they_are_public(build, drafter):
    assert set(build(keep_ids=True).reports) == set(REPORTS)
    assert all(name.isdigit() for name in drafter.bank.reports)
    assert are_public("mimic", ["50414267"]) and not are_public("site", ["50414267"])


@pytest.mark.parametrize("options", [{"keep_ids": True}, {"id_key": "a key of some length"}])
def test_a_bank_of_an_earlier_release_hides_them_too(
    build, drafter, tmp_path, monkeypatch, options
):
    monkeypatch.setenv("CXRDRAFT_CACHE_DIR", str(tmp_path / "cache"))
    built = build(**options)
    path = tmp_path / "site/manifest.json"
    path.write_text(
        json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k != "ids"})
    )
    opened = open_bank(tmp_path / "site", drafter.model, "cpu")
    assert cited(opened) == cited(built if "id_key" in options else build("again"))


def test_what_readers_signed_joins_the_bank_redacted(
    build, drafter, chest, film, tmp_path, monkeypatch
):
    own = "Subtle blunting is not seen, told Dr. Quillfeather on 555-0142."
    wanted = "A layering effusion is evident on the right."
    monkeypatch.setenv("CXRDRAFT_DATABASE_URL", url := f"sqlite:///{tmp_path}/drafts.sqlite")
    command = ["--signed", "--out", str(tmp_path / "own"), str(paths.shipped("index/example.yaml"))]
    assert "no signed report" in str(CliRunner().invoke(cli.command, command).exception)
    with serving(drafter, database_url=url, reader_keys="Roe^Jane:jane") as service:
        service.client.headers["Authorization"] = "Bearer jane"
        draft = service.client.post("/page/open", content=chest.read_bytes()).json()["id"]
        current = service.client.get(f"/reports/{draft}/current")
        signed = service.client.post(
            f"/reports/{draft}/versions",
            headers={"If-Match": current.headers["etag"]},
            json={
                "settled": {
                    question["finding"]: "absent" for question in current.json()["questions"]
                },
                "findings": [own, wanted],
                "impression": [wanted],
                "sign": True,
            },
        )
        assert signed.status_code == 201, signed.text
    result = CliRunner().invoke(cli.command, command, catch_exceptions=False)
    assert "signed_reports 1" in result.output
    stored = b"".join(path.read_bytes() for path in (tmp_path / "own").iterdir())
    assert b"Quillfeather" not in stored and b"555-0142" not in stored
    bank = Bank.open(tmp_path / "own", drafter.model.space)
    site = Drafter(drafter.model, bank, drafter.encoder)
    (first,) = site.offer(draft_of(site, film), [], Wanted(text="effus right", k=1))
    assert (first.text, first.source.corpus) == (wanted, "signed")
    assert site.quotations.bears_out(Line(text=first.text, source=first.source))


def test_an_offer_that_was_taken_is_not_the_sites_own(drafter, chest, tmp_path):
    url, own = f"sqlite:///{tmp_path}/drafts.sqlite", "A hiatal hernia is evident."
    with serving(drafter, database_url=url, reader_keys="Roe^Jane:jane") as service:
        client = service.client
        client.headers["Authorization"] = "Bearer jane"
        draft = client.post("/page/open", content=chest.read_bytes()).json()["id"]
        taken = []
        for text, corpus in (
            ("cardiomeg", drafter.bank.manifest.corpus),
            ("tension", "phrasebook"),
        ):
            found = client.post("/page/offers", params={"draft": draft, "text": text}).json()
            offer = next(o for o in found["offers"] if o["source"]["corpus"] == corpus)
            taken.append({"text": offer["text"], "source": offer["source"]})
        current = client.get(f"/reports/{draft}/current")
        settled = {question["finding"]: "absent" for question in current.json()["questions"]}
        signed = client.post(
            f"/reports/{draft}/versions",
            headers={"If-Match": current.headers["etag"]},
            json={
                "settled": settled | {"cardiomegaly": "present", "pneumothorax": "present"},
                "findings": [*taken, {"text": own, "source": taken[1]["source"]}],
                "sign": True,
            },
        )
        assert signed.status_code == 201, signed.text
        assert taken[1]["text"] in signed.json()["text"].partition("IMPRESSION")[2]
    assert signed_sections(url) == [{"findings": own}]
