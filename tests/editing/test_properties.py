"""What holds after any edits. The texts themselves are the oracle, and never the parser."""

import random

import pytest

from cxrdraft import RefusalError
from cxrdraft.editing.signing import signed
from cxrdraft.reports.report import Report
from drafts import SURE, texts

REAL = [
    "Small left pneumothorax.",
    "Small right pneumothorax.",
    "There is a moderate right pleural effusion, larger than before.",
    "Repeat film to ensure the pneumothorax has resolved.",
    "The pneumothorax was discussed with the ward.",
    "Chest drain advised.",
    "Findings suspicious for active tuberculosis.",
    "Right lower lobe consolidation. The lungs are otherwise clear.",
    "Spiculated 3 cm mass in the right upper lobe, suspicious for malignancy.",
    "Endotracheal tube tip is 0.5 cm above the carina and should be withdrawn 3 cm.",
    "Heart size cannot be assessed.",
    "Non-diagnostic study.",
    "No effusion on either side.",
    "Old healed left rib fractures.",
    "RECOMMENDATION: CT [urgent].",
]
ODD = [
    "  two  spaces ,and no capital",
    "Épanchement pleural gauche — 少量の胸水。",
    "A | B ^ C & D ~ E \\ <b>bold</b>",
    "1.",
    "?",
    "IMPRESSION: see above",
    "5\u00a0mm, 50% (±3°)",
    "There is",
    "x" * 2000,
]
SECTIONS = ("findings", "impression", "recommendations")
NAMES = ["pneumothorax", "pleural_effusion", "lung_lesion", "lung_opacity", "central_line"]
WORDS = ["absent", "present", "present:left", "present:right", "resolved", "not_assessed"]
PRIOR = "FINDINGS: 9 mm nodule in the left lung. Right central line. Enteric tube. Odd lucency."
TEMPLATE = "FINDINGS:\nLungs: Clear.\nPleura: No effusion or pneumothorax.\nHeart: Not enlarged."


@pytest.fixture(scope="module")
def drafts(draft):
    return [
        draft(),
        draft({"cardiomegaly": SURE, "pneumothorax": "open", "lung_opacity": "open"}),
        draft({"pleural_effusion": SURE, "lung_lesion": SURE}, template=TEMPLATE),
        draft({"edema": "open"}, prior_report=PRIOR),
    ]


def some_edit(report, own, chance):
    """A save, as a client would send it. `own` follows what the reader has written."""
    if (kind := chance.random()) < 0.3:
        return {"settled": {chance.choice(NAMES): chance.choice(WORDS)}}
    if kind < 0.35:
        return {"template": TEMPLATE}
    name = chance.choice(("findings", *SECTIONS))
    lines = [(line.text, line.owner == "reader") for line in getattr(report.sections, name)]
    if kind < 0.6 and lines:
        lines.pop(chance.randrange(len(lines)))
    ours = {text for text, is_own in lines if not is_own} | set(texts(report.sections.impression))
    if kind > 0.45 and (text := chance.choice(REAL + ODD)) not in ours | set(
        texts(report.sections.findings)
    ):
        lines.insert(chance.randint(0, len(lines)), (text, True))
    own[name] = [text for text, is_own in lines if is_own]
    return {name: [text for text, _ in lines], "mend": chance.random() < 0.7}


@pytest.mark.parametrize("seed", range(40))
def test_the_readers_characters_survive_every_save_and_the_signature(drafts, revise, seed):
    chance, own = random.Random(seed), {name: [] for name in SECTIONS}
    report = chance.choice(drafts)
    for _ in range(8):
        edit = some_edit(report, own, chance)
        report = Report.model_validate_json(revise(report, **edit).model_dump_json())
        for name, written in own.items():
            lines = getattr(report.sections, name)
            assert [line.text for line in lines if line.owner == "reader"] == written
            assert all(text in report.text for text in written)
            assert len({line.id for line in lines}) == len(lines)
            assert edit.get("mend", True) or name not in edit or texts(lines) == edit[name]
        assert revise(report).text == report.text
    report = revise(report, settled={question.id: "absent" for question in report.questions})
    try:
        final = signed(report, "final", overrule=True)
    except RefusalError as refusal:
        assert refusal.code in ("no_impression", "empty_report")
    else:
        for name in SECTIONS:
            assert texts(getattr(final.sections, name)) == texts(getattr(report.sections, name))
        assert all(text in final.text for written in own.values() for text in written)


@pytest.mark.parametrize("seed", range(24))
def test_edits_about_different_findings_give_one_report_in_any_order(drafts, revise, add, seed):
    chance = random.Random(seed)
    start, names = chance.choice(drafts), chance.sample(NAMES, 3)
    typed = chance.choice(["There is mild cardiomegaly.", "Small hiatal hernia.", "CT advised."])
    edits = [*({name: chance.choice(WORDS)} for name in names), typed]
    results = set()
    for _ in range(3):
        report = start
        for edit in chance.sample(edits, len(edits)):
            report = add(report, edit) if edit is typed else revise(report, settled=edit)
        results.add((report.text, report.findings))
        assert not report.contradictions
    assert len(results) == 1


@pytest.mark.parametrize("typed", REAL)
def test_the_impression_has_only_the_readers_words_or_the_reassurance(drafts, add, typed):
    normal = texts(drafts[0].sections.impression)
    for line in texts(add(drafts[0], typed).sections.impression):
        assert line in normal or line.lower() in typed.lower()
