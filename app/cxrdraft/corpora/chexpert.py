"""Stanford's CheXpert (full size, small, or in its four batches) and CheXpert Plus."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from cxrdraft.corpora import cells, labels, splits
from cxrdraft.corpora.corpus import Corpus, Film, Study
from cxrdraft.corpora.table import Row, stream_table
from cxrdraft.errors import CxrdraftError

PLUS_TABLE = "df_chexpert_plus*.csv*"
# The labels of the whole report and of the findings agree less with radiologists.
_PLUS_LABELS = "impression_fixed.json"
_TABLES = {"train.csv": "train", "valid.csv": "valid", "test_labels.csv": "test"}
_PATH = ("path", "path_to_image")
_SUFFIXES = (".png", ".jpg", ".dcm")
_SPLIT_NOTE = "The `valid` studies are `test`, and `val` is a tenth of the `train` patients."

Patients = Mapping[str, list[Path]]


def recognises(folder: Path) -> bool:
    """Whether the folder has CheXpert Plus's table, or one of CheXpert's with some patients."""
    if any(folder.glob(PLUS_TABLE)) or any(folder.glob("CheXpert-v1.0*")):
        return True
    return any(
        (folder / table).is_file() and any((folder / images).glob("patient*"))
        for table, images in _TABLES.items()
    )


def load(folder: Path) -> Corpus:
    """The studies whose patients are there. Those that radiologists labelled are `test`."""
    if plus := min(folder.glob(PLUS_TABLE), default=None):
        return load_plus(plus)
    homes = [folder, *sorted(folder.glob("CheXpert*/")), *sorted(folder.glob("CheXpert*/CheX*/"))]
    tables = {
        part: h / name for h in homes for name, part in _TABLES.items() if (h / name).is_file()
    }
    if not tables:
        raise CxrdraftError(f"{folder} has no train.csv or valid.csv: unpack CheXpert's batch 1")
    # The first batch has the tables, and the others lie beside it.
    batches = sorted(folder.resolve().parent.glob("CheXpert* batch */"))
    patients = _patients(batches if folder.resolve() in batches else [folder])
    studies: dict[str, Study] = {}
    absent = set()
    for part, table in tables.items():
        for row in stream_table(table, _PATH):
            study = _study(row, part, patients)
            if study.patient in patients:
                _add(studies, replace(study, labels=labels.from_columns(row, blank=False)))
            else:
                absent.add(study.id)
    notes = [f"Listed studies whose patient's folder is missing: {len(absent)}."] * bool(absent)
    return Corpus("chexpert", tuple(studies.values()), "CheXpert's labels", (_SPLIT_NOTE, *notes))


def load_plus(table: Path) -> Corpus:
    """Every report, with the PNG, JPEG or DICOM files that lie anywhere below the table."""
    patients = _patients([table.parent])
    source = min(
        (*table.parent.glob(_PLUS_LABELS), *table.parent.glob(f"*/{_PLUS_LABELS}")), default=None
    )
    truth = {
        _parts(row)[:2]: labels.from_columns(row, blank=False)
        for row in (stream_table(source, _PATH) if source else ())
    }
    studies: dict[str, Study] = {}
    for row in stream_table(table, _PATH):
        part = row.get("split") or PureWindowsPath(row.need(*_PATH)).parts[0]
        study = _study(row, part, patients)
        films = tuple(film for film in study.films if film.path.is_file())
        sections = {n: t for n in ("findings", "impression") if (t := row.get(f"section_{n}"))}
        known = truth.get(_parts(row)[:2], {})
        _add(studies, replace(study, films=films, sections=sections, labels=known))
    bare = sum(not study.films for study in studies.values())
    notes = [f"Studies with no image below {table.parent.name}/: {bare}."] * bool(bare)
    labelled_by = f"CheXbert's labels ({_PLUS_LABELS})" if source else ""
    return Corpus("chexpert-plus", tuple(studies.values()), labelled_by, (_SPLIT_NOTE, *notes))


def _patients(roots: list[Path]) -> Patients:
    found: dict[str, list[Path]] = {}
    for root in roots:
        for folder, below, _ in os.walk(root, followlinks=True):
            for name in below:
                if name.startswith("patient"):
                    found.setdefault(name, []).append(Path(folder, name))
            below[:] = sorted(
                name for name in below if not name.startswith(("patient", "__MACOSX"))
            )
    return found


def _parts(row: Row) -> tuple[str, ...]:
    parts = PureWindowsPath(row.need(*_PATH)).parts[-3:]
    if len(parts) < 3:
        raise row.error("the path does not end in patient/study/image")
    return parts


def _study(row: Row, part: str, patients: Patients) -> Study:
    """The study of a row, with that row's film."""
    patient, visit, file = _parts(row)
    name, stem = f"{patient}/{visit}", Path(file).stem
    homes = patients.get(patient, [])
    paths = [home / visit / f"{stem}{suffix}" for suffix in _SUFFIXES for home in homes]
    path = next(filter(Path.is_file, paths), Path(*homes[:1], visit, file))
    view = cells.view(row.get("Frontal/Lateral"), stem.partition("_")[2])
    return Study(
        name,
        splits.train_or_val(patient) if part == "train" else "test",
        (Film(f"{name}/{stem}", path, view, cells.projection(row.get("AP/PA"))),),
        age=cells.age(row.get("Age")),
        sex=cells.sex(row.get("Sex")),
        source=part,
        patient=patient,
    )


def _add(studies: dict[str, Study], study: Study) -> None:
    """A study's first row gives its report, as its rows differ in their made-up names."""
    earlier = studies.get(study.id)
    studies[study.id] = replace(earlier, films=earlier.films + study.films) if earlier else study
