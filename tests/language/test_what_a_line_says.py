"""Instances, remarks, and what the catalogue lacks."""
# ruff: noqa: E501

import csv
import random
from dataclasses import fields
from pathlib import Path

import pytest

from cxrdraft.clinical.assertions import Assertion
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import contradicts, ruled_out
from cxrdraft.corpora import mesh
from cxrdraft.findings.names import identify
from cxrdraft.language import label_report, read_line, split_sections


def instances(text):
    def words(claim):
        for field in fields(Assertion)[2:]:
            value = getattr(claim, field.name)
            if value != field.default and (field.name, bool(claim.lobe)) != ("level", True):
                yield {"old": "old", "certain": "possible", "lobe": f"{value}-lobe"}.get(
                    field.name, str(value)
                )

    return "; ".join(" ".join([a.finding, *words(a)]) for a in read_line(text).affirmed)


def table(text):
    return [tuple(cell.strip() for cell in row.split("|")) for row in text.strip().splitlines()]


INSTANCES = """
Spiculated 3 cm mass in the right upper lobe. | lung_lesion right upper-lobe 30.0 mass
A 1,2 x 0.8 cm nodule in the lingula. | lung_lesion left lingula-lobe 12.0 nodule
Nodule at the left base, measuring 7mm. | lung_lesion left lower 7.0 nodule
Two nodules: 6 mm in the RUL and 9 mm in the LLL. | lung_lesion right upper-lobe 6.0 nodule; lung_lesion left lower-lobe 9.0 nodule
The nodule has increased from 6 mm to 9 mm. | lung_lesion 9.0 nodule worse
Nodule 2 cm above the left base, previously 8 mm. | lung_lesion left lower nodule
Opacity in the right middle and lower lobes. | lung_opacity right middle-lobe; lung_opacity right lower-lobe
Opacity in the right upper zone. | lung_opacity right upper
Bilateral opacities, worse at the bases. | lung_opacity bilateral lower
Effusions, larger on the left. | pleural_effusion bilateral
Increased opacity at the left base. | lung_opacity left lower
A right line in the SVC, and a left one in the aortic arch. | central_line right svc; central_line left artery
Left PICC with its tip at the level of the aortic arch. | central_line left
ETT tip 0.5 cm above the carina and should be withdrawn 3 cm. | endotracheal_tube
Old, healed left rib fracture. | fracture left rib old
Large left pneumothorax, discussed with the ward. | pneumothorax left large
Large left pneumothorax discussed with the ward. | pneumothorax left large
Small left pneumothorax, chest drain advised. | pneumothorax left small
Left pneumothorax requiring a chest drain. | pneumothorax left
Follow-up film shows a new right effusion. | pleural_effusion right new
Cannot assess heart size due to the large left effusion. | pleural_effusion left large
Right pneumothorax with mediastinal shift, consistent with tension. | pneumothorax right tension; mediastinal_shift
Large anterior mediastinal mass. |
Nodules in the RUL (6 mm) and LLL (9 mm). | lung_lesion right upper-lobe 6.0 nodule; lung_lesion left lower-lobe 9.0 nodule
Fractures of the right 4th, 5th and 6th ribs. | fracture right rib
Heart size is obscured by the effusion. | pleural_effusion
Consider edema. | edema possible
Cavitating 4 cm mass in the left upper lobe. | cavity left upper-lobe 40.0; lung_lesion left upper-lobe 40.0 mass
Button battery in the upper esophagus. | foreign_body battery
The right hemidiaphragm is raised. | elevated_diaphragm right
Left hilar adenopathy. | hilar_enlargement left adenopathy
"""


@pytest.mark.parametrize(("text", "expected"), table(INSTANCES))
@pytest.mark.parametrize("style", [str, str.upper])
def test_each_instance_has_its_own_details(text, expected, style):
    assert instances(style(text)) == expected


