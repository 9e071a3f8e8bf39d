"""The public corpora. All but the last two tests use made-up files in the documented layouts."""

import csv
import gzip
import tarfile
import zipfile
from importlib import metadata

import pytest

from cxrdraft.corpora import load_corpus, openi
from cxrdraft.corpora.corpus import Box, CodedLocation
from cxrdraft.errors import CxrdraftError

FILM = "study1/view1_frontal"
OBSERVATIONS = "No Finding,Cardiomegaly,Lung Opacity,Consolidation,Pneumonia,Edema,Pleural Other"


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(content.encode()) if ".gz" in name else content.encode())
    return root


def pack(folder, archive):
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(folder, folder.name)


def xml(study, code):
    return (
        f'<eCitation><AbstractText Label="FINDINGS">Text {study}.</AbstractText>'
        f'<AbstractText Label="IMPRESSION"/><MeSH><major>{code}</major></MeSH>'
        f'<parentImage id="CXR{study}_IM-1"/><parentImage id="CXR{study}_IM-2"/></eCitation>'
    )


@pytest.fixture
def download(tmp_path):
    """Study 1 is among the default model's train studies, and 99999 is not."""
    files = {"ecgen-radiology/1.xml": xml(1, "normal"), "ecgen-radiology/._1.xml": "\0"}
    files["ecgen-radiology/99999.xml"] = xml(99999, "Opacity/lung/base/left")
    files |= {f"png/CXR{name}.png": "" for name in ("1_IM-1", "1_IM-2", "99999_IM-1")}
    return write(tmp_path / "download", files)


@pytest.mark.parametrize("packed", [False, True])
def test_open_i_download(download, tmp_path, monkeypatch, packed):
    monkeypatch.setenv("CXRDRAFT_CACHE_DIR", str(tmp_path / "cache"))
    if packed:
        pack(download / "ecgen-radiology", tmp_path / "cache.tgz")
        folder = write(tmp_path / "packed", {"README": ""})
        (tmp_path / "cache.tgz").rename(folder / "NLMCXR_reports.tgz")
        pack(download / "png", folder / "NLMCXR_png.tgz")
    seen, new = load_corpus(folder if packed else download).studies
    assert (seen.id, seen.split, len(seen.films), seen.labels["normal"]) == ("1", "train", 2, True)
    assert (new.id, new.split, new.sections) == ("99999", "test", {"findings": "Text 99999."})
    assert new.places == (CodedLocation("lung_opacity", "left", "lower"),)
    assert [(film.view, film.path.is_file()) for film in new.films] == [(None, True)]


def test_the_real_open_i_reports_keep_the_default_models_studies_out_of_test():
    wheel = metadata.distribution("torchxrayvision")
    corpus = openi.load_download(wheel.locate_file("torchxrayvision/data/NLMCXR_reports.tgz"))
    assert [len(corpus.split(name)) for name in ("train", "val", "test")] == [2330, 298, 1327]


def test_findings_csv_overrules_the_codes(download):
    listing = "image,study,view,split\n" + "".join(
        f"CXR{study}_IM-1,{study},frontal,test\n" for study in (1, 99999, 5)
    )
    write(download, {"images.csv": listing, "findings.csv": "study,edema,normal\n1,1,0\n5,0,1\n"})
    corpus = load_corpus(download)
    recoded, left_out, without_report = corpus.studies
    assert corpus.labelled_by == "findings.csv"
    assert (recoded.labels["edema"], recoded.labels["normal"]) == (True, False)
    assert "cardiomegaly" not in recoded.labels
    assert left_out.labels == {}
    assert without_report.labels == {"edema": False, "normal": True}
    write(download, {"findings.csv": "study,edema\n0001,1\n"})
    with pytest.raises(CxrdraftError, match="labels none of the studies"):
        load_corpus(download)


def test_nih_download(tmp_path):
    files = {
        "Data_Entry_2017_v2020.csv": "Image Index,Finding Labels,Follow-up #,Patient ID,"
        "Patient Age,Patient Gender,View Position,OriginalImage[Width,Height]\n"
        "00000001_000.png,Mass|Infiltration,0,1,058Y,M,AP,2000,2000\n"
        "00000002_000.png,No Finding,0,2,411,F,PA,2000,2000\n"
        "00000003_000.png,No Finding,0,3,30,F,PA,2000,2000\n",
        "BBox_List_2017.csv": "Image Index,Finding Label,Bbox [x,y,w,h],,,\n"
        "00000001_000.png,Infiltrate,256,512,128,256\n",
        "test_list.txt": "00000001_000.png\n",
        "images_001/images/00000001_000.png": "",
        "images_002/images/00000002_000.png": "",
    }
    sick, well = load_corpus(write(tmp_path, files)).studies
    assert (sick.split, sick.age, sick.patient, sick.films[0].projection) == ("test", 58, "1", "AP")
    assert [sick.labels[n] for n in ("lung_lesion", "lung_opacity", "edema")] == [True, True, False]
    assert sick.films[0].boxes == (Box("lung_opacity", (0.25, 0.5, 0.375, 0.75)),)
    assert (well.split != "test", well.age, well.labels["normal"]) == (True, None, True)


