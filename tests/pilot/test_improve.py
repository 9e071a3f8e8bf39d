"""`cxrdraft improve`: when a model is recommended, and what it may learn from."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from cxrdraft import Drafter, paths
from cxrdraft.corpora import Study
from cxrdraft.errors import CxrdraftError
from cxrdraft.evaluation.truth import Truth
from cxrdraft.inference.folder import ADAPTED_FROM, ModelFolder
from cxrdraft.reports.finding import Finding
from cxrdraft.retrieval.migration import open_bank
from cxrdraft.site.pilot.comparison import compare
from cxrdraft.site.pilot.denials import denying_no_more

TRUE = {"edema": 40, "pneumothorax": 20}  # the first studies, of 200, that have each


def states(edema, pneumothorax=range(20), otherwise="indeterminate"):
    """Each is stated on the studies of these numbers."""
    stated = {"edema": edema, "pneumothorax": pneumothorax}
    return [
        {name: "present" if n in numbers else otherwise for name, numbers in stated.items()}
        for n in range(200)
    ]


@pytest.mark.parametrize(
    ("current", "new", "reason"),
    [
        (states(range(10)), states(range(35)), "it needs fewer corrections"),
        (states(range(30)), states(range(30)), "it is not shown to need fewer"),
        (states(range(30)), states(range(32)), "it is not shown to need fewer"),
        (states(range(30)), states(range(80)), "it needs more corrections"),
        (states(range(160)), states((), ()), "it is worse in f1"),
        (states(range(5)), states(range(40), range(8), "absent"), "urgent findings denied"),
    ],
)
def test_only_a_surely_better_model_is_recommended(current, new, reason):
    labels = [{name: n < count for name, count in TRUE.items()} for n in range(200)]
    truth = Truth.of([Study(str(n), "test", labels=one) for n, one in enumerate(labels)])
    comparison = compare(truth, current, new, ("old", "new"))
    assert reason in comparison.reason
    assert comparison.recommended == (reason == "it needs fewer corrections")


def test_a_new_model_denies_no_more_true_cases_than_the_current_one():
    def judged(chances, below):
        states = ((p, "absent" if p < below else "indeterminate") for p in chances)
        return [{"edema": Finding(name="edema", probability=p, state=s)} for p, s in states]

    start = ModelFolder.open().calibration
    fit = start.findings["edema"].model_copy(update={"absent_below": 0.3, "present_from": 0.6})
    loose = start.model_copy(update={"findings": {**start.findings, "edema": fit}})
    chances = [0.02, 0.05, 0.1, 0.2, 0.5]
    studies = [Study(str(p), "val", labels={"edema": p > 0.02}) for p in chances]
    held = denying_no_more(loose, studies, judged(chances, 0.06), judged(chances, 0.3))
    assert (held.findings["edema"].absent_below, held.findings["edema"].miss_rate) == (0.1, 0.5)
    assert denying_no_more(loose, studies, judged(chances, 0.4), judged(chances, 0.3)) == loose


@pytest.fixture
def timid(tmp_path):
    """The default model, with thresholds that never state an effusion."""
    folder = shutil.copytree(paths.shipped("models/default"), tmp_path / "timid")
    calibration = json.loads((folder / "calibration.json").read_text())
    calibration["findings"]["pleural_effusion"]["present_from"] = 0.999
    (folder / "calibration.json").write_text(json.dumps(calibration))
    (folder / "SHA256SUMS").unlink()
    return folder


@pytest.fixture
def dated(tmp_path, pixels):
    """A manifest with no split. Half the earlier patients and all the later have a white base."""
    down, across = np.mgrid[0 : 1 : pixels.shape[0] * 1j, 0 : 1 : pixels.shape[1] * 1j]
    fluid = ((down - 0.5 - 0.4 * across) * 10).clip(0, 1) * (0.5 - across).clip(0, 0.1) * 10
    for name, shown in {"0": pixels, "1": pixels + (0.9 - pixels) * fluid}.items():
        Image.fromarray((shown * 255).astype(np.uint8)).save(tmp_path / f"{name}.png")
    # The last patients have many studies, which are cheap: each film is encoded once.
    rows = [(n, n % 2, n + 1) for n in range(16)] + [(n, 1, 25) for n in [16, 17, 18, 19] * 6]
    lines = [f"{i},p{n},2024-01-{day:02},{has}.png,{has}" for i, (n, has, day) in enumerate(rows)]
    (tmp_path / "site.csv").write_text("\n".join(["study,patient,date,image,effusion", *lines]))
    return tmp_path / "site.csv"


def test_wrong_thresholds_are_mended_on_earlier_patients_and_judged_on_later(
    run, timid, dated, tmp_path
):
    command = ["improve", "--corpus", dated, "--model", timid, "--device", "cpu"]
    printed = run(*command, "--out", tmp_path / "new")
    comparison = json.loads((tmp_path / "new" / "comparison.json").read_text())
    assert (comparison["studies"], comparison["true_findings"], comparison["notes"]) == (24, 24, [])
    corrections = comparison["measures"]["corrections_vs_template"]
    assert (corrections["current"]["value"], corrections["new"]["value"]) == (1, 0)
    assert f"CXRDRAFT_MODEL={tmp_path / 'new'}. To go back, set it to {timid}." in printed
    findings = Drafter.load(tmp_path / "new", device="cpu").draft(tmp_path / "1.png").findings
    assert "pleural_effusion" in [
        finding.name for finding in findings if finding.state == "present"
    ]

    with pytest.raises(CxrdraftError, match="is the current model"):
        run(*command, "--out", timid)


def test_a_sites_bank_serves_a_model_that_was_adapted_from_its_own(timid, example_index, tmp_path):
    model = ModelFolder.open(timid)
    bank = shutil.copytree(example_index, tmp_path / "bank")
    (manifest,) = (path for path in bank.glob("*.json") if model.space in path.read_text())
    manifest.write_text(manifest.read_text().replace(model.space, "0" * 12))
    (bank / "SHA256SUMS").unlink(missing_ok=True)
    with pytest.raises(CxrdraftError):
        open_bank(bank, model, "cpu")
    (timid / ADAPTED_FROM).write_text("0" * 12)
    assert open_bank(bank, model, "cpu").manifest.space == model.space