REMARKS = """
Repeat film to ensure the pneumothorax has resolved. | recommendation
Chest drain advised. | recommendation
Consider a chest drain. | recommendation
Suggest CT to characterise the nodule. | recommendation
CT of the left lung nodule is recommended. | recommendation
A chest drain should be inserted. | recommendation
Follow-up in six weeks to confirm resolution of the consolidation. | recommendation
RECOMMENDATION: CT [urgent]. | recommendation
The pneumothorax was discussed with the ward. | communication
The left pneumothorax and the effusion were communicated to the team. | communication
Dr Example was informed of the pneumothorax at 10:15. | communication
CT would better characterise the mass. | recommendation
The pneumothorax was larger yesterday. | earlier study
History of pneumothorax. | history
Previous pneumothorax. | history
Prior large left tension pneumothorax. | history
Previously treated pneumonia. | history
Prior episode of pulmonary edema. | history
Previous chest tube. | history
Pneumothorax in the past. | history
The prior study showed a left effusion. | earlier study
There was no effusion on the previous film. | earlier study
PA and lateral views of the chest were obtained. | technique
"""


@pytest.mark.parametrize(("text", "remark"), table(REMARKS))
def test_only_a_statement_about_this_film_asserts(text, remark):
    parsed = read_line(text)
    assert (parsed.assertions, parsed.uncoded, parsed.remark) == ((), (), remark)
    assert parsed.recommends == (remark == "recommendation")


PREVIOUS = """
Scarring from previous pneumonia. | fibrosis
Opacity likely due to prior infection. | lung_opacity
Previous pneumothorax, large effusion. | pleural_effusion
The previous effusion has increased. | pleural_effusion
Previous pneumothorax persists. | pneumothorax
Recurrence of previous pneumothorax. | pneumothorax
Compared with prior small effusion. | pleural_effusion
Previously noted small effusion. | pleural_effusion
Previous sternotomy. | sternotomy
Previous rib fracture. | old fracture
"""


@pytest.mark.parametrize(("text", "reported"), table(PREVIOUS))
def test_what_is_called_previous_is_reported_only_if_it_is_still_there(text, reported):
    assert ["old " * claim.old + claim.finding for claim in read_line(text).affirmed] == [reported]


def test_a_remark_changes_nothing_that_stands_beside_it():
    rng = random.Random(0)
    for _ in range(100):
        (text, expected), (remark, _) = rng.choice(table(INSTANCES)), rng.choice(table(REMARKS))
        assert instances(f"{text[:-1]}; {remark}") == expected, (text, remark)


UNCODED = """
Findings suspicious for active tuberculosis. | lungs
Anterior mediastinal mass. | mediastinum
Widened mediastinum concerning for aortic dissection. | mediastinum
Left shoulder dislocation. | bones
Dilated loops of bowel in the upper abdomen. | other
The lungs are not clear. | lungs
The heart is larger than before. | heart
Heart size cannot be assessed owing to the body build. |
Gallstones. | other
The lungs are clear, but there is a gossypiboma. | other
The heart, pericardium and lungs are normal. |
The trachea is midline. |
Stable cardiomediastinal silhouette. |
No significant change. |
No pneumothorax following the biopsy. |
No pneumothorax, though a supine film cannot exclude a small one. |
No evidence of tuberculosis. |
"""


@pytest.mark.parametrize(("text", "topics"), table(UNCODED))
def test_what_is_not_understood_has_its_anatomy(text, topics):
    parsed = read_line(text)
    assert parsed.uncoded == tuple(topics.split())
    assert parsed.urgent == ("dissection" in text)


@pytest.mark.parametrize(
    ("text", "incidental"),
    [
        ("Old healed rib fracture.", True),
        ("Status post CABG.", True),
        ("Mild scoliosis and surgical clips.", True),
        ("Old rib fracture and a new effusion.", False),
        ("Chronic left effusion.", False),
        ("Aneurysm of the aorta.", False),
        ("Old scarring, suspicious for reactivation of tuberculosis.", False),
    ],
)
def test_incidental(text, incidental):
    assert read_line(text).incidental == incidental


def test_what_cannot_be_assessed_is_not_denied():
    for text in ("Heart size cannot be assessed.", "Unable to comment on the heart size."):
        assert (read_line(text).not_assessed, read_line(text).assertions) == (("cardiomegaly",), ())
    assert read_line("Non-diagnostic for pneumothorax.").not_assessed == ("pneumothorax",)
    whole = read_line("Non-diagnostic study.")
    assert whole.non_diagnostic and "cardiomegaly" in whole.not_assessed and not whole.uncoded


