"""A report that an export spreads over several rows, as Epic does with one row a line."""

import re
from collections.abc import Sequence
from itertools import groupby

from cxrdraft.corpora.table import Row, key

LINE = ("line", "line number", "line no", "line num", "line nbr", "text line", "note line")

Line = tuple[int, str]


def as_one_row(rows: Sequence[Row], texts: Sequence[str], numbers: Sequence[str] = LINE) -> Row:
    """The columns `texts` hold their lines in order, and the others their first filled cell."""
    cells = {name: cell for row in reversed(rows) for name, cell in row.cells.items() if cell}
    columns = {key(name): [row.get(name) for row in rows] for name in texts if rows[0].has(name)}
    varies = any(len(set(column)) > 1 for column in columns.values())
    is_numbered = all(row.get(*numbers) for row in rows)
    for name, column in columns.items():
        if varies and len(set(column)) == 1:  # such as an impression beside each line of the text
            lines = column[:1]
        elif is_numbered:
            lines = _numbered(rows[0], [(_number(row, numbers), row.get(name)) for row in rows])
        else:
            lines = _once([line for line, _ in groupby(column)])
        cells[name] = "\n".join(lines).strip()
    return Row(rows[0].file, rows[0].line, dict.fromkeys(rows[0].cells, "") | cells)


def _number(row: Row, names: Sequence[str]) -> int:
    if not (found := re.fullmatch(r"(\d{1,9})(?:[.,]0+)?", row.get(*names))):
        raise row.error(f'"{names[0]}" is not a whole number')
    return int(found[1])


def _numbered(first: Row, lines: list[Line]) -> list[str]:
    """Equal texts under two numbers are two lines. Only the same row twice is one."""
    distinct = sorted(set(lines))
    if len(distinct) == len(dict(distinct)):
        return [text for _, text in distinct]
    # Texts that follow each other, such as a report and its addendum, each counted from the top.
    texts: list[list[Line]] = []
    for line, _ in groupby(lines):
        if line[0] == distinct[0][0]:
            texts.append([])
        if not texts or (texts[-1] and line[0] <= texts[-1][-1][0]):
            raise first.error("two different lines of this report have the same number")
        texts[-1].append(line)
    return ["\n".join(text for _, text in one) + "\n" for one in dict.fromkeys(map(tuple, texts))]


def _once(lines: list[str]) -> list[str]:
    """An export that lists a study once for each film repeats all its lines."""
    lengths = (n for n in range(1, len(lines) + 1) if len(lines) % n == 0)
    return lines[: next(n for n in lengths if lines[:n] * (len(lines) // n) == lines)]
