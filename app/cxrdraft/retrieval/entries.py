"""A bank's sentences, as lines of JSON that are parsed only when a search finds them."""

import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from pydantic_core import from_json

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.reports.sentence import Source
from cxrdraft.reports.value import Value
from cxrdraft.retrieval.groups import AssertionGroup

_KEPT_PARSED = 16384
_TEXT = re.compile(rb'\{"text":("(?:[^"\\]++|\\.)*+")')


@dataclass(frozen=True, slots=True)
class Entry:
    """One wording. `uses` counts it by section; `sources` are a few of those uses."""

    text: str
    reading: ParsedSentence
    uses: dict[str, int]
    sources: tuple[Source, ...]

    def source(self, without: Collection[str] = ()) -> Source | None:
        """The first use outside the given reports."""
        for source in self.sources:
            if source.report_id not in without:
                return source
        return None


class Line(Value):
    """An entry as it is stored."""

    text: str
    shelf: int  # the assertion group, as format 1 spells it
    uses: dict[str, int]
    sources: tuple[Source, ...]


def as_line(entry: Entry, group: int) -> bytes:
    """An entry as `Entries` reads it."""
    line = Line(text=entry.text, shelf=group, uses=entry.uses, sources=entry.sources)
    return line.model_dump_json().encode() + b"\n"


class Entries:
    """Entries by id. Each has its group's reading."""

    def __init__(self, lines: bytes, groups: Sequence[AssertionGroup]) -> None:
        self.lines, self._groups = lines, groups
        self._starts = np.cumsum([0, *map(len, io.BytesIO(lines))])
        self.get = lru_cache(_KEPT_PARSED)(self._parse)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __iter__(self) -> Iterator[Entry]:
        return map(self._parse, range(len(self)))

    def texts(self) -> Iterator[str]:
        """Each entry's text alone, which is several times as fast as the whole."""
        return (from_json(match[1]) for match in _TEXT.finditer(self.lines))

    def _parse(self, number: int) -> Entry:
        line = Line.model_validate_json(self.lines[slice(*self._starts[number : number + 2])])
        return Entry(line.text, self._groups[line.shelf].reading, line.uses, line.sources)
