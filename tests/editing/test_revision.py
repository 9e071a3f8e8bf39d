"""A reader's changes, from one version to the next."""

import random

import pytest

from cxrdraft import RefusalError
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.editing.signing import signed
from cxrdraft.language import label_report, read_sentence
from cxrdraft.reports.requests import Line
from cxrdraft.reports.text import findings_lines
from drafts import RIGHT_BASE, SURE, listed, sentences, states, texts


def adding(report, *typed):
    return {"findings": [*texts(report.sections.findings), *typed], "mend": True}


def test_no_change_changes_nothing(draft, revise):
    report = draft({"cardiomegaly": SURE, "pneumothorax": "open"})
    same = revise(report, findings=findings_lines(report))
    assert same.model_dump(exclude={"created"}) == report.model_dump(exclude={"created"})


@pytest.mark.parametrize("answer", ["present", "absent"])
def test_an_answer_puts_the_ready_sentence_in_the_questions_place(draft, revise, answer):
    report = draft({"pleural_effusion": "open"}, {"pleural_effusion": RIGHT_BASE})
    ready = getattr(report.questions[0], f"if_{answer}").text
    answered = revise(report, settled={"pleural_effusion": answer})
    assert findings_lines(answered) == [ready if "?" in t else t for t in findings_lines(report)]
    reassures = answered.sections.impression[0].text == draft().sections.impression[0].text
    assert reassures == (answer == "absent")
    assert "NOTICES" not in signed(answered, "final").text


def test_a_removed_finding_leaves_everywhere_and_stays_out(draft, revise):
    report = draft({"cardiomegaly": SURE})
    rest = [s.text for s in report.sections.findings if not s.affirms][:-1]
    removed = revise(report, findings=rest)
    assert states(removed)["cardiomegaly"] == "absent"
    later = revise(removed, settled={"hernia": "present:hiatal"})
    assert texts(later.sections.findings) == [*rest, "Hiatal hernia."]
    assert "cardiomegaly" not in label_report(later.text)


@pytest.mark.parametrize(
    ("typed", "name", "side"),
    [
        ("Large left pneumothorax.", "pneumothorax", "left"),
        ("Free air under the right hemidiaphragm.", "free_air", "right"),
    ],
)
def test_a_typed_sentence_reaches_the_list_the_impression_and_urgency(
    draft, revise, typed, name, side
):
    report = revise(draft(), **adding(draft(), typed))
    finding = listed(report)[name]
    assert (finding.state, finding.side, finding.decided_by) == ("present", side, "reader")
    assert report.urgent and not report.contradictions
    assert [s.affirms for s in report.sections.impression] == [(name,)]
    assert not any(name in s.denies for s in sentences(report))
    assert [s.text for s in report.sections.findings if not s.source] == [typed]


def test_pneumonia_brings_its_opacity_and_takes_it_away_again(draft, revise, add):
    report = add(draft(), "Right lower lobe pneumonia.")
    assert states(report)["lung_opacity"] == "present" and "clear" not in report.text
    assert sum("lung_opacity" in s.affirms for s in sentences(report)) == 2
    gone = revise(report, findings=texts(report.sections.findings)[:-1], mend=True)
    assert states(gone)["lung_opacity"] == "absent" and gone.text == draft().text


def test_signing_needs_answers_and_no_contradiction(draft, revise):
    with pytest.raises(RefusalError, match="pneumothorax") as refusal:
        signed(draft({"pneumothorax": "open"}), "final")
    assert refusal.value.code == "open_questions"
    both = [*texts(draft().sections.findings), "Large left pneumothorax."]
    with pytest.raises(RefusalError) as refusal:
        signed(revise(draft(), findings=both), "final")
    assert refusal.value.code == "contradiction"
    sides = revise(draft(), findings=["Left effusion."], impression=["Right effusion."])
    assert [clash.sentence for clash in sides.contradictions] == ["Right effusion."]


