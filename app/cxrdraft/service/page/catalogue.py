"""What a reader may give: the findings with their details, and a template."""

from collections.abc import Sequence
from typing import get_args

from fastapi import APIRouter

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.drafting.template import read_template
from cxrdraft.findings.names import identify
from cxrdraft.reports.finding import Change, Level, Lobe, Side, Size
from cxrdraft.reports.requests import Template
from cxrdraft.reports.value import Value
from cxrdraft.service.auth.callers import KeyBeforeBody

router = APIRouter(route_class=KeyBeforeBody)


class Entry(Value):
    """A finding: its name, the other words for it, and the values that each detail can take."""

    words: str
    phrases: Sequence[str]
    details: dict[str, Sequence[str]]


class OwnTemplate(Value):
    """A reader's normal report."""

    template: Template


@router.get("/catalogue")
def catalogue() -> dict[str, Entry]:
    """Every finding that `settled` takes."""
    return {
        name: Entry(
            words=facts.words,
            phrases=[
                *facts.phrases,
                *(p for phrases in facts.kind_phrases.values() for p in phrases),
            ],
            details={
                "side": get_args(Side) if facts.has_side else (),
                "level": get_args(Level) if facts.has_level else (),
                "lobe": get_args(Lobe) if facts.has_level and facts.topic == "lungs" else (),
                "size": get_args(Size) if facts.has_size else (),
                "kind": facts.kinds,
                "change": get_args(Change),
            },
        )
        for name, facts in CATALOGUE.items()
        if identify(name)
    }


@router.post("/template", status_code=204)
def check_template(own: OwnTemplate) -> None:
    """Refuse a template that no draft could be laid out in."""
    read_template(own.template)
