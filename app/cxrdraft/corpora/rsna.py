"""The RSNA Pneumonia Detection Challenge, as a subset with images.csv and boxes.csv.

Its films are NIH's under other names, so its patients may be in any of NIH's splits. Every film
is therefore `train`.
"""

from collections import defaultdict
from pathlib import Path

from cxrdraft.corpora import cells
from cxrdraft.corpora.corpus import Box, Corpus, Film, Study
from cxrdraft.corpora.files import ImageFolder
from cxrdraft.corpora.table import key, read_table
from cxrdraft.errors import CxrdraftError

_ABSENT_IF_NORMAL = (
    *("cardiomegaly", "pleural_effusion", "edema", "atelectasis", "lung_opacity", "lung_lesion"),
    *("pneumothorax", "airspace_opacity", "consolidation", "mass"),
)
_CLASSES = {
    key("Normal"): {"normal": True} | dict.fromkeys(_ABSENT_IF_NORMAL, False),
    key("Lung Opacity"): {"normal": False, "lung_opacity": True, "airspace_opacity": True},
    key("No Lung Opacity / Not Normal"): {"normal": False, "lung_opacity": False},
}


def recognises(folder: Path) -> bool:
    """Whether the folder has boxes, and a table of films in the challenge's classes."""
    if not (folder / "boxes.csv").is_file():
        return False
    try:
        return key(read_table(folder / "images.csv", ["class"])[0].get("class")) in _CLASSES
    except (CxrdraftError, FileNotFoundError):
        return False


def load(folder: Path) -> Corpus:
    """One study for each film."""
    images, boxes, studies = ImageFolder(folder), _boxes(folder / "boxes.csv"), []
    for row in read_table(folder / "images.csv", ["image", "class"]):
        image, labels = row.need("image"), _CLASSES.get(key(row.need("class")))
        if labels is None:
            raise row.error("the class is none of the challenge's three")
        usual = folder / "images" / f"{image}.jpg"
        path = usual if usual.is_file() else next(iter(images.find(image)), usual)
        projection, age = cells.projection(row.get("projection")), cells.age(row.get("age"))
        film = Film(image, path, "frontal", projection, tuple(boxes[image]))
        studies.append(Study(image, "train", (film,), labels=labels, age=age))
    note = "RSNA's patients may be in any of NIH's splits, so all its films are `train`."
    return Corpus("rsna", tuple(studies), "RSNA's radiologists", (note,))


def _boxes(path: Path) -> dict[str, list[Box]]:
    boxes = defaultdict(list)
    for row in read_table(path, ["image", "width"]):
        try:
            x, y, width, height = (float(row.need(name)) for name in ("x", "y", "width", "height"))
        except ValueError:
            raise row.error("the box is not four numbers") from None
        if not (0 <= x < x + width <= 1.01 and 0 <= y < y + height <= 1.01):
            raise row.error("the box is not in fractions of the image")
        boxes[row.need("image")].append(Box("lung_opacity", (x, y, x + width, y + height)))
    return boxes
