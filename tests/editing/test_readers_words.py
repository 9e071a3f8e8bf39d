"""The radiologist's words are the report."""

import pytest

from cxrdraft.editing.signing import signed
from cxrdraft.reports.requests import Line
from drafts import LEFT_APEX, SURE, listed, sentences, states, texts


@pytest.fixture(scope="module")
def normal(draft):
    return draft()


def flagged(report):
    return [clash.sentence for clash in report.contradictions]


@pytest.mark.parametrize("other", ["Small right pneumothorax.", "Bilateral pneumothoraces."])
def test_two_sides_are_flagged_and_neither_is_rewritten(normal, add, other):
    report = add(add(normal, "Small left pneumothorax."), other, to="impression")
    assert "Small left pneumothorax." in texts(report.sections.findings)
    assert flagged(report) == [other] and listed(report)["pneumothorax"].side == "left"


@pytest.mark.parametrize(
    "remark",
    [
        "Repeat film to ensure the pneumothorax has resolved.",
        "The pneumothorax was discussed with the ward.",
        "Chest drain advised.",
    ],
)
@pytest.mark.parametrize("section", ["findings", "impression", "recommendations"])
def test_a_remark_changes_nothing_else(normal, revise, add, remark, section):
    before = revise(normal, settled={"pneumothorax": "present:left"})
    after = add(before, remark, to=section)
    assert after.findings == before.findings and after.urgent and not after.contradictions
    for name in ("findings", "impression"):
        rest = [text for text in texts(getattr(after.sections, name)) if text != remark]
        assert rest == texts(getattr(before.sections, name))


@pytest.mark.parametrize("typed", ["Small right pneumothorax.", "No pneumothorax is seen today."])
def test_a_decision_stands_until_it_is_changed(normal, revise, add, typed):
    report = add(revise(normal, settled={"pneumothorax": "present:left"}), typed)
    assert flagged(report) == [typed] and listed(report)["pneumothorax"].side == "left"
    assert not revise(report, unsettled=["pneumothorax"]).contradictions


def test_correcting_a_side_leaves_the_readers_impression(draft, revise):
    report = draft({"pneumothorax": SURE}, {"pneumothorax": LEFT_APEX})
    own = "Left pneumothorax; drain advised, Dr Lee called."
    report = revise(report, impression=[own])
    body = ["Right pneumothorax." if s.affirms else s.text for s in report.sections.findings]
    report = revise(report, findings=body)
    assert own in texts(report.sections.impression) and flagged(report) == [own]
    assert listed(report)["pneumothorax"].side == "right"


@pytest.mark.parametrize(
    ("typed", "quoted"),
    [
        ("Findings suspicious for active tuberculosis.", None),
        ("Button battery in the upper esophagus.", None),
        ("Widened mediastinum concerning for aortic dissection.", None),
        ("Spiculated 3 cm mass in the right upper lobe, suspicious for malignancy.", None),
        ("Endotracheal tube tip is 0.5 cm above the carina and should be withdrawn 3 cm.", None),
        ("Bilateral opacities, worse at the bases.", None),
        ("Pneumoperitoneum.", None),
        ("There is a small left pleural effusion.", "Small left pleural effusion."),
        (
            "Left lower lobe consolidation. The lungs are otherwise clear.",
            "Left lower lobe consolidation.",
        ),
        (
            "There is a right apical pneumothorax. It measures 2 cm.",
            "Right apical pneumothorax. It measures 2 cm.",
        ),
    ],
)
def test_the_impression_quotes(normal, add, typed, quoted):
    said = texts(signed(add(normal, typed), "final").sections.impression)
    assert said[0] == (quoted or typed)
    assert len(said) == 1 or "tube" in typed


def test_what_is_old_stays_out_of_the_impression(normal, add):
    report = add(normal, "Old healed left rib fracture.")
    assert texts(report.sections.impression) == texts(normal.sections.impression)
    assert signed(report, "final").status == "final"


def test_what_has_no_code_is_shown_so_and_says_what_it_removed(normal, add):
    report = add(normal, "Findings suspicious for active tuberculosis.")
    assert not report.sections.findings[-1].coded
    gone = {normal.sections.findings[0].text, normal.sections.impression[0].text}
    assert {each.text for each in report.removed if "tuberculosis" in each.reason} == gone


