import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrdraft.corpora import load_corpus, splits
from cxrdraft.corpora.corpus import Corpus, Film, Study
from cxrdraft.corpora.from_text import label_from_reports
from cxrdraft.corpora.table import read_table
from cxrdraft.errors import CxrdraftError

CLEAN = """\
study,patient,image,view,split,report,cardiomegaly,pleural_effusion,age
007,p1,films/a.png,PA,train,"Big heart, no fluid.",1,0,50.5
007,p1,films/b.png,lateral,train,,,,
8,p2,films/c.png,AP,test,Fluid at the left base.,0,1,61
"""
RECORDS = [
    {"study": "007", "patient": "p1", "image": "films/a.png", "view": "PA", "split": "train"}
    | {"report": "Big heart, no fluid.", "age": 50.5}
    | {"labels": {"cardiomegaly": True, "pleural_effusion": 0}},
    {"study": "007", "image": ["films/b.png"], "view": "LL"},
    {"study": 8, "patient": "p2", "image": "films/c.png", "view": "AP", "split": "test", "age": 61}
    | {"report": "Fluid at the left base.", "cardiomegaly": 0.0, "effusion": "present"},
]


def rewritten(**dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(csv.reader(io.StringIO(CLEAN)))
    return out.getvalue()


SAVED = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "old mac": CLEAN.replace("\n", "\r"),
    "tabs": rewritten(delimiter="\t"),
    "quoted": rewritten(quoting=csv.QUOTE_ALL),
    "european excel": "sep=;\n" + rewritten(delimiter=";").replace("50.5", "50,5"),
    "title": "Chest study export\nReport,2024\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n8", "\n\n  \n,,,\n8") + ",,,,,,,,\n",
    "totals": CLEAN + "Total,,,,,,1,1,\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",p", ", p").replace(",test,", ", test ,").replace("Big ", "Big\xa0"),
    "synonyms": "Accession Number,MRN,File Name,View Position,Subset,Report Text,CARDIOMEGALY,"
    "Pleural Effusion,Patient Age\n" + CLEAN.partition("\n")[2].replace("train", "Training"),
    "words": CLEAN.replace(",1,0,", ",Yes,no,").replace(",0,1,", ",FALSE,true,"),
    "data frame": CLEAN.replace(",1,0,", ",1.0,0.0,").replace("\n8,", "\n8.0,"),
    "backslashes": CLEAN.replace("films/", ".\\films\\"),
    "another machine": CLEAN.replace("films/", "C:\\Users\\me\\Films\\"),
    "bare names": CLEAN.replace("films/", "").replace(".png", ""),
    "json lines": "\n\n".join(map(json.dumps, RECORDS)),
    "json array": json.dumps(RECORDS, indent=2),
}


@pytest.fixture
def load(tmp_path):
    (tmp_path / "films").mkdir()
    for name in "abc":
        (tmp_path / "films" / f"{name}.png").touch()

    def load(content, name="manifest.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_corpus(tmp_path / name)

    return load


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_studies(load, tmp_path, form):
    a, b, c = (tmp_path / "films" / f"{name}.png" for name in "abc")
    assert load(SAVED[form]).studies == (
        Study(
            "007",
            "train",
            (Film("a", a, "frontal", "PA"), Film("b", b, "lateral")),
            {"findings": "Big heart, no fluid."},
            {"cardiomegaly": True, "pleural_effusion": False},
            age=50.5,
            patient="p1",
        ),
        Study(
            "8",
            "test",
            (Film("c", c, "frontal", "AP"),),
            {"findings": "Fluid at the left base."},
            {"cardiomegaly": False, "pleural_effusion": True},
            age=61,
            patient="p2",
        ),
    )


def test_a_folder_or_a_gzip_is_the_same_manifest(load, tmp_path):
    studies = load(CLEAN).studies
    assert load_corpus(tmp_path).studies == studies
    assert load(gzip.compress(CLEAN.encode()), "m.csv.gz").studies == studies


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no rows"),
        ("study,report\n", "has no rows"),
        ("study,report\n1,Größe.\n".encode("cp1252"), "not UTF-8"),
        ("a,b\n1,2\n", "no header row"),
        ("study,ward\n1,2\n", "no filled column"),
        ("study,report\n1,Big heart, no fluid.\n", "line 2: more cells than columns"),
        ('study,report\n1,"Big\nheart."\n2,"Cut sho', "line 4: a quote is not closed"),
        ("study,edema\n1,2\n", "line 2: '2' under edema"),
        ("study,edema,Edema\n1,1,0\n", "two columns"),
        ("study,split,edema\n1,later,1\n", "'later' is not train, val or test"),
        ("study,split,edema\n1,test,1\n2,,0\n", 'line 3: "split" is missing'),
        ("study,edema\n1.23E+15,1\n", "rounded the study id"),
        ("study,edema\n1,1\n1,0\n", "line 3: .* another label"),
        ("study,split,edema\n1,train,1\n1,test,1\n", "another split"),
        ('{"study": 1, "report": "x"}\n{"study": 2, "rep', "line 2: .* not a complete JSON"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(load, content, message):
    with pytest.raises(CxrdraftError, match=message):
        load(content)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("id,edema\n1,1\n2,0\n3,\n4,-1\n5,n/a", [True, False, None, None, None]),
        ("id,edema,fracture\n1,x,\n2,,x\n3,,", [True, False, False]),
        ("id,labels\n1,Edema|Hernia\n2,No Finding\n3,\n4,Hernia", [True, False, None, False]),
    ],
)
def test_an_empty_label_is_unknown_except_among_ticks(load, content, expected):
    assert [study.labels.get("edema") for study in load(content).studies] == expected


