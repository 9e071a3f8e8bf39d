"""What a sentence asserts, and whether it may be quoted."""

import pytest

from cxrdraft.clinical.catalogue import FINDINGS
from cxrdraft.language import Assertion, read_sentence


def affirmed(text):
    return {
        (a.finding, a.side, a.level, a.size)
        for a in read_sentence(text).assertions
        if a.polarity == "affirmed"
    }


def denied(text):
    return {a.finding for a in read_sentence(text).assertions if a.polarity == "denied"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A tiny pneumothorax at the left apex.", {("pneumothorax", "left", "upper", "small")}),
        ("Trace effusions are evident.", {("pleural_effusion", "bilateral", None, "small")}),
        ("Hazy retrocardiac opacity.", {("lung_opacity", "left", "lower", None)}),
        ("Hazy right retrocardiac opacity.", {("lung_opacity", "right", "lower", None)}),
        (
            "Nodules in the left and right upper zones.",
            {("lung_lesion", "bilateral", "upper", None)},
        ),
        ("The heart looks markedly enlarged.", {("cardiomegaly", None, None, "large")}),
        ("The heart looks large.", {("cardiomegaly", None, None, None)}),
        (
            "Opacity in the right mid and lower zones.",
            {("lung_opacity", "right", "middle", None), ("lung_opacity", "right", "lower", None)},
        ),
        (
            "Small right and large left effusions.",
            {
                ("pleural_effusion", "right", None, "small"),
                ("pleural_effusion", "left", None, "large"),
            },
        ),
        (
            "Opacity and atelectasis at the left base.",
            {("lung_opacity", "left", "lower", None), ("atelectasis", "left", "lower", None)},
        ),
        (
            "Right apical opacity, probably atelectasis.",
            {("lung_opacity", "right", "upper", None), ("atelectasis", "right", "upper", None)},
        ),
    ],
)
def test_side_zone_and_severity(text, expected):
    assert affirmed(text) == expected


def test_a_graded_denial_denies_only_that_much():
    assert read_sentence("No large effusion").assertions == (
        Assertion("pleural_effusion", "denied", size="large"),
    )


@pytest.mark.parametrize(
    ("text", "expected", "topics"),
    [
        (
            "Both lungs look clear.",
            {"lung_opacity", "edema", "atelectasis", "lung_lesion"},
            "lungs",
        ),
        ("Lungs look well inflated.", {"low_lung_volumes"}, "lungs"),
        ("Lungs look normally aerated.", {"low_lung_volumes", "hyperinflation"}, "lungs"),
        ("The heart looks normal in size.", {"cardiomegaly"}, "heart"),
        (
            "Unremarkable cardiomediastinal outline.",
            {"cardiomegaly", "enlarged_cardiomediastinum"},
            "heart mediastinum",
        ),
        ("The pulmonary vessels look normal.", {"edema"}, "lungs"),
        ("Pleural surfaces look clear.", {"pleural_effusion", "pneumothorax"}, "pleura"),
        ("The ribs show no acute abnormality.", {"fracture"}, "bones"),
        ("The skeleton looks unremarkable.", {"fracture", "spine_degeneration"}, "bones"),
        (
            "No active intrathoracic pathology.",
            {"lung_opacity", "edema", "pleural_effusion", "pneumothorax"},
            "overall",
        ),
        ("The chest looks normal.", set(FINDINGS), "overall"),
    ],
)
def test_normal_statements_are_denials(text, expected, topics):
    reading = read_sentence(text)
    assert denied(text) == expected
    assert all(assertion.implied for assertion in reading.assertions)
    assert reading.topics == tuple(topics.split())
    assert not reading.objections


