"""A reader's work on a newer draft of the study, and a draft under another prior."""

from cxrdraft import Options
from drafts import LEFT_APEX, RIGHT_BASE, SURE, listed, texts

NODULE = "FINDINGS: Nodule in the right upper lobe. Small left effusion."
TUBE = "FINDINGS: Endotracheal tube in good position."


def test_everything_is_carried_over_and_nothing_comes_back_or_doubles(drafter, draft, revise):
    earlier = draft({"cardiomegaly": SURE}, indication="Cough")
    body = [s.text for s in earlier.sections.findings if "fracture" not in s.denies]
    body = [
        "The heart is huge." if "cardiomegaly" in s.affirms else s.text
        for s in earlier.sections.findings
        if s.text in body
    ]
    header = {"indication": "Cough and fever", "technique": "Supine.", "urgent": True}
    earlier = revise(earlier, findings=body, recommendations=["Echo."], mend=True, **header)
    fresh = draft({"cardiomegaly": SURE, "pneumothorax": "open"}, indication="Cough")
    carried = drafter.carry_over(earlier, fresh)
    assert texts(carried.sections.findings) == [t for t in body if "pneumothorax" not in t]
    assert [question.id for question in carried.questions] == ["pneumothorax"]
    assert (carried.id, carried.urgent) == (fresh.id, True)
    for name in ("indication", "technique", "recommendations"):
        assert getattr(carried.sections, name) == getattr(earlier.sections, name)
    assert drafter.carry_over(earlier, carried).text == carried.text


def test_a_yes_keeps_the_side_to_which_it_was_said(drafter, draft, revise):
    asked = draft({"pneumothorax": "open"}, {"pneumothorax": LEFT_APEX})
    fresh = draft({"pneumothorax": "open"}, {"pneumothorax": RIGHT_BASE})
    carried = drafter.carry_over(revise(asked, settled={"pneumothorax": "present"}), fresh)
    assert listed(carried)["pneumothorax"].side == "left" and not carried.questions


def test_another_prior_needs_no_film(drafter, draft):
    old = draft({"cardiomegaly": SURE}, prior_report=NODULE, prior_date="2003-01-01")
    for prior in ({"prior_report": TUBE, "prior_date": "2004-01-01"}, {}):
        anew = drafter.with_prior(old, Options(**prior))
        assert anew.text == draft({"cardiomegaly": SURE}, **prior).text and anew.id != old.id
