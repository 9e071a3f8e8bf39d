"""MIMIC-CXR (DICOM and reports) and MIMIC-CXR-JPG (JPEG, splits and labels), alone or merged."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from cxrdraft.corpora import cells, labels, splits
from cxrdraft.corpora.corpus import Corpus, Film, Study
from cxrdraft.corpora.sections import sections_of
from cxrdraft.corpora.table import Row, key, read_table
from cxrdraft.errors import CxrdraftError
from cxrdraft.text_files import decoding, read_text

_SPLIT, _VIEWS = "mimic-cxr-*-split.csv*", "mimic-cxr-*-metadata.csv*"
_LABELS, _RECORDS = "mimic-cxr-*-chexpert.csv*", "cxr-record-list.csv*"
_CODED_VIEWS = {"anteroposterior": "AP", "posteroanterior": "PA"}


def recognises(folder: Path) -> bool:
    """Whether the folder has one of MIMIC's lists of images."""
    return any(any(folder.glob(pattern)) for pattern in (_SPLIT, _VIEWS, _RECORDS))


def load(folder: Path) -> Corpus:
    """The studies of which an image or the report is there, as downloads are often partial."""
    split_rows, view_rows = _table(folder, _SPLIT), _table(folder, _VIEWS)
    views = {row.need("dicom_id"): _view(row) for row in view_rows}
    truth = {row.need("study_id"): row for row in _table(folder, _LABELS)}
    reports = dict(_reports(folder))
    studies: dict[str, Study] = {}
    viewless = 0
    for row in split_rows or view_rows or _table(folder, _RECORDS):
        patient, name, image = (row.need(c) for c in ("subject_id", "study_id", "dicom_id"))
        study = studies.get(name) or Study(
            name,
            cells.split(row, "split") if split_rows else splits.by_hash(patient),
            sections=sections_of(reports.get(name, "")),
            labels=labels.from_columns(truth[name], blank=False) if name in truth else {},
            patient=patient,
        )
        home = folder / "files" / f"p{patient[:2]}" / f"p{patient}" / f"s{name}"
        paths = [path for kind in ("jpg", "dcm") if (path := home / f"{image}.{kind}").is_file()]
        view = views.get(image, "")
        films = [Film(image, path, cells.view(view), cells.projection(view)) for path in paths[:1]]
        # Drafting tells a lateral by its pixels, so a test study keeps every film.
        if films and view_rows and not cells.view(view) and study.split != "test":
            films, viewless = [], viewless + 1
        studies[name] = replace(study, films=(*study.films, *films))
    found = tuple(study for study in studies.values() if study.films or study.sections)
    notes = [] if split_rows else [splits.NOTE]
    if absent := len(studies) - len(found):
        notes.append(f"Listed studies with neither image nor report under files/: {absent}.")
    if viewless:
        notes.append(f"Films of train and val left out, as no column gives their view: {viewless}.")
    return Corpus("mimic", found, "MIMIC's CheXpert labels" if truth else "", tuple(notes))


def _view(row: Row) -> str:
    """ViewPosition or, where that is empty, what the coded view or the procedure says."""
    coded = key(row.get("ViewCodeSequence_CodeMeaning"))
    portable = key(row.get("PerformedProcedureStepDescription")) == "chestportableap"
    return row.get("ViewPosition") or _CODED_VIEWS.get(coded, coded) or "AP" * portable


def _table(folder: Path, pattern: str) -> list[Row]:
    path = min(folder.glob(pattern), default=None)
    return read_table(path, ["subject_id", "study_id", "dicom_id"]) if path else []


def _reports(folder: Path) -> Iterator[tuple[str, str]]:
    """Study id and text, from the archive of reports or from beside the images."""
    archive = folder / "mimic-cxr-reports.zip"
    if not archive.is_file():
        for path in folder.glob("files/p*/p*/s*.txt"):
            yield path.stem[1:], read_text(path)
        return
    try:
        with zipfile.ZipFile(archive) as reports:
            for name in reports.namelist():
                if Path(name).match("s*.txt"):
                    with decoding(reports.open(name), name) as text:
                        yield Path(name).stem[1:], text.read()
    except zipfile.BadZipFile:
        raise CxrdraftError(f"{archive.name} is damaged: download it again") from None