def test_a_sentence_that_the_parser_cannot_place_is_kept_and_blocks_nothing(draft, revise):
    odd = "A nipple ring projects over the field."
    report = revise(revise(draft(), **adding(draft(), odd)), settled={"edema": "present"})
    assert odd in signed(report, "final").text


def test_a_readers_doubt_is_an_answer(draft, revise):
    report = draft({"pneumothorax": "open"})
    report = revise(report, **adding(report, "Possible small left pneumothorax."))
    assert states(report)["pneumothorax"] == "indeterminate" and report.urgent
    assert texts(signed(report, "final").sections.impression) == [
        "Possible small left pneumothorax."
    ]


def test_details_merge_unless_they_are_the_only_ones(draft, revise):
    report = revise(draft(), settled={"pneumothorax": "present:left"})
    for words, side in ("present:large", "left"), ("present:only:large", None):
        finding = listed(revise(report, settled={"pneumothorax": words}))["pneumothorax"]
        assert (finding.side, finding.size) == (side, "large")


def test_a_source_is_kept_only_if_the_bank_bears_it_out(draft, revise):
    quoted = draft({"cardiomegaly": SURE}).sections.impression[0]
    for text, source in (quoted.text, quoted.source), ("The heart is big.", None):
        report = revise(draft(), findings=[Line(text=text, source=quoted.source)])
        assert report.sections.findings[0].source == source


TYPED = [
    "Large left pneumothorax.",
    "Small right pleural effusion.",
    "No pleural effusion.",
    "Left lower lobe consolidation.",
    "The heart is mildly enlarged.",
    "Free air under the diaphragm.",
    "Possible nodule in the right upper zone.",
    "The lungs are clear.",
    "Right central line with its tip in the SVC.",
    "Old cervical fusion hardware.",
]


def some_change(report, chance):
    body = texts(report.sections.findings)
    if (kind := chance.random()) < 0.3:
        return {"findings": [*body, chance.choice(TYPED)], "mend": True}
    if kind < 0.45 and body:
        body.remove(chance.choice(body))
        return {"findings": body}
    name = chance.choice([n for n, facts in CATALOGUE.items() if facts.topic != "overall"])
    name = chance.choice([name, *(f.name for f in report.findings if f.state != "absent")])
    sides = ["present:left", "present:right"] * CATALOGUE[name].has_side
    return {"settled": {name: chance.choice(["absent", "present", "resolved", *sides])}}


@pytest.mark.parametrize("seed", range(30))
def test_after_any_edits_the_text_and_the_list_agree_or_the_reader_is_told(
    drafter, draft, revise, seed
):
    chance = random.Random(seed)
    judged = drafter.model.calibration.findings
    report = draft({name: chance.choice([SURE, "open"]) for name in chance.sample(list(judged), 3)})
    for _ in range(8):
        change = some_change(report, chance)
        settled_only = "settled" in change and all(s.source for s in sentences(report))
        report = revise(report, **change)
        assert not (settled_only and report.contradictions), (change, report.text)
        if report.contradictions:
            continue
        labels, asked = label_report(report.text), {q.finding for q in report.questions}
        for name, finding in listed(report).items():
            if finding.state == "indeterminate" and not finding.settled:
                assert name in asked, (name, change, report.text)
            else:
                said = {"present": "present", "uncertain": "indeterminate"}.get(labels.get(name))
                held = finding.state if finding.state in ("present", "indeterminate") else None
                assert said == held, (name, change, report.text)
        for claim in (a for s in sentences(report) for a in read_sentence(s.text).assertions):
            if claim.polarity == "affirmed" and claim.side:
                held = listed(report)[claim.finding]
                sides = {held.side, *(each.side for each in held.instances)}
                assert {claim.side, "bilateral"} & sides
        found = [name for name, label in labels.items() if label != "absent"]
        assert report.urgent == any(CATALOGUE[name].urgent for name in found)
