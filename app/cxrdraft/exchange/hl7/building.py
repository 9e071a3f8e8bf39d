"""Building an HL7 v2 message, in which no value can pass for structure."""

from collections.abc import Iterable, Mapping, Sequence

import hl7

from cxrdraft.exchange.text import one_line

# Repetitions of components of subcomponents.
Parts = Sequence[Sequence[Sequence[str]]]
Fields = Mapping[int, str | Parts]

_BLANK = hl7.Message()


def components(*values: str) -> Parts:
    """A field that does not repeat."""
    return [[[value] for value in values]]


def repeated(fields: Iterable[Parts]) -> Parts:
    """Several fields as the repetitions of one."""
    return [repetition for field in fields for repetition in field]


def build(header: Fields, segments: Iterable[tuple[str, Fields]]) -> str:
    """MSH with these fields, and then the other segments."""
    first = _segment("MSH", header)
    first.assign_field("|", 1)
    first.assign_field("^~\\&", 2)
    return str(_BLANK.create_message([first, *(_segment(*segment) for segment in segments)]))


def _segment(name: str, fields: Fields) -> hl7.Segment:
    segment = _BLANK.create_segment([_BLANK.create_field([name])])
    for number, field in fields.items():
        for r, repetition in enumerate(components(field) if isinstance(field, str) else field, 1):
            for c, component in enumerate(repetition, 1):
                for s, value in enumerate(component, 1):
                    if escaped := _escaped(value):
                        segment.assign_field(escaped, number, r, c, s)
    return segment


def _escaped(value: str) -> str:
    """The library would write any character beyond ASCII as hex, and not in its UTF-8 bytes."""
    return "".join(_BLANK.escape(c) if c.isascii() else c for c in one_line(value))