def test_a_reassurance_that_is_sent_back_beside_the_unknown_is_flagged(normal, revise):
    body = [*texts(normal.sections.findings), "Findings suspicious for active tuberculosis."]
    report = revise(normal, findings=body, impression=texts(normal.sections.impression))
    assert flagged(report) == texts(normal.sections.impression)


def test_each_instance_is_listed_and_the_misplaced_one_leads(normal, add):
    lines = ["Right central line with its tip in the SVC.", "Left central line in the aortic arch."]
    report = add(normal, *lines)
    finding = listed(report)["central_line"]
    assert [each.side for each in finding.instances] == ["right", "left"]
    assert finding.instances[0].kind == "svc" != finding.instances[1].kind
    assert (finding.side, finding.kind) == (None, None)
    assert texts(report.sections.impression)[:2] == lines[::-1]


def test_what_cannot_be_assessed_is_neither_denied_nor_coded(normal, revise, add):
    for report in (
        add(normal, "Heart size cannot be assessed."),
        revise(normal, settled={"cardiomegaly": "not_assessed"}),
    ):
        assert states(report)["cardiomegaly"] == "not_assessed"
        assert not any("cardiomegaly" in line.denies for line in report.sections.findings)
        assert "cannot be assessed" in report.sections.impression[0].text
    useless = add(normal, "Non-diagnostic study.")
    assert texts(useless.sections.findings) == ["Non-diagnostic study."]
    assert not any(finding.stated for finding in useless.findings)


def test_a_denial_is_coded_only_while_a_line_says_it(normal, revise):
    report = revise(normal, findings=["No pneumothorax."], impression=["No pneumothorax."])
    assert [finding.name for finding in report.findings if finding.stated] == ["pneumothorax"]


def test_a_sentence_twice_is_kept_twice_and_a_line_keeps_its_id(normal, revise):
    twice = revise(normal, findings=["No pneumothorax."] * 2, mend=True)
    assert texts(twice.sections.findings) == ["No pneumothorax."] * 2
    first = twice.sections.findings[0]
    changed = revise(twice, findings=[Line(text="No free air.", id=first.id)])
    assert changed.sections.findings[0].id == first.id


def test_the_readers_urgency_is_over_the_lists(normal, revise):
    assert revise(normal, urgent=True).urgent
    calm = revise(normal, settled={"pneumothorax": "present"}, urgent=False)
    assert not revise(calm, indication="Pain").urgent and "Urgent" not in calm.text
    assert revise(calm, urgent=None).urgent


@pytest.mark.parametrize(
    ("typed", "reassures"),
    [
        ("Minimal left basilar subsegmental atelectasis.", True),
        ("Linear opacity at the right base, likely atelectasis.", True),
        ("Left lower lobe atelectasis.", False),
        ("New linear atelectasis.", False),
        ("Mild left basal opacity, atelectasis or pneumonia.", False),
        ("Mild opacity at the left base.", False),
    ],
)
def test_only_a_little_atelectasis_leaves_the_reassurance(normal, add, typed, reassures):
    report = add(normal, typed)
    rest = texts(normal.sections.impression) * reassures
    assert texts(report.sections.impression) == [typed, *rest] and not report.contradictions


def test_a_report_that_is_typed_in_whole_is_the_readers_even_where_the_draft_agrees(normal, revise):
    body = ["Right lung contusion.", normal.sections.findings[-1].text, "Trachea central."]
    report = revise(normal, findings=body, impression=texts(normal.sections.impression), mend=True)
    assert {line.owner for line in sentences(report)} == {"reader"}
    assert "\n".join(body) in report.text and not report.contradictions


def test_another_lobe_in_the_impression_is_flagged(normal, revise):
    slip = "Right lower lobe nodule."
    assert flagged(revise(normal, findings=["Right upper lobe nodule."], impression=[slip])) == [
        slip
    ]


def test_a_word_that_replaces_a_templates_line_is_read_under_its_heading(draft, revise):
    report = draft(template="Lungs: Clear.\nHeart: Normal.\nAbdomen: No free air.")
    report = revise(report, findings=["Clear.", "Enlarged.", "No free air."])
    assert "Lungs: Clear.\nHeart: Enlarged.\nAbdomen: [No free air.]" in report.text
    assert report.sections.impression[0].text == "Heart: Enlarged."
    assert states(report)["cardiomegaly"] == "present"
