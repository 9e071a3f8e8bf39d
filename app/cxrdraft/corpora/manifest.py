"""A site's own table, with a row for each film or study."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from cxrdraft.corpora import cells, labels, splits
from cxrdraft.corpora.corpus import Corpus, Film, Study
from cxrdraft.corpora.files import ImageFolder
from cxrdraft.corpora.lines import LINE, as_one_row
from cxrdraft.corpora.sections import sections_of
from cxrdraft.corpora.table import Row, key, read_table
from cxrdraft.errors import CxrdraftError

# Column names, the preferred one first.
_IMAGE = (
    *("image path", "path", "file path", "dicom path", "image", "images", "file", "files"),
    *("file name", "image file", "image name", "image id", "image index", "path to image"),
)
_REPORT = ("report", "report text", "text", "narrative", "note text")
_SECTIONS = {
    "findings": ("findings", "section findings"),
    "impression": ("impression", "impressions", "conclusion", "section impression"),
}
_PATIENT = ("patient", "patient id", "subject id", "subject", "mrn", "deid patient id")
_SPLIT = ("split", "subset", "set", "partition")
_VIEW = ("view", "view position", "projection", "frontal/lateral", "ap/pa")
_AGE = ("age", "patient age", "age (years)")
_SEX = ("sex", "patient sex", "gender")
_DATE = ("date", "study date", "exam date")
_SCANNER = ("scanner", "station name", "station")
_TEXT = (*_REPORT, *_SECTIONS["findings"], *_SECTIONS["impression"])
_ESSENTIAL = ("study", "image", "report", *cells.STUDY, *_IMAGE, *_TEXT)
_ABOUT = (*_PATIENT, *_AGE, *_SEX, *_DATE, *_SCANNER)
_KNOWN = (*_ESSENTIAL, *_ABOUT, *LINE, *_SPLIT, *_VIEW, *labels.LISTS, *labels.COLUMNS)


def load(path: Path) -> Corpus:
    """The studies of a CSV or JSON Lines file. Image paths are relative to its folder."""
    rows = _whole_reports(read_table(path, _ESSENTIAL))
    folder = ImageFolder(path.parent)
    has_split = any(row.get(*_SPLIT) for row in rows)
    dates = cells.dates(row.get(*_DATE) for row in rows)
    studies: dict[str, Study] = {}
    for row, name, truth in zip(rows, _ids(rows), labels.read_labels(rows), strict=True):
        patient = cells.identifier(row, _PATIENT) if row.get(*_PATIENT) else ""
        earlier = studies.get(name)
        if earlier and not row.get(*_SPLIT):
            split = earlier.split
        else:
            split = cells.split(row, *_SPLIT) if has_split else splits.by_hash(patient or name)
        films, age = tuple(_films(row, folder)), cells.age(row.get(*_AGE))
        study = replace(
            Study(name, split, films, _sections(row), truth, age=age, patient=patient),
            sex=cells.sex(row.get(*_SEX)),
            date=dates.get(row.get(*_DATE)),
            scanner=row.get(*_SCANNER),
        )
        studies[name] = _merged(earlier, study, row) if earlier else study
    found = tuple(studies.values())
    if not any(study.films or study.sections or study.labels for study in found):
        raise CxrdraftError(f"{path.name} has no filled column of images, reports or labels")
    notes = (*([] if has_split else [splits.NOTE]), *_notes(rows, found, dates))
    labelled_by = path.name if any(study.labels for study in found) else ""
    return Corpus(path.name.split(".")[0], found, labelled_by, notes)


def _whole_reports(rows: list[Row]) -> list[Row]:
    """Where a column numbers the lines of each study's report, one row for each film."""
    if not all(row.get(*LINE) and row.get(*cells.STUDY) for row in rows):
        return rows
    studies = defaultdict(list)
    for row in rows:
        studies[row.get(*cells.STUDY), row.get(*_IMAGE), row.get(*_PATIENT)].append(row)
    return [as_one_row(lines, _TEXT) for lines in studies.values()]


def _ids(rows: Sequence[Row]) -> list[str]:
    """The study column; else the image's name, or its path if names repeat; else the row."""
    if any(row.get(*cells.STUDY) for row in rows):
        return [cells.identifier(row, cells.STUDY) for row in rows]
    if not all(_images(row) for row in rows):
        return [str(number) for number in range(1, len(rows) + 1)]
    paths = [PureWindowsPath(_images(row)[0]) for row in rows]
    distinct = len({_name(path) for path in paths}) == len(set(paths))
    return [_name(path) if distinct else path.as_posix() for path in paths]


def _name(path: PureWindowsPath) -> str:
    """Without the suffix, which the last number of a UID is not."""
    return re.sub(r"\.[A-Za-z]\w{1,4}$", "", path.name)


def _images(row: Row) -> list[str]:
    return [item.strip() for item in re.split(r"[|;\n]", row.get(*_IMAGE)) if item.strip()]


def _films(row: Row, folder: ImageFolder) -> Iterator[Film]:
    images = _images(row)
    views = [row.get(name) for name in _VIEW] if len(images) == 1 else []
    for written in images:
        paths = folder.find(written)
        if len(paths) > 1:
            raise row.error(f"{len(paths)} files fit this image; give its folder and suffix")
        path = paths[0] if paths else folder.as_written(written)
        name = _name(PureWindowsPath(written))
        yield Film(name, path, cells.view(*views), cells.projection(*views))


def _sections(row: Row) -> dict[str, str]:
    given = {name: text for name, names in _SECTIONS.items() if (text := row.get(*names))}
    return sections_of(row.get(*_REPORT)) | given


def _merged(earlier: Study, study: Study, row: Row) -> Study:
    """Rows of one study add their films, and must not disagree."""
    for what, differs in {
        "split": earlier.split != study.split,
        "patient": earlier.patient and study.patient and earlier.patient != study.patient,
        "report": _differ(earlier.sections, study.sections),
        "label": _differ(earlier.labels, study.labels),
    }.items():
        if differs:
            raise row.error(f"an earlier row has the same study id and another {what}")
    return replace(
        earlier,
        films=tuple(dict.fromkeys(earlier.films + study.films)),
        sections={**earlier.sections, **study.sections},
        labels={**earlier.labels, **study.labels},
    )


def _differ(first: Mapping[str, object], second: Mapping[str, object]) -> bool:
    return any(first[name] != second[name] for name in first.keys() & second.keys())


def _notes(rows: Sequence[Row], studies: Sequence[Study], dates: Container[str]) -> Iterator[str]:
    columns = {column for row in rows for column in row.cells}
    if unread := sorted(columns - {key(name) for name in _KNOWN}):
        yield f"Columns that are not read: {', '.join(unread)}."
    items = Counter(key(item) for row in rows for item in labels.listed(row))
    if strange := [item for item, _ in items.most_common() if item not in labels.COLUMNS]:
        yield f"Listed labels that are not read: {', '.join(strange[:10])}."
    if undated := sum(bool(day := row.get(*_DATE)) and day not in dates for row in rows):
        yield f"Dates that are unknown or ambiguous, and not read: {undated}. Write YYYY-MM-DD."
    homes = defaultdict(set)
    for study in studies:
        homes[study.patient or study.id].add(study.split)
    if shared := sum(len(home) > 1 for home in homes.values()):
        yield f"Patients in more than one split, which flatters a model trained on them: {shared}."