@pytest.mark.parametrize(
    "text",
    [
        "Cardiomegaly is evident.",
        "The heart looks large.",
        "A small effusion is evident on the right.",
        "Pulmonary venous congestion is evident.",
        "Discoid atelectasis at the right base.",
        "Granuloma, left upper lung.",
        "The aorta looks unfolded.",
        "Small osteophytes along the dorsal spine.",
        "Hypoexpanded lungs with vascular crowding.",
        "A faint nodule cannot be ruled out.",
        "Pleura: No effusion.",
        "The lungs and pleural spaces are clear.",
        "Heart size and mediastinal outline look normal.",
        "Old, healed fractures of the left ribs.",
        "Inhomogeneous shadowing affects both lower zones.",
        "Overinflated lungs with flattened hemidiaphragms.",
        "THE LUNGS LOOK OVERINFLATED.",
        "No edema, nodule or\n pneumothorax is evident.",
    ],
)
def test_quotable(text):
    assert read_sentence(text).objections == ()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("No change in the effusion.", "prior study"),
        ("Cardiomegaly is again evident.", "prior study"),
        ("The lungs remain overinflated.", "prior study"),
        ("Increased atelectasis.", "prior study"),
        ("No new opacity.", "prior study"),
        ("XXXX opacity", "redaction"),
        ("Unchanged since ___", "redaction"),
        ("Edema, [**Name**] aware.", "redaction"),
        ("Discussed with Dr. Example at 10:15", "person"),
        ("Edema in March.", "date"),
        ("Known emphysema.", "history"),
        ("Effusion post drainage.", "history"),
        ("Effusion: There is no effusion.", "fragment"),
        ("CTR 45%.", "garbled"),
        ("Mild cardiomegally.", "garbled"),
        ("A thyroid nodule.", "asserts something else"),
        ("The right hilum looks bulky, with edema.", "not assessed"),
        ("Evaluate for edema.", "history"),
        ("Nodule, follow-up advised.", "recommendation"),
        ("Nodule of 2.5 cm.", "number"),
        ("Fracture of the fifth rib.", "number"),
        ("Fracture at T7.", "number"),
        ("Catheter tip at the carina.", "device position"),
        ("No effusion on the lateral.", "view or technique"),
        ("The lungs look otherwise clear.", "dangling reference"),
        ("This is atelectasis.", "dangling reference"),
        ("The appearance may reflect edema.", "dangling reference"),
        ("No pneumothorax or adenopathy.", "not assessed"),
        ("The heart and hila look normal.", "not assessed"),
        ("Atelectasis or scarring.", "asserts something else"),
        ("Edema, per Example.", "asserts something else"),
        ("Calcified pleura and edema.", "asserts something else"),
        ("Edema and degenerative change.", "asserts something else"),
        ("The right heart is enlarged.", "asserts something else"),
        ("The left lung is hyperinflated.", "asserts something else"),
        ("No basal abnormality.", "asserts something else"),
        ("Crowding but no edema.", "asserts something else"),
        ("Acute edema.", "asserts something else"),
        ("Nodule in the rib.", "asserts something else"),
        ("The heart is not normal.", "no assertion"),
        ("Ribs.", "no assertion"),
        ("", "no assertion"),
        ("and no edema.", "fragment"),
        ("No edema or.", "fragment"),
        ("The basal atelectasis.", "fragment"),
        ("No edema pneumothorax or nodule.", "garbled"),
        ("The the heart looks normal.", "garbled"),
        ("The heart looks normal the lungs look clear.", "garbled"),
        ("There is trace effusions.", "garbled"),
        ("The cardiac outlines is normal.", "garbled"),
        ("Edema with the heart is normal.", "garbled"),
        ("No edema, Frank.", "garbled"),
    ],
)
def test_objections(text, reason):
    assert reason in read_sentence(text).objections


def test_what_no_model_checks_is_marked():
    reading = read_sentence("Patchy lingular opacity, possibly a mass.")
    assert [(a.kind, a.certain) for a in reading.assertions] == [(None, True), ("mass", False)]
    assert reading.embellishments == ("patchy", "lingular")
    assert reading.names_side
    assert not read_sentence("Bilateral opacities.").names_side
    assert read_sentence("No patchy opacity.").embellishments == ()
