"""What is only a default, and what may be signed."""

import pytest

from cxrdraft import Options, RefusalError
from cxrdraft.editing.signing import signed
from cxrdraft.reports.report import Caution, StudyRef
from drafts import SURE, sentences, states, texts


def refusal(report):
    with pytest.raises(RefusalError) as raised:
        signed(report, "final", overrule=True)
    return raised.value.code


def test_a_default_stands_in_brackets_until_it_is_signed(draft, revise):
    report = draft(template="No pneumothorax.\nNo free air.")
    assert [line.checked for line in report.sections.findings] == [True, False]
    assert "No pneumothorax.\n[No free air.]" in report.text and "free_air" not in states(report)
    pasted = revise(report, findings=["No pneumothorax.", "[No free air.]"])
    assert pasted.sections.findings == report.sections.findings
    final = signed(report, "final")
    assert "[" not in final.text and all(line.checked for line in sentences(final))
    assert "free_air" not in states(final)


def test_a_film_that_cannot_be_judged_gets_defaults_and_no_verdict(drafter, draft, add):
    odd = Caution(code="unfamiliar", message="An unusual film.", unfamiliar=True)
    for report in (
        draft({"cardiomegaly": SURE, "pneumothorax": "open"}, warnings=[odd]),
        drafter.blank(StudyRef(images=()), odd, Options()),
    ):
        assert texts(report.sections.findings) == texts(draft().sections.findings)
        assert not any(line.checked for line in sentences(report)) and not report.questions
        assert set(states(report).values()) <= {"not_assessed"}
        assert refusal(report) == "no_impression"
        final = signed(add(report, "Right pneumothorax."), "final")
        assert texts(final.sections.impression) == ["Right pneumothorax."] and final.urgent


def test_a_heart_on_the_right_is_a_question(draft, revise):
    report = draft(mirrored=True, warnings=[Caution(code="mirrored", message="On the right.")])
    assert "[Dextrocardia, or a mirrored film?]" in report.text
    assert refusal(report) == "open_questions" and not report.sections.impression
    yes, no = (revise(report, settled={"dextrocardia": word}) for word in ("present", "absent"))
    assert "Dextrocardia." in {*texts(yes.sections.findings)} & {*texts(yes.sections.impression)}
    assert texts(sentences(signed(no, "final"))) == texts(sentences(draft()))


def test_an_empty_report_or_one_with_no_impression_is_refused(draft, revise):
    report = draft()
    assert refusal(revise(report, findings=[], impression=[])) == "empty_report"
    assert refusal(revise(report, findings=[" "])) == "empty_report"
    assert refusal(revise(report, impression=[])) == "no_impression"
    assert refusal(revise(report, impression=["."])) == "no_impression"


@pytest.mark.parametrize(
    ("line", "unfilled"),
    [
        ("Nodule measuring [___] mm.", True),
        ("Nodule in the [right/left] lung.", True),
        ("Effusion: [Absent* | Small | Large]", True),
        ("Tip lies [ ] cm above the carina.", True),
        ("Tip lies ___ cm above the carina.", True),
        ("Discussed with [name] at [time].", True),
        ("[Left effusion?]", True),
        ("RECOMMENDATION: CT [urgent].", False),
        ("Compared with CT [3/4/2024].", False),
        ("Lung-RADS [4A]; see [1].", False),
    ],
)
def test_a_field_must_be_filled_in(draft, revise, line, unfilled):
    report = revise(draft(), recommendations=[line])
    if unfilled:
        assert refusal(report) == "unfilled_fields"
    else:
        assert signed(report, "final").text.endswith(f"RECOMMENDATIONS:\n{line}")
