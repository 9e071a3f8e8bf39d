"""NIH ChestX-ray14: the official download, or a subset with its own images.csv."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

from cxrdraft.corpora import cells, splits
from cxrdraft.corpora.corpus import Box, Corpus, Film, Split, Study
from cxrdraft.corpora.files import ImageFolder
from cxrdraft.corpora.table import Row, key, read_table
from cxrdraft.errors import CxrdraftError
from cxrdraft.text_files import read_text

_ENTRIES = "Data_Entry_2017*.csv*"
# Model-labelled, from the pictures: NIH's own labels say nothing of tubes, lines or pacemakers.
_DEVICES = Path(__file__).with_name("nih_devices.csv")
_BOX_SCALE = 1024
_LABELS = {
    "normal": {"No Finding"},
    "cardiomegaly": {"Cardiomegaly"},
    "pleural_effusion": {"Effusion"},
    "edema": {"Edema"},
    "atelectasis": {"Atelectasis"},
    "lung_opacity": {"Infiltration", "Infiltrate", "Consolidation", "Pneumonia"},
    "lung_lesion": {"Nodule", "Mass"},
    "pneumothorax": {"Pneumothorax"},
    # The rest are extra training signal. NIH's "Emphysema" is often subcutaneous, so it is
    # kept apart from hyperinflation.
    "any_emphysema": {"Emphysema"},
    "consolidation": {"Consolidation", "Pneumonia"},
    "mass": {"Mass"},
    "scarring": {"Fibrosis"},
    "pleural_thickening": {"Pleural_Thickening"},
    "hernia": {"Hernia"},
}
_SEXES: dict[str, Literal["F", "M"]] = {"f": "F", "m": "M"}
_IMAGE = ("Image Index", "Image ID")
# Google's two tables. Where both have a film, the later one, of all the findings, holds.
RADIOLOGIST_TABLES = ("radiologist_four_findings.csv", "radiologist_labels.csv")
_FOUR_FINDINGS = {
    "fracture": "Fracture",
    "pneumothorax": "Pneumothorax",
    "lung_lesion": "Nodule or mass",
    # This covers atelectasis and edema too, so only its absence settles lung_opacity.
    "airspace_opacity": "Airspace opacity",
}


def recognises(folder: Path) -> bool:
    """Whether the folder has NIH's table of labels."""
    return any(folder.glob(_ENTRIES))


def load(folder: Path) -> Corpus:
    """One study for each image that images.csv lists or, without that file, that is there.

    Radiologists' labels, where the folder has them, overrule those mined from the reports.
    """
    table = read_table(max(folder.glob(_ENTRIES)), ["Image Index"])
    entries = {_image(row): row for row in table}
    boxes, priors = _boxes(folder), _priors(folder / "previous.csv")
    confirmed: dict[str, dict[str, bool]] = defaultdict(dict)
    for path in filter(Path.is_file, (folder / name for name in RADIOLOGIST_TABLES)):
        for image, labels in _radiologists(path).items():
            confirmed[image] |= labels
    devices = {
        row.need("image"): {
            label: _yes(row, label)
            for label in ("support_devices", "chest_drain")
            if row.get(label)
        }
        for row in read_table(_DEVICES, ["image"])
    }
    subset = (folder / "images.csv").is_file()
    studies = []
    for image, path, split, source in (_listed if subset else _downloaded)(folder, entries):
        row = entries[image]
        read = confirmed.get(image, {})
        labels = _mined(row.need("Finding Labels")) | devices.get(image, {}) | read
        if any(value for label, value in read.items() if label != "normal"):
            labels["normal"] = False
        projection = cells.projection(row.get("View Position"))
        studies.append(
            Study(
                image,
                split,
                (Film(image, path, "frontal", projection, tuple(boxes.get(image, ()))),),
                labels=labels,
                age=cells.age(row.get("Patient Age")),
                source=source,
                patient=row.need("Patient ID"),
                sex=_SEXES.get(key(row.get("Patient Gender", "Patient Sex"))),
                confirmed=frozenset(read),
                prior_labels=priors.get(image),
            )
        )
    notes = []
    if any(study.id in devices for study in studies):
        notes.append("The labels of tubes, lines and drains are model-labelled.")
    if not subset:
        notes.append("The default model was trained on NIH films from both of NIH's own splits.")
        notes += [] if (folder / "test_list.txt").is_file() else [splits.NOTE]
    labelled_by = "NIH's labels, mined from reports"
    labelled_by += ", or radiologists' where they read the film" if confirmed else ""
    return Corpus("nih", tuple(studies), labelled_by, tuple(notes))


