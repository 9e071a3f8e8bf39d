"""The bank: quotable sentences, where each was written, and their index. One folder holds it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import TypeAdapter

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.errors import CxrdraftError
from cxrdraft.findings.zones import affirmed
from cxrdraft.folders import digest, read_settings, replacing
from cxrdraft.reports.value import Value
from cxrdraft.retrieval.entries import Entries, Entry, Line, as_line
from cxrdraft.retrieval.groups import AssertionGroup, AssertionGroups, claims
from cxrdraft.retrieval.index import SentenceIndex, Vectors, stored_vectors
from cxrdraft.retrieval.pools import NO_FINDING
from cxrdraft.retrieval.wording_prior import wording_prior

MANIFEST = "manifest.json"
_CONTENT = ("sentences.jsonl", "shelves.json", "reports.json", "index.faiss")
_SENTENCES, _GROUPS, _REPORTS, _INDEX = _CONTENT

Reports = Mapping[str, Mapping[str, str]]
_REPORTS_JSON = TypeAdapter(dict[str, dict[str, str]])
_GROUPS_JSON = TypeAdapter(tuple[AssertionGroup, ...])


class Manifest(Value):
    """`space` is that of the model that embedded the bank; `rebuild` is the command that did.

    `ids` says whether reports go by their own ids. Banks of earlier releases do not say.
    """

    format: Literal[1] = 1
    version: str = ""
    corpus: str
    space: str
    lexicon: str
    rebuild: str
    counts: dict[str, int]
    ids: Literal["kept", "hidden"] | None = None


@dataclass(frozen=True)
class Bank:
    """An entry's position is its id, and its row in the index."""

    manifest: Manifest
    entries: Entries
    groups: AssertionGroups
    reports: Reports
    index: SentenceIndex

    @classmethod
    def of(
        cls, manifest: Manifest, entries: Sequence[Entry], vectors: Vectors, reports: Reports
    ) -> Self:
        """Group and index entries, given the unit vector of each."""
        numbers: dict[ParsedSentence, int] = {}
        grouped = [numbers.setdefault(claims(entry.reading), len(numbers)) for entry in entries]
        priors = list(map(wording_prior, entries))
        index = SentenceIndex.build(vectors, np.array(priors, np.float32), np.array(grouped))
        groups = [
            AssertionGroup(reading=reading, sentences=count, cells=cells)
            for reading, count, cells in zip(
                numbers, np.bincount(grouped), index.cells, strict=True
            )
        ]
        lines = b"".join(map(as_line, entries, grouped))
        return cls(manifest, Entries(lines, groups), AssertionGroups(groups), reports, index)

    def composition(self) -> dict[str, int]:
        """How many sentences affirm each finding, and how many affirm none."""
        counts = Counter[str]()
        for group in self.groups.all:
            counts.update(dict.fromkeys(affirmed(group.reading) or (NO_FINDING,), group.sentences))
        return dict(counts.most_common())

    def save(self, folder: Path) -> None:
        """Write the folder whole or not at all. Its version follows from its content."""
        with replacing(folder, (MANIFEST, *_CONTENT)) as new:
            (new / _SENTENCES).write_bytes(self.entries.lines)
            groups = _GROUPS_JSON.dump_json(self.groups.all, exclude_defaults=True)
            (new / _GROUPS).write_bytes(groups)
            reports = {name: dict(sections) for name, sections in self.reports.items()}
            (new / _REPORTS).write_bytes(_REPORTS_JSON.dump_json(reports))
            self.index.save(new / _INDEX)
            manifest = self.manifest.model_copy(update={"version": _version(self.manifest, new)})
            (new / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", "utf-8")

    @classmethod
    def open(cls, folder: Path, space: str) -> Self:
        """Read a folder for the model whose embedding space is `space`."""
        manifest = read_manifest(folder)
        if manifest.space != space:
            raise CxrdraftError(
                f"The index {folder} belongs to another model. Rebuild it with: {manifest.rebuild} "
                "--model MODEL_FOLDER (leave out --model for the default model)"
            )
        groups = _GROUPS_JSON.validate_json((folder / _GROUPS).read_bytes())
        entries = Entries((folder / _SENTENCES).read_bytes(), groups)
        reports = _REPORTS_JSON.validate_json((folder / _REPORTS).read_bytes())
        index = SentenceIndex.open(folder / _INDEX, [group.cells for group in groups])
        return cls(manifest, entries, AssertionGroups(groups), reports, index)


def read_manifest(folder: Path) -> Manifest:
    """A bank's manifest, once the content has been checked against it."""
    if not (folder / MANIFEST).is_file():
        raise CxrdraftError(f"{folder} is not an index. Make one with: cxrdraft index build")
    manifest = read_settings(folder / MANIFEST, Manifest)
    whole = all((folder / name).is_file() for name in _CONTENT)
    if not whole or manifest.version != _version(manifest, folder):
        raise CxrdraftError(f"The index {folder} is damaged. Rebuild it with: {manifest.rebuild}")
    return manifest


def read_content(folder: Path, dimensions: int) -> tuple[list[Line], Vectors, Reports]:
    """What a bank holds that no lexicon had a part in: sentences, their vectors, and reports."""
    lines = (folder / _SENTENCES).read_bytes().splitlines()
    return (
        [Line.model_validate_json(line) for line in lines],
        stored_vectors(folder / _INDEX, dimensions),
        _REPORTS_JSON.validate_json((folder / _REPORTS).read_bytes()),
    )


def _version(manifest: Manifest, folder: Path) -> str:
    return f"{manifest.corpus}-{digest(folder / name for name in _CONTENT)}"
