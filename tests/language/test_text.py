"""Sections, sentences and masking."""

import pytest

from cxrdraft.language import mask_identifiers, split_sections, split_sentences


@pytest.mark.parametrize(
    "marked",
    [
        "<Nodule of 2.5 cm.> <No edema.>",
        "1. <Edema.> 2. <Effusion.>",
        "1.<Edema.>2.<Effusion.>",
        "1. <Edema> 2. <Effusion>",
        "(1) <Edema> (2) <effusion>",
        "<effusion.><No pneumothorax>",
        "<Effusion.><5 mm nodule.>",
        "<Fracture of rib 7.> <No edema.>",
        "<Atelectasis vs. Pneumonia, e.g. viral.> <No edema.>",
        "<Told Dr. A. Example at 9 a.m. today.> <No edema.>",
        "<Seen at 9 a.m.> <No edema.>",
        "<Effusion, told jane.doe@example.org.><No edema.>",
        "<Nodule, see www.example.org/a.html?b=1.> <See https://example.org.>",
        "<Tube tip@carina.><No edema.>",
        "<No edema or\nPneumothorax.>\n\n<Cardiomegaly>\r\n<Lungs: clear>",
        "- <No edema>\n• <Effusion>",
        "<Edema.> . <Effusion?> <Unlikely.>",
        " \n. ",
    ],
)
def test_sentences(marked):
    text = marked.replace("<", "").replace(">", "")
    expected = [piece.split(">")[0] for piece in marked.split("<")[1:]]
    assert [text[start:end] for start, end in split_sentences(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "FINDINGS: Edema. IMPRESSION: Failure.",
        "findings:Edema.impression:Failure.",
        "\ufeffFindings\r\nEdema.\r\n\r\nConclusion\r\nFailure.\r\n",
        "**Findings:** Edema.\n## Impression\nFailure.",
        "Finding(s) : Edema.\nOpinion - Failure.",
        "FINDINGS: FINDINGS: Edema. IMPRESSION:\nIMPRESSION: Failure. IMPRESSION: Failure.",
        "Edema.\nIMPRESSION: Failure.",
        "IMPRESSION: Failure. FINDINGS: Edema.",
    ],
)
def test_headings_in_any_form(text):
    assert split_sections(text) == {"findings": "Edema.", "impression": "Failure."}


def test_doubled_sections_are_joined_and_empty_ones_left_out():
    text = "History: Cough. Comparison: Findings: Edema. Findings: Effusion."
    assert split_sections(text) == {"indication": "Cough.", "findings": "Edema.\n\nEffusion."}
    assert split_sections(" \n") == split_sections("FINDINGS: IMPRESSION:") == {}


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Told Dr. Sharp at 10:15.", "XXXX Dr. XXXXX XX XX:XX."),
        ("DISCUSSED WITH FRANK LOW.", "DISCUSSED WITH XXXXX XXX."),
        ("Frank Low has edema.", "XXXXX XXX has edema."),
        ("Unchanged since 3 may 2001.", "Unchanged since X XXX XXXX."),
        ("Stable since June. MRN A12345. 555-0100.", "Stable since XXXX. XXX XXXXXX. XXX-XXXX."),
        ("Müller notified. No edema.", "XXXXXX notified. No edema."),
        ("Stable scarring may be present.", "Stable scarring may be present."),
    ],
)
def test_masking(text, masked):
    assert mask_identifiers(text) == masked
