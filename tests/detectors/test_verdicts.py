"""How a detector's word is read, beside a model whose probabilities are set by hand."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrdraft import Options
from cxrdraft.detectors.file import DetectorFile
from cxrdraft.detectors.interface import Output
from cxrdraft.detectors.scale import answer_of, on_our_scale
from cxrdraft.findings.outside.answers import Answer, Answers, Score
from cxrdraft.findings.outside.verdict import state_of
from cxrdraft.reports.report import Caution
from cxrdraft.reports.requests import Revision
from drafts import RIGHT_BASE, SURE, between, listed, showing, texts


@pytest.fixture(scope="module")
def draft(drafter, film):
    """Each further argument is one detector's scores by name."""

    def make(chances, *detectors, warnings=(), at=None, **options):
        given = (
            Answer(f"Acme {number}", tuple(Score(*pair) for pair in scores.items()))
            for number, scores in enumerate(detectors, 1)
        )
        chances = {n: between(drafter, n) if c == "open" else c for n, c in chances.items()}
        shown = showing(drafter, film[1], chances, at and dict.fromkeys(chances, at))
        exam = replace(film[0], warnings=warnings)
        return drafter.compose(exam, [shown], Options(**options), answers=Answers(tuple(given)))

    return make


def detected(**scores):
    findings = [{"name": name, "probability": score} for name, score in scores.items()]
    return {"source": "Acme", "findings": findings}


def codes(report):
    return [warning.code for warning in report.warnings]


@pytest.mark.parametrize("name", ["Tuberculosis", "Abnormal", "Zebra_sign"])
def test_a_name_that_we_do_not_know_is_asked_about_and_nothing_reassures(drafter, draft, name):
    words, plain = name.replace("_", " "), draft({})
    for report in (draft({}, {name: 0.97}), draft({}, detected=detected(**{name: 0.97}))):
        (question,) = report.questions
        assert words in question.text and question.text in report.text
        assert not set(texts(report.sections.impression)) & set(texts(plain.sections.impression))
    answered = drafter.revise(report, Revision(settled={question.id: "present"}))
    assert f"{words}." in texts(answered.sections.findings)


def test_tuberculosis_takes_away_the_clear_lungs(draft):
    assert "clear" in draft({}).text and "clear" not in draft({}, {"Tuberculosis": 0.97}).text


@pytest.mark.parametrize(
    "scores", [{"No Finding": 0.99}, {"Normal": 0.9}, {"No pneumothorax": 1}, {"Zebra sign": 0.1}]
)
def test_a_reassurance_or_a_low_unknown_score_asks_nothing(draft, scores):
    report = draft({}, scores)
    assert not report.questions and not report.warnings


@pytest.mark.parametrize(
    ("part", "finding"),
    [
        ("Tension pneumothorax", "pneumothorax"),
        ("TensionPneumothorax", "pneumothorax"),
        ("Left pneumothorax", "pneumothorax"),
        ("Spontaneous pneumothorax", "pneumothorax"),
        ("New pneumothorax", "pneumothorax"),
        ("Pneumothorax >2cm", "pneumothorax"),
        ("Loculated effusion", "pleural_effusion"),
        ("Malignant nodule", "lung_lesion"),
        ("Cardiogenic edema", "edema"),
        ("Large pleural effusion", "pleural_effusion"),
        ("Bilateral effusions", "pleural_effusion"),
        ("Hemothorax", "pleural_effusion"),
        ("Mass", "lung_lesion"),
        ("Interstitial edema", "edema"),
        ("Consolidation", "lung_opacity"),
        ("Emphysema", "hyperinflation"),
    ],
)
def test_a_low_score_for_a_part_denies_only_that_part(draft, part, finding):
    for chances in ({finding: SURE}, {}):
        alone = listed(draft(chances))[finding]
        assert listed(draft(chances, {part: 0.02}))[finding] == alone
        assert listed(draft(chances, detected=detected(**{part: 0.02})))[finding] == alone


@pytest.mark.parametrize(
    "name", ["PleuralEffusion", "EFFUSION", "effusion_score", "Pleural fluid", "Possible effusion"]
)
def test_any_spelling_of_the_whole_finding_can_deny_it(draft, name):
    found = listed(draft({"pleural_effusion": "open"}, {name: 0.02}))["pleural_effusion"]
    assert found.state == "absent"


@pytest.mark.parametrize("name", ["Cavitary tuberculosis", "ETT malposition", "Misplaced NG tube"])
def test_what_a_name_says_beyond_its_finding_is_asked_about(draft, name):
    assert f"[{name}, reported by Acme 1?]" in draft({}, {name: 0.97}).text
    assert not draft({}, {name: 0.02}).questions


def test_a_question_keeps_the_side_and_the_kind_that_the_detector_states(draft):
    report = draft({"pneumothorax": 0.0001}, {"Left tension pneumothorax": 0.99})
    assert [question.text for question in report.questions] == ["[Left tension pneumothorax?]"]


def test_opposite_sides_are_not_passed_over_or_added_up(draft):
    left, right = {"Left pneumothorax": 0.9}, {"Right pneumothorax": 0.9}
    for report, side, warned in (
        (draft({"pneumothorax": "open"}, left, right), None, True),
        (draft({"pneumothorax": "open"}, left | right), "bilateral", False),
        (draft({"pneumothorax": "open"}, left, left), "left", False),
    ):
        found = listed(report)["pneumothorax"]
        assert (found.state, found.side) == ("present", side)
        assert ("detectors_disagree" in codes(report)) == warned
    ours = {"pleural_effusion": SURE}, {"Left effusion": 0.9}
    assert "on the right by cxrdraft, and on the left by Acme 1" in draft(*ours, at=RIGHT_BASE).text


