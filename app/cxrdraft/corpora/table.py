"""CSV and JSON Lines files, as people and spreadsheets save them."""

import csv
import gzip
import json
import re
import unicodedata
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from cxrdraft.errors import CxrdraftError
from cxrdraft.text_files import decoding

_SEPARATORS = ",;\t|"
_WORKBOOKS = (".xlsx", ".xlsm", ".ods")
_HEADER_WITHIN = 30  # lines


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A column name or keyword without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass(frozen=True)
class Row:
    """One record. `cells` holds stripped text by `key` of the column; a list is one item a line."""

    file: str
    line: int
    cells: Mapping[str, str]

    def has(self, *names: str) -> bool:
        """Whether there is a column of any of these names."""
        return any(key(name) in self.cells for name in names)

    def get(self, *names: str) -> str:
        """The cell of the first of these columns that exists, or ""."""
        return next((self.cells[key(name)] for name in names if key(name) in self.cells), "")

    def need(self, *names: str) -> str:
        """The same, of a cell that must be filled."""
        if not (value := self.get(*names)):
            raise self.error(f'"{names[0]}" is missing or empty')
        return value

    def error(self, problem: str) -> CxrdraftError:
        """An error that names this row."""
        return CxrdraftError(f"{self.file}, line {self.line}: {problem}")


def read_table(path: Path, columns: Collection[str]) -> list[Row]:
    """The records of a file, perhaps gzipped. Its header is known by any of `columns`."""
    return list(stream_table(path, columns))


def stream_table(
    path: Path, columns: Collection[str], encoding: str | None = None
) -> Iterator[Row]:
    """The same, one at a time. A CSV file is never held whole."""
    lines = _lines(path, encoding)
    opening = list(islice(lines, _HEADER_WITHIN))
    text = "".join(opening)
    if "json" in path.suffix.lower() or re.match(r"\s*(\[\s*)?\{", text):
        rows = _json_rows(path.name, text + "".join(lines))
    else:
        rows = _csv_rows(path.name, opening, lines, columns) if text.strip() else iter(())
    if (row := next(rows, None)) is None:
        raise CxrdraftError(f"{path.name} has no rows")
    yield row
    yield from rows


def _lines(path: Path, encoding: str | None) -> Iterator[str]:
    if path.suffix.lower() in _WORKBOOKS:
        raise CxrdraftError(f"{path.name} is a workbook, not UTF-8 text: save it as CSV UTF-8")
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as file, decoding(file, path.name, encoding) as text:
            for line in text:
                plain = line.replace("\0", "").replace("\N{NO-BREAK SPACE}", " ")
                yield unicodedata.normalize("NFC", plain)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise CxrdraftError(f"{path.name} is not a whole gzip file") from None


def _json_rows(name: str, text: str) -> Iterator[Row]:
    """Objects one after another, or in an array. Numbers stay as they were written."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
    filled = re.compile(r"[^\s,\[\]]")
    start, end, line = 0, 0, 1
    while found := filled.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            record, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise Row(name, line, {}).error("this is not a complete JSON object")
        # The fields of a nested object, such as "labels", count as columns of their own.
        nested = {k: v for d in record.values() if isinstance(d, dict) for k, v in d.items()}
        flat = {k: v for k, v in record.items() if not isinstance(v, dict)}
        if cells := {key(k): _cell(v) for k, v in (nested | flat).items()}:
            yield Row(name, line, cells)


def _cell(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(str(item).strip() for item in value if item is not None)
    # JSON can hold half a surrogate pair, which no file can.
    return "" if value is None else str(value).encode(errors="replace").decode().strip()


def _csv_rows(
    name: str, opening: Sequence[str], rest: Iterator[str], columns: Collection[str]
) -> Iterator[Row]:
    above, separator, header = _find_header(name, opening, columns)
    body = chain(opening[above + 1 :], rest)
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    line = above + 2
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if any(cells) and key(next(filter(None, cells))) not in ("total", "totals"):
                yield _row(Row(name, line, {}), header, cells)
            line = above + 2 + reader.line_num
    except csv.Error as error:
        raise Row(name, line, {}).error(f"a quote is not closed properly ({error})") from None


def _find_header(
    name: str, lines: Sequence[str], columns: Collection[str]
) -> tuple[int, str, list[str]]:
    """The line and separator that give most of the wanted columns; title rows give fewer."""
    wanted = {key(column) for column in columns}
    readings = [
        (number, separator, [key(cell) for cell in line.split(separator)])
        for number, line in enumerate(lines)
        for separator in _SEPARATORS
    ]
    above, separator, guess = max(readings, key=lambda r: (len(wanted & {*r[2]}), len(r[2]) > 1))
    if not wanted & {*guess}:
        examples = ", ".join(list(columns)[:3])
        raise CxrdraftError(f"{name} has no header row with a column such as {examples}")
    cells = next(csv.reader([lines[above]], delimiter=separator, skipinitialspace=True))
    return above, separator, [key(cell) for cell in cells]


def _row(place: Row, header: Sequence[str], cells: Sequence[str]) -> Row:
    if any(cells[len(header) :]):
        raise place.error("more cells than columns; put quotes round text that holds the separator")
    if len(cells) == 1 and sum(map(bool, header)) > 1:
        raise place.error("one cell under several columns; remove this line or complete it")
    values = dict.fromkeys(filter(None, header), "")
    for column, cell in zip(header, cells, strict=False):
        if column and cell:
            if values[column] not in ("", cell):
                raise place.error(f'two columns are called "{column}", and they differ')
            values[column] = cell
    return Row(place.file, place.line, values)
