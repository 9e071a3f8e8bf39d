"""What the text of a draft says, whoever wrote it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language import (
    Assertion,
    label_report,
    read_sentence,
    split_sections,
    split_sentences,
)


@dataclass(frozen=True)
class Statement:
    """`affirmed` includes `hedged`. `denied` is what the text denies and nowhere affirms.

    A denial counts whether it is implied ("The lungs are clear") or partial ("No large
    effusion"), since a reader takes comfort from both.
    """

    affirmed: frozenset[str]
    hedged: frozenset[str]
    denied: frozenset[str]
    topics: frozenset[str]
    sides: Mapping[str, str]
    wording: str  # the findings section, or else the impression


def read_draft(text: str) -> Statement:
    """Only findings and impression are read: no indication, comparison or notice."""
    sections = split_sections(text)
    parts = [sections[name] for name in ("findings", "impression") if name in sections]
    readings = [read_sentence(part[a:b]) for part in parts for a, b in split_sentences(part)]
    claims = [claim for reading in readings for claim in reading.assertions]
    labels = label_report(text)
    affirmed = frozenset(name for name, label in labels.items() if label != "absent")
    denied = frozenset(family(claim) for claim in claims if claim.polarity == "denied")
    return Statement(
        affirmed=affirmed,
        hedged=frozenset(name for name, label in labels.items() if label == "uncertain"),
        denied=denied - affirmed,
        topics=frozenset(topic for reading in readings for topic in reading.topics),
        sides=merge_sides(
            (family(c), c.side) for c in claims if c.polarity == "affirmed" and c.side
        ),
        wording=parts[0] if parts else "",
    )


def body(text: str) -> dict[str, str]:
    """Findings and impression, each on one line, without the notices."""
    sections = split_sections(text)
    return {n: " ".join(sections[n].split()) for n in ("findings", "impression") if n in sections}


def family(claim: Assertion) -> str:
    """The finding that a claim counts under: a consolidation is a lung opacity."""
    return CATALOGUE[claim.finding].kind_of or claim.finding


def merge_sides(sided: Iterable[tuple[str, str]]) -> dict[str, str]:
    """One side for each finding: left and right make bilateral."""
    sides: dict[str, str] = {}
    for finding, side in sided:
        sides[finding] = side if sides.get(finding, side) == side else "bilateral"
    return sides
