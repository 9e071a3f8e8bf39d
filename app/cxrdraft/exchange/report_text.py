"""The text of a report from elsewhere, put together from its rows, items or markup."""

import base64
import re
from collections.abc import Iterable
from email.message import Message
from html.parser import HTMLParser

from cxrdraft.errors import RefusalError

LONGEST_TEXT = 50_000
_SHORT = 120

# What a coded section is called, or HL7's suffix for it → the heading that the labeler knows.
_HEADINGS = {
    "COMPARISON": "previous|prior|comparison|^18834-2$",
    "INDICATION": "indication|history|reason|request|clinical|^18785-6$",
    "TECHNIQUE": "technique|procedure description|dose|^55111-9$",
    "RECOMMENDATION": "recommend|^rec$|^18783-1$",
    "ADDENDUM": "addend|^adt$",
    "IMPRESSION": "impression|conclusion|summary|^imp$|^19005-8$",
    "FINDINGS": "finding|^gdt$|^59776-5$",
}
# Such a name says where a text is, and nothing of the patient.
_PLAIN_NAME = re.compile(
    r"report|text|comment|note|result|observation|narrative|description|diagnos|radiol|imaging"
    r"|x-?ray|\bc?xr\b|\bchest\b(?! (tube|wall|drain))|\bviews?\b",
    re.IGNORECASE,
)
_POINTER = re.compile(
    r"[^.:\n]{0,40}\b(?:(?:see|refer to|view)\b[^.\n]{0,30}"
    r"\b(?:notes?|nte|attach\w*|pdf|below|above|comments?|documents?|report|link|text|narrative)"
    r"|(?:report|results?|pdf|document)\b[^.\n]{0,20}\b(?:attached|enclosed|follows?|available))\b",
    re.IGNORECASE,
)
_SIGNPOST = re.compile(
    r"\W*(?:(?:please|see|refer|view)\W+)+(?:(?:to|the|for|in|full|notes?|nte|attach\w*|pdf|below|above"
    r"|comments?|documents?|report|results?|text|narrative|details|segments?|section)\b\W*)+",
    re.IGNORECASE,
)
_HTML = ("text/html", "application/xhtml", "application/xhtml+xml")
_NORMAL = re.compile(r"\b(?:normal|unremarkable|no acute|clear|negative)\b", re.IGNORECASE)
_SECTION = re.compile(r"\b(?:findings|impression|conclusion)s?\s*:\s*\S", re.IGNORECASE)


def heading_of(*names: str) -> str:
    """The section that any of these names means, or ""."""
    found = (h for h, words in _HEADINGS.items() if any(re.search(words, n.lower()) for n in names))
    return next(found, "")


def named(name: str, value: str) -> str:
    """An item as a sentence, where its name is part of what it says: "Heart: Enlarged."."""
    if not (name and value.strip()) or heading_of(name) or _PLAIN_NAME.search(name):
        return value
    return closed(f"{name.rstrip(': ')}: {value.strip()}")


def closed(words: str) -> str:
    """With a full stop, so that what follows is not read as the same sentence."""
    return words if not words or words.endswith((".", ":", "?", "!")) else f"{words}."


def under_headings(passages: Iterable[tuple[str, str]]) -> str:
    """Texts, each with its section's heading or "", as one report."""
    lines, current = [], ""
    for heading, text in passages:
        # A text of no section must not be taken for more history or advice.
        wanted = heading or ("FINDINGS" if current not in ("", "IMPRESSION", "ADDENDUM") else "")
        if wanted not in ("", current) and text.strip():
            lines.append(f"\n{wanted}:")
            current = wanted
        lines.append(re.sub(r"\r\n?", "\n", text).replace("\0", "").replace("\xa0", " "))
    if len(report := "\n".join(lines).strip()) > LONGEST_TEXT:
        raise RefusalError("too_large", f"The report is over {LONGEST_TEXT:,} characters.")
    return report


def is_signpost(line: str) -> bool:
    """Whether a line says no more than "See notes"."""
    return len(line) < _SHORT and bool(_SIGNPOST.fullmatch(line))


def only_points_elsewhere(text: str) -> bool:
    """Whether a whole report is no more than "Report attached", or has no word at all."""
    points = len(text) < _SHORT and _POINTER.match(text.strip()) and not speaks_of_the_film(text)
    return bool(points) or not any(map(str.isalpha, text))


def speaks_of_the_film(text: str) -> bool:
    """False for what is sent beside a PDF in place of a report: names, numbers and a title."""
    from cxrdraft.language import label_report  # the lexicon takes a while to load

    return bool(_NORMAL.search(text) or _SECTION.search(text) or label_report(text))


def attached_text(content_type: str, encoded: str) -> str:
    """The text of an attachment in Base64; "" if it is a PDF or anything else but text or HTML."""
    header = Message()
    header["Content-Type"] = content_type
    kind, charset = (
        content_type.partition(";")[0].strip().lower(),
        header.get_content_charset("utf-8"),
    )
    if kind not in ("text/plain", *_HTML):
        return ""
    try:
        text = base64.b64decode(encoded).decode(charset)
    except (ValueError, LookupError):
        detail = "An attached report is not Base64 of UTF-8, or of the charset that it names."
        raise RefusalError("unreadable_report", detail) from None
    return from_html(text) if kind in _HTML else text


def from_html(markup: str) -> str:
    """Each block on a line of its own, and each row of a table as "Name: value."."""
    page = _Page()
    try:
        page.feed(markup)
        page.close()
    except AssertionError:  # how the parser objects to a broken declaration
        raise RefusalError("unreadable_report", "The report's HTML is damaged.") from None
    page.end_row()
    return "".join(page.parts)


class _Page(HTMLParser):
    _BLOCKS = re.compile(r"br|p|div|li|dt|dd|h\d|hr|pre|section|table|ul|ol")

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._cells: list[list[str]] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden = tag in ("script", "style", "title")
        if tag in ("td", "th"):
            self._cells.append([])
        self._break(tag)

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        self._break(tag)

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            (self._cells[-1] if self._cells else self.parts).append(data)

    def end_row(self) -> None:
        cells = [text for cell in self._cells if (text := "".join(cell).strip())]
        self._cells = []
        if cells:
            name, *values = cells
            row = f"{name.rstrip(':')}: {', '.join(values)}" if values else name
            self.parts.append(f"\n{closed(row) if values else row}\n")

    def _break(self, tag: str) -> None:
        if tag in ("tr", "table"):
            self.end_row()
        if self._BLOCKS.fullmatch(tag):
            self.handle_data("\n")