def load_radiologist_labelled(table: Path) -> Corpus:
    """Only the films of one of `RADIOLOGIST_TABLES`, with only that table's labels."""
    if not recognises(table.parent):
        raise CxrdraftError(f"{table.name} must lie in NIH's folder, beside Data_Entry_2017.csv")
    whole, labels = load(table.parent), _radiologists(table)
    studies = tuple(
        replace(study, labels=labels[study.id], confirmed=frozenset(labels[study.id]))
        for study in whole.studies
        if study.id in labels
    )
    if not studies:
        raise CxrdraftError(f"{table.parent} has none of the films of {table.name}")
    return Corpus("nih-radiologists", studies, "radiologists who read the films", whole.notes)


def _mined(cell: str) -> dict[str, bool]:
    said = set(cell.split("|"))
    return {label: bool(said & names) for label, names in _LABELS.items()}


def _priors(path: Path) -> dict[str, dict[str, bool]]:
    rows = read_table(path, ["previous_labels"]) if path.is_file() else []
    return {Path(row.need("image")).stem: _mined(row.need("previous_labels")) for row in rows}


def _radiologists(path: Path) -> dict[str, dict[str, bool]]:
    return {_image(row): _reading(row) for row in read_table(path, _IMAGE)}


def _reading(row: Row) -> dict[str, bool]:
    if not row.has("Abnormal"):
        labels = {label: _yes(row, column) for label, column in _FOUR_FINDINGS.items()}
        return labels if labels["airspace_opacity"] else labels | {"lung_opacity": False}
    labels = {
        label: any(_yes(row, name) for name in names if row.has(name))
        for label, names in _LABELS.items()
        if row.has(*names)
    }
    return labels | {"normal": not _yes(row, "Abnormal")}


def _yes(row: Row, column: str) -> bool:
    if (word := key(row.need(column))) not in ("yes", "no"):
        raise row.error(f"the cell under {column} is not YES or NO")
    return word == "yes"


def _listed(folder: Path, entries: dict[str, Row]) -> Iterator[tuple[str, Path, Split, str]]:
    images = ImageFolder(folder)
    for row in read_table(folder / "images.csv", ["image"]):
        image, source = Path(row.need("image")).stem, row.get("folder") or "images"
        if image not in entries:
            raise row.error("this image is not in NIH's table of labels")
        usual = folder / source / f"{image}.jpg"
        paths = [usual] if usual.is_file() else images.find(f"{source}/{image}") or [usual]
        yield image, paths[0], cells.split(row, "split"), source


def _downloaded(folder: Path, entries: dict[str, Row]) -> Iterator[tuple[str, Path, Split, str]]:
    images, listing = ImageFolder(folder), folder / "test_list.txt"
    names = read_text(listing).split() if listing.is_file() else []
    test = {Path(name).stem for name in names}
    for image, row in entries.items():
        if paths := images.find(image):
            derive = splits.train_or_val if test else splits.by_hash
            yield image, paths[0], "test" if image in test else derive(row.need("Patient ID")), ""


def _boxes(folder: Path) -> dict[str, list[Box]]:
    boxes: dict[str, list[Box]] = defaultdict(list)
    path = min(folder.glob("BBox_List_2017.csv*"), default=None)
    for row in read_table(path, ["Image Index"]) if path else []:
        try:
            # The header is "Bbox [x,y,w,h]" without quotes, which makes four columns.
            x, y, w, h = (float(row.need(name)) for name in ("Bbox [x", "y", "w", "h]"))
        except ValueError:
            raise row.error("the box is not four numbers") from None
        bounds = (x / _BOX_SCALE, y / _BOX_SCALE, (x + w) / _BOX_SCALE, (y + h) / _BOX_SCALE)
        name = row.need("Finding Label")
        findings = [label for label, names in _LABELS.items() if name in names]
        boxes[_image(row)] += [Box(finding, bounds) for finding in findings[:1]]
    return boxes


def _image(row: Row) -> str:
    return row.need(*_IMAGE).removesuffix(".png")
