"""ReXrank's keys and its inference script, on files in its documented layout."""

import json
import runpy
from pathlib import Path

import pytest

from cxrdraft import Drafter
from cxrdraft.corpora.corpus import Film, Study
from cxrdraft.evaluation.drafts import Draft
from cxrdraft.evaluation.rexrank import write_rexrank

SCRIPT = Path(__file__).parents[2] / "deploy" / "rexrank" / "inference.py"


def test_an_open_i_study_goes_by_the_stem_of_its_images(tmp_path):
    names = {"3030": "CXR3030_IM-1405-1001", "1": "CXR1_1_IM-0001-3001", "a": "film"}
    studies = [Study(study, "test", (Film(name, tmp_path),)) for study, name in names.items()]
    drafts = {"1": Draft("FINDINGS:\nEdema.\n[Left pleural effusion?]\nNo pneumothorax.")}
    write_rexrank(tmp_path / "out.json", studies, drafts)
    rows = json.loads((tmp_path / "out.json").read_text())
    assert list(rows) == ["CXR3030_IM-1405", "CXR1_1_IM-0001", "a"]
    assert rows["CXR1_1_IM-0001"]["model_prediction"] == "Findings: Edema. No pneumothorax."


def test_the_script_adds_a_prediction_to_each_study(drafter, chest, tmp_path, monkeypatch):
    monkeypatch.setattr(Drafter, "load", lambda *_: drafter)
    (tmp_path / "0.dcm").symlink_to(chest)
    (tmp_path / "1.png").write_text("no image")
    cases = {
        "one": {"image_path": ["/0.dcm"], "context": "Age:60"},
        "two": {"image_path": ["1.png"]},
    }
    (tmp_path / "in.json").write_text(json.dumps(cases))
    main = runpy.run_path(str(SCRIPT))["main"]
    main(tmp_path / "in.json", tmp_path / "out.json", tmp_path)
    one, two = json.loads((tmp_path / "out.json").read_text()).values()
    assert one["model_prediction"].startswith("Findings: ")
    assert (one["context"], two["model_prediction"]) == ("Age:60", "")
    with pytest.raises(SystemExit, match="check the folder of images"):
        main(tmp_path / "in.json", tmp_path / "out.json", tmp_path / "elsewhere")
