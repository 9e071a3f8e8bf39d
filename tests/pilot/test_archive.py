"""`cxrdraft archive import`, from a folder and from a scripted PACS."""

import asyncio
import csv
import json
import re
import shutil
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageDraw, ImageFont
from pydicom import Dataset

from cxrdraft.corpora import load_corpus
from cxrdraft.errors import CxrdraftError
from cxrdraft.imaging import read_radiograph
from cxrdraft.language import label_report
from cxrdraft.site.archive import join, sources
from cxrdraft.site.archive.films import reduce_study
from cxrdraft.site.archive.redaction import redacted_sections
from pacs_samples import film, related
from pacs_servers import peer
from pilot_site import NORMAL, row, tags, tiny_film, write_export, write_films


@pytest.fixture
def site(tmp_path, run):
    """Imports rows, and adds files to the folder of films first."""

    def import_(rows, files=(), *options, **layout):
        export = write_export(tmp_path / "export.csv", rows, **layout)
        films = write_films(tmp_path / "films", files)
        out = tmp_path / "corpus"
        run("archive", "import", "--reports", export, "--films", films, "--out", out, *options)
        return load_corpus(out)

    return import_


def unjoined(tmp_path):
    with (tmp_path / "corpus.import" / "unjoined.csv").open() as file:
        return {row["problem"]: row for row in csv.DictReader(file)}


def test_the_corpus_keeps_order_patients_and_scanners_and_names_nobody(site, tmp_path):
    text = "FINDINGS: Okafor (MRN4471900) has a small left effusion. Told Dr. Sharp on 2/1/2024."
    again = {"PatientID": tags(0)["PatientID"], "StationName": "WARD", "ViewPosition": "AP"}
    rows = [row(0, text), *map(row, range(1, 10)), [row(80)[0], *row(0)[1:]]]
    corpus = site(rows[::-1], [*map(tiny_film, range(10)), tiny_film(80, **again)])

    first, *_, last = studies = corpus.studies
    assert [study.date - first.date for study in studies] == list(map(timedelta, [*range(10), 80]))
    assert first.date.year < 2024
    assert [study.split for study in studies] == [*["train"] * 7, "val", "test", "test", "train"]
    assert last.patient == first.patient != studies[1].patient
    assert (first.scanner, first.age, first.sex, first.films[0].projection) == (
        "ROOM 1",
        30,
        "F",
        "PA",
    )
    assert (last.scanner, last.films[0].projection) == ("WARD", "AP")
    assert label_report(first.text) == {"pleural_effusion": "present"}
    assert not corpus.notes

    for path in (tmp_path / "corpus").rglob("*"):
        content = path.name.encode() + (path.read_bytes() if path.is_file() else b"")
        for secret in ("okafor", "chidi", "sharp", "44719", "88120", "77001", "2024-", "/2024"):
            assert secret.encode() not in content.lower()


def test_what_is_not_joined_is_listed_with_its_cause(site, tmp_path):
    rows = [*map(row, (0, 1, 2, 3, 4, 6)), row(7, status="Preliminary"), ["", *row(8)[1:]]]
    files = [
        *map(tiny_film, (0, 4, 5, 7)),
        tiny_film(2, PatientID="someone else"),
        tiny_film(3, ViewPosition="LL"),
        tiny_film(4, StudyInstanceUID="2.25.9"),
        tiny_film(6, BurnedInAnnotation="YES"),
        b"<html>",
    ]
    assert len(site(rows, files).studies) == 1
    assert {problem: found["accession"][-1:] for problem, found in unjoined(tmp_path).items()} == {
        "no film has this accession or UID": "1",
        "the films name another patient": "2",
        "no usable film (lateral_view)": "3",
        "several studies or patients have this accession or UID": "4",
        "no report has this study": "5",
        "no usable film (burned_in_annotation)": "6",
        "the report is not signed": "7",
        "the row has no accession or UID": "",
        "not a DICOM study's file": "",
    }
    assert unjoined(tmp_path)["the films name another patient"]["where"] == "export.csv, line 6"
    assert len(site(rows, [], "--keep-annotated", "--column", "patient=").studies) == 3


