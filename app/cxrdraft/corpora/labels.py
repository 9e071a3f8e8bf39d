"""Labels in a table: a column for each finding, or one column that lists them."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from cxrdraft.clinical.catalogue import CATALOGUE, FINDINGS
from cxrdraft.corpora.table import Row, key

# Label → its other names, those of CheXpert and NIH among them. Any that is true makes it true.
NAMES: dict[str, tuple[str, ...]] = {
    "normal": ("no finding", "no findings"),
    **{name: CATALOGUE[name].columns for name in FINDINGS},
}
COLUMNS = {key(name): label for label, others in NAMES.items() for name in (label, *others)}
LISTS = ("labels", "label", "finding labels", "diagnosis", "diagnoses")

_YES = {"yes", "y", "true", "t", "present", "positive", "pos", "x", "✓", "✔", "+"}
_NO = {"no", "n", "false", "f", "absent", "negative", "neg"}
_OPEN = {"uncertain", "u", "unknown", "?", "-", "na", "n/a", "#n/a", "nan", "null"}
_NUMBERS = {1.0: True, 0.0: False, -1.0: None}


def from_columns(row: Row, blank: bool | None) -> dict[str, bool]:
    """The labels that a row settles, with `blank` for its empty cells."""
    said: dict[str, list[bool | None]] = {}
    for column, value in row.cells.items():
        if column in COLUMNS:
            said.setdefault(COLUMNS[column], []).append(_truth(row, column) if value else blank)
    return {name: any(votes) for name, votes in said.items() if any(votes) or None not in votes}


def read_labels(rows: Sequence[Row]) -> list[dict[str, bool]]:
    """The labels of each row of a table that follows no fixed convention.

    An empty cell is unknown, except in a table of ticks, where no cell says no. A list denies
    the findings that it leaves out and that another row's list names.
    """
    labels = [from_columns(row, None) for row in rows]
    cells = [(row, column) for row in rows for column in COLUMNS if row.cells.get(column)]
    if cells and not any(_truth(row, column) is False for row, column in cells):
        ticked = {COLUMNS[column] for _, column in cells}
        labels = [_only(ticked, from_columns(row, False)) for row in rows]
    lists = [{COLUMNS.get(key(item), "") for item in listed(row)} for row in rows]
    named = sorted(set().union(*lists) - {""})
    return [
        {name: name in items for name in named if items} | own
        for items, own in zip(lists, labels, strict=True)
    ]


def listed(row: Row) -> list[str]:
    """The items of a row's list of labels."""
    return [item.strip() for item in re.split(r"[|;,\n]", row.get(*LISTS)) if key(item)]


def _only(names: set[str], labels: Mapping[str, bool]) -> dict[str, bool]:
    return {name: truth for name, truth in labels.items() if name in names}


def _truth(row: Row, column: str) -> bool | None:
    word = unicodedata.normalize("NFKC", row.cells[column]).casefold().rstrip(".")
    if word in _OPEN:
        return None
    if word in _YES or word in _NO:
        return word in _YES
    try:
        return _NUMBERS[float(word.replace(",", "."))]
    except (ValueError, KeyError):
        raise row.error(
            f"{row.cells[column][:30]!r} under {column} is not 1, 0, -1, yes, no or empty"
        ) from None
