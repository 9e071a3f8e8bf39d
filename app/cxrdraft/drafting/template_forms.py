"""Templates as reporting systems keep them: MRRT's HTML, fields in brackets, and pick lists."""

import re
from html.parser import HTMLParser

from cxrdraft.language import read_line

BLANK = "[]"

_HTML = re.compile(r"<(?:!doctype|html|body|section|p|div|br|textarea|select|label)\b[^<>]*>", re.I)
_FIELD = re.compile(r"\[([^\[\]]*)\]|\{([^{}]*)\}|<([^<>]*)>|_{3,}|\*{3}")
_NAMED = re.compile(r"[^\W\d][\w /-]{0,40}:(?=.*\S)|[^\W\d][\w /-]{0,40}:\s*$")
_PROMPT = re.compile(
    r"\s*(?:(?:insert|enter|describe|specify|add|type)\b.*|date|time|name|text|[ x_*.]*)\s*", re.I
)
_BLOCKS = ("p", "div", "br", "li", "tr", "section", "header", "h1", "h2", "h3", "h4")
_UNSEEN = ("head", "script", "style")


def as_text(template: str) -> str:
    """An HTML template as lines of text, with each control as a field. Text stays as it is."""
    if not _HTML.search(template):
        return template
    reader = _Mrrt()
    reader.feed(template)
    reader.close()
    lines = (" ".join(line.split()) for line in "".join(reader.pieces).split("\n"))
    return "\n".join(filter(None, lines))


def with_defaults(text: str, heading: str | None) -> str:
    """Each field and pick list as its default, and as `BLANK` where it has none."""

    def default(field: re.Match[str]) -> str:
        content = field[1] or field[2] or field[3] or ""
        # PowerScribe names a field, and parts its choices with slashes: "[Size:small/large]".
        if named := _NAMED.match(content):
            content = content[named.end() :]
        if named or "*" in content or (content.count("/") and "and/or" not in content):
            content = content if "|" in content else content.replace("/", "|")
        return BLANK if _PROMPT.fullmatch(content) else _picked(content, heading)

    return _picked(_FIELD.sub(default, text), heading)


def _picked(choices: str, heading: str | None) -> str:
    """The starred choice, or else the first that reports nothing."""
    options = [option.strip() for option in choices.split("|")]
    starred = [o for o in options if o.startswith("*") or o.rstrip(".").endswith("*")]
    if len(options) == 1 and not starred:
        return choices

    def is_normal(option: str) -> bool:
        parsed = read_line(option, heading)
        return not (parsed.affirmed or parsed.uncoded)

    chosen = next(iter(starred), None) or next(filter(is_normal, options), "")
    return chosen.replace("*", "").strip() or BLANK


class _Mrrt(HTMLParser):
    """IHE's Management of Radiology Report Templates: sections, labels and form controls."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._unseen = 0
        self._control: list[str] | None = None
        self._options: list[tuple[bool, list[str]]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        self._unseen = 0 if tag == "body" else self._unseen + (tag in _UNSEEN)
        if tag in _BLOCKS:
            self.pieces.append("\n")
        if name := given.get("data-section-name"):
            self.pieces.append(f"{name}:\n")
        if tag in ("textarea", "select"):
            self._control, self._options = [], []
        elif tag == "option":
            self._control = []
            self._options.append(("selected" in given, self._control))
        elif tag == "input" and given.get("type") != "hidden":
            ticked = given.get("type") not in ("radio", "checkbox") or "checked" in given
            self.pieces.append(f" [{given.get('value') or ''}] " if ticked else " ")

    def handle_endtag(self, tag: str) -> None:
        self._unseen -= tag in _UNSEEN and self._unseen > 0
        if tag == "select":
            chosen = [text for selected, text in self._options if selected]
            choices = ("".join(text) for text in chosen or [text for _, text in self._options])
            self.pieces.append(f" [{' | '.join(' '.join(each.split()) for each in choices)}] ")
        elif tag == "textarea":
            self.pieces.append(f" {''.join(self._control or ()).strip() or BLANK} ")
        elif (
            tag in ("header", "label")
            and self.pieces[-1:]
            and self.pieces[-1].strip()[-1:].isalpha()
        ):
            self.pieces[-1] = self.pieces[-1].rstrip() + ": "
        if tag in ("select", "textarea"):
            self._control = None
        if tag in _BLOCKS:
            self.pieces.append("\n")

    def handle_data(self, data: str) -> None:
        if self._control is not None:
            self._control.append(data)
        elif not self._unseen:
            self.pieces.append(data.replace("\n", " "))