def test_other_headings_a_spreadsheets_numbers_and_a_report_in_several_rows(site):
    header = ("Order", "Study Instance UID", "Findings", "Conclusion")
    rows = [
        ["8812000.0", "", "The heart is enlarged.", ""],
        ["8812000", "", "", "Cardiomegaly."],
        ["", tags(1)["StudyInstanceUID"], "Clear lungs.", "Normal."],
    ]
    files = [tiny_film(0), tiny_film(1)]
    first, second = site(rows, files, "--column", "accession=order", header=header).studies
    assert first.sections == {"findings": "The heart is enlarged.", "impression": "Cardiomegaly."}
    assert second.sections["impression"] == "Normal."
    with pytest.raises(CxrdraftError, match=r'order, findings.*--column "accession=HEADING"'):
        site([["1", "Clear."]], header=("Order", "Findings"))


def test_a_stopped_import_resumes_and_a_later_export_adds(site, tmp_path, monkeypatch):
    reduced = []

    def reduce(files, keep):
        reduced.append(None)
        if len(reduced) == 3:
            raise OSError("the share went away")
        return reduce_study(files, keep)

    monkeypatch.setattr(join, "reduce_study", reduce)
    with pytest.raises(OSError, match="went away"):
        site(map(row, range(4)), map(tiny_film, range(5)), "--jobs", 1)
    with pytest.raises(CxrdraftError, match="did not finish"):
        load_corpus(tmp_path / "corpus")
    before = site(map(row, range(4))).studies
    assert (len(before), len(reduced)) == (4, 5)

    after = site([row(4), row(0, "IMPRESSION: Pneumothorax.")]).studies
    assert [study.id for study in after[:4]] == [study.id for study in before]
    assert (len(after), len(reduced)) == (5, 6)
    assert after[0].sections == {"impression": "Pneumothorax."}

    with pytest.raises(CxrdraftError, match="another key"):
        site([row(0)], [], "--key", tmp_path / "other.key")
    shutil.rmtree(tmp_path / "corpus.import")
    with pytest.raises(CxrdraftError, match="cannot grow"):
        site([row(0)])
    (tmp_path / "corpus" / "archive.json").write_text(json.dumps({"format": 2, "key": ""}))
    with pytest.raises(CxrdraftError, match="Upgrade"):
        load_corpus(tmp_path / "corpus")


def test_a_pacs_that_refuses_stops_the_import_early(run, tmp_path, monkeypatch):
    export = write_export(tmp_path / "export.csv", map(row, range(50)))
    with peer() as pacs:
        pacs.answer = (401, {}, b"")
        monkeypatch.setenv("CXRDRAFT_PACS_URL", pacs.url)
        with pytest.raises(CxrdraftError, match=r"credentials.*go on from here"):
            run("archive", "import", "--reports", export, "--out", tmp_path / "c", "--rate", 1000)
    assert len(pacs.requests) < 10


def test_the_pace_spaces_its_callers(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    async def call(pace):
        monkeypatch.setattr(sources.asyncio, "sleep", sleep)
        monkeypatch.setattr(sources.time, "monotonic", lambda: 100.0)
        for _ in range(3):
            await pace.wait()
        monkeypatch.undo()

    asyncio.run(call(sources.Pace(4)))
    assert waits == [0, 0.25, 0.5]


def test_a_film_that_is_stored_flipped_is_kept_the_right_way_round():
    plain, flipped = (
        read_radiograph(reduce_study([tiny_film(0, PatientOrientation=axes)], False)[0].png).pixels
        for axes in (["L", "F"], ["R", "F"])
    )
    assert np.allclose(flipped[:, ::-1], plain, atol=0.02)
    assert not np.allclose(flipped, plain, atol=0.02)


def test_a_real_film_loses_its_lettering_and_keeps_its_findings(default_drafter, chest):
    original = chest.read_bytes()
    (copy,) = reduce_study([original], False)
    assert min(read_radiograph(copy.png).pixels.shape) <= 640
    for ours, theirs in zip(
        *(default_drafter.draft(f).findings for f in (copy.png, original)), strict=True
    ):
        assert ours.probability == pytest.approx(theirs.probability, abs=0.03)

    clean = read_radiograph(film("1.2.3")).picture()
    named = clean.copy()
    ImageDraw.Draw(named).text((20, 8), "OKAFOR Chidi 4471900", 255, ImageFont.load_default(16))
    (copy,) = reduce_study([tiny_film(0, np.asarray(named, int) * 16)], False)
    letters = np.asarray(named, int) - np.asarray(clean) > 80
    assert letters.sum() > 300
    assert not (read_radiograph(copy.png).pixels[letters] > 0.9).any()


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Chidi Okafor has clear lungs.", "XXXX XXXX has clear lungs."),
        ("OKAFOR HAS A SMALL EFFUSION.", "XXXX HAS A SMALL EFFUSION."),
        ("Small effusion in Mr Small.", "Small effusion in Mr XXXX."),
        ("Discussed with dr. nakamura at 10:15.", "Discussed with dr. XXXX at XXXX."),
        ("Unchanged since 3 May 2021 and 2021-05-03.", "Unchanged since XXXX and XXXX."),
        ("A 2.5 cm nodule may be 120 mm from rib 7.", "A 2.5 cm nodule may be 120 mm from rib 7."),
        ("Compared with CR-2024-0017, 555-0100 or a@b.org.", "Compared with XXXX, XXXX or XXXX."),
        ("EDEMA CANNOT BE SEEN AT THE 6TH RIB.", "EDEMA CANNOT BE SEEN AT THE 6TH RIB."),
        ("<p>No edema.</p>\\nHeart size is normal.", "No edema. Heart size is normal."),
        ("Given to dr. white on 3/4/24 10:15.", "Given to dr. XXXX on XXXX XXXX."),
        ("D/W JOHN HEART AT 1430.", "D/W XXXX XXXX AT XXXX."),
        ("TOLD DR ROE PNEUMOTHORAX.", "TOLD DR XXXX PNEUMOTHORAX."),
        ("Attending: Peter Large", "Attending: XXXX XXXX"),
        ("Lives at 12 High Street.", "Lives at XXXX."),
        ("Normal for a 94-year-old.", "Normal for a XXXX-year-old."),
        ("The lungs of 山田 are clear.", "The lungs of XXXX are clear."),
        ("There is lymphangitic spread at T12.", "There is lymphangitic spread at T12."),
    ],
)
def test_redaction(text, kept):
    sections = redacted_sections(f"HISTORY: Okafor fell.\nFINDINGS: {text}", ["Small^Chidi"])
    assert {name: " ".join(body.split()) for name, body in sections.items()} == {"findings": kept}


