"""HL7 v2 messages as python-hl7 parses them, decoded by the character set that they declare."""

import codecs
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass

import hl7

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.outside_report import unreadable

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:MSH|FHS|BHS)[^\w\s]{5}")
_HEADER = re.compile(rb"(?:^|(?<=[\s\x1c])|(?<=\xef\xbb\xbf))(?=MSH[^\w\s]{5})")
_MOST_SEPARATORS = 200_000  # the parser makes an object of each field
# HL7's table 0211, where Python spells a name otherwise. Windows' set is what "8859/1" is sent in.
_CHARACTER_SETS = {
    "UNICODE": "utf-8",
    "UNICODE UTF-8": "utf-8",
    "ISO_IR 192": "utf-8",
    "8859/1": "cp1252",
    "ISO IR100": "cp1252",
    "GB 18030-2000": "gb18030",
    "KS X 1001": "euc_kr",
    "BIG-5": "big5",
    "ISO IR87": "iso2022_jp",
}
_COMMON_SEGMENTS = "PID|PV1|ORC|OBR|OBX|NTE|TQ1|MRG|MSA|ERR|ZDS|IPC|BTS|FTS"
_UNDECODED = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") for byte in range(128, 256)}


@dataclass(frozen=True, repr=False)
class Segment:
    """Fields are numbered as in the standard. Whatever is missing is ""."""

    parsed: hl7.Segment
    encoding: str = "utf-8"

    @property
    def name(self) -> str:
        """Such as OBX."""
        return str(self.parsed[0])

    def parts(self, number: int) -> list[list[list[str]]]:
        """A field as repetitions of components of subcomponents."""
        return [
            [[self._unescaped(part) for part in _children(one)] for one in _children(repetition)]
            for repetition in self._field(number)
        ]

    def each(self, number: int, component: int = 1, subcomponent: int = 1) -> list[str]:
        """One value from each repetition of a field."""
        values = (
            "".join(
                part
                for one in parts[component - 1 : component]
                for part in one[subcomponent - 1 : subcomponent]
            )
            for parts in self.parts(number)
        )
        return ["" if value == '""' else value.strip() for value in values]

    def get(self, number: int, component: int = 1, subcomponent: int = 1) -> str:
        """One value from the first repetition."""
        return next(iter(self.each(number, component, subcomponent)), "")

    def text(self, number: int) -> str:
        """A field of prose, a line for each repetition. A separator that was not escaped stays."""
        lines = (self._unescaped(str(repetition)) for repetition in self._field(number))
        return "\n".join(line for line in lines if line != '""')

    def _field(self, number: int) -> list[object]:
        return list(self.parsed[number]) if number < len(self.parsed) else []

    def _unescaped(self, text: str) -> str:
        """The library is given one escape at a time: it drops and logs what it cannot read."""

        def meaning(found: re.Match[str]) -> str:
            if found["hex"]:
                data = bytes.fromhex(re.sub("[^0-9A-Fa-f]", "", found["hex"]))
                # Senders write a no-break space as A0, whatever their character set.
                return data.decode(self.encoding, "surrogateescape").translate(_UNDECODED)
            known = f"{mark}{found['letter'] or found['layout']}{mark}"
            return str(hl7.util.unescape(self.parsed, known, {"H": "", "N": ""}))

        mark = self.parsed.esc
        e = re.escape(mark)
        escapes = (
            rf"(?P<hex>(?:{e}X(?:[0-9A-Fa-f]{{2}})+{e})+)|{e}(?P<letter>[FSRETHN]){e}"
            rf"|{e}(?P<layout>\.(?:br|sp|fi|nf|in|ti|sk|ce)) ?[+-]?\d*{e}"
        )
        return re.sub(r"\r\n?", "\n", re.sub(escapes, meaning, text))


MISSING = Segment(hl7.Segment(sequence=[""]))


