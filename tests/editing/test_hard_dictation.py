"""Intensive care, trauma and oncology, as radiologists dictate them."""

import pytest

from cxrdraft.editing.signing import signed
from drafts import listed, texts


@pytest.fixture(scope="module")
def normal(draft):
    return draft()


@pytest.mark.parametrize(
    "typed",
    [
        "Endotracheal tube tip is 0.5 cm above the carina and should be withdrawn 3 cm.",
        "ET tube 9 cm above carina; advance 4 cm.",
        "ETT 1 cm above the carina. Recommend pulling back 3 cm.",
        "Nasogastric tube tip projects over the right lower lobe.",
        "NG tube coiled in the pharynx.",
        "Right PICC tip in the right internal jugular vein.",
        "Chest tube side port lies outside the pleural cavity.",
        "Tip is in the right main bronchus.",
        "Retained guidewire in the SVC.",
        "Coin in the oesophagus.",
        "Massive left haemothorax.",
        "Old rib fractures and aortic dissection.",
        "Aortic aneurysm 7 cm, leaking.",
    ],
)
def test_what_cannot_wait_is_urgent_and_is_the_whole_impression(normal, add, typed):
    report = signed(add(normal, typed), "final")
    assert report.urgent and texts(report.sections.impression) == [typed]


@pytest.mark.parametrize(
    "typed",
    [
        "The ETT is not kinked.",
        "ETT has been withdrawn 2 cm and is now in good position.",
        "Previously malpositioned NG tube has been repositioned, tip in the stomach.",
        "NG tube does not need to be advanced.",
        "NG tube courses over the left lung base into the stomach.",
        "NG tube and opacity in the right lower lobe.",
        "The tip of the right internal jugular line is in the SVC.",
        "Right chest tube with surgical emphysema tracking into the neck.",
        "The chest tube can be removed.",
        "Prior left pleurodesis for pneumothorax.",
        "Chronic aortic dissection, unchanged.",
    ],
)
def test_what_can_wait_is_routine(normal, add, typed):
    assert not add(normal, typed).urgent


@pytest.mark.parametrize(
    ("typed", "name", "details"),
    [
        (
            ["ETT in situ.", "Tip is in the right main bronchus."],
            "endotracheal_tube",
            {"kind": "right main bronchus"},
        ),
        (["Left pneumothorax.", "This is under tension."], "pneumothorax", {"kind": "tension"}),
        (
            ["Lingular nodule.", "Measures 12 mm.", "Spiculated."],
            "lung_lesion",
            {"millimetres": 12},
        ),
        (["Two nodules, the larger measuring 9 mm."], "lung_lesion", {"change": None}),
        (["Left effusion larger than on the right."], "pleural_effusion", {"change": None}),
        (["Left 4th, 5th and 6th rib fractures."], "fracture", {"side": "left"}),
        (["Rib fractures of different ages."], "fracture", {"change": None}),
    ],
)
def test_details_are_coded_and_quoted_together(normal, add, typed, name, details):
    report = signed(add(normal, *typed), "final")
    (instance,) = listed(report)[name].instances
    assert instance.model_dump(include=set(details)) == details
    assert texts(report.sections.impression) == [" ".join(typed)]
    assert texts(report.sections.findings)[-len(typed) :] == typed


@pytest.mark.parametrize(
    "typed",
    [
        "No lung markings at the left apex.",
        "The left lung is not aerated.",
        "Left hemidiaphragm is not seen.",
        "Right heart border is not visible.",
        "Film is too underexposed to read.",
    ],
)
def test_to_miss_what_should_be_there_is_not_normal(normal, add, typed):
    assert texts(add(normal, typed).sections.impression) == [typed]


@pytest.mark.parametrize(
    "typed", ["Adequate inspiration.", "Reported by Dr A Smith, Consultant Radiologist."]
)
def test_a_word_on_the_film_or_its_reader_leaves_the_impression(normal, add, typed):
    assert add(normal, typed).sections.impression == normal.sections.impression


def test_a_sign_of_a_pneumothorax_takes_away_its_denial(normal, add):
    report = add(normal, "Deep sulcus sign on the left.")
    assert not any("pneumothorax" in line.denies for line in report.sections.findings)


def test_an_aneurysm_reaches_the_impression(normal, add):
    assert add(normal, "Aortic aneurysm.").sections.impression[0].text == "Aortic aneurysm."


@pytest.mark.parametrize(
    ("body", "impression", "is_slip"),
    [
        ("ETT in the right main bronchus.", "ETT well positioned.", True),
        ("Right upper lobe 12 mm nodule.", "Right upper lobe 12 cm nodule.", True),
        ("Right upper lobe 3.4 cm mass.", "Right upper lobe 3 cm mass.", False),
        ("Left upper lobe nodule.", "Lingular nodule.", False),
        ("Right mid zone nodule.", "Right upper lobe nodule.", False),
    ],
)
def test_an_impression_may_reword_but_not_slip(normal, revise, body, impression, is_slip):
    report = revise(normal, findings=[body], impression=[impression])
    assert bool(report.contradictions) == is_slip
    assert all(len(finding.instances) <= 1 for finding in report.findings)


def test_a_change_that_is_marked_on_a_typed_finding_speaks_of_that_one(normal, revise, add):
    typed = "Spiculated nodule in the right upper lobe."
    settled = {"lung_lesion": "present:unchanged"}
    one, other = revise(add(normal, typed), settled=settled), revise(normal, settled=settled)
    said = {typed, "The nodule in the right upper lobe is unchanged."}
    for report in (one, add(other, typed)):
        assert set(texts(report.sections.impression)) == said and not report.contradictions
        assert [each.change for each in listed(report)["lung_lesion"].instances] == ["unchanged"]


def test_a_priors_tubes_are_asked_about_once_and_without_their_faults(draft):
    prior = "FINDINGS: Left chest drain is kinked. Right PICC. Its tip is in the SVC.\n"
    report = draft(prior_report=prior + "IMPRESSION: Tubes as above.")
    assert {question.finding for question in report.questions} == {"chest_tube", "central_line"}
    assert not any("kinked" in question.if_present.text for question in report.questions)
