"""The rows of an export as reports, and what is blanked in them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrdraft.corpora import load_corpus
from cxrdraft.language import label_report, mask_identifiers
from cxrdraft.site.archive.export import problem_of, read_export
from cxrdraft.site.archive.redaction import redacted_sections
from pilot_site import write_export

LINES = ["FINDINGS: Effusion:", "None.", "Edema:", "None.", "", "There is no", "pneumothorax."]
LINES += ["IMPRESSION:", "", "Cardiomegaly.", "End."]
QUICK = settings(derandomize=True, max_examples=25, deadline=None)


def read(folder, header, rows):
    return list(read_export(write_export(folder / "export.csv", rows, header)))


@QUICK
@given(st.permutations([(a, n, line) for a in "AB" for n, line in enumerate(LINES, 1)] * 2))
def test_numbered_lines_come_in_any_order_and_may_be_equal(tmp_path_factory, rows):
    folder = tmp_path_factory.getbasetemp()
    reports = read(folder, ("ACCESSION_NUM", "LINE", "NARRATIVE"), rows)
    assert [report.text for report in reports] == ["\n".join(LINES)] * 2
    studies = load_corpus(folder / "export.csv").studies
    assert [label_report(study.text)["edema"] for study in studies] == ["absent"] * 2


@pytest.mark.parametrize(
    ("header", "rows", "text"),
    [
        ("text", [[line] for line in LINES[:4] * 2], "\n".join(LINES[:4])),
        ("line,impression", [[2, "edema."], [1, "No"]], "IMPRESSION:\nNo\nedema."),
        ("line,text,conclusion", [[1, "a", "c"], [2, "b", "c"]], "a\nb\n\nIMPRESSION:\nc"),
        ("line,text", [[1, "a"], [2, "b"], [1, "c"], [2, "b"]], "a\nb\n\nc\nb"),
        ("note id,line,text", [[7, 2, "b"], [8, 1, "c"], [7, 1, "a"]], "a\nb\n\nc"),
        ("status,text", [["Final", "a"], ["", "b"], ["Prelim", "c"]], "a\nb"),
        ("status,text", [["Addendum", "b"], ["Final", "a"]], "a\n\nADDENDUM:\nb"),
        ("status,text", [["Corrected", "FINDINGS: b"], ["F", "Old."]], "FINDINGS: b"),
    ],
)
def test_the_rows_of_a_study_are_one_report(tmp_path, header, rows, text):
    (report,) = read(tmp_path, ["accession", *header.split(",")], [["A", *row] for row in rows])
    assert (report.text, problem_of(report)) == (text, None)


def test_only_a_known_status_is_signed_and_any_other_is_named(tmp_path):
    problems = {
        **dict.fromkeys(("Final", "SIGNED", "F"), None),
        **dict.fromkeys(("Provisional", "Not signed", "In Progress"), "the report is not signed"),
        "Entered in error": "the report was withdrawn",
        "Finalish": 'the status "Finalish" is not known',
        "": "the status is empty",
    }
    rows = [[n, status, 1, "Clear."] for n, status in enumerate(problems, 1)]
    rows += [[99, "Final", *line] for line in ((2, "a"), (1, "b"), (2, "c"))]
    *found, mixed = map(problem_of, read(tmp_path, ("accession", "status", "line", "text"), rows))
    assert found == list(problems.values())
    assert mixed == "two different lines of this report have the same number"


def test_half_a_report_is_not_taken_for_the_whole(tmp_path):
    rows = [["A", "4,471", 1, "No"], ["A", "#N/A", 2, "edema."], *[["B", n, 1, "a"] for n in "xy"]]
    torn, *reused = read(tmp_path, ("accession", "mrn", "line", "text"), rows)
    assert torn.patients[0] == "4471" and "different patients" in problem_of(torn)
    assert [(report.patients, problem_of(report)) for report in reused] == [
        (("x",), None),
        (("y",), None),
    ]


def redacted(text, name="Okafor^Chidi"):
    return redacted_sections(f"FINDINGS: {text}", [name])["findings"]


def test_a_name_is_known_without_the_strokes_of_its_letters():
    assert redacted("walesa and soren are well.", "Wałęsa^Søren") == "XXXX and XXXX are well."


@pytest.mark.parametrize(
    "secret",
    [
        *("06 12 34 56 78", "+33 (0)6.12.34.56.78", "(02) 12 34 56", "55-01-00", "0 6 1 2 3 4 5"),
        *("five five five zero one", "4 / 3 / 24", "4. 3. 24", "4 - 3 - 24", "4 3 24", "4/3"),
        *("4 \N{EN DASH} 3 \N{EN DASH} 24", "4.III.24", "3 / 24", "4 mar 24", "4MAR24", "march"),
        *("Mar. 4, '24", "fourth of march", "may 4th", "may", "10 : 15", "a.b @ c.org"),
    ],
)
def test_a_number_or_a_date_goes_in_any_spelling(secret):
    assert redacted(f"Stable since {secret}, no edema.") == "Stable since XXXX, no edema."


@pytest.mark.parametrize(
    "age",
    [
        *("aged 97", "age: 97", "age97", "97F", "F97", "97 y.o.", "97yo", "97 years", "at 97.5"),
        *("in her 90s", "aged 103", "ninety-seven", "a nonagenarian", "one hundred and two"),
    ],
)
def test_an_age_over_89_goes(age):
    text = redacted(f"Normal for patient {age}.")
    assert not any(part in text for part in ("9", "103", "nine", "seven", "nona", "hundred", "two"))


@pytest.mark.parametrize(
    "text",
    [
        "Normal for a patient aged 89.",
        "1. 2.5 cm nodule. 2. 95 x 40 mm mass. 3. 10-12 mm granuloma.",
        "A mass of 12.5 x 10.5 x 11.5 cm, 92 mm or 90% may be in the lower 2/3 of the lung.",
        "Fractures of ribs 4, 5, 6 and 10-12, and of T11-12.",
        "The tube at T4 may be 4.5 cm above the carina, with extension 2 cm below.",
        "The opacity at rib 5 may represent a nodule.",
    ],
)
def test_sizes_ribs_and_younger_ages_stay(text):
    assert redacted(text) == text


@pytest.mark.parametrize("name", ["Small", "Long", "Low", "Lung", "Mass", "Sharp", "Frank", "Son"])
@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_a_name_that_is_a_word_goes_where_it_is_the_name(name, case):
    for text in (
        *("{} has a left effusion.", "{}'s heart is normal.", "Patient {} shows edema."),
        *("Patient: {}", "{}, J. has edema.", "J. {} has edema.", "{} Anna has edema."),
        "No edema. {} had clear lungs.",
    ):
        assert name.lower() not in redacted(
            case(text.format(name)), f"{name}^Anna"
        ).lower().replace("lungs", "")


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    "text",
    [
        *("Small is without effusion.", "No effusion in Small.", "Small: no effusion."),
        *("Small, no effusion.", "Small.", "Small presents with edema.", "Edema (Small)."),
        *("Told Small of the edema.", "Small was seen today.", "Small - no edema."),
    ],
)
def test_in_doubt_it_is_the_name(text, case):
    assert "small" not in redacted(case(text), "SMALL^ANNA").lower()


@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Small", "Small left effusion. The nodule is small. Small to moderate pneumothorax."),
        ("Small", "Small calcified granuloma, and a small hernia."),
        ("Low", "Low lung volumes."),
        ("Lung", "The left lung is clear. Lung volumes are low."),
        ("Mass", "Mass in the right upper lobe."),
        ("No", "No pneumothorax. There is no evidence of edema."),
    ],
)
def test_and_stays_where_it_is_the_word(name, text, case):
    assert redacted(case(text), f"{name}^Anna") == case(text)


def test_a_name_goes_without_its_accents_too():
    assert redacted("mueller or muller, oneil.", "Müller^O'Neil") == "XXXX or XXXX, XXXX."


def test_a_bank_masks_a_word_that_is_used_as_a_person():
    assert mask_identifiers("Small has no edema.") == "XXXXX has no edema."
