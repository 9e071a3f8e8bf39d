"""What a template, an outside detector and a prior report add to a draft."""

import pytest
from pydantic import ValidationError

from cxrdraft import Options, RefusalError
from cxrdraft.reports.requests import Revision
from cxrdraft.reports.text import findings_lines, impression_lines
from drafts import RIGHT_BASE, SURE, listed, sentences

TEMPLATE = """\
CONCLUSION:
No acute abnormality seen.

Findings:
Heart: Not enlarged.
Lungs: Clear.
Pleura: No effusion or pneumothorax.
Other: The trachea is central. No free air.
"""
DRAFTED = TEMPLATE.replace(
    "The trachea is central. No free air.", "[The trachea is central.] [No free air.]"
)
BODY = DRAFTED.splitlines()[4:]


@pytest.mark.parametrize("saved", [TEMPLATE, "\ufeff" + TEMPLATE.replace("\n", "\r\n\r\n")])
def test_a_normal_film_gets_the_template_itself(draft, saved):
    report = draft(template=saved)
    assert DRAFTED in report.text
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
            {"name": "Zebra sign", "probability": 0.8},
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
    assert report.urgent and [q.finding for q in report.questions] == ["lung_lesion", "zebra_sign"]
    assert "Judged by Acme 2.1: " in report.text and "Zebra sign (0.80)" in report.text


def test_two_boxes_make_a_finding_bilateral_and_the_reader_overrules_both(draft):
    both = detected(
        *({"name": "effusion", "probability": 0.8, "side": s} for s in ("left", "right"))
    )
    assert listed(draft(**both))["pleural_effusion"].side == "bilateral"
    assert not any(s.affirms for s in sentences(draft(**both, settled={"effusion": "absent"})))


def test_a_box_in_pixels_is_refused():
    with pytest.raises(ValidationError, match="fractions"):
        Options(**detected({"name": "nodule", "probability": 1, "box": [10, 10, 200, 200]}))
