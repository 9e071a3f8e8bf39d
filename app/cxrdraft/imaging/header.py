"""A DICOM file's header, parsed with bounded effort, and where its pixel data lies."""

import io
import logging
import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from pydicom import Dataset, Sequence, uid
from pydicom.dataelem import RawDataElement
from pydicom.filereader import read_dataset, read_sequence
from pydicom.multival import MultiValue
from pydicom.tag import BaseTag, Tag

from cxrdraft.errors import RefusalError
from cxrdraft.imaging import limits
from cxrdraft.imaging.refusals import refusal

# pydicom quotes the values that it objects to, names and ids among them. Neither channel can be
# muted for one thread alone. `pydicom.config.debug()` still shows everything.
logging.getLogger("pydicom").propagate = False
warnings.filterwarnings("ignore", module=r"pydicom\.")

UNDEFINED_LENGTH = 0xFFFFFFFF

_PIXEL_DATA = 0x7FE00010
_CHARACTER_SET = b"\x08\x00\x05\x00"
_LONGEST_TEXT = 1024
_LONGEST_VALUE = limits.MIB  # longer ones, such as overlays and documents, are skipped unread


@dataclass(frozen=True, repr=False)
class Header:
    """`rest` is the file from the value of PixelData on, which claims `pixel_length` bytes."""

    dataset: Dataset
    syntax: str
    little_endian: bool
    rest: memoryview
    pixel_length: int | None
    is_cut: bool


class _Source(io.BytesIO):
    """Charges the parser for each read and each value, and notes when the bytes run out."""

    allowance = 2 * limits.MAX_ELEMENTS  # an element takes a read for its tag and one for its value
    is_cut = False

    def read(self, size: int | None = -1, /) -> bytes:
        chunk = super().read(size)
        self.allowance -= 1 + chunk.count(b"\\")
        if self.allowance < 0:
            raise OverflowError
        self.is_cut = 0 < len(chunk) < (size or 0) or (self.is_cut and not chunk)
        return chunk


def is_dicom(data: bytes) -> bool:
    """Whether it has the DICM prefix or, lacking one, opens with an early tag of group 2 or 8."""
    little = data[:2] in (b"\x02\x00", b"\x08\x00") and data[3:4] == b"\x00"
    return data[128:132] == b"DICM" or data[:4] == b"DICM" or little or data[:3] == b"\x00\x08\x00"


def read_header(data: bytes) -> Header:
    """Everything before the pixel data."""
    try:
        return _parse(data)
    except RefusalError as error:
        if error.code != "corrupt" or _CHARACTER_SET not in data[:4096]:
            raise
    # pydicom gives up on some garbled character sets. Under an unassigned tag it is ignored.
    return _parse(data.replace(_CHARACTER_SET, b"\x08\x00\x04\x00", 1))


def text(dataset: Dataset, keyword: str) -> str:
    """A short value as DICOM spells it; "" where it is missing or unreadable."""
    try:
        element = dataset.get_item(tag := _tag(keyword))
        if element is None or getattr(element, "length", 0) > _LONGEST_TEXT:
            return ""
        if isinstance(value := dataset[tag].value, Sequence):
            return ""
        values = value if isinstance(value, MultiValue | list) else [value]
        return "\\".join(str(one) for one in values if one is not None).strip(" \0")
    except Exception:  # pydicom converts on access, and a bad value can raise anything
        return ""


def raw(dataset: Dataset, keyword: str) -> bytes:
    """A short value as the file holds it. Once `text` has read a value, its bytes are gone."""
    value = getattr(dataset.get_item(_tag(keyword), keep_deferred=True), "value", None)
    return value.rstrip(b" \0") if isinstance(value, bytes) and len(value) <= _LONGEST_TEXT else b""


def numbers(dataset: Dataset, keyword: str) -> list[float]:
    """The values of a numeric element; none if any is not a sane number."""
    try:
        values = [float(one) for one in text(dataset, keyword).split("\\")]
    except ValueError:
        return []
    return values if all(abs(value) < 1e12 for value in values) else []


def number(dataset: Dataset, keyword: str, default: float = 0) -> float:
    """The first value of a numeric element."""
    return next(iter(numbers(dataset, keyword)), default)


def items(dataset: Dataset, keyword: str, most: int = 8) -> list[Dataset]:
    """The first few items of a sequence; none where it is missing or unreadable."""
    try:
        element = dataset.get_item(_tag(keyword))
        value = element.value
        if isinstance(element, RawDataElement):  # parsed here, so that it too has an allowance
            layout = element.is_implicit_VR, element.is_little_endian, element.length
            encoding = dataset.original_character_set or "latin-1"
            value = read_sequence(_Source(element.value or b""), *layout, encoding)
        return list(value[:most]) if isinstance(value, Sequence) else []
    except Exception:  # as in `text`
        return []


@cache
def _tag(keyword: str) -> BaseTag:
    return Tag(keyword)


def _parse(data: bytes) -> Header:
    source = _Source(data)
    source.seek(132 if data[128:132] == b"DICM" else 4 if data[:4] == b"DICM" else 0)
    syntax = text(_read_group(source, 2), "TransferSyntaxUID")
    if syntax == uid.DeflatedExplicitVRLittleEndian:
        data = _inflate(data[source.tell() :])
        source = _Source(data)
    _read_group(source, 0)  # the network command, which some receivers leave in
    start = source.tell()
    little = syntax != uid.ExplicitVRBigEndian and data[start : start + 2] != b"\x00\x08"
    found: list[tuple[int, int]] = []

    def at_pixels(tag: BaseTag, _: str | None, length: int) -> bool:
        if tag == _PIXEL_DATA:
            found.append((source.tell(), length))
        return bool(found)

    dataset = _read(source, little, at_pixels)
    offset, length = found[-1] if found else (len(data), None)
    is_cut = source.is_cut or source.tell() > len(data) or not dataset
    return Header(dataset, syntax, little, memoryview(data)[offset:], length, is_cut)


def _read_group(source: _Source, group: int) -> Dataset:
    start = source.tell()
    is_there = source.read(2) == bytes([group, 0])
    source.seek(start)
    return _read(source, True, lambda tag, *_: tag.group != group) if is_there else Dataset()


def _read(
    source: _Source, little: bool, stop: Callable[[BaseTag, str | None, int], bool]
) -> Dataset:
    """pydicom tells implicit from explicit VR by the first element, whatever the file claims."""
    try:
        return read_dataset(source, False, little, stop_when=stop, defer_size=_LONGEST_VALUE)
    except Exception:  # the parser has no error of its own, and its messages quote the file
        if source.allowance < 0:
            raise limits.too_large("The header", f"{limits.MAX_ELEMENTS:,} elements") from None
        raise refusal("corrupt" if source.read(1) else "truncated") from None


def _inflate(deflated: bytes) -> bytes:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    try:
        data = inflater.decompress(deflated, limits.MAX_FILE_BYTES + 1)
    except zlib.error:
        raise refusal("corrupt") from None
    limits.check_bytes(len(data), "The inflated file")
    return data
