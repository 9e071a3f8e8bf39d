"""What the cells of a table mean."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import product
from typing import Literal

from cxrdraft.corpora.corpus import Split
from cxrdraft.corpora.table import Row, key
from cxrdraft.dates import read_moment

_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_DAY_ZERO = datetime(1899, 12, 30)  # of Excel and LibreOffice
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")

# Column names, the preferred one first.
STUDY = (
    *("study", "study id", "report id", "exam id", "exam", "accession", "accession number"),
    *("accession num", "accession no"),
    *("study uid", "study instance uid", "uid", "case id", "case", "id"),
)

_SPLITS: dict[Split, set[str]] = {
    "train": {"train", "training"},
    "val": {"val", "valid", "validate", "validation", "dev"},
    "test": {"test", "testing", "holdout", "heldout"},
}
_FRONTAL = {"frontal", "front", "pa", "ap"}
_LATERAL = {"lateral", "lat", "ll", "rl", "leftlateral", "rightlateral", "xtablelateral"}
_PROJECTIONS: dict[str, Literal["PA", "AP"]] = {"pa": "PA", "ap": "AP"}


def identifier(row: Row, names: Sequence[str]) -> str:
    """An id as text, so that 007 stays 007. The ".0" that a data frame adds is dropped."""
    value = unicodedata.normalize("NFKC", row.need(*names))
    if re.fullmatch(r"\d(\.\d+)?e\+\d+", value, re.IGNORECASE):
        raise row.error(f"a spreadsheet rounded the {names[0]} id; save that column as text")
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", value):  # shown as an amount
        return value.replace(",", "")
    return re.sub(r"^(\d+)\.0$", r"\1", value)


def split(row: Row, *names: str) -> Split:
    """The split that a cell names."""
    value = row.need(*names)
    for name, words in _SPLITS.items():
        if key(value) in words:
            return name
    raise row.error(f"the split {value[:30]!r} is not train, val or test")


def view(*values: str) -> Literal["frontal", "lateral"] | None:
    """The view that any of the cells names. An unknown one is left to the pixels."""
    said = {key(value) for value in values}
    return "lateral" if said & _LATERAL else "frontal" if said & _FRONTAL else None


def projection(*values: str) -> Literal["PA", "AP"] | None:
    """The projection that any of the cells names."""
    return next((_PROJECTIONS[key(v)] for v in values if key(v) in _PROJECTIONS), None)


def sex(value: str) -> Literal["F", "M"] | None:
    """None for any other answer."""
    return "F" if key(value) in ("f", "female") else "M" if key(value) in ("m", "male") else None


def dates(values: Iterable[str]) -> dict[str, datetime]:
    """Those of a column's dates that can be read. One 14/03/2024 tells what 01/02/2024 means."""
    day_first, month_first = dict[str, datetime](), dict[str, datetime]()
    for value in set(values):
        for read, moment in zip((day_first, month_first), _readings(value), strict=True):
            if moment:
                read[value] = moment
    if day_first.keys() > month_first.keys():
        return day_first
    if month_first.keys() > day_first.keys():
        return month_first
    return dict(day_first.items() & month_first.items())


def _readings(value: str) -> tuple[datetime | None, datetime | None]:
    """What a date means to one who writes the day first, and to one who writes the month first."""
    value = re.sub(r"^(\d{8})\.0$", r"\1", unicodedata.normalize("NFKC", value))
    if moment := read_moment(value) or _serial(value) or _parsed(value, *_DAYS):
        return moment.replace(tzinfo=None), moment.replace(tzinfo=None)
    # With dashes, 24-03-01 may as well begin with its year.
    years = ("%Y", "%y") if re.match(r"\d+[/.]", value) else ("%Y",)
    return (
        _parsed(value, *(f"%d %m {year}" for year in years)),
        _parsed(value, *(f"%m %d {year}" for year in years)),
    )


def _serial(value: str) -> datetime | None:
    """A spreadsheet's count of days, which a cell shows once it has lost its format."""
    if not re.fullmatch(r"[2-6][0-9]{4}([.,][0-9]+)?", value):
        return None
    return _DAY_ZERO + timedelta(seconds=round(float(value.replace(",", ".")) * 86400))


def _parsed(value: str, *days: str) -> datetime | None:
    plain = re.sub(r"[-/.,\s]+", " ", value)
    for day, time in product(days, _TIMES):
        with suppress(ValueError):
            return datetime.strptime(plain, day + time)
    return None


def age(value: str) -> float | None:
    """Years, from "58", "58,5" or "058Y"; None for anything else."""
    number = re.sub(r"(?i)(y|yrs|years)$", "", unicodedata.normalize("NFKC", value))
    try:
        years = float(number.replace(",", "."))
    except ValueError:
        return None
    return years if 0 <= years <= 120 else None
