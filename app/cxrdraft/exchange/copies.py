"""Telling our own signed report, as a feed brings it back, from the hospital's correction of it."""

import re
from itertools import accumulate

from cxrdraft.exchange.outside_report import letters
from cxrdraft.reports.report import Report
from cxrdraft.reports.text import findings_lines, impression_lines

_BREAK = re.compile(r"[\n.:;!?)]")
_NO_HEADING = re.compile(r"(?<![^\n.:])[^\n.:]+(?![^\n.])")


def is_copy(text: str, own: Report) -> bool:
    """Whether it has every line of ours, however wrapped, and no finding or addendum more."""
    from cxrdraft.language import label_report  # the lexicon takes a while to load

    ours = letters(own.text)
    if not _has_lines(text, own) or ("addend" in letters(text) and "addend" not in ours):
        return False
    added = _NO_HEADING.sub(lambda piece: "" if letters(piece[0]) in ours else piece[0], text)
    stated, known = (
        {name for name, label in label_report(each).items() if label != "absent"}
        for each in (text, own.text)
    )
    return stated <= known and not label_report(added)


def _has_lines(text: str, own: Report) -> bool:
    """Each as a whole: "No mass" does not hold the line "Mass", nor "16 mm" the line "6 mm"."""
    pieces = [letters(piece) for piece in _BREAK.split(text)]
    said, breaks = "".join(pieces), set(accumulate(map(len, pieces), initial=0))
    lines = (*findings_lines(own), *(re.sub(r"^\d+\. ", "", one) for one in impression_lines(own)))
    return all(
        any(said.startswith(line, start) and start + len(line) in breaks for start in breaks)
        for line in map(letters, lines)
    )
