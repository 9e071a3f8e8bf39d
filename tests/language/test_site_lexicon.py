"""A site's own finding and words. The lexicon is read at import, so each run is a process."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from cxrdraft import CxrdraftError
from cxrdraft.clinical.catalogue import Lexicon
from cxrdraft.folders import read_settings
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.lab.banks.unknown_words import costly_words

ROOT = Path(__file__).parents[2]
# The entry that the contributor's page shows.
ENTRY = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/contributing.md").read_text(), re.S)[1]
TINY = {
    "name": "tiny",
    "backbone": {"library": "timm", "name": "resnet18.a1_in1k", "frozen": ["conv1", "layer1"]},
    "sentence_encoder": "sentence-transformers/all-MiniLM-L6-v2",
    "findings": ["hilar_enlargement"],
    "stages": [{"size": 64, "epochs": 8, "learning_rate": 0.002, "batch": 8}],
    "alignment": {"epochs": 2, "dimensions": 16},
}
JOURNEY = """
from pathlib import Path
from cxrdraft import Drafter, cli
from cxrdraft.exchange.formats import render
from pacs_samples import identity

for command in (
    "train --corpus manifest.csv --recipe recipe.yaml --out trained",
    "calibrate --corpus manifest.csv --model trained --split all --out model",
    "index build manifest.csv --model model --out bank",
):
    cli.build()(command.split(), standalone_mode=False)
drafter = Drafter.load(Path("model"), Path("bank"))
Path("well.json").write_text(drafter.draft(Path("30.png")).model_dump_json())
report = drafter.draft(Path("31.png"))
Path("sick.json").write_text(report.model_dump_json())
for name in ("sr", "sr-tid1500", "fhir", "hl7"):
    Path(name).write_bytes(render(name, report, identity()))
"""


def with_lexicon(folder, text, *arguments, given=""):
    (folder / "lexicon.yaml").write_text(text)
    path = os.pathsep.join([str(ROOT / "tests"), *sys.path])
    env = {**os.environ, "CXRDRAFT_LEXICON": "lexicon.yaml", "PYTHONPATH": path}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, env=env, input=given, capture_output=True, text=True)


def write_films(folder, pixels):
    """Copies of a real chest with reports and no labels. Half have a bright right hilum."""
    random, (y, x) = np.random.default_rng(0), np.mgrid[:256, :256]
    chest = np.asarray(Image.fromarray(pixels).resize((256, 256)))
    with (folder / "manifest.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["study", "split", "image", "findings"])
        for i in range(32):
            spot = (i % 2) * 0.6 * np.exp(-((x - 85) ** 2 + (y - 110) ** 2) / 700)
            shown = (chest + spot + random.normal(0, 0.01, chest.shape)).clip(0, 1)
            Image.fromarray((shown * 255).astype(np.uint8)).save(folder / f"{i}.png")
            text = ["The hila look normal.", "There is hilar enlargement."][i % 2]
            split = "train" if i < 16 else "val"
            rows.writerow([i, split, f"{i}.png", f"{text} The lungs look spotless."])


def test_a_finding_goes_from_one_entry_to_every_export(tmp_path, pixels):
    write_films(tmp_path, pixels)
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(TINY))
    done = with_lexicon(tmp_path, ENTRY, "-c", JOURNEY)
    assert done.returncode == 0, done.stderr
    assert "each keeps out: spotless 32" in done.stdout
    sick, well = (json.loads((tmp_path / f"{n}.json").read_text()) for n in ("sick", "well"))
    states = [{f["name"]: f["state"] for f in r["findings"]} for r in (sick, well)]
    assert [state["hilar_enlargement"] for state in states] == ["present", "absent"]
    for section in ("findings", "impression"):
        assert any(s["affirms"] == ["hilar_enlargement"] for s in sick["sections"][section])
    assert not any(s["affirms"] for s in well["sections"]["findings"])
    assert "hila" not in next(n for n in sick["notices"] if n.startswith("Not assessed"))
    for name in ("sr", "sr-tid1500", "fhir", "hl7"):
        assert b"hilar enlargement" in (tmp_path / name).read_bytes().lower(), name
    # The catalogue has this name too, so the model opens; one that only a lexicon has does not.
    assert "hilar_enlargement" in ModelFolder.open(tmp_path / "model").calibration.findings
    for file in (tmp_path / "model").glob("*.json"):
        file.write_text(file.read_text().replace("hilar_enlargement", "azygos_lobe_sign"))
    with pytest.raises(CxrdraftError, match=r"judges azygos_lobe_sign.*CXRDRAFT_LEXICON"):
        ModelFolder.open(tmp_path / "model")


def test_a_site_adds_words_and_phrases(tmp_path):
    text = ENTRY + "  atelectasis: {phrases: [dystelectasis]}\nwords: {spot(less|lessly): clear}\n"
    given = "The right hilum is bulky. Spotless lungs.\nHila: normal. Dystelectasis.\nAtelectasis."
    done = with_lexicon(tmp_path, text, "-m", "cxrdraft", "label", given=given)
    assert [json.loads(line) for line in done.stdout.splitlines()] == [
        {"lung_opacity": "absent", "hilar_enlargement": "present"},
        {"atelectasis": "present", "hilar_enlargement": "absent"},
        {"atelectasis": "present"},
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("words: {spotless: tidy}", '"tidy", which is not one known word'),
        ("findings: {goiter: {topic: other, denied_by: [neck normal]}}", "is not a part"),
    ],
)
def test_a_meaning_that_is_not_known_is_named_in_one_line(tmp_path, text, message):
    done = with_lexicon(tmp_path, text, "-m", "cxrdraft", "label", given="Edema.")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert message in done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("findings: {goiter: {}}", "findings.goiter.topic: Field required"),
        ("findings: {goiter: {topic: other, sided: true}}", "findings.goiter.sided"),
        ("findings: {goiter: {topic: other, kind_of: lump}}", "lump, which is no finding"),
        ("findings: [goiter]", "findings: Input should be a valid dictionary"),
        ("format: 2", "unknown format"),
    ],
)
def test_a_faulty_entry_is_named(tmp_path, text, message):
    (tmp_path / "lexicon.yaml").write_text(text)
    with pytest.raises(CxrdraftError, match=message):
        read_settings(tmp_path / "lexicon.yaml", Lexicon)


def test_only_a_word_that_alone_bars_sentences_of_several_reports_is_costly():
    shared = "Lungs are spotless. Stable wee effusion. Wee lumpy nodule."
    reports = {"1": {"findings": f"{shared} Edema, Smithers."}, "2": {"findings": shared}}
    assert costly_words(reports) == {"spotless": 2}


def test_fields_keep_the_names_that_a_stored_lexicon_gave_them():
    old = {"guarded": True, "terms": {"coin": ["coin shadow"]}, "rare_terms": ["coin"]}
    facts = Lexicon(findings={"lung_lesion": old}).findings["lung_lesion"]
    assert facts.must_not_miss and "coin" in facts.rare_kinds
    assert {"coin", "mass"} <= facts.kind_phrases.keys()
