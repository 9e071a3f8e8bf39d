"""The versions that earlier releases stored can be edited."""

import json
import lzma
from pathlib import Path

import pytest

from cxrdraft.editing.signing import signed
from cxrdraft.reports.report import Report
from cxrdraft.reports.version import ReportVersion
from cxrdraft.store.stored import load
from drafts import sentences, states, texts

RELEASE = Path(__file__).parents[1] / "release"
ANSWERS = json.loads(lzma.decompress((RELEASE / "b70ed96/answers.json.xz").read_bytes()))
STORED = [
    body.encode("latin-1").decode() for path, body in ANSWERS.items() if path.endswith("=json")
]
FIRST = (RELEASE / "stored/draft.json").read_text()


@pytest.mark.parametrize("document", STORED, ids=range(len(STORED)))
def test_an_edit_about_something_else_changes_no_stored_line(revise, document):
    old = load(ReportVersion, document)
    assert old.text == json.loads(document)["text"]
    same = revise(old, indication="Cough")
    assert texts(sentences(same)) == texts(sentences(old)) and states(same) == states(old)
    assert [q.text for q in same.questions] == [q.text for q in old.questions]
    edited = revise(old, settled={"sternotomy": "present"})
    others = [line for line in sentences(edited) if "sternotomy" not in line.affirms]
    assert texts(others) == texts(sentences(old))
    assert not edited.contradictions
    assert all(line.owner == "reader" for line in sentences(old) if not line.source)


def test_what_the_first_release_left_open_is_asked_before_it_is_signed(revise):
    report = revise(load(Report, FIRST))
    asked = {question.id for question in report.questions}
    assert asked == {"atelectasis", "pneumothorax", "support_devices"}
    final = signed(revise(report, settled=dict.fromkeys(asked, "absent")), "final")
    assert {*texts(sentences(load(Report, FIRST)))} < {*texts(sentences(final))}


def test_a_finding_that_the_first_release_could_not_word_gets_its_sentence(revise):
    old = json.loads(FIRST)
    next(f for f in old["findings"] if f["name"] == "hyperinflation").update(
        state="present", unworded=True
    )
    report = revise(load(Report, json.dumps(old)))
    assert any("hyperinflation" in line.affirms for line in report.sections.findings)
    assert not report.contradictions
