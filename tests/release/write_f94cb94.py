"""How `stored/` was written. It runs only in a checkout of the release, f94cb94:

    cd RELEASE && PYTHONPATH=app:tests python PATH/write_f94cb94.py OUT

The sentences are the example bank's, the film is pydicom's, and the ratings are made up.
"""

import csv
import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pydicom
import timm
import yaml
from PIL import Image
from pydicom.data import get_testdata_file
from typer.testing import CliRunner

from cxrdraft import Drafter, cli, paths
from cxrdraft.imaging import read_radiograph
from pacs_samples import film, related
from serving import free_port, serving, until

CHEST = Path(get_testdata_file("RG1_UNCR.dcm"))
RECIPE = {
    "name": "tiny",
    "backbone": {"library": "timm", "name": "test_resnet"},
    "sentence_encoder": "sentence-transformers/all-MiniLM-L6-v2",
    "findings": ["lung_opacity"],
    "stages": [{"size": 64, "epochs": 20, "learning_rate": 0.002, "batch": 8, "implants": 0.1}],
    "alignment": {"epochs": 5, "dimensions": 16},
}


def run(*arguments):
    result = CliRunner().invoke(cli.build(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def write_corpus(folder):
    """Copies of the chest, with a bright spot painted on half."""
    chest = np.asarray(
        Image.fromarray(read_radiograph(CHEST.read_bytes()).pixels).resize((256, 256))
    )
    y, x = np.mgrid[:256, :256]
    random = np.random.default_rng(0)
    with (folder / "manifest.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["study", "split", "image", "lung_opacity", "findings"])
        for i, split in enumerate(["train"] * 16 + ["val"] * 16 + ["test"] * 2):
            spot = (i % 2) * 0.6 * np.exp(-((x - 70) ** 2 + (y - 110) ** 2) / 900)
            shown = (chest + spot + random.normal(0, 0.01, chest.shape)).clip(0, 1)
            Image.fromarray((shown * 255).astype(np.uint8)).save(folder / f"{i}.png")
            text = ["No focal lung opacity is evident.", "A lung opacity is evident."][i % 2]
            rows.writerow([i, split, f"{i}.png", i % 2, text])
    return folder / "manifest.csv"


def write_model(corpus, out):
    (out / "recipe.yaml").write_text(yaml.safe_dump(RECIPE))
    create = timm.create_model
    with patch("timm.create_model", lambda name, pretrained, **rest: create(name, **rest)):
        run("train", "--corpus", corpus, "--recipe", out / "recipe.yaml", "--out", out / "model")
    (out / "model.checkpoint").unlink(missing_ok=True)
    shutil.copyfile(paths.shipped("models/recipes/default.yaml"), out / "default-recipe.yaml")
    run("index", "build", corpus, "--model", out / "model", "--out", out / "model-bank")
    drafter = Drafter.load(out / "model", out / "model-bank")
    logits = drafter.encode([drafter.read([CHEST.read_bytes()]).views[0].square])[0].logits
    (out / "model-logits.json").write_text(json.dumps(logits.tolist()) + "\n")


def small_film(study_uid, **tags):
    pixels = np.ascontiguousarray(pydicom.dcmread(CHEST).pixel_array[::7, ::7])
    rows, columns = pixels.shape
    return film(study_uid, Rows=rows, Columns=columns, PixelData=pixels.tobytes(), **tags)


def review(client, **source):
    """Settle a finding, then rewrite, remove and add a line, as the page would."""
    opened = client.post("/page/open", **source).raise_for_status().json()
    options = opened["options"] | {"settled": {"pneumothorax": "absent"}}
    asked = {**source.get("params", {}), "options": json.dumps(options)}
    draft = client.post("/page/redraft", **source | {"params": asked}).raise_for_status().json()
    lines = [
        {"section": name, "drafted": s["text"], "text": s["text"], "source": s["source"]}
        for name in ("findings", "impression")
        for s in draft["sections"][name]
    ]
    lines[0] |= {"text": "Patchy opacity in the right lower lung.", "source": None}
    lines[2] |= {"text": None, "source": None}
    lines.append({"section": "impression", "drafted": None, "text": "A chest CT is advised."})
    edit = {"options": options, "indication": "Cough", "lines": lines}
    claim = {"id": opened["id"], "shown": draft["id"], "edit": edit, "keep": True}
    client.post("/page/review", json=claim).raise_for_status()
    return opened["id"]


def write_database(out):
    """A reviewed study, a refused one and a reviewed upload. The webhook is down."""
    os.environ["CXRDRAFT_DATABASE_URL"] = url = f"sqlite:///{out}/drafts.sqlite"
    hook = f"http://127.0.0.1:{free_port()}/hook"
    drafter = Drafter.load(index=out / "bank")
    with serving(drafter, database_url=url, webhook_url=hook, settle_seconds=0) as service:
        client = service.client
        client.post("/dicomweb/studies", **related(small_film("1.2.3.1"))).raise_for_status()
        client.post("/dicomweb/studies", **related(small_film("1.2.3.2", ViewPosition="LL")))
        until(lambda: client.get("/reports", params={"study": "1.2.3.1"}).json())
        pushed = review(client, params={"study": "1.2.3.1"})
        review(client, files={"file": small_film("1.2.3.3")})
        answers = {f: client.get(f"/reports/{pushed}", params={"format": f}) for f in FORMATS}
        for format, answer in answers.items():
            (out / f"draft.{FORMATS[format]}").write_bytes(answer.raise_for_status().content)
    (out / "reviews.jsonl").write_text(run("reviews", "export"))
    (out / "reviews-stats.json").write_text(run("reviews", "stats", "--json"))
    with closing(sqlite3.connect(out / "drafts.sqlite")) as database:
        database.executescript("PRAGMA wal_checkpoint(TRUNCATE); VACUUM")


def write_packet(corpus, out):
    run("study", "readers", "--corpus", corpus, "--index", out / "bank", "--out", out / "packet")
    (out / "packet/packet.html").unlink()
    key, files = json.loads((out / "packet/key.json").read_text()), []
    for rater, errors in {"A": "none minor major", "B": "none minor minor"}.items():
        given = zip(key["items"], errors.split() * 2, strict=True)
        ratings = {item: {"error": error, "useful": error != "major"} for item, error in given}
        saved = {"format": 1, "packet": key["packet"], "rater": rater, "ratings": ratings}
        (out / f"packet/ratings-{rater}.json").write_text(json.dumps(saved, indent=2))
        files += ["--ratings", out / f"packet/ratings-{rater}.json"]
    summary = run("study", "readers", "--out", out / "packet", *files, "--json")
    (out / "packet/summary.json").write_text(summary)


FORMATS = {"json": "json", "text": "txt", "sr": "dcm"}

if __name__ == "__main__":
    out = Path(sys.argv[1]).resolve()
    (site := out / "corpus").mkdir(parents=True)
    for name in ("example.yaml", "example.jsonl"):
        shutil.copyfile(paths.shipped(f"index/{name}"), site / name)
    run("index", "build", site / "example.yaml", "--out", out / "bank")
    write_database(out)
    manifest = write_corpus(site)
    write_packet(manifest, out)
    write_model(manifest, out)
    shutil.rmtree(site)
