"""What results are broken down by: when and where a study was taken, how, and of whom."""

import re
from datetime import datetime
from typing import Literal, Self

from cxrdraft.dates import read_moment
from cxrdraft.exchange.identity import conform
from cxrdraft.imaging.radiograph import Identity, Instance
from cxrdraft.reports.value import Value

_LONGEST_NAME = 48


class StudyFacts(Value):
    """Each is empty where the header does not say. `taken` is by the scanner's clock."""

    taken: datetime | None = None
    scanner: str = ""
    projection: Literal["PA", "AP", ""] = ""
    age: float | None = None
    sex: str = ""

    @classmethod
    def of(cls, identity: Identity | None) -> Self:
        """Those of the study's first PA or AP film, or else of its first."""
        if identity is None:
            return cls()
        films = [instance for instance in identity.instances if instance]
        film = next(filter(_projection, films), films[0] if films else None)
        known = conform(identity)
        return cls(
            taken=read_moment(known.study_date + known.study_time[:4]),
            scanner=_scanner(film) if film else "",
            projection=_projection(film) if film else "",
            age=identity.age,
            sex=known.sex,
        )


def _projection(film: Instance) -> Literal["PA", "AP", ""]:
    position = film.view_position.upper()
    return "PA" if position.startswith("PA") else "AP" if position.startswith("AP") else ""


def _scanner(film: Instance) -> str:
    """The station's name, or else the make; plain enough for a label and for a cell."""
    for name in (film.station, f"{film.manufacturer} {film.model}"):
        if words := re.findall(r"\w[\w.-]*", name):
            return " ".join(words)[:_LONGEST_NAME].strip()
    return ""
