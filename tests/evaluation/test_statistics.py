"""Each statistic on a case small enough to work out on paper."""

import math
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from cxrdraft.corpora.corpus import Box, CodedLocation, Film, Study
from cxrdraft.evaluation.bootstrap import Bootstrap
from cxrdraft.evaluation.pointing import score_pointing
from cxrdraft.evaluation.probabilities import score_probabilities
from cxrdraft.evaluation.results import FIXED_NORMAL
from cxrdraft.evaluation.statement import read_draft
from cxrdraft.evaluation.text import bleu_2, score_texts
from cxrdraft.evaluation.truth import Truth

NAMES = ("cardiomegaly", "pleural_effusion", "lung_opacity")


def study(name, *true, **fields):
    labels = {finding: finding in true for finding in NAMES} | {"normal": not true}
    return Study(str(name), "test", labels=labels, **fields)


def counts(estimate):
    return estimate.count, estimate.of


@pytest.fixture(scope="module")
def scores():
    cases = [
        # One right; the effusion is denied outright.
        (study(1, "cardiomegaly", "pleural_effusion"), "The heart appears enlarged. No effusion."),
        # One right, though hedged, and one wrong. The fracture has no label, so is neither.
        (study(2, "pleural_effusion"), "Possible effusion. Cardiomegaly. Rib fracture."),
        # Missed, and denied by implication.
        (study(3, "lung_opacity"), "Both lungs are clear."),
        # Missed, and not denied.
        (study(4, "cardiomegaly"), ""),
        # Normal films: one covered, one partly covered, one given a finding.
        (study(5), FIXED_NORMAL),
        (study(6), "Both lungs are clear."),
        (study(7), "There is a lung opacity."),
    ]
    return score_texts(Truth.of([case for case, _ in cases]), [text for _, text in cases])


def test_f1(scores):
    # 2 true positives, 2 false positives and 3 false negatives.
    assert scores.micro_f1.value == approx(4 / 9)
    assert (counts(scores.precision), counts(scores.recall)) == ((2, 4), (2, 5))
    assert scores.micro_f1_certain.value == approx(2 / 8)
    assert [scores.findings[name].f1.value for name in NAMES] == approx([1 / 2, 2 / 3, 0])
    assert scores.macro_f1.value == approx((1 / 2 + 2 / 3) / 3)
    effusion = scores.findings["pleural_effusion"]
    assert (effusion.positives, effusion.precision.value, effusion.recall.value) == (2, 1, 0.5)


def test_hallucination(scores):
    assert counts(scores.hallucination_per_finding) == (2, 4)
    assert counts(scores.hallucination_per_report) == (2, 7)
    assert counts(scores.normals_given_a_finding) == (1, 3)
    heart = scores.findings["cardiomegaly"]
    assert (counts(heart.hallucination), counts(heart.false_positive_rate)) == ((1, 2), (1, 5))


def test_denials_coverage_and_variety(scores):
    assert counts(scores.false_denials) == (2, 5)
    assert counts(scores.coverage) == (1, 3)
    assert scores.distinct_drafts == 5


def test_what_has_no_cases_is_undefined(scores):
    assert (scores.bleu_2.value, scores.side_right.value) == (None, None)


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("No acute abnormality is evident in the chest.", True),
        ("No large effusion.", True),
        ("Small left effusion. No right effusion.", False),
        ("Normal heart size.", False),
    ],
)
def test_implied_and_partial_denials_count(text, denied):
    assert ("pleural_effusion" in read_draft(text).denied) == denied


def test_indication_and_notices_are_not_scored():
    text = "INDICATION:\nEdema\n\nFINDINGS:\nCardiomegaly.\n\nNOTICES:\n[To review: effusion.]"
    draft = read_draft(text)
    assert (draft.affirmed, draft.wording) == ({"cardiomegaly"}, "Cardiomegaly.")


def test_sides():
    def placed(name, *sides):
        places = tuple(CodedLocation("pleural_effusion", side, None) for side in sides)
        return study(name, "pleural_effusion", places=places)

    cases = [
        (placed(1, "left"), "Left effusion."),
        (placed(2, "left", "right"), "Bilateral effusions."),
        (placed(3, "right"), "Left effusion."),
        (placed(4, "bilateral"), "Left effusion."),
        (placed(5, None), "Left effusion."),
        (placed(6, "left"), "Pleural effusion."),
    ]
    scores = score_texts(Truth.of([case for case, _ in cases]), [text for _, text in cases])
    assert (counts(scores.side_right), counts(scores.side_opposite)) == ((2, 4), (1, 4))