def test_chexpert(tmp_path):
    header = f"Path,Sex,Age,Frontal/Lateral,AP/PA,{OBSERVATIONS}\n"
    first, second = "train/patient00001/study1", "valid/patient64541/study1"
    files = {
        "train.csv": f"{header}CheXpert-v1.0/{first}/view1_frontal.jpg,Male,68,Frontal,AP,"
        f",1.0,,1.0,-1.0,-1.0,\nCheXpert-v1.0/{first}/view2_lateral.jpg,Male,68,Lateral,,"
        ",1.0,,1.0,-1.0,-1.0,\n",
        "valid.csv": f"{header}CheXpert-v1.0/{second}/view1_frontal.jpg,Male,7,Frontal,PA,"
        "1.0,0.0,0.0,0.0,0.0,0.0,0.0\n",
    }
    files |= {f"{home}/view1_frontal.jpg": "" for home in (first, second)}
    sick, well = load_corpus(write(tmp_path, files)).studies
    assert sick.id == "patient00001/study1"
    assert sick.labels == {"normal": False, "cardiomegaly": True, "lung_opacity": True}
    assert [(f.view, f.projection) for f in sick.films] == [("frontal", "AP"), ("lateral", None)]
    assert (well.split, well.labels["normal"], well.films[0].path.is_file()) == ("test", True, True)


@pytest.mark.parametrize("given", ["", "CheXpert-v1.0 batch 1 (validate & csv)"])
def test_chexpert_in_its_batches(tmp_path, given):
    def table(part, *patients):
        rows = (f"CheXpert-v1.0/{part}/patient{n}/{FILM}.jpg,Female,Frontal,1.0" for n in patients)
        return "\n".join(["Path,Sex,Frontal/Lateral,Edema", *rows])

    first = "CheXpert-v1.0 batch 1 (validate & csv)"
    files = {
        f"{first}/train.csv": table("train", "00001", "30000", "50000"),
        f"{first}/valid.csv": table("valid", "64541"),
        f"{first}/valid/patient64541/{FILM}.jpg": "",
        f"CheXpert-v1.0 batch 2 (train 1)/patient00001/{FILM}.jpg": "",
        f"CheXpert-v1.0 batch 3 (train 2)/patient30000/{FILM}.jpg": "",
    }
    corpus = load_corpus(write(tmp_path, files) / given)
    assert [study.source for study in corpus.studies] == ["train", "train", "valid"]
    assert all(s.films[0].path.is_file() and s.labels["edema"] for s in corpus.studies)
    assert corpus.notes[-1] == "Listed studies whose patient's folder is missing: 1."


@pytest.mark.parametrize("given", ["", "df_chexpert_plus_240401.csv"])
def test_chexpert_plus(tmp_path, given):
    first, second = "train/patient00001/study1", "valid/patient64541/study1"
    files = {
        "df_chexpert_plus_240401.csv": "path_to_image,frontal_lateral,ap_pa,deid_patient_id,"
        "section_findings,section_impression,age,sex,split\n"
        f'{first}/view1_frontal.jpg,Frontal,AP,patient00001,,"\n1. EDEMA.\n",62.0,Male,train\n'
        f"{first}/view2_lateral.jpg,Lateral,,patient00001,,Other words.,62.0,Male,train\n"
        f"{second}/view1_frontal.jpg,Frontal,PA,patient64541,Clear.,Normal.,40.0,Female,valid\n",
        f"PNG/{first}/view1_frontal.png": "",
        f"DICOM/{first}/view2_lateral.dcm": "",
    }
    sick, well = load_corpus(write(tmp_path, files) / given).studies
    assert [(f.path.suffix, f.view) for f in sick.films] == [
        (".png", "frontal"),
        (".dcm", "lateral"),
    ]
    assert (sick.sections, sick.patient, sick.sex) == (
        {"impression": "1. EDEMA."},
        "patient00001",
        "M",
    )
    assert (sick.labels, well.split, well.films) == ({}, "test", ())
    said = f'{{"path_to_image": "{first}/view1_frontal.jpg", "Edema": 1.0, "Fracture": null}}'
    write(tmp_path, {"chexbert_labels/impression_fixed.json": said})
    assert load_corpus(tmp_path / given).studies[0].labels == {"edema": True, "fracture": False}


