"""What torch makes of a model once, so that serving needs none: graphs, and sentence vectors."""

from collections.abc import Callable
from pathlib import Path

from cxrdraft import paths
from cxrdraft.errors import CxrdraftError
from cxrdraft.folders import CHECKSUMS, damaged_file, make_once
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.runtime.full_install import FULL_INSTALL, has_torch

SHIPPED = paths.shipped("models/prepared")
IN_MODEL = "prepared"


def is_whole(folder: Path) -> bool:
    """Whether it is there, and its files have their checksums."""
    return (folder / CHECKSUMS).is_file() and not damaged_file(folder)


def find_or_make(name: str, model: ModelFolder, what: str, make: Callable[[Path], object]) -> Path:
    """The folder `name`: shipped, in the model folder, or else made in the cache by `make`."""
    cached = paths.cache_folder() / "prepared" / name
    places = (SHIPPED / name, model.path / IN_MODEL / name, cached)
    if found := next(filter(is_whole, places), None):
        return found
    if not has_torch():
        damaged = "".join(f"{place} is damaged. " for place in places if place.exists())
        raise CxrdraftError(
            f"{damaged}Making {what} for {model.path} needs torch. {FULL_INSTALL} Or, where it is "
            "installed, run: cxrdraft prepare --model MODEL_FOLDER"
        )
    make_once(cached, what, make, is_whole)
    return cached
