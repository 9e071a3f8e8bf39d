"""Fitting detectors on a site's films, and showing each alone and together."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from cxrdraft import CxrdraftError
from cxrdraft.corpora import Study
from cxrdraft.detectors.panel import Panel
from cxrdraft.findings.outside.answers import Answer, Answers, Score
from cxrdraft.findings.outside.calibration import FILE, fit_for, read_fits
from cxrdraft.findings.outside.claims import claims_of
from cxrdraft.findings.outside.verdict import verdict_on
from cxrdraft.lab.training.calibrate import Limits
from cxrdraft.lab.training.outside import Heard, check_answered, fit_detectors
from cxrdraft.reports.finding import Finding
from detector_samples import written

NAMES = ("pleural_effusion", "cardiomegaly")


@pytest.fixture(scope="module")
def fitted(drafter, tmp_path_factory):
    """Sharp knows effusions, on an inflated scale, and guesses at hearts. Coin only guesses."""
    random, heard = np.random.default_rng(0), []
    for number in range(600):
        true = random.random(2) < 0.15
        ours, sharp, coin = expit(random.normal(true * np.array([[1, 2.5], [4, 0], [0, 0]]) - 1))
        sharp = sharp**0.1
        given = (
            Answer(source, tuple(map(Score, NAMES, scores)))
            for source, scores in (("Sharp", sharp), ("Coin", coin))
        )
        study = Study(str(number), "val", labels=dict(zip(NAMES, true, strict=True)))
        ours = dict(zip(NAMES, ours, strict=True))
        heard.append(Heard(study, "site", ours, Answers(tuple(given))))
    folder = tmp_path_factory.mktemp("files")
    files = [written(folder, name=n, sr={"manufacturer": n}) for n in ("Sharp", "Coin")]
    return fit_detectors(heard, Panel.open(files, drafter.model, "cpu"), drafter.model, Limits())


def verdict(fitted, name, ours, **theirs):
    answers = (Answer(source, (Score(name, score),)) for source, score in theirs.items())
    held = Finding(name=name, probability=ours, state="present" if ours > 0.8 else "absent")
    return verdict_on(name, held, [claims_of(a)[name] for a in answers], fitted.findings, "normal")


def test_each_source_is_weighed_by_what_it_knows_of_each_finding(fitted):
    everyone = dict.fromkeys(("cxrdraft", "Sharp", "Coin"), 0.5)
    effusion, heart = (fit_for(fitted.findings, name, everyone).weights for name in NAMES)
    assert effusion["Sharp"] > effusion["cxrdraft"] > 2 * effusion["Coin"]
    assert heart["cxrdraft"] > 3 * max(heart["Sharp"], heart["Coin"])
    assert not fit_for(fitted.findings, "cardiomegaly", {"Coin": 0.5}).scale.assessed


def test_a_fit_takes_the_place_of_the_files_points_also_when_a_detector_is_away(fitted):
    for others in ({"Coin": 0.99}, {}):
        assert verdict(fitted, "pleural_effusion", 0.2, Sharp=0.8, **others).state == "absent"
        assert verdict(fitted, "pleural_effusion", 0.2, Sharp=0.998, **others).state == "present"
        assert verdict(fitted, "cardiomegaly", 0.1, Sharp=0.998, **others).state == "absent"


def test_no_fit_denies_something_grave_that_one_source_states(fitted):
    disputed = verdict(fitted, "pleural_effusion", 0.85, Sharp=0.7)
    assert (disputed.state, disputed.disputed) == ("indeterminate", True)


def test_a_fit_holds_only_for_the_model_and_the_detectors_that_it_was_made_with(
    drafter, fitted, tmp_path
):
    def sources(model, fingerprints):
        return {s for fit in read_fits(model, fingerprints)[NAMES[0]] for s in fit.weights}

    model = replace(drafter.model, path=tmp_path)
    fitted.write(model)
    assert read_fits(model, fitted.detectors) == fitted.findings
    assert sources(model, {**fitted.detectors, "Coin": "retrained"}) == {"cxrdraft", "Sharp"}
    assert sources(replace(model, version="other"), fitted.detectors) == {"Sharp", "Coin"}
    (tmp_path / FILE).write_text(json.dumps(fitted.model_dump() | {"format": 2}))
    with pytest.raises(CxrdraftError, match="unknown format"):
        read_fits(model, fitted.detectors)


def test_a_detector_that_never_answered_stops_the_calibration():
    with pytest.raises(CxrdraftError, match="Acme gave no answer for any of the 3"):
        check_answered([Answers(missing=("Acme",))] * 3)