FLAGS = """
No pneumothorax. | Small left pneumothorax. | flag
No left pneumothorax. | Small left pneumothorax. | flag
No right pneumothorax. | Small left pneumothorax. |
No large effusion. | Small effusion. |
The lungs are clear. | Right lower lobe consolidation. | flag
The lungs are otherwise clear. | Right lower lobe consolidation. |
The remainder of the lungs is clear. | A nodule. |
The lungs are clear. | Calcified granuloma. |
No acute osseous abnormality. | Old healed rib fracture. |
No acute osseous abnormality. | Left rib fracture. | flag
No acute cardiopulmonary abnormality. | Mild cardiomegaly. |
No acute cardiopulmonary abnormality. | Pneumoperitoneum. | flag
The heart is normal in size. | Mild cardiomegaly. | flag
The cardiomediastinal silhouette is not enlarged. | Cardiomegaly. | flag
The left chest tube has been removed. | Right chest tube. |
"""


@pytest.mark.parametrize(("denial", "report", "flag"), table(FLAGS))
def test_a_reader_is_flagged_only_when_wrong(denial, report, flag):
    (instance,) = read_line(report).affirmed
    assert contradicts(read_line(denial), instance) == bool(flag)


@pytest.mark.parametrize(
    ("line", "finding"),
    [
        ("The lungs are clear.", "granuloma"),
        ("No pleural effusion.", "blunted_angle"),
        ("The trachea is midline.", "mediastinal_shift"),
        ("Hila: Unremarkable.", "hilar_enlargement"),
        ("Soft tissues are normal.", "subcutaneous_emphysema"),
        ("Bones: Unremarkable.", "scoliosis"),
    ],
)
def test_our_own_line_leaves_room_for_nothing_in_its_part(line, finding):
    assert finding in ruled_out(read_line(line))


@pytest.mark.parametrize(
    ("addendum", "label"),
    [
        ("ADDENDUM: That line is a skin fold. There is no pneumothorax.", "absent"),
        ("Addendum 12/03/2025 10:15: The pneumothorax was reported in error.", "absent"),
        ("*** ADDENDUM ***\nNo pneumothorax.", "absent"),
        ("ADDENDUM: No right pneumothorax.", "present"),
        ("ADDENDUM: No tension pneumothorax.", "present"),
        ("ADDENDUM: The pneumothorax was discussed with the ward.", "present"),
    ],
)
def test_an_addendum_overrules_from_above_or_below(addendum, label):
    report = "FINDINGS: Small left pneumothorax. Edema.\nIMPRESSION: Pneumothorax."
    for text in (f"{addendum}\n\n{report}", f"{report}\n\n{addendum}"):
        again = "\n".join(f"{name}: {body}" for name, body in split_sections(text).items())
        assert (
            label_report(text) == label_report(again) == {"pneumothorax": label, "edema": "present"}
        )


def check(rows, column):
    for row in rows:
        label = label_report(row[column]).get(row["finding"], "none")
        assert label in row["expected"].split("/"), row


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("*.tsv")), ids=lambda p: p.stem)
def test_signs_and_wrapped_lines(path):
    check(csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"), "text")


def test_the_further_shared_sample(shared):
    rows = (shared / "report_sentences_more.csv").read_text("utf-8").splitlines()
    check(csv.DictReader(rows), "sentence")


def test_the_further_findings_are_in_the_catalogue(shared):
    rows = (shared / "openi/mesh_rules_more.csv").read_text("utf-8").splitlines()
    assert all(CATALOGUE[row["finding"]].mesh for row in csv.DictReader(rows))
    assert mesh.codes_of("hernia", ["Hernia, Hiatal/large", "normal"]) == ["Hernia, Hiatal/large"]


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("Tension pneumothorax", ("pneumothorax", "tension")),
        ("Hydropneumothorax", ("pneumothorax", "hydropneumothorax")),
        ("Pleural_Thickening", ("pleural_other", None)),
        ("Infiltration", ("lung_opacity", "infiltrate")),
        ("Tuberculosis", None),
    ],
)
def test_a_name_may_be_a_kind(name, meant):
    assert identify(name) == meant


def test_each_finding_is_read_from_its_own_words():
    unread = [n for n, facts in CATALOGUE.items() if n not in label_report(facts.words)]
    assert set(unread) <= {"no_finding"}
