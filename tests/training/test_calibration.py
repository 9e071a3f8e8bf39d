from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from cxrdraft.corpora import Study
from cxrdraft.lab.training.calibrate import Limits, Scored, fit_calibration

FINDINGS = ["cardiomegaly", "pleural_effusion", "fracture", "granuloma"]


@pytest.fixture(params=range(3))
def scored(request):
    """Two findings scored twice too sharply, a rare one at chance and a common one at chance."""
    random = np.random.default_rng(request.param)
    odds = random.normal(-3, 2, (4000, 2))
    chances = np.column_stack([expit(odds), np.full((4000, 2), [0.02, 0.2])])
    truth = random.random(chances.shape) < chances
    logits = np.column_stack([odds * 2 + 1, random.normal(-3, 1, (4000, 2)), np.zeros(4000)])
    truth = np.column_stack([truth, ~truth.any(1)]).astype(float)
    return Scored([*FINDINGS, "normal"], logits, truth, ["site"] * 4000)


def test_probabilities_are_recovered(scored):
    fit = fit_calibration(scored, FINDINGS, "site", Limits()).findings["cardiomegaly"]
    assert fit.probability(1, 0) == pytest.approx(0.5, abs=0.06)
    assert fit.probability(-5, 0) == pytest.approx(expit(-3), abs=0.02)


def test_chance_is_not_assessed_and_only_the_rare_may_be_denied(scored):
    fits = fit_calibration(scored, FINDINGS, "site", Limits()).findings
    assert [fits[name].assessed for name in FINDINGS] == [True, True, False, False]
    assert [fits[name].routine_negative for name in FINDINGS] == [False, False, True, False]
    assert fits["fracture"].state(0.99) == "not_assessed"


def states_of(calibration, scored, sensitivity="normal"):
    fits = list(calibration.findings.items())[:2]
    films = (
        {name: fit.probability(z, 0) for (name, fit), z in zip(fits, row, strict=False)}
        for row in scored.logits
    )
    return np.array([list(calibration.states(film, sensitivity).values()) for film in films])


def test_the_limits_hold(scored):
    limits = Limits(normal_films_given_a_finding=0.02, true_findings_denied=0.1)
    states = states_of(fit_calibration(scored, FINDINGS, "site", limits), scored)
    assert 0.015 < (states[scored.truth[:, -1] == 1] == "present").any(1).mean() <= 0.021
    assert 0.08 < (states[scored.truth[:, :2] == 1] == "absent").mean() <= 0.105


def test_the_default_saves_corrections_and_high_sensitivity_has_the_better_f1(scored):
    calibration, truth = fit_calibration(scored, FINDINGS, "site", Limits()), scored.truth[:, :2]
    normal, high = (states_of(calibration, scored, s) == "present" for s in ("normal", "high"))
    assert (normal != truth).sum() < min(truth.sum(), (high != truth).sum())
    f1 = [2 * (said * truth).sum() / (said.sum() + truth.sum()) for said in (normal, high)]
    assert f1[1] > f1[0] + 0.03


def test_an_urgent_finding_that_is_unlikely_on_every_film_is_still_asked_about():
    random = np.random.default_rng(0)
    odds = random.normal([-2, -5], [2, 1.5], (8000, 2))
    truth = random.random(odds.shape) < expit(odds)
    names, logits = ["cardiomegaly", "pneumothorax"], np.column_stack([odds, np.zeros(8000)])
    scored = Scored([*names, "normal"], logits, np.c_[truth, ~truth.any(1)] * 1.0, ["site"] * 8000)
    raised = states_of(fit_calibration(scored, names, "site", Limits()), scored)[:, 1] != "absent"
    assert raised[truth[:, 1]].mean() > 0.65 and raised[~truth[:, 1]].mean() <= 0.25


def test_refitting_one_finding_on_nine_cases_moves_no_other_and_switches_none_off(scored):
    start = fit_calibration(scored, FINDINGS, "site", Limits())
    truth = np.zeros((100, 5))
    truth[:9, 0] = 1
    logits = np.zeros((100, 5))
    logits[:, 0] = np.r_[np.linspace(-8, 3, 9), np.linspace(-9, 2, 91)]
    few = Scored(scored.labels, logits, truth, ["clinic"] * 100)
    refitted = fit_calibration(few, FINDINGS[:1], "clinic", Limits(), start)
    assert refitted.findings["cardiomegaly"].auroc < 0.65
    assert refitted.findings["cardiomegaly"].assessed and refitted.first_from == start.first_from
    assert all(refitted.findings[name] == start.findings[name] for name in FINDINGS[1:])


def test_a_prior_gets_a_term_only_where_it_helps(scored):
    random = np.random.default_rng(0)
    tells = random.random(4000) < np.where(scored.truth[:, 0], 0.7, 0.05)
    studies = [
        Study(str(i), "val", prior_labels={"cardiomegaly": told, "pleural_effusion": i % 9 == 0})
        for i, told in enumerate(tells)
    ]
    fits = fit_calibration(replace(scored, studies=studies), FINDINGS, "site", Limits()).findings
    heart, without = fits["cardiomegaly"], fit_calibration(scored, FINDINGS, "site", Limits())
    assert heart.probability(0, 0, 1) > heart.probability(0, 0, 0.2) > heart.probability(0, 0, -1)
    assert heart.probability(0, 0) == without.findings["cardiomegaly"].probability(0, 0)
    assert fits["pleural_effusion"].prior_present == 0


def test_a_finding_that_would_always_be_denied_is_not_assessed():
    random = np.random.default_rng(0)
    odds = random.normal([-2, -3], [2, 0.8], (4000, 2))
    truth = random.random(odds.shape) < expit(odds)
    names, logits = ["cardiomegaly", "granuloma"], np.column_stack([odds, np.zeros(4000)])
    scored = Scored([*names, "normal"], logits, np.c_[truth, ~truth.any(1)] * 1.0, ["site"] * 4000)
    granuloma = fit_calibration(scored, names, "site", Limits()).findings["granuloma"]
    assert granuloma.auroc > 0.65
    assert not granuloma.assessed
