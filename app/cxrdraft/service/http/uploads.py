"""A request body → files and text fields, however the client packed them.

Nothing is spooled to disk, and the content decides where the Content-Type is wrong.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from cxrdraft.imaging.media import is_zip, unpacked
from cxrdraft.service.http.problems import Problem

_FIRST_DELIMITER = re.compile(rb"(?:\r\n)*--([!-~][ -~]{0,199}?) *\r\n(?i:content-|\r\n)")
_MAX_FIELD_BYTES = 1024 * 1024
# Text even with a file name, which requests and httpx give to whatever is passed as `files=`.
_PROSE = (b"indication", b"comparison")


@dataclass(frozen=True)
class Upload:
    """The files of a request in the order sent, and its form's text fields."""

    files: tuple[bytes, ...] = field(repr=False)
    fields: Mapping[str, str] = field(repr=False)

    def require_files(self) -> None:
        """Refuse an upload that has none."""
        if not self.files:
            detail = "No image was sent. Send one as the body, or several as `file` form fields."
            raise Problem(400, "empty", detail)


@dataclass
class _Part:
    headers: list[tuple[bytearray, bytearray]] = field(default_factory=list)
    chunks: list[bytes] = field(default_factory=list)


async def read_upload(request: Request, *, allow_empty: bool = False) -> Upload:
    """Read the body, unless the service is too busy to use it. `limits` bounds its size."""
    state = request.app.state
    state.engine.check_capacity()
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        raise Problem(415, "compressed_body", "Send the body without a Content-Encoding.")
    with state.metrics.stage_seconds.labels("upload").time():
        body = b"".join([chunk async for chunk in request.stream()])
    if boundary := _boundary(request.headers.get("content-type"), body):
        upload = await run_in_threadpool(unpack, body, boundary, state.settings.max_parts)
    else:
        upload = Upload((body,) if body else (), {})
    if any(map(is_zip, upload.files)):
        upload = Upload(tuple(await run_in_threadpool(unpacked, upload.files)), upload.fields)
    if not allow_empty:
        upload.require_files()
    return upload


def unpack(body: bytes, boundary: bytes, max_parts: int) -> Upload:
    """Sort the parts of a multipart/form-data or multipart/related body into files and fields."""
    files, fields = [], {}
    for part in _split(body, boundary, max_parts):
        headers = {bytes(name).lower(): bytes(value) for name, value in part.headers}
        disposition, options = parse_options_header(headers.get(b"content-disposition"))
        name = options.get(b"name", b"file") if disposition == b"form-data" else b"file"
        content = b"".join(part.chunks)
        if not content and options.get(b"filename") == b"":
            continue  # a browser's file input with nothing chosen
        attached = options.get(b"filename") and name not in _PROSE
        # Every image format has a zero byte within its header, and no text has one.
        if name == b"file" or attached or b"\0" in content[:256]:
            files.append(content)
        else:
            fields[name.decode("latin-1")] = _text(content)
    return Upload(tuple(files), fields)


def _boundary(content_type: str | None, body: bytes) -> bytes | None:
    """The boundary that the body really uses, if it is multipart."""
    if opening := _FIRST_DELIMITER.match(body, endpos=1024):
        return opening[1]
    declared = parse_options_header(content_type)[1].get(b"boundary")
    return declared if declared and b"--" + declared in body[:65536] else None


def _split(body: bytes, boundary: bytes, max_parts: int) -> list[_Part]:
    parts: list[_Part] = []
    ended = False

    def begin_part() -> None:
        if len(parts) == max_parts:
            detail = f"The body has more than {max_parts} parts. Send one study at a time."
            raise Problem(413, "too_many_parts", detail)
        parts.append(_Part())

    def end() -> None:
        nonlocal ended
        ended = True

    try:
        MultipartParser(
            boundary,
            {
                "on_part_begin": begin_part,
                "on_header_begin": lambda: parts[-1].headers.append((bytearray(), bytearray())),
                "on_header_field": lambda data, a, b: parts[-1].headers[-1][0].extend(data[a:b]),
                "on_header_value": lambda data, a, b: parts[-1].headers[-1][1].extend(data[a:b]),
                "on_part_data": lambda data, a, b: parts[-1].chunks.append(data[a:b]),
                "on_end": end,
            },
        ).write(body)
    except FormParserError:
        detail = "The multipart body is malformed. Check its boundary, and that lines end in CRLF."
        raise Problem(400, "malformed_multipart", detail) from None
    if not ended:
        detail = "The multipart body ends before its closing boundary. Send all of it."
        raise Problem(400, "malformed_multipart", detail)
    return parts


def _text(content: bytes) -> str:
    if len(content) > _MAX_FIELD_BYTES:
        detail = "A text field is over 1 MiB. If it is an image, name the field `file`."
        raise Problem(413, "too_large", detail)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        detail = "A text field is not UTF-8. If it is an image, name the field `file`."
        raise Problem(400, "malformed_multipart", detail) from None
