"""The answer of a detector behind an address, read tolerantly."""

import json
from typing import Any

from pydantic import BaseModel, Field, ValidationError, field_validator

from cxrdraft.detectors.interface import UnavailableError
from cxrdraft.reports.finding import Box, Side
from cxrdraft.reports.requests import Detection

_SIDES: dict[Side, tuple[str, ...]] = {
    "left": ("left", "l"),
    "right": ("right", "r"),
    "bilateral": ("bilateral", "both", "b"),
}
_OVERHANG = 0.1  # by which a box may pass the picture's edge


class _Found(Detection):
    """A side or a box that cannot be used is no reason to lose a finding."""

    @field_validator("side", mode="before")
    @classmethod
    def _any_case(cls, side: object) -> Side | None:
        said = str(side).strip().casefold()
        return next((name for name, words in _SIDES.items() if said in words), None)

    @field_validator("box", mode="before")
    @classmethod
    def _within(cls, box: Any) -> Box | None:
        try:
            edges = [float(edge) for edge in box]
            x0, y0, x1, y1 = (min(max(edge, 0), 1) for edge in edges)
        except (TypeError, ValueError):
            return None
        in_fractions = all(-_OVERHANG <= edge <= 1 + _OVERHANG for edge in edges)
        return (x0, y0, x1, y1) if in_fractions and x0 < x1 and y0 < y1 else None


class _Answer(BaseModel):
    findings: list[_Found] = Field(max_length=200)


def read_answer(name: str, body: bytes) -> list[Detection]:
    """One score that cannot be read spoils all, since it may be the one that matters."""
    try:
        said = json.loads(body)
        return [
            *_Answer.model_validate(said if isinstance(said, dict) else {"findings": said}).findings
        ]
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (ValueError, RecursionError):
        cause = "it is not JSON"
    raise UnavailableError(f"{name} gave an answer that cannot be read: {cause}.")