@dataclass(frozen=True, repr=False)
class Message:
    """Its first segment is MSH."""

    segments: tuple[Segment, ...]

    @property
    def kind(self) -> tuple[str, str]:
        """Its type and its event, such as ORU and R01."""
        header = self.segments[0]
        return header.get(9).upper(), (header.get(9, 2) or self.first("EVN").get(1)).upper()

    @property
    def control_id(self) -> str:
        """What its ACK must repeat."""
        return self.segments[0].get(10)

    @property
    def digest(self) -> str:
        """The same for a repeat, though an engine may stamp that with a new time."""
        header, *rest = self.segments
        content = [
            *(header.text(number) for number in (3, 4, 9, 10)),
            *(str(s.parsed) for s in rest),
        ]
        return hashlib.sha256(repr(content).encode()).hexdigest()

    def first(self, name: str) -> Segment:
        """The first segment of this name, or else one that is empty."""
        return next((segment for segment in self.segments if segment.name == name), MISSING)


def is_hl7(data: bytes) -> bool:
    """Whether it opens as a message or a batch does."""
    return bool(_OPENING.match(data))


def read_messages(data: bytes, encoding: str = "utf-8") -> Iterator[Message]:
    """The messages of a block, a file or a batch. `encoding` is for those that declare none."""
    _, *messages = _HEADER.split(data)
    if not messages:
        raise unreadable("This is no HL7 message: it has no MSH segment.")
    for message in messages:
        own = _character_set(read_header(message).segments[0], encoding)
        try:
            text = message.decode(own)
        except UnicodeDecodeError as error:
            raise RefusalError(
                "wrong_encoding",
                f"Byte {error.start + 1} of the HL7 message is not {own}. Name its character set "
                "in MSH-18, or in CXRDRAFT_HL7_ENCODING (such as windows-1252).",
            ) from None
        yield parse(text, own)


def read_header(data: bytes) -> Message:
    """The first MSH alone, byte for byte, as it can be read before its character set is known."""
    found = _HEADER.search(data)
    line = re.split(rb"[\r\n\x1c]", data[found.start() :][:4096])[0] if found else b"MSH|^~\\&|"
    return parse(line.decode("latin-1"), "latin-1")


def parse(text: str, encoding: str = "utf-8") -> Message:
    """One message. A line break ends a segment only where another follows, and is else text."""
    marks = text[3:8]
    if len(set(marks)) < 5:
        raise unreadable("MSH-1 and MSH-2 must hold five different separators.")
    if sum(map(text.count, marks)) > _MOST_SEPARATORS:
        raise RefusalError("too_large", f"The message has over {_MOST_SEPARATORS:,} fields.")
    field = re.escape(marks[0])
    segments: list[list[str]] = []
    pieces = re.split(r"([\r\n\x0b\x1c]+)", text.rstrip("\r\n\x0b\x1c\x1a\0 \t"))
    endings = pieces[1::2]
    for ending, line in zip(["", *endings], pieces[::2], strict=True):
        # Among segments that end in CR, "PTX|" after a line feed is the end of a text.
        names = (
            _COMMON_SEGMENTS if "\r" in endings[:1] and "\r" not in ending else "[A-Z][A-Z0-9]{2}"
        )
        if not ending or re.match(rf"[ \t]*(?:(?:{names}){field}|(?:{_COMMON_SEGMENTS})$)", line):
            segments.append([line.lstrip()])
        else:
            segments[-1] += ["\n" * max(ending.count("\n"), ending.count("\r")), line]
    try:
        parsed = hl7.parse("\r".join(map("".join, segments)) + marks[0])
    except (hl7.ParseException, AssertionError, IndexError):
        raise unreadable("The HL7 message's MSH segment is damaged.") from None
    return Message(tuple(Segment(segment, encoding) for segment in parsed))


def codec_of(name: str) -> str | None:
    """Python's name for a character set, if it knows that and HL7's separators are ASCII in it."""
    spelt = _CHARACTER_SETS.get(name.upper()) or re.sub("^8859/", "iso8859-", name)
    try:
        return codecs.lookup(spelt).name if b"MSH|^~\\&".decode(spelt) == "MSH|^~\\&" else None
    except (LookupError, ValueError):
        return None


def _character_set(header: Segment, default: str) -> str:
    declared = next(filter(None, reversed(header.each(18))), "ASCII")
    if declared.upper() in ("ASCII", "ISO IR6"):
        return default
    if codec := codec_of(declared):
        return codec
    detail = f"MSH-18 names the character set {declared[:20]!a}, which is not read."
    raise RefusalError("wrong_encoding", detail)


def _children(node: object) -> list[str]:
    """The parser leaves a plain string where nothing lies below it."""
    return list(node) if isinstance(node, list) else [str(node)]
