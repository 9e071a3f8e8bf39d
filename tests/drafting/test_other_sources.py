"""What a template, an outside detector and a prior report add to a draft."""

from datetime import date

import pytest
from pydantic import ValidationError

from cxrdraft import Options, RefusalError
from cxrdraft.findings.prior import Prior
from cxrdraft.language import label_report
from cxrdraft.reports.requests import Revision
from cxrdraft.reports.text import findings_lines, impression_lines
from drafts import RIGHT_BASE, SURE, listed, sentences, states, texts

TEMPLATE = """\
CONCLUSION:
No acute abnormality seen.

Findings:
Heart: Not enlarged.
Lungs: Clear.
Pleura: No effusion or pneumothorax.
Other: The trachea is central. No free air.
"""
BODY = TEMPLATE.splitlines()[4:]


@pytest.mark.parametrize("saved", [TEMPLATE, "\ufeff" + TEMPLATE.replace("\n", "\r\n\r\n")])
def test_a_normal_film_gets_the_template_itself(draft, saved):
    report = draft(template=saved)
    assert TEMPLATE in report.text
    for sentence in sentences(report):
        assert sentence.source.corpus == "template"
        assert saved[sentence.source.start : sentence.source.end] == sentence.text


def test_a_finding_takes_its_place_in_the_template_and_the_rest_of_the_line_stays(drafter, draft):
    report = draft(
        {"pleural_effusion": "open"}, {"pleural_effusion": RIGHT_BASE}, template=TEMPLATE
    )
    pleura = f"Pleura: [Right pleural effusion?] {draft().sections.findings[2].text}"
    assert findings_lines(report) == [*BODY[:2], pleura, BODY[3]]
    assert not report.sections.impression
    cleared = drafter.revise(report, Revision(settled={"pleural_effusion": "absent"}))
    assert impression_lines(cleared) == ["No acute abnormality seen."]


def test_a_stored_draft_is_laid_out_in_a_readers_template(drafter, draft):
    report = draft({"cardiomegaly": SURE})
    (said,) = [s.text for s in report.sections.findings if s.affirms]
    laid_out = drafter.revise(report, Revision(template=TEMPLATE))
    assert findings_lines(laid_out) == [f"Heart: {said}", *BODY[1:]]
    assert impression_lines(laid_out)[1] == "2. No acute abnormality seen."


def test_a_template_that_is_no_normal_report_is_refused(draft):
    with pytest.raises(RefusalError, match="calls anything normal"):
        draft(template="Dear colleague,")


def detected(*findings):
    return {"detected": {"source": "Acme 2.1", "findings": findings}}


def test_a_detectors_findings_stand_in_for_the_models(draft):
    report = draft(
        {"cardiomegaly": SURE, "edema": SURE},
        **detected(
            {"name": "Pneumothorax", "probability": 0.9, "box": [0.6, 0.1, 0.85, 0.3]},
            {"name": "Nodule", "probability": 0.3, "side": "Right"},
            {"name": "cardiomegaly", "probability": 0.02},
            {"name": "Consolidation", "probability": 0.01},
            {"name": "Scoliosis", "probability": 0.8},
        ),
    )
    found = listed(report)
    assert [(found[n].state, found[n].decided_by) for n in ("cardiomegaly", "edema")] == [
        ("absent", "detector"),
        ("present", "model"),
    ]
    assert found["lung_opacity"].decided_by == "model"
    assert (found["pneumothorax"].side, found["pneumothorax"].probability) == ("left", 0.9)
    assert found["pneumothorax"].region.box == pytest.approx((0.6, 0.1, 0.85, 0.3), abs=0.05)
    assert report.urgent and [q.finding for q in report.questions] == ["lung_lesion"]
    assert "Judged by Acme 2.1: " in report.text and "Scoliosis (0.80)" in report.text


def test_two_boxes_make_a_finding_bilateral_and_the_reader_overrules_both(draft):
    both = detected(
        *({"name": "effusion", "probability": 0.8, "side": s} for s in ("left", "right"))
    )
    assert listed(draft(**both))["pleural_effusion"].side == "bilateral"
    assert not any(s.affirms for s in sentences(draft(**both, settled={"effusion": "absent"})))


def test_a_box_in_pixels_is_refused():
    with pytest.raises(ValidationError, match="fractions"):
        Options(**detected({"name": "nodule", "probability": 1, "box": [10, 10, 200, 200]}))


PRIOR = """FINDINGS: An 8 mm nodule lies in the right upper lobe. Stable small left effusion.
Right central line with its tip in the SVC. Left pacemaker. Hiatal hernia. No pneumothorax."""


def test_whatever_the_prior_affirmed_is_asked_about_in_its_own_words(draft):
    report = draft(prior_report=PRIOR, prior_date="20240229", prior_id="1.2.3")
    asked = {question.finding: question.if_present for question in report.questions}
    assert set(asked) == {
        "lung_lesion",
        "pleural_effusion",
        "support_devices",
        "pacemaker",
        "hernia",
    }
    nodule = asked["lung_lesion"]
    assert nodule.text == "An 8 mm nodule lies in the right upper lobe."
    assert (nodule.source.corpus, nodule.source.report_id) == ("prior", "1.2.3")
    assert "Stable" not in asked["pleural_effusion"].text
    assert [listed(report)[n].prior for n in ("lung_lesion", "pneumothorax", "edema")] == [
        *("present", "absent", None)
    ]
    assert "COMPARISON:\nChest radiograph of 2024-02-29." in report.text
    assert not set(asked) & set(label_report(report.text))


def test_the_reader_marks_the_change(drafter, draft):
    settled = {
        "lung_lesion": "present:unchanged",
        "pleural_effusion": "resolved",
        "support_devices": "present",
        "pacemaker": "absent",
        "hernia": "present",
    }
    report = drafter.revise(draft(prior_report=PRIOR), Revision(settled=settled))
    body = texts(report.sections.findings)
    assert "Nodule in the right upper zone, unchanged." in body
    assert "Right central line with its tip in the SVC." in body and "Hiatal hernia." in body
    assert "The pleural effusion has resolved." in set(body) & set(
        texts(report.sections.impression)
    )
    assert listed(report)["pleural_effusion"].change == "resolved"
    assert states(report)["central_line"] == states(report)["support_devices"] == "present"
    assert not report.questions and not report.contradictions


def test_an_old_prior_counts_for_less_on_what_passes():
    prior = Prior.of(Options(prior_report=PRIOR, prior_date="2024-01-01"), date(2025, 1, 1))
    assert prior.weight("pneumothorax") < 0.1 < 0.8 < prior.weight("lung_lesion")
    assert Prior.of(Options(), date(2025, 1, 1)).weight("pneumothorax") == 0


def test_an_ambiguous_date_is_refused():
    with pytest.raises(ValidationError, match="year first"):
        Options(prior_date="01/02/2024")
