"""How `b70ed96/` was written. It runs only in a checkout of that release:

    cd RELEASE && PYTHONPATH=app:tests python PATH/write_b70ed96.py PATH/b70ed96

The patients and reports are made up, and the film is pydicom's. The model's weights are those in
`stored/model`, so only its calibration is kept.
"""

import json
import lzma
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from write_f94cb94 import CHEST, run, small_film, write_corpus

from cxrdraft import Drafter
from pacs_samples import related
from pilot_site import NORMAL, oru, row, tags, tiny_film, write_export, write_films
from serving import free_port, serving, until

READER = {"Authorization": "Bearer reader"}
UNREAD, EDITED, SIGNED, AMENDED, *PILOT = range(1, 8)
SENTENCES = (
    "Right hilar adenopathy.",
    "The hila are normal.",
    "The hila are prominent.",
    "Crooked spine.",
    "No scoliosis.",
    "Lobar torsion.",
    "Left basilar dystelectasis.",
    "The lungs are spotless.",
)


def push(client, number, **changes):
    study = tags(number)["StudyInstanceUID"]
    client.post("/dicomweb/studies", **related(small_film(study, **tags(number, **changes))))
    until(
        lambda: client.get(f"/inbox/{study}").json()["state"] in ("done", "delivering", "refused")
    )
    return client.get(f"/inbox/{study}").json().get("report_id")


def save(client, report, settled=(), **edit):
    current = client.get(f"/reports/{report}/current")
    answers = {q["finding"]: "absent" for q in current.json()["questions"] if edit.get("sign")}
    edit["settled"] = ",".join([*(f"{k}:{v}" for k, v in (answers | dict(settled)).items())])
    headers = READER | {"If-Match": current.headers["etag"]}
    saved = client.post(f"/reports/{report}/versions", json=edit, headers=headers)
    assert saved.status_code == 201, saved.text
    return saved.json()


def read_and_sign(client):
    """Returns the ids of an unread, an edited, a signed and an amended report."""
    _, edited, signed, amended = ids = [push(client, n) for n in (UNREAD, EDITED, SIGNED, AMENDED)]
    version = save(client, edited, {"pleural_effusion": "present:left:small"}, indication="Cough")
    lines = [sentence["text"] for sentence in version["sections"]["findings"]]
    save(client, edited, findings=[*lines, "Old healed fracture of the right 6th rib."], mend=True)
    own = ["A 14 mm nodule in the right upper lobe.", "Müller's sign & a <tag> stay as typed."]
    save(client, signed, findings=own, impression=[own[0], "CT is advised."], sign=True)
    save(client, amended, sign=True)
    save(client, amended, {"pneumothorax": "present:right:small"}, sign=True)
    return ids


def answers_about(client, ids):
    paths = ["/worklist"]
    for report in ids:
        for version in client.get(f"/reports/{report}/versions").json():
            path = f"/reports/{report}/versions/{version['version']}"
            paths += [f"{path}?format={name}" for name in ("json", "text", "sr", "fhir", "hl7")]
    paths += ["/audit?action=signed"]
    answers = {path: client.get(path, headers=READER).raise_for_status() for path in paths}
    return {path: answer.content.decode("latin-1") for path, answer in answers.items()}


