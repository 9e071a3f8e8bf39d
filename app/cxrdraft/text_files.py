"""Text files that users bring. A character set is declared or named, and never guessed."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from cxrdraft.errors import CxrdraftError

# UTF-32's marks come first, since one of them begins with UTF-16's.
_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8-sig": (codecs.BOM_UTF8,),
}


@contextmanager
def decoding(
    file: IO[bytes] | io.BufferedIOBase, name: str, encoding: str | None = None
) -> Iterator[IO[str]]:
    """The text of a file, by its byte-order mark or else `encoding` or else UTF-8.

    Give an `encoding` where the user could have named another, so that the error says how.
    """
    raw = cast(io.RawIOBase, file)
    buffered = raw if isinstance(raw, io.BufferedReader) else io.BufferedReader(raw)
    start = buffered.peek(4)
    declared = next((each for each, marks in _MARKS.items() if start.startswith(marks)), None)
    try:
        text = io.TextIOWrapper(buffered, declared or encoding or "utf-8")
    except LookupError:
        raise CxrdraftError(f'"{encoding}" is not a character set. Try windows-1252.') from None
    try:
        with text:
            yield text
    except UnicodeError:
        raise _unfit(name, declared, encoding) from None


def read_text(path: Path, encoding: str | None = None) -> str:
    """A whole file. One with a NUL, as UTF-16 without its mark has, is no text."""
    with path.open("rb") as file, decoding(file, path.name, encoding) as decoded:
        if "\0" in (text := decoded.read()):
            raise UnicodeError
    return text


def _unfit(name: str, declared: str | None, encoding: str | None) -> CxrdraftError:
    tried = (declared or encoding or "utf-8").removesuffix("-sig").upper()
    or_name = ", or name its character set, as in --encoding windows-1252"
    remedy = or_name if encoding and not declared else ""
    return CxrdraftError(f"{name} is not {tried} text. Save it as UTF-8{remedy}.")