def test_bleu():
    # "no fluid ." in "no pleural fluid .": 3 of 3 words, 1 of 2 pairs, and 3 words for 4.
    assert bleu_2("No fluid.", "no pleural fluid.") == approx(math.sqrt(1 / 2) * math.exp(-1 / 3))
    # With no pair in common, the count of pairs is 0.1.
    assert bleu_2("b a", "a b") == approx(math.sqrt(0.1))
    assert bleu_2("", "a b") == 0
    studies = [study(1, sections={"findings": "A b."}), study(2, sections={"findings": "C d."})]
    texts = ["FINDINGS: A b. IMPRESSION: Other words.", "", "A b."]
    assert score_texts(Truth.of([*studies, study(3)]), texts).bleu_2.value == approx(0.5)


def heart_scores(cases):
    studies = [study(n, *["cardiomegaly"] * sick, source=s) for n, (sick, _, s) in enumerate(cases)]
    given = [{} if p is None else {"cardiomegaly": p} for _, p, _ in cases]
    truth = Truth.of(studies)
    return score_probabilities(truth, given), truth


def test_auroc_and_calibration():
    scores, _ = heart_scores(
        [(1, 1.0, ""), (1, 0.4, ""), (0, 0.4, ""), (0, 0.1, ""), (1, None, "")]
    )
    # Three of the four pairs are in order, and one is tied.
    assert scores.overall.auroc["cardiomegaly"].value == scores.overall.macro_auroc.value == 3.5 / 4
    assert (scores.overall.studies, scores.strata) == (4, {})
    calibration = scores.calibration["cardiomegaly"]
    assert calibration.brier.value == approx((0 + 0.36 + 0.16 + 0.01) / 4)
    assert calibration.ece == approx((0.1 + 2 * 0.1 + 0) / 4)
    assert (calibration.predicted, calibration.observed) == approx((0.475, 0.5))


def test_a_model_that_only_knows_the_source_is_at_chance_within_strata():
    ward, clinic = [(1, 0.8, "ward")] * 3 + [(0, 0.8, "ward")], [(0, 0.2, "clinic")] * 3
    scores, _ = heart_scores([*ward, *clinic, (1, 0.2, "clinic")])
    assert scores.overall.macro_auroc.value == 0.75
    assert scores.within_strata.macro_auroc.value == 0.5
    assert {n: r.macro_auroc.value for n, r in scores.strata.items()} == {
        "clinic": 0.5,
        "ward": 0.5,
    }


@pytest.mark.parametrize("seed", range(3))
def test_auroc_agrees_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    sick, p = random.integers(0, 2, 60), random.integers(0, 11, 60) / 10
    scores, _ = heart_scores([(int(y), x, "") for y, x in zip(sick, p, strict=True)])
    assert scores.overall.macro_auroc.value == approx(roc_auc_score(sick, p))


def test_pointing_beside_the_best_fixed_point():
    left, right, low = (0.1, 0.1, 0.4, 0.4), (0.6, 0.1, 0.9, 0.4), (0.3, 0.3, 0.5, 0.9)
    cases = [
        ([left], (0.2, 0.2)),
        ([right], (0.7, 0.2)),
        ([low, right], (0.4, 0.8)),
        ([right, right], (0.2, 0.2)),
        ([left], (0.3, 0.3)),
        ([low], (0.4, 0.8)),
        ([(0, 0.95, 0.1, 1)], None),
        ([], (0.5, 0.5)),
    ]
    films = [Film("", Path(), boxes=tuple(Box("lung_opacity", b) for b in c)) for c, _ in cases]
    truth = Truth.of([study(n, films=(film,)) for n, film in enumerate(films)])
    scores = score_pointing(truth, [{"lung_opacity": p} if p else {} for _, p in cases])
    opacity = scores["lung_opacity"]
    # Where `left` and `low` overlap, one point suits four films.
    assert (counts(opacity.inside), counts(opacity.fixed)) == ((5, 7), (4, 7))
    assert (opacity.fixed_point, opacity.gain.value) == ((0.3, 0.3), approx(1 / 7))
    assert scores["all"].gain == opacity.gain


def test_intervals_are_seeded_and_match_the_binomial():
    names, hits = [str(n) for n in range(400)], np.arange(400) % 2
    rate = Bootstrap(names).rate(hits, np.ones(400))
    # 0.5 ± 1.96 * sqrt(0.25 / 400)
    assert (rate.low, rate.value, rate.high) == approx((0.451, 0.5, 0.549), abs=0.008)
    assert rate == Bootstrap(names).rate(hits, np.ones(400))


def test_more_films_of_the_same_patients_do_not_narrow_an_interval():
    names, hits = [str(n) for n in range(20)], [n % 2 for n in range(20)]
    once, often = (
        Bootstrap(names).rate(hits, [1] * 20),
        Bootstrap(names * 9).rate(hits * 9, [1] * 180),
    )
    assert (once.low, once.high) == (often.low, often.high)
