"""docs/pilot.md, command by command, against real Orthanc."""

import json
import re
import shlex
from pathlib import Path

from cxrdraft import Drafter
from cxrdraft.corpora import load_corpus
from pacs_samples import film
from pacs_servers import orthanc
from pilot_site import NORMAL, oru, row, tags, write_export
from serving import free_port, serving, until

GUIDE = Path(__file__).parents[2] / "docs" / "pilot.md"
ARCHIVE, PILOT = range(14), range(14, 17)


def text(number):
    return "IMPRESSION: Cardiomegaly." if number % 2 else NORMAL


def test_the_guide_leads_from_an_export_to_a_page_and_a_model(drafter, run, tmp_path, monkeypatch):
    steps = GUIDE.read_text().partition("## Importing")[0]
    import_, evaluate, serve, curl, pilot, improve = map(
        shlex.split, re.findall(r"```sh\n(.*)\n```", steps)
    )
    monkeypatch.chdir(tmp_path)
    write_export(tmp_path / "export.csv", [row(n, text(n)) for n in (*ARCHIVE, 99)])
    port = free_port()
    with orthanc(tmp_path / "orthanc", f"http://127.0.0.1:{port}", "key") as pacs:
        monkeypatch.setenv("CXRDRAFT_PACS_URL", pacs.dicomweb_url)
        monkeypatch.setenv("CXRDRAFT_DATABASE_URL", database := f"sqlite:///{tmp_path}/pilot.db")
        monkeypatch.setenv("CXRDRAFT_DEVICE", "cpu")
        monkeypatch.setenv(*serve[0].split("="))
        studies = {n: tags(n)["StudyInstanceUID"] for n in (*ARCHIVE, *PILOT)}
        files = [film(uid, offset=n % 2, **tags(n)) for n, uid in studies.items()]

        settings = {"port": port, "api_keys": "key", "settle_seconds": 0, "database_url": database}
        with serving(drafter, **settings) as service:
            pacs.store(files)
            printed = run(*import_[1:], "--rate", 100)
            assert "14 studies of 14 patients" in printed
            assert re.search(r"1 +no film has this accession", printed)
            assert "corpus, test: 3 studies" in run(*evaluate[1:])

            for uid in studies.values():
                inbox = f"/inbox/{uid}"
                until(lambda at=inbox: service.client.get(at).json().get("state") == "done")
            assert service.client.get(f"/reports?study={studies[14]}").status_code == 403
            assert not any(map(pacs.reports, studies.values()))
            for number in PILOT:
                route = curl[-1].removeprefix("http://127.0.0.1:8000")
                assert service.client.post(route, content=oru(number, text(number))).is_success

            assert "17 studies, 3 of them with a signed report" in run(*pilot[1:])
        assert "ROOM 1" in (tmp_path / "pilot.html").read_text()
        assert "Keep the current model" in run(*improve[1:])

    corpus = load_corpus(tmp_path / "corpus")
    assert [study.split for study in corpus.studies[-3:]] == ["test"] * 3
    assert len(corpus.studies) == 17
    comparison = json.loads((tmp_path / "site-model" / "comparison.json").read_text())
    assert "fewer than 20 true findings" in comparison["reason"]
    assert comparison["current"] == drafter.versions.model
    assert (
        Drafter.load("site-model", device="cpu").draft(files[0]).versions.model == comparison["new"]
    )
