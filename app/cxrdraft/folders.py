"""Reading settings files and writing folders, for models and indexes alike."""

import hashlib
import logging
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import yaml
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from cxrdraft.errors import CxrdraftError

log = logging.getLogger(__name__)

CHECKSUMS = "SHA256SUMS"
_CHECKED = (".safetensors", ".onnx", ".names")  # people edit the other files

Schema = TypeVar("Schema", bound=BaseModel)
Hasher = Callable[[Path], bytes]


def read_settings(path: Path, schema: type[Schema]) -> Schema:
    """A JSON or YAML file, checked. A fault is named in one line."""
    try:
        if path.suffix == ".json":
            return schema.model_validate_json(path.read_bytes())
        return schema.model_validate(yaml.safe_load(path.read_bytes()))
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",):
            raise CxrdraftError(f"{path} is of an unknown format. Upgrade cxrdraft.") from error
        where = ".".join(map(str, first["loc"])) or "the file"
        raise CxrdraftError(f"{path}: {where}: {first['msg']}") from error
    except yaml.YAMLError as error:
        raise CxrdraftError(f"{path} is not YAML: {' '.join(str(error).split())}") from error


def sha256_of(path: Path) -> bytes:
    """A file's checksum."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def digest(files: Iterable[Path], hashed: Hasher = sha256_of) -> str:
    """A short name for the files' contents."""
    total = hashlib.sha256()
    for path in files:
        total.update(hashed(path))
    return total.hexdigest()[:12]


def write_checksums(folder: Path) -> None:
    """Record a folder's weights and graphs, if it has any, as `sha256sum --check` reads them."""
    files = sorted(path for path in folder.iterdir() if path.suffix in _CHECKED)
    if files:
        lines = (f"{sha256_of(path).hex()}  {path.name}\n" for path in files)
        (folder / CHECKSUMS).write_text("".join(lines), "utf-8", newline="\n")


def damaged_file(
    folder: Path, hashed: Hasher = sha256_of, only: Collection[str] | None = None
) -> Path | None:
    """The first file that no longer has its recorded checksum; the record itself if it is bad."""
    lines = (folder / CHECKSUMS).read_text("utf-8", "replace").strip().splitlines() or [""]
    for line in lines:
        if not (match := re.fullmatch(r"([0-9a-f]{64}) [ *]([\w.-]+)", line)):
            return folder / CHECKSUMS
        path = folder / match[2]
        if only is not None and path.name not in only:
            continue
        if not path.is_file() or hashed(path).hex() != match[1]:
            return path
    return None


def check_replaceable(folder: Path, names: Collection[str]) -> None:
    """Refuse a folder that is neither empty nor holds all of `names`, and so is someone else's."""
    found = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if found and not found >= set(names):
        raise CxrdraftError(f"{folder} holds other files. Name a new or empty folder.")


@contextmanager
def replacing(folder: Path, names: Collection[str]) -> Iterator[Path]:
    """Yield a folder in which to write `names`. Once whole, it takes the place of `folder`.

    Whatever else the user keeps there, such as a model card, is carried over.
    """
    check_replaceable(folder, names)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{folder.name}-", dir=folder.parent))
    new, old = scratch / "new", scratch / "old"
    try:
        new.mkdir()
        yield new
        write_checksums(new)
        if folder.exists():
            ours = {str(folder): (*names, CHECKSUMS)}
            shutil.copytree(
                folder, new, True, lambda inside, _: ours.get(inside, ()), dirs_exist_ok=True
            )
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(scratch)


def make_once(
    folder: Path, what: str, make: Callable[[Path], object], is_whole: Callable[[Path], bool]
) -> None:
    """Unless a folder of the cache is there and whole, have `make` write it."""
    if is_whole(folder):
        return
    try:
        folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        lock = FileLock(folder.with_suffix(".lock")).acquire()
    except OSError as error:
        raise CxrdraftError(
            f"{folder.parent} cannot be written. Name another folder in CXRDRAFT_CACHE_DIR."
        ) from error
    with lock:
        if is_whole(folder):
            return
        if folder.exists():
            log.warning("%s is damaged.", folder)
            shutil.rmtree(folder)
        log.info("Making %s in %s. This happens once.", what, folder)
        make(folder)
