"""Things to ask about that the catalogue has no finding for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cxrdraft.reports.finding import Topic
from cxrdraft.reports.report import Caution
from cxrdraft.reports.sentence import Source
from cxrdraft.reports.text import inert


@dataclass(frozen=True)
class Doubt:
    """`sentence` is what a Yes puts in the report. `settled` answers it under the name `id`."""

    id: str
    question: str
    sentence: str
    probability: float = 0.5
    source: Source | None = None
    topic: Topic | None = None


def doubt_of(name: str, probability: float, detector: str) -> Doubt:
    """For a name that a detector reports and the catalogue lacks. It is taken to be in a lung."""
    words = inert(name.replace("_", " ")).strip(".") or "Unnamed finding"
    words = words[0].upper() + words[1:]
    key = "_".join(re.findall(r"\w+", words.lower()))[:40] or "unnamed"
    return Doubt(
        key, f"{words}, reported by {inert(detector)}?", f"{words}.", probability, topic="lungs"
    )


def doubts_of(warnings: Sequence[Caution]) -> list[Doubt]:
    """What the checks of the film leave for a reader to settle."""
    on_the_right = Doubt(
        "dextrocardia", "Dextrocardia, or a mirrored film?", "Dextrocardia.", topic="heart"
    )
    return [on_the_right] * any(warning.code == "mirrored" for warning in warnings)
