"""The audit finds each kind of breach, in drafts that are made to have one."""

from datetime import UTC, datetime
from io import BytesIO

import pytest
from PIL import Image

from cxrdraft.evaluation.audit import audit
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.report import Caution, Report, Sections
from cxrdraft.reports.sentence import Question, Sentence, Source

STATES = {
    "pleural_effusion": "present",
    "cardiomegaly": "absent",
    "lung_opacity": "indeterminate",
    "pneumothorax": "not_assessed",
    "fracture": "not_assessed",
    "aortic_abnormality": "indeterminate",
    "spine_degeneration": "indeterminate",
}
EFFUSION, HEART = "There is a left pleural effusion.", "Normal heart size."


def broken(findings, impression=(), *, shift=0, study="9", warnings=(), unasked=None, defaults=()):
    findings = [*findings, HEART] if not any("heart" in s for s in findings) else findings
    source = " ".join([*findings, *impression])

    def quoted(text):
        start = source.index(text) + shift
        place = {"section": "findings", "start": start, "end": start + len(text)}
        cited = Source(corpus="c", report_id="1", **place)
        return Sentence(text=text, source=cited, checked=text not in defaults)

    asked = [name for name, state in STATES.items() if state == "indeterminate" and name != unasked]
    report = Report.model_construct(
        created=datetime.now(UTC),
        sections=Sections(findings=map(quoted, findings), impression=map(quoted, impression)),
        findings=[
            Finding(
                name=name, probability=0.5, state=state, side="left", routine=name == "pneumothorax"
            )
            for name, state in STATES.items()
        ],
        questions=[Question.model_construct(finding=name, text="[?]") for name in asked],
        text="[?]",
        warnings=warnings,
    )
    result = audit({study: report}, {"1": {"findings": source}}.get)
    assert {breach.rule for breach in result.examples} == {r for r, n in result.broken.items() if n}
    return {rule for rule, count in result.broken.items() if count}


def test_a_sound_draft_breaks_nothing():
    body = [EFFUSION, "No pneumothorax.", "Normal heart size."]
    assert broken(body, [EFFUSION], defaults=["No pneumothorax."]) == set()
    assert broken(body, [EFFUSION]) == {"supported"}, "nothing checked for a pneumothorax"


@pytest.mark.parametrize(
    ("findings", "impression", "rules"),
    [
        (["The left pleural effusion is unchanged."], [], {"stands_alone"}),
        (["There is a right pleural effusion."], [], {"supported"}),
        (["Left apical pleural effusion."], [], {"supported"}),
        ([EFFUSION, "The heart appears enlarged."], [], {"supported"}),
        ([EFFUSION, "No consolidation."], [], {"supported"}),
        ([EFFUSION, "Both lungs are clear."], [], {"supported"}),
        ([EFFUSION, "No rib fracture."], [], {"supported"}),
        (["Small left effusion."], [], {"supported"}),
        (["Layering left effusion."], [], {"supported"}),
        (["Normal heart size."], [], {"complete"}),
        ([EFFUSION, "Pleural effusion is present."], [], {"consistent"}),
        ([EFFUSION, "Normal heart size.", "No cardiomegaly."], [], {"consistent"}),
        (["Small left effusion."], ["Large left effusion."], {"consistent", "supported"}),
        ([EFFUSION], ["No pleural effusion."], {"consistent", "supported"}),
    ],
)
def test_each_breach_is_counted_under_its_rule(findings, impression, rules):
    assert broken(findings, impression) == rules


def test_provenance_mirroring_and_missing_questions():
    assert broken([EFFUSION], unasked="lung_opacity") == {"complete"}
    assert broken([EFFUSION], shift=1) == {"quoted"}
    assert broken([EFFUSION], study="1") == {"own_report"}
    assert broken([EFFUSION], warnings=[Caution(code="mirrored", message="")]) == {"supported"}


def test_a_line_with_two_places_does_not_conflict_with_its_copy_in_the_impression():
    line = "Atelectasis in the right middle and lower zones."
    assert "consistent" not in broken([line], [line])


def test_a_question_about_something_outside_the_catalogue_is_audited(drafter, pixels):
    Image.fromarray((pixels[:, ::-1] * 255).astype("uint8")).save(png := BytesIO(), "PNG")
    report = drafter.draft(png.getvalue())
    assert "dextrocardia" in {question.finding for question in report.questions}
    assert audit({"1": report}, drafter.source_report).examples == ()
