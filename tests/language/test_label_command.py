"""`cxrdraft label`, and the labeler against Open-i's codes."""

import json
import subprocess
import sys

from cxrdraft.clinical.catalogue import FINDINGS
from cxrdraft.corpora import openi
from cxrdraft.language import label_report


def label(data):
    command = [sys.executable, "-X", "importtime", "-m", "cxrdraft", "label"]
    return subprocess.run(command, input=data, capture_output=True, check=False)


def test_one_answer_for_each_line_without_torch():
    done = label(b"\xef\xbb\xbfNo edema.\r\n\r\nCaf\xc3\xa9.\x0c Effusion?\rCardiomegaly")
    assert [json.loads(line) for line in done.stdout.splitlines()] == [
        {"edema": "absent"},
        {},
        {"pleural_effusion": "uncertain"},
        {"cardiomegaly": "present"},
    ]
    assert b" torch" not in done.stderr


def test_a_character_set_is_declared_or_refused_by_name():
    assert json.loads(label("No edema.".encode("utf-16")).stdout) == {"edema": "absent"}
    assert b"not UTF-8 text" in label(b"Caf\xe9").stderr
    done = label("No edema.".encode("utf-16-le"))
    assert (done.returncode, done.stdout) == (1, b"")
    assert done.stderr.splitlines()[-1].endswith(b"save the reports as UTF-8")


def test_agreement_with_the_codes(shared):
    hits = errors = 0
    for study in openi.load(shared / "openi").split("val"):
        labels = label_report("\n\n".join(study.sections.values()))
        for name in study.labels.keys() & FINDINGS:
            present = labels.get(name) == "present"
            hits += present and study.labels[name]
            errors += present != study.labels[name]
    assert 2 * hits / (2 * hits + errors) >= 0.935