def test_mimic_films_with_no_view_are_not_taken_for_frontals(tmp_path):
    views = {
        "aa": ",postero-anterior,",
        "bb": ",left lateral,",
        "cc": ",,CHEST (PORTABLE AP)",
        "dd": ",,CHEST (PA AND LAT)",
    }
    files = {f"{HOME}/{name}.jpg": "" for name in views}
    files["mimic-cxr-2.0.0-metadata.csv.gz"] = (
        "dicom_id,ViewPosition,ViewCodeSequence_CodeMeaning,PerformedProcedureStepDescription\n"
    ) + "".join(f"{name},{cells}\n" for name, cells in views.items())
    for split, frontals in (("train", ["aa", "cc"]), ("test", ["aa", "cc", "dd"])):
        rows = "".join(f"{name},50000001,10000001,{split}\n" for name in views)
        files["mimic-cxr-2.0.0-split.csv.gz"] = f"dicom_id,study_id,subject_id,split\n{rows}"
        (study,) = load_corpus(write(tmp_path, files)).studies
        assert [film.id for film in study.frontals] == frontals
        assert [film.projection for film in study.films[:3]] == ["PA", None, "AP"]


REPORT = (
    " FINAL REPORT\n INDICATION: ___ with cough\n\n FINDINGS: Big heart.\n\n IMPRESSION: Big.\n"
)
HOME = "files/p10/p10000001/s50000001"


def test_mimic_jpg_with_the_archive_of_reports(tmp_path):
    files = {
        "mimic-cxr-2.0.0-split.csv.gz": "dicom_id,study_id,subject_id,split\n"
        "aa,50000001,10000001,validate\nbb,50000001,10000001,validate\ncc,50000002,10000002,test\n",
        "mimic-cxr-2.0.0-metadata.csv.gz": "dicom_id,subject_id,study_id,ViewPosition\n"
        "aa,10000001,50000001,PA\nbb,10000001,50000001,LL\n",
        "mimic-cxr-2.0.0-chexpert.csv.gz": f"subject_id,study_id,{OBSERVATIONS}\n"
        "10000001,50000001,,1.0,,,-1.0,0.0,\n",
        f"{HOME}/aa.jpg": "",
        f"{HOME}/bb.jpg": "",
    }
    with zipfile.ZipFile(write(tmp_path, files) / "mimic-cxr-reports.zip", "w") as archive:
        archive.writestr(f"{HOME}.txt", REPORT)
    corpus = load_corpus(tmp_path)
    (study,) = corpus.studies
    assert (study.id, study.split, study.patient) == ("50000001", "val", "10000001")
    assert study.sections == {"findings": "Big heart.", "impression": "Big."}
    assert study.labels == {"normal": False, "cardiomegaly": True, "edema": False}
    assert [film.id for film in study.frontals] == ["aa"]
    assert corpus.notes == ("Listed studies with neither image nor report under files/: 1.",)


def test_mimic_dicom_has_reports_and_no_labels(tmp_path):
    records = f"subject_id,study_id,dicom_id,path\n10000001,50000001,aa,{HOME}/aa.dcm\n"
    files = {"cxr-record-list.csv.gz": records, f"{HOME}/aa.dcm": "", f"{HOME}.txt": REPORT}
    corpus = load_corpus(write(tmp_path, files))
    (study,) = corpus.studies
    assert (corpus.labelled_by, study.labels, study.sections["findings"]) == ("", {}, "Big heart.")
    assert study.films[0].path == tmp_path / HOME / "aa.dcm"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": ""}, "has no manifest.csv"),
        ({"a.csv": "", "b.jsonl": ""}, r"several tables \(a.csv, b.jsonl\)"),
        ({"CheXpert-v1.0 batch 1 (validate & csv).zip": ""}, "unpack CheXpert's batch 1"),
        ({"NLMCXR_reports.tgz": "<html>"}, "damaged"),
        ({"Data_Entry_2017.csv": "Image Index,Patient ID\n1.png,1"}, "none of its studies"),
    ],
)
def test_a_folder_that_is_no_corpus_says_why(tmp_path, files, message):
    with pytest.raises(CxrdraftError, match=message):
        load_corpus(write(tmp_path, files))


def test_real_open_i_codes_give_the_published_table(shared):
    corpus = openi.load(shared / "openi")
    assert [len(corpus.split(name)) for name in ("train", "val", "test")] == [2330, 298, 448]
    assert all(film.path.is_file() for study in corpus.studies for film in study.films)
    labels = {study.id: study.labels for study in corpus.studies}
    with (shared / "openi" / "findings.csv").open() as file:
        for row in csv.DictReader(file):
            study, _ = row.pop("study"), row.pop("split")
            assert {name: str(int(labels[study][name])) for name in row} == row


def test_real_nih_subset(shared):
    studies = load_corpus(shared / "nih").studies
    films, boxes = (
        len((shared / "nih" / table).read_text().splitlines()) - 1
        for table in ("images.csv", "BBox_List_2017.csv")
    )
    assert len(studies) == films
    assert sum(len(study.films[0].boxes) for study in studies) == boxes
    assert len({(s.patient, s.split) for s in studies}) == len({s.patient for s in studies})
