"""What can be tested of the standard scorers without their weights."""

import json
import sys

import pytest

from cxrdraft.corpora import Study
from cxrdraft.errors import CxrdraftError
from cxrdraft.evaluation.drafts import Draft
from cxrdraft.evaluation.standard import CheXbert, RadGraph, score_with


def test_rexrank_gets_both_sections_and_no_notices(run, site, tmp_path):
    text = "FINDINGS:\nA large heart.\n\nIMPRESSION:\nCardiomegaly.\n\nNOTICES:\n[Unverified.]"
    (tmp_path / "drafts.jsonl").write_text(json.dumps({"study": "1", "text": text}))
    files = ("--drafts", tmp_path / "drafts.jsonl", "--rexrank", tmp_path / "out.json")
    run("evaluate", "--corpus", site, *files)
    rows = json.loads((tmp_path / "out.json").read_text())
    assert rows["1"]["model_prediction"] == "Findings: A large heart. Impression: Cardiomegaly."
    assert rows["1"]["section_findings"].startswith("The heart appears enlarged.")
    assert (list(rows), rows["0"]["model_prediction"]) == (["0", "1", "2", "3"], "")


def test_a_score_is_pooled_over_the_studies_that_have_a_report():
    class SharedWords:
        name = "shared words"

        def terms(self, texts, reports):
            pairs = zip(map(str.split, texts), map(str.split, reports), strict=True)
            return [(len({*text} & {*report}), len(report)) for text, report in pairs]

    reports = [{"findings": "a b", "impression": "c"}, {"findings": "d"}, {}]
    studies = [Study(str(i), "test", sections=sections) for i, sections in enumerate(reports)]
    assert score_with(SharedWords(), studies, [Draft("a c"), Draft("d"), Draft("e")]).value == 3 / 4


@pytest.mark.parametrize(
    ("scorer", "given", "file", "package"),
    [
        (CheXbert, "chexbert.pth", "chexbert.pth", "f1chexbert"),
        (RadGraph, "radgraph-xl", "radgraph-xl/weights.th", "radgraph"),
    ],
)
def test_what_is_missing_is_named(scorer, given, file, package, tmp_path, monkeypatch):
    with pytest.raises(CxrdraftError, match=given):
        scorer(tmp_path / given)
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).touch()
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(CxrdraftError, match=r"cxrdraft\[scorers\]"):
        scorer(tmp_path / given)
