"""Templates as radiologists have them."""

import re
from pathlib import Path

import pytest

from cxrdraft.drafting.template import read_template
from cxrdraft.errors import RefusalError

SAMPLES = Path(__file__).with_name("templates")


def lines(template):
    return [(line.heading, line.text) for line in read_template(template).findings]


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("Absent* | Small | Large", "Absent"),
        ("[Small | Large | *Absent]", "Absent"),
        ("Small | Absent | Large", "Absent"),
        ("[Size:none/small/large].", "none."),
        ("[None.]", "None."),
        ("{None seen}.", "None seen."),
        ("No [pneumothorax] [].", "No pneumothorax."),
    ],
)
def test_a_field_stands_for_its_default(field, text):
    assert lines(f"Pneumothorax: {field}\nOther: []") == [("Pneumothorax", text)]


def test_mrrt_controls_give_their_defaults():
    template = """<html><head><title>Chest</title><script>x = "<p>"</script></head><body>
    <section data-section-name="Comparison"><p><input type="text" value="None."/></p></section>
    <section data-section-name="Findings"><header>Findings</header>
    <p><label>Pleura</label><select>
    <option>Effusion.</option><option selected>Clear.</option></select>
    <p><label>Heart &amp; mediastinum:</label> <input value="Normal."/></p></section>
    <section data-section-name="Impression"><textarea>Normal chest.</textarea></section>"""
    assert lines(template) == [("Pleura", "Clear."), ("Heart & mediastinum", "Normal.")]
    assert [line.text for line in read_template(template).impression] == ["Normal chest."]


def test_a_title_and_other_sections_are_no_findings():
    template = "CHEST TWO VIEWS\nHistory: [ ]\nFindings:\nLungs: Clear.\nSigned by: [name]"
    assert lines(template) == [("Lungs", "Clear.")]
    assert lines("Comparison: None.\nThe lungs are clear.") == [(None, "The lungs are clear.")]


@pytest.mark.parametrize(
    "template", ["Lungs: []", "<html><body></body></html>", "No edema. " * 101]
)
def test_an_unusable_template_is_refused(template):
    with pytest.raises(RefusalError, match="template: "):
        read_template(template)


@pytest.mark.parametrize(
    ("name", "has", "lacks"),
    [
        (
            "01-bare-normal.txt",
            r"(?s)Lungs: \[?Normal.*Heart: \[?Normal.*Skeleton: \[?Normal",
            r"\|",
        ),
        ("02-mrrt.html", "lungs are clear", "<[a-z/]|DOCTYPE"),
        ("03-header-lines.txt", "lungs are clear", r"(?is)film of \.|findings:.*lateral"),
    ],
)
def test_a_normal_film_keeps_every_line(draft, name, has, lacks):
    text = draft(template=(SAMPLES / name).read_text("utf-8")).text
    assert re.search(has, text) and not re.search(lacks, text), text


def test_a_line_goes_when_a_finding_contradicts_it(draft):
    template = (SAMPLES / "04-normal-line-stays.txt").read_text("utf-8")
    assert "Normal hilar" in draft(template=template).text
    for name in ("cardiomegaly", "hilar_enlargement"):
        assert "Normal hilar" not in draft(template=template, settled={name: "present"}).text
