"""What `cxrdraft archive import` writes: a manifest, and a stamp that gives its format."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from cxrdraft.corpora import manifest
from cxrdraft.corpora.corpus import Corpus
from cxrdraft.errors import CxrdraftError
from cxrdraft.folders import read_settings
from cxrdraft.reports.value import Value

STAMP = "archive.json"
MANIFEST = "manifest.csv"


class Stamp(Value):
    """`key` tells whether two imports used the same key, and does not reveal it."""

    format: Literal[1] = 1
    key: str


def recognises(folder: Path) -> bool:
    """Whether an import has begun here."""
    return (folder / STAMP).is_file()


def load(folder: Path) -> Corpus:
    """Its studies, oldest first."""
    read_settings(folder / STAMP, Stamp)
    if not (folder / MANIFEST).is_file():
        raise CxrdraftError(f"The import of {folder} did not finish. Run it again to resume.")
    return replace(manifest.load(folder / MANIFEST), name=folder.resolve().name)
