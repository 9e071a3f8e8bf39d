"""A patient's CD, and pictures that name no patient."""

import io
import shutil
import zipfile

import pytest
from pydicom.fileset import FileSet

from cxrdraft import RefusalError
from cxrdraft.imaging import limits, read_identity, unpacked
from imaging.forms import dataset, dicom, eight, film, form, picture

OTHER_FILM = picture(eight(film())[20:, 10:], "JPEG")


@pytest.fixture(scope="module")
def cd(tmp_path_factory):
    folder, files = tmp_path_factory.mktemp("media") / "cd", FileSet()
    usual = {"StudyDate": "20240101", "StudyTime": "1200", "StudyID": "1", "SeriesNumber": 1}
    files.add(dataset(film(), InstanceNumber=1, **usual))
    files.add(
        dataset(film(), InstanceNumber=2, SOPInstanceUID="2.25.4", ViewPosition="LL", **usual)
    )
    for number in range(limits.MAX_FILES):
        uids = {"StudyInstanceUID": "2.25.7", "SOPInstanceUID": f"2.25.7{number}"}
        files.add(dataset(film(16), Modality="CT", InstanceNumber=number, **uids, **usual))
    files.write(folder)
    (folder / "viewer.exe").write_bytes(b"MZ" + bytes(500))
    (folder / "preview.jpg").write_bytes(OTHER_FILM)
    return folder


def zipped(compression=zipfile.ZIP_DEFLATED, **files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def test_only_the_radiographs_of_a_cd_count(cd, drafter):
    films = unpacked([cd])
    assert [read_identity(one).instances[0].sop_uid for one in films] == ["2.25.3", "2.25.4"]
    report = drafter.draft(shutil.make_archive(cd, "zip", cd))
    assert [image.skipped for image in report.study.images] == [None, "lateral_view"]
    assert report.text == drafter.draft(cd).text == drafter.draft(films).text


def test_a_zip_of_pictures_is_its_pictures():
    assert unpacked([zipped(a=OTHER_FILM, notes=b"Chest"), b"x"]) == [OTHER_FILM, b"x"]


@pytest.mark.parametrize(
    ("code", "make"),
    [
        ("no_image", lambda: zipped(notes=b"Chest")),
        ("wrong_modality", lambda: zipped(a=dicom(film(), Modality="CT"), b=OTHER_FILM)),
        ("truncated", lambda: zipped(a=form("clean"))[:-200]),
        ("corrupt", lambda: zipped(zipfile.ZIP_STORED, a=form("clean")).replace(b"TEST", b"BEST")),
        ("unsupported_format", lambda: zipped(zipfile.ZIP_BZIP2, a=OTHER_FILM)),
        ("too_large", lambda: zipped(**{str(n): OTHER_FILM for n in range(limits.MAX_FILES + 1)})),
        ("too_large", lambda: zipped(a=b"\1" * 77).replace(b"\x4d\0\0\0", b"\0\0\0\x70")),
    ],
)
def test_a_zip_that_gives_no_film_says_why(code, make):
    with pytest.raises(RefusalError) as caught:
        unpacked([make()])
    assert caught.value.code == code


def test_a_picture_never_joins_a_patients_films(exam_of):
    exam = exam_of(OTHER_FILM, form("clean"))
    assert [image.skipped for image in exam.images] == ["no_identity", None]
    assert exam.warnings[0].message == "Not analysed: a picture that names no patient."


@pytest.mark.parametrize("other", [dicom(film(), ViewPosition="LL"), form("PNG")], ids=range(2))
def test_a_picture_that_is_read_with_other_files_is_announced(other, exam_of):
    assert "unidentified_image" in {warning.code for warning in exam_of(OTHER_FILM, other).warnings}