def test_a_kind_is_named_when_its_own_score_is_high(draft):
    def found(tension):
        scores = {"Pneumothorax": 0.97, "Tension pneumothorax": tension}
        finding = listed(draft({"pneumothorax": "open"}, scores))["pneumothorax"]
        return finding.state, finding.kind

    assert [found(0.02), found(0.3), found(0.92)] == [
        ("present", k) for k in (None, None, "tension")
    ]


@pytest.mark.parametrize(
    ("finding", "ours", "theirs", "state", "warned"),
    [
        ("pleural_effusion", SURE, [0.02], "indeterminate", True),
        ("pneumothorax", 0.99, [0.02], "indeterminate", True),
        ("pneumothorax", 0.0001, [0.7], "indeterminate", True),
        ("pneumothorax", 0.0001, [1.0], "indeterminate", True),
        ("cardiomegaly", SURE, [0.99, 0.01], "indeterminate", True),
        ("pleural_effusion", SURE, [0.7], "present", False),
        ("pleural_effusion", SURE, [0.7, 0.01], "indeterminate", True),
        ("cardiomegaly", SURE, [0.02], "absent", False),
        ("cardiomegaly", 0.001, [0.7], "present", False),
    ],
)
def test_a_disagreement_on_something_grave_is_a_question(
    draft, finding, ours, theirs, state, warned
):
    report = draft({finding: ours}, *({finding: score} for score in theirs))
    found = listed(report)[finding]
    assert (found.state, "detectors_disagree" in codes(report)) == (state, warned)
    assert (finding in [question.finding for question in report.questions]) == (
        state == "indeterminate"
    )
    assert [each.probability for each in found.opinions[1:]] == theirs


def test_a_detector_is_not_credited_alone_with_what_it_denied(draft):
    text = draft({"pleural_effusion": SURE}, {"Effusion": 0.01, "Hernia": 0.9}).text
    assert "by Acme 1: hernia. Judged by Acme 1 and cxrdraft together: pleural effusion." in text


def test_detected_cannot_deny_something_grave_that_the_model_states(draft):
    report = draft({"pleural_effusion": SURE}, detected=detected(Effusion=0.01))
    assert [question.finding for question in report.questions] == ["pleural_effusion"]


def test_detected_is_stated_against_the_model_also_beside_a_named_detector(draft):
    for named in ((), ({"Effusion": 0.99},)):
        report = draft({}, *named, detected=detected(Effusion=0.7))
        assert listed(report)["pleural_effusion"].state == "present"


@pytest.mark.parametrize("name", ["Pneumonia", "Consolidation", "Mass"])
def test_a_disputed_kind_is_asked_about_once_and_by_its_name(draft, name):
    (question,) = draft({}, {name: 0.97}).questions
    assert name.lower() in question.text.lower()


def test_a_consolidation_is_no_surer_than_its_opacity(draft):
    doubted, sure = (
        listed(draft(ours, {"Consolidation": 0.95})) for ours in ({}, {"lung_opacity": SURE})
    )
    assert doubted["lung_opacity"].state == "indeterminate"
    assert "consolidation" not in doubted or doubted["consolidation"].state != "present"
    assert sure["lung_opacity"].state == sure["consolidation"].state == "present"


def test_no_detector_denies_what_the_film_does_not_show(draft):
    cut = Caution(code="apices_cut", message="The apices are cut off.", hides=("pneumothorax",))
    child = Caution(code="child", message="A child.", unfamiliar=True)
    scores = {"Pneumothorax": 0.01, "Cardiomegaly": 0.99}
    hidden, unfamiliar = (listed(draft({}, scores, warnings=(each,))) for each in (cut, child))
    assert [hidden[n].state for n in ("pneumothorax", "cardiomegaly")] == [
        "indeterminate",
        "present",
    ]
    assert unfamiliar["pneumothorax"].state != "absent"
    assert unfamiliar["cardiomegaly"].state == "indeterminate"


def test_a_file_renames_ignores_and_sets_operating_points():
    file = DetectorFile.model_validate(
        {
            "name": "Acme",
            "url": "http://127.0.0.1/",
            "state_from": 0.15,
            "unlisted_are_absent": True,
            "findings": {
                "PTX": "pneumothorax",
                "image_quality": "ignore",
                "Rotation": "Ignore",
                "Exposure": False,
                "Lateral": {"means": "ignore"},
                "Nodule": {"ask_from": 0.6, "state_from": 0.8},
                "Effusion": None,
            },
        }
    )
    scores = [Score("ptx", 0.15), Score("Image quality", 1), Score("Nodule", 0.7)]
    scores += [Score(name, 1) for name in ("Rotation", "Exposure", "Lateral")]
    read = {s.name: s.probability for s in answer_of(file, Output(scores)).scores}
    assert read == {"pneumothorax": 0.5, "Nodule": 0.35, "Effusion": 0}


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.floats(0.001, 1), min_size=2, max_size=2), st.floats(0, 1), st.floats(0, 1))
def test_the_scale_keeps_the_order_and_the_operating_points(points, one, other):
    ask, state = points = tuple(sorted(points))
    low, high = (on_our_scale(score, points) for score in sorted((one, other)))
    assert 0 <= low <= high <= 1
    for score in (one, ask, state):
        wanted = "present" if score >= state else "indeterminate" if score >= ask else "absent"
        assert state_of(on_our_scale(score, points), "normal") == wanted