def test_any_kind_of_a_finding_makes_it_true(load):
    studies = load("id,nodule,mass\n1,0,1\n2,0,0\n3,0,-1\n4,-1,1").studies
    assert [study.labels.get("lung_lesion") for study in studies] == [True, False, None, True]


def test_a_name_that_fits_two_files_is_refused_and_a_missing_file_finds_no_other(load, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "a.png").touch()
    with pytest.raises(CxrdraftError, match="2 files fit"):
        load("image,edema\na.png,1")
    assert load("image,edema\nmore/b.png,1").studies[0].films[0].path == tmp_path / "more/b.png"


def test_ids_come_from_the_image_or_the_row_when_no_column_has_them(load):
    def ids(content):
        return [study.id for study in load(content).studies]

    assert ids("image,edema\nx/1.2.840.5,1\nx/b.dcm,0") == ["1.2.840.5", "b"]
    assert ids("image,edema\nx/a.png,1\ny\\a.png,0") == ["x/a.png", "y/a.png"]
    assert ids("report\nOne.\nTwo.") == ["1", "2"]


def test_a_derived_split_keeps_patients_together_and_never_changes(load):
    corpus = load("study,patient,edema\n" + "".join(f"{n},p{n // 2},0\n" for n in range(2000)))
    assert [s.split for s in corpus.studies[::2]] == [s.split for s in corpus.studies[1::2]]
    sizes = [len(corpus.split(name)) / 2000 for name in ("train", "val", "test")]
    assert sizes == pytest.approx([0.7, 0.1, 0.2], abs=0.04)
    assert splits.NOTE in corpus.notes
    # SHA-256 of "abc" starts with ba7816bf8f01.
    assert splits.fraction("abc") == 0xBA7816BF8F01 / 2**48


def test_notes_name_unread_columns_and_leaking_patients(load):
    notes = load("study,patient,split,edema,Efusion\n1,p,train,1,1\n2,p,test,0,1").notes
    assert notes[0] == "Columns that are not read: efusion."
    assert notes[1].startswith("Patients in more than one split")


def test_reports_give_labels_only_where_the_corpus_has_none(load):
    rows = "1,FINDINGS: The heart looks large. IMPRESSION: Possible edema.\n2,No effusion is seen."
    corpus = label_from_reports(load("id,report\n" + rows))
    sick, well = (study.labels for study in corpus.studies)
    assert (sick["cardiomegaly"], sick["fracture"], sick["normal"]) == (True, False, False)
    assert "edema" not in sick
    assert well["normal"]
    assert corpus.labelled_by == "report text (model-labelled)"
    labelled = Corpus("made in code", load(CLEAN).studies)
    assert label_from_reports(labelled) is labelled


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text('ab ,;\t|"\n', min_size=1).map(lambda t: f"a{t}b"), min_size=1, max_size=4))
def test_any_text_survives_any_separator(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "texts.csv"
    for separator in ",;\t|":
        with path.open("w", newline="") as file:
            csv.writer(file, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
        assert [row.get("text") for row in read_table(path, ["id", "text"])] == texts


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(list(SAVED.values())), st.integers(0, 400), st.text(',;"\n{}[]\0.\\/é1'))
def test_a_damaged_manifest_loads_or_gets_one_line(tmp_path_factory, text, at, noise):
    path = tmp_path_factory.getbasetemp() / "damaged" / "manifest.csv"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text[:at] + noise + text[at + 3 :], "utf-8")
    try:
        assert load_corpus(path).studies
    except CxrdraftError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (("2024-03-01", "2024/03/14 08:30"), ("03-01", "03-14")),
        (("2024/03/01T08:30+01:00", "2024.03.14 08:30:00.123"), ("03-01", "03-14")),
        (("01/03/2024", "14/03/2024"), ("03-01", "03-14")),
        (("3/1/2024 8:30 PM", "3/14/2024"), ("03-01", "03-14")),
        (("01.03.2024", "14.03.2024 08:30:00"), ("03-01", "03-14")),
        (("1-Mar-24", "March 14, 2024"), ("03-01", "03-14")),
        (("01/03/2024", "02/02/2024"), (None, "02-02")),
        (("01/03/2024", "14/03/2024", "03/15/2024"), (None, None, None)),
        (("45352", "2024-03-14"), ("03-01", "03-14")),
    ],
)
def test_dates_are_read_as_written_unless_they_are_ambiguous(tmp_path, written, read):
    rows = [f"{number};Clear lungs.;{day}" for number, day in enumerate(written)]
    (tmp_path / "site.csv").write_text("\n".join(["study;report;date", *rows]))
    corpus = load_corpus(tmp_path / "site.csv")
    days = [study.date and study.date.date().isoformat() for study in corpus.studies]
    assert days == [day and f"2024-{day}" for day in read]
    assert any("ambiguous" in note for note in corpus.notes) == (None in read)
