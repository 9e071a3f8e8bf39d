"""Each instance and each uncoded sentence of the prior report is asked about by itself."""

from datetime import date

import pytest
from pydantic import ValidationError

from cxrdraft import Options, RefusalError
from cxrdraft.editing.signing import signed
from cxrdraft.findings.prior import Prior
from cxrdraft.language import label_report
from drafts import listed, states, texts

PRIOR = """FINDINGS: An 8 mm nodule lies in the right upper lobe. Stable small left effusion.
Right central line with its tip in the SVC. Left pacemaker. Hiatal hernia. No pneumothorax."""
TWO_NODULES = """FINDINGS: 12 mm nodule in the right upper lobe. 6 mm nodule in the left lower lobe.
IMPRESSION: Right upper lobe nodule."""
TUBES = "FINDINGS: Endotracheal tube tip is 4 cm above the carina. Enteric tube in the stomach."


def asked(report):
    return {question.id: question for question in report.questions}


def test_whatever_the_prior_affirmed_is_asked_about_in_its_own_words(draft):
    report = draft(prior_report=PRIOR, prior_date="20040229", prior_id="1.2.3")
    names = {"lung_lesion", "pleural_effusion", "central_line", "pacemaker", "hernia"}
    assert set(asked(report)) == names
    line = asked(report)["central_line"].if_present
    assert line.text == "Right central line with its tip in the SVC."
    assert (line.source.corpus, line.source.report_id) == ("prior", "1.2.3")
    assert "Stable" not in asked(report)["pleural_effusion"].if_present.text
    priors = [listed(report)[name].prior for name in ("lung_lesion", "pneumothorax", "edema")]
    assert priors == ["present", "absent", None]
    assert "COMPARISON:\nChest radiograph of 2004-02-29." in report.text
    assert not names & set(label_report(report.text))


def test_the_reader_marks_the_change(draft, revise):
    settled = {
        "lung_lesion": "present:unchanged",
        "pleural_effusion": "resolved",
        "central_line": "present",
        "pacemaker": "absent",
        "hernia": "present",
    }
    report = revise(draft(prior_report=PRIOR), settled=settled)
    body = texts(report.sections.findings)
    assert any(t.startswith("Nodule in the right upper") and "unchanged" in t for t in body)
    assert "Right central line with its tip in the SVC." in body and "Hiatal hernia." in body
    assert "The left pacemaker has been removed." in body
    assert "The pleural effusion has resolved." in {*body} & {*texts(report.sections.impression)}
    assert listed(report)["pleural_effusion"].change == "resolved"
    assert states(report)["central_line"] == states(report)["support_devices"] == "present"
    assert not report.questions and not report.contradictions


@pytest.mark.parametrize("answer", ["absent", "resolved"])
def test_a_yes_about_one_tube_leaves_the_other_open_and_a_tube_is_removed(draft, revise, answer):
    report = revise(draft(prior_report=TUBES), settled={"endotracheal_tube": "present"})
    assert list(asked(report)) == ["enteric_tube"]
    text = signed(revise(report, settled={"enteric_tube": answer}), "final").text
    assert "The enteric tube has been removed." in text
    assert "resolved" not in text and "4 cm" not in text


def test_two_nodules_stay_two_and_their_old_sizes_are_not_signed(draft, revise, add):
    report = draft(prior_report=TWO_NODULES)
    right, left = report.questions
    for one in (
        revise(report, settled={right.id: "present"}),
        revise(report, settled={"lung_lesion": "present:right"}),
        add(report, right.if_present.text),
    ):
        assert list(asked(one)) == [left.id]
    both = signed(revise(report, settled={"lung_lesion": "present"}), "final")
    assert [each.side for each in listed(both)["lung_lesion"].instances] == ["right", "left"]
    assert " mm" not in both.text
    one = revise(report, settled={right.id: "present:14mm:worse", left.id: "absent"})
    (nodule,) = listed(one)["lung_lesion"].instances
    assert (nodule.side, nodule.millimetres, nodule.change) == ("right", 14, "worse")
    assert "14 mm" in one.sections.impression[0].text and not one.questions


def test_an_old_prior_counts_for_less_on_what_passes():
    prior = Prior.of(Options(prior_report=PRIOR, prior_date="2024-01-01"), date(2025, 1, 1))
    assert prior.weight("pneumothorax") < 0.1 < 0.8 < prior.weight("lung_lesion")
    assert Prior.of(Options(), date(2025, 1, 1)).weight("pneumothorax") == 0


def test_an_ambiguous_date_or_one_after_the_study_is_refused(draft):
    with pytest.raises(ValidationError, match="year first"):
        Options(prior_date="01/02/2024")
    with pytest.raises(RefusalError, match="after the date of this study"):
        draft(prior_report=PRIOR, prior_date="2024-01-01")


def test_a_sentence_that_has_no_code_is_asked_about_and_is_not_normal(draft, revise):
    said = "Findings suspicious for active tuberculosis."
    report = draft(prior_report=f"FINDINGS: {said}\nIMPRESSION: Possible active tuberculosis.")
    (question,) = report.questions
    assert "tuberculosis" in question.text and not report.sections.impression
    assert "clear" not in report.text
    yes, no = (revise(report, settled={question.finding: word}) for word in ("present", "absent"))
    assert texts(signed(yes, "final").sections.impression) == [said]
    assert texts(no.sections.findings) == texts(draft().sections.findings)


@pytest.mark.parametrize(
    ("said", "rest"),
    [
        ("Cardiomegaly with a left effusion and an aspergilloma.", "An aspergilloma."),
        (
            "Right upper and left lower lobe nodules suspicious for metastases.",
            "Findings suspicious for metastases.",
        ),
        ("Opacity which may represent pneumonia or tuberculosis.", "Possibly tuberculosis."),
        ("Effusion, edema, no pneumothorax, abscess or mass, but a goiter.", "A goiter."),
        ("Right effusion. The effusion is loculated with a fistula.", "A fistula."),
    ],
)
def test_each_thing_in_a_mixed_sentence_is_asked_about_once(draft, said, rest):
    *coded, uncoded = sorted(draft(prior_report=said).questions, key=lambda q: not q.instances)
    assert coded and all(question.instances for question in coded)
    assert uncoded.if_present.text == rest


def test_a_suspicion_outlives_the_size_that_stood_beside_it(draft, revise):
    said = "Spiculated 3 cm mass in the right upper lobe, suspicious for malignancy."
    report = revise(draft(prior_report=f"FINDINGS: {said}"), settled={"mass": "present:worse"})
    today = "Spiculated mass in the right upper lobe, suspicious for malignancy, worse."
    assert texts(report.sections.impression) == [today] and not report.questions