@pytest.mark.parametrize(
    ("name", "typed"),
    [("Иванов^Юрий", "iwanoff"), ("山田^太郎", "yamada"), ("محمد", "mohamed"), ("Νίκος", "nikos")],
)
def test_a_name_in_another_script_goes_however_it_is_spelled(name, typed):
    sections = redacted_sections(f"FINDINGS: The lungs of {typed} are clear.", [name])
    assert sections == {"findings": "The lungs of XXXX are clear."}


def test_a_latin_name_with_accents_costs_no_rare_word():
    text = "There is lymphangitic spread."
    assert redacted_sections(f"FINDINGS: {text}", ["Wałęsa^Nguyễn"]) == {"findings": text}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    name=st.text("bcdfgjkqvwzéø", min_size=4, max_size=9),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    place=st.integers(1, 13),
)
def test_a_patients_name_goes_wherever_it_stands(name, case, place):
    words = NORMAL.split(" ")
    text = " ".join([*words[:place], case(name), *words[place:]])
    assert name not in str(redacted_sections(text, [f"{name.upper()}^A"])).lower()


def test_a_later_export_withdraws_a_report(site):
    assert len(site(map(row, range(2)), map(tiny_film, range(2))).studies) == 2
    assert len(site([row(0, status="Entered in error")]).studies) == 1


def test_the_import_stops_when_only_retrieval_is_down_but_not_for_lost_studies(
    run, tmp_path, monkeypatch
):
    lost = set(range(20))

    def answer(request):
        if asked := re.search(r"AccessionNumber=(\d+)", request.path):
            known = Dataset()
            known.update(tags(int(asked[1]) - 8812000))
            kind = {"Content-Type": "application/dicom+json"}
            return 200, kind, json.dumps([known.to_json_dict()]).encode()
        if (number := int(re.search(r"77001(\d+)", request.path)[1])) in lost:
            return 503, {}, b""
        sent = related(tiny_film(number))
        return 200, sent["headers"], sent["content"]

    export = write_export(tmp_path / "export.csv", map(row, range(20)))
    command = ("archive", "import", "--reports", export, "--out", tmp_path / "c", "--rate", 1000)
    with peer() as pacs:
        pacs.answer = answer
        monkeypatch.setenv("CXRDRAFT_PACS_URL", pacs.url)
        with pytest.raises(CxrdraftError, match=r"retrieval of 5 studies.*503.*go on from here"):
            run(*command, "--jobs", 1)
        assert len(pacs.requests) == 10
        lost -= {5, 19}
        assert "2 studies" in run(*command, "--jobs", 1)