def write_database(out, scratch):
    """A silent pilot, and then readers at work while the webhook is down."""
    os.environ["CXRDRAFT_DATABASE_URL"] = url = f"sqlite:///{scratch}/drafts.sqlite"
    drafter = Drafter.load(index=out / "bank")
    settings = {"database_url": url, "settle_seconds": 0, "api_keys": "program"}
    with serving(drafter, silent=True, **settings) as service:
        texts = (NORMAL, "IMPRESSION: Left pneumothorax.", "IMPRESSION: Cardiomegaly.")
        for number, text, view in zip(PILOT, texts, ("PA", "AP", "LL"), strict=True):
            push(service.client, number, ViewPosition=view)
            service.client.post("/signed-reports", content=oru(number, text)).raise_for_status()
    settings |= {"reader_keys": "Roe^Jane:reader", "webhook_url": f"http://127.0.0.1:{free_port()}"}
    with serving(drafter, **settings) as service:
        answers = answers_about(service.client, read_and_sign(service.client))
    answers["pilot"] = run("pilot", "--out", scratch / "pilot.html", "--json")
    answers["reviews"] = run("reviews", "export")
    (out / "answers.json.xz").write_bytes(lzma.compress(json.dumps(answers).encode()))
    with closing(sqlite3.connect(scratch / "drafts.sqlite")) as database:
        database.executescript("PRAGMA wal_checkpoint(TRUNCATE); VACUUM")
    (out / "drafts.sqlite.xz").write_bytes(lzma.compress((scratch / "drafts.sqlite").read_bytes()))


def write_archive(out, scratch):
    """Imported by relative paths. The ledger's list of files, which is only a cache, is emptied."""
    os.chdir(scratch)
    texts = (
        NORMAL,
        "FINDINGS: Small left pleural effusion. No pneumothorax.\nIMPRESSION: Left effusion.",
        "FINDINGS: The heart is enlarged. Dr. Okafor was told.\nIMPRESSION: Cardiomegaly.",
    )
    export = write_export(Path("export.csv"), [row(n, text) for n, text in enumerate(texts)])
    films = write_films(Path("films"), map(tiny_film, range(3)))
    (key := out / "archive.key").write_text("a made-up key for the tests\n")
    run("archive", "import", "--reports", export, "--films", films, "--key", key, "--out", "corpus")
    with closing(sqlite3.connect("corpus.import/ledger.sqlite")) as ledger:
        ledger.executescript("DELETE FROM files; PRAGMA wal_checkpoint(TRUNCATE); VACUUM")
    for name in ("corpus", "corpus.import"):
        shutil.copytree(name, out / name, ignore=shutil.ignore_patterns("lock"))
    run("index", "build", out / "corpus", "--out", out / "bank")
    manifest = out / "bank/manifest.json"  # its command for a rebuild would name this machine
    manifest.write_text(manifest.read_text().replace(f"{out}/", ""))


def write_calibration(out, scratch):
    old, new = Path(__file__).with_name("stored"), scratch / "model"
    run("calibrate", "--model", old / "model", "--corpus", write_corpus(scratch), "--out", new)
    shutil.copyfile(new / "calibration.json", out / "calibration.json")
    findings = Drafter.load(new, old / "model-bank").draft(CHEST).findings
    judged = {finding.name: [finding.probability, finding.state] for finding in findings}
    (out / "model-findings.json").write_text(json.dumps(judged) + "\n")


def write_labels(out):
    command = [sys.executable, "-m", "cxrdraft", "label"]
    site = os.environ | {"CXRDRAFT_LEXICON": str(out / "lexicon.yaml")}
    lines = subprocess.check_output(command, input="\n".join(SENTENCES), text=True, env=site)
    labels = dict(zip(SENTENCES, map(json.loads, lines.splitlines()), strict=True))
    (out / "lexicon-labels.json").write_text(json.dumps(labels, indent=2) + "\n")


def write_documented_names(out):
    """The settings and the metrics that the manual names."""
    manual = "\n".join(path.read_text() for path in sorted(Path("docs").glob("*.md")))
    names = set(re.findall(r"(?<=`)(?:CXRDRAFT_[A-Z0-9_]*[A-Z]|cxrdraft_[a-z_]+)(?=[`=])", manual))
    (out / "documented.txt").write_text("\n".join(sorted(names)) + "\n")


if __name__ == "__main__":
    out = Path(sys.argv[1]).resolve()
    write_documented_names(out)
    write_labels(out)
    with tempfile.TemporaryDirectory() as folder:
        for write in (write_archive, write_database, write_calibration):
            write(out, Path(folder))
