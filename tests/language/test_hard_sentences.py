"""Each kind of wording that other hospitals use."""

import csv
from pathlib import Path

import pytest

from cxrdraft.language import label_report, label_study, read_sentence, split_sections
from language.test_labels import LABELS, SHORT

KINDS = Path(__file__).with_name("hard_sentences.txt").read_text("utf-8").split("\n\n# ")[1:]


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.partition("\n")[0])
@pytest.mark.parametrize("style", [str, str.upper])
def test_labels(kind, style):
    for case in kind.strip().splitlines()[1:]:
        text, _, labels = case.rpartition(" | ")
        expected = {SHORT.get(word[1:], word[1:]): LABELS.get(word[0]) for word in labels.split()}
        found = label_report(style(text))
        assert {name: found.get(name) for name in expected} == expected, text


def test_the_shared_sample(shared):
    with (shared / "report_sentences.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            label = label_report(row["sentence"]).get(row["finding"], "none")
            assert label in row["expected"].split("/"), row


@pytest.mark.parametrize(
    ("text", "normal"),
    [
        ("Pneumothorax: There is no pneumothorax. Effusion: There is no effusion.", True),
        ("Lines and tubes: None. No free air, fibrosis or adenopathy.", True),
        ("Free air under the left hemidiaphragm.", False),
        ("Severe fibrosis.", False),
        ("Clear lungs. Marked scoliosis.", False),
        ("The right hilum is bulky.", False),
        ("Possible edema.", False),
    ],
)
def test_a_report_is_normal_only_if_it_reports_nothing(text, normal):
    assert label_study(text)["normal"] == normal


@pytest.mark.parametrize(
    ("text", "details"),
    [
        ("Large left pneumothorax.", "pneumothorax left large"),
        ("Free air under the right hemidiaphragm.", "free_air right"),
        ("Large mass in the left upper zone.", "lung_lesion left upper large mass"),
        ("Small left effusion, unchanged.", "pleural_effusion left small unchanged"),
        ("The right pneumothorax is now larger.", "pneumothorax right worse"),
        ("The effusion has not increased.", "pleural_effusion unchanged"),
        ("The effusion has partly resolved.", "pleural_effusion improved"),
        ("The effusion has resolved.", "no pleural_effusion resolved"),
        ("No new opacity.", "no lung_opacity new"),
        ("Moderate hiatus hernia.", "hernia moderate hiatal"),
        ("The ETT tip is in the right main bronchus.", "endotracheal_tube right main bronchus"),
        ("The ETT is not in the right main bronchus.", "endotracheal_tube"),
        ("Left PICC with its tip in the right atrium.", "central_line left right atrium"),
        ("NG tube passes down the esophagus, with its tip in the stomach.", "enteric_tube stomach"),
    ],
)
def test_what_a_reader_types(text, details):
    (said,) = read_sentence(text).assertions
    found = ("no" * (said.polarity == "denied"), said.finding, said.side, said.level, said.size)
    assert " ".join(filter(None, (*found, said.kind, said.change))) == details


@pytest.mark.parametrize(
    "text",
    [
        "<p><b>FINDINGS:</b> Edema.</p><p>IMPRESSION: Failure.</p>",
        r"FINDINGS:\.br\Edema.\.br\IMPRESSION:\.br\Failure.",
        r"Findings:\nEdema.\nImpression:\nFailure.",
        "WET READ: Pneumonia.\n ________\n   FINAL REPORT\n\n Edema.\n\n IMPRESSION: Failure.",
        "FINDINGS: Edema.\nIMPRESSION: Failure.\nI have personally reviewed the images and agree.",
        "FINDINGS: Edema.\nIMPRESSION: Failure.\nEND OF IMPRESSION:\nACCESSION NUMBER:\n4711",
        "Accession 4711\nFINDINGS: Edema.\nIMPRESSION: Failure.\nThis report has been anonymized.",
    ],
)
def test_what_systems_add_is_no_part_of_a_section(text):
    sections = split_sections(text)
    assert (sections["findings"], sections["impression"]) == ("Edema.", "Failure.")
    assert "4711" not in str(sections)
