"""Dates that begin with the year, as ISO 8601, DICOM and HL7 write them."""

import re
from datetime import date, datetime

_MOMENT = re.compile(
    r"(?:(?P<compact>[12]\d{7})|(?P<parted>[12]\d{3}[-/.]\d\d?[-/.]\d\d?)(?!\d))"
    r"(?:[T\s]*(?P<time>\d.*))?(?P<zone>Z|[+-][\d:]+)?",
    re.ASCII | re.IGNORECASE,
)


def read_moment(text: str) -> datetime | None:
    """From 2024-03-01T08:15, 2024/3/1 8:15 or 20240301081500+0100. None for anything else."""
    if not (found := _MOMENT.fullmatch(text.strip().upper())):
        return None
    day = found["compact"] or "".join(part.zfill(2) for part in re.split("[-/.]", found["parted"]))
    time = re.sub(r"^(\d:)", r"0\1", found["time"] or "00")
    try:
        return datetime.fromisoformat(f"{day}T{time}{found['zone'] or ''}")
    except ValueError:
        return None


def read_day(text: str) -> date | None:
    """The day of such a moment, by the clock of whoever wrote it."""
    moment = read_moment(text)
    return moment.date() if moment else None
