"""Drafts, and the JSON Lines in which systems exchange them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cxrdraft.corpora import cells
from cxrdraft.corpora.table import read_table
from cxrdraft.reports.report import Report

_TEXT = ("text", "draft", "report")


@dataclass(frozen=True)
class Draft:
    """A system's answer for one study. One that was `refused`, with this code, has no text."""

    text: str = ""
    refused: str | None = None
    report: Report | None = None


def read_drafts(path: Path) -> dict[str, Draft]:
    """Drafts by study id, from a table of `study` and `text`."""
    drafts: dict[str, Draft] = {}
    for row in read_table(path, (*cells.STUDY[:1], *_TEXT, *cells.STUDY)):
        if not row.has(*_TEXT):
            raise row.error('"text" is missing')
        draft = Draft(row.get(*_TEXT), row.get("refused") or None)
        if drafts.setdefault(cells.identifier(row, cells.STUDY), draft) != draft:
            raise row.error("an earlier row has another draft of this study")
    return drafts


def write_drafts(path: Path, drafts: Mapping[str, Draft]) -> None:
    """Write what `read_drafts` reads."""
    with path.open("w", encoding="utf-8") as file:
        for study, draft in drafts.items():
            refusal = {"refused": draft.refused} if draft.refused else {}
            print(json.dumps({"study": study, "text": draft.text, **refusal}), file=file)
