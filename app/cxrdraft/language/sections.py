"""The sections of a report."""

import re
from collections.abc import Iterator

from cxrdraft.clinical.patterns import expand
from cxrdraft.language.knowledge import DATA
from cxrdraft.language.markup import without_markup
from cxrdraft.language.sentences import split_sentences

BODY = ("findings", "impression")
ADDENDUM = "ADDENDUM:"

_SECTION_OF = {
    heading.replace(" ", ""): name
    for name, patterns in DATA["sections"].items()
    for heading in expand(patterns)
}
_NAME = "|".join(
    re.escape(heading).replace(r"\ ", " ?")
    for patterns in DATA["sections"].values()
    for heading in sorted(expand(patterns), key=len, reverse=True)
)
_HEADING = re.compile(
    # Alone on its line or before a dash, or anywhere before a colon.
    rf"^[ \t#*]{{0,20}}({_NAME})[ \t*]{{0,20}}(?:\r?$|[-\u2013\u2014] )"
    rf"|\*{{0,2}}\b({_NAME})(?:\(s\))?[ *]{{0,3}}:\*{{0,2}}"
    # An addendum often bears a number, a date or a name.
    r"|^[ \t#*=-]{0,20}(addendum)\b"
    r"(?:[ #(\[]{1,3}(?:\d|by\b|dated\b|on\b)[^\n]{0,60}?(?::(?!\d)|$))?",
    re.IGNORECASE | re.MULTILINE | re.ASCII,
)
# "Compared with the prior study: ..." is prose.
_PROSE = re.compile(
    r"\b(?:the|this|these|to|with|from|on|in|no|prior|acute|normal|following) $", re.I
)
_FURNITURE = re.compile(
    r"^[ \t]{0,40}[_=*-]{5,}[ \t\r]{0,40}$"
    r"|\b(?:I|we)(?: have|,? the attending [a-z]+,? have)? (?:personally )?(?:reviewed|interpreted)"
    r"\b[^.]{0,300}\.?|\bthis (?:report|study|exam|examination) (?:was|has been|is) "
    r"(?:electronically|anonymi|reviewed|dictated|generated|created|signed)[^.]{0,300}\.?"
    r"|\bend of (?:impression|report)\b[:.]?"
    r"|^[ \t]{0,40}accession\b[^\n:]{0,12}[ #]\S{0,40}\d[ \r]?$",
    re.IGNORECASE | re.MULTILINE,
)
_PARAGRAPH = re.compile(r"\n[ \t\r]*\n")


def split_sections(text: str) -> dict[str, str]:
    """The text of each section that has any. Those under a doubled heading are joined.

    Without a heading of their own, the findings are the text before the first heading and
    whatever follows the first paragraph of the section before the impression.
    """
    plain = _FURNITURE.sub("", without_markup(text.removeprefix("\ufeff")))
    blocks = list(_blocks(plain))
    # The report begins at its banner. A preliminary reading or an addendum may stand above that.
    banner = max(at for at, (name, _) in enumerate(blocks) if name == "preamble")
    above = [block for block in blocks[:banner] if block[0] != "preamble"]
    blocks = (
        blocks[banner:] if any(body for _, body in blocks[banner:]) else blocks[:banner] or blocks
    )
    if all(name != "findings" for name, _ in blocks):
        blocks = _with_findings(blocks)
    blocks += above
    # An addendum closes the impression, and keeps its heading: it overrules what it follows.
    addenda = [f"{ADDENDUM} {body}" for name, body in blocks if name == "addendum" and body]
    blocks = [block for block in blocks if block[0] != "addendum"]
    blocks += [("impression", body) for body in addenda]
    sections: dict[str, dict[str, None]] = {}
    for name, body in blocks:
        if body and name != "signature":
            sections.setdefault(name, {})[body] = None
    return {name: "\n\n".join(bodies) for name, bodies in sections.items()}


def section_of(heading: str) -> str | None:
    """The section that a heading opens."""
    return _SECTION_OF.get(heading.lower().removesuffix("(s)").replace(" ", ""))


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    current, start, reported = "preamble", 0, False
    for match in _HEADING.finditer(text):
        heading = (match[1] or match[2] or match[3]).lower().replace(" ", "")
        name = _SECTION_OF[heading]
        prose = _PROSE.search(text, max(0, match.start() - 12), match.start())
        if prose and (
            name not in (*BODY, "addendum") or (name == "findings" and match[0].islower())
        ):
            continue
        if current in BODY and name == "technique" and heading != name:
            continue
        body = text[start : match.start()].strip()
        yield current, body
        reported |= current in BODY and bool(body)
        # Below the report, an addendum may have findings and an impression of its own.
        current = current if current == "addendum" and reported and name in BODY else name
        start = match.end()
        if current == "notices":
            break
    yield current, text[start:].strip()


def _with_findings(blocks: list[tuple[str, str]]) -> list[tuple[str, str]]:
    names = [name for name, _ in blocks]
    closing = (at for at, name in enumerate(names) if name in ("impression", "addendum"))
    last = next(closing, len(names)) - 1
    name, body = blocks[last]
    if name not in ("indication", "comparison", "technique"):
        return [("findings", blocks[0][1]), *blocks[1:]]
    cut = len(body)
    if paragraph := _PARAGRAPH.search(body):
        cut = paragraph.start()
    elif (name != "indication" or "impression" not in names) and (spans := split_sentences(body)):
        cut = spans[0][1]
    rest = body[cut:].strip()
    first = ("preamble" if rest else "findings", blocks[0][1])
    return [first, *blocks[1:last], (name, body[:cut]), ("findings", rest), *blocks[last + 1 :]]
