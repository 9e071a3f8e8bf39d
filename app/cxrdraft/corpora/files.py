"""Finding the image that a table names."""

import os
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PureWindowsPath

Parts = tuple[str, ...]

_NOT_IMAGES = {".txt", ".xml", ".json", ".jsonl", ".csv", ".tsv"}


class ImageFolder:
    """The files under a folder, by any tail of their path, in any case, suffix or none."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def find(self, written: str) -> list[Path]:
        """The files that `written` may mean. It may be a path on the machine that it came from."""
        direct = self.as_written(written)
        if os.path.isfile(direct):  # noqa: PTH113 - Path.is_file raises on an overlong name
            return [direct]
        parts = _parts(written)
        whole, tails = self._index
        found = whole.get(parts) or whole.get(("images", *parts)) or tails.get(parts)
        shortened = (whole[parts[n:]] for n in range(len(parts)) if parts[n:] in whole)
        return sorted(found or next(shortened, []))

    def as_written(self, written: str) -> Path:
        """The path that `written` spells, whether or not there is a file."""
        return self._root / written.replace("\\", "/")

    @cached_property
    def _index(self) -> tuple[dict[Parts, list[Path]], dict[Parts, list[Path]]]:
        whole, tails = defaultdict(list), defaultdict(list)
        for folder, _, names in os.walk(self._root, followlinks=True):
            above = _parts(os.path.relpath(folder, self._root))
            for path in (Path(folder, name) for name in names):
                if path.suffix.lower() in _NOT_IMAGES:
                    continue
                for name in {_folded(path.name), _folded(path.stem)}:
                    whole[*above, name].append(path)
                    for start in range(1, len(above) + 1):
                        tails[*above[start:], name].append(path)
        return dict(whole), dict(tails)


def _parts(written: str) -> Parts:
    return PureWindowsPath(_folded(written)).parts


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
