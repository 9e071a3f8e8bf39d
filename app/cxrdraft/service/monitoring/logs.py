"""JSON logs, one object a line, that hold no patient data."""

import logging
import sys
import traceback
from contextvars import ContextVar
from typing import Any

from pythonjsonlogger.json import JsonFormatter

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

# Other libraries quote what they were given: pydicom a tag's value, httpx a URL with a study UID.
_TRUSTED = ("cxrdraft", "uvicorn")


class Formatter(JsonFormatter):
    """Adds the request's id, and leaves out all text that may quote a request."""

    def __init__(self) -> None:
        super().__init__(
            ["levelname", "name", "message"],
            rename_fields={"levelname": "level", "name": "logger"},
            timestamp="time",
        )

    def formatException(self, ei: Any) -> str:
        """Where an exception and its causes were raised, without their messages."""
        lines = []
        error: traceback.TracebackException | None = traceback.TracebackException(*ei)
        cause: BaseException | None = ei[1]
        while error and cause:
            lines += [*error.stack.format(), f"{type(cause).__qualname__}\n"]
            error = error.__cause__ or error.__context__
            cause = cause.__cause__ or cause.__context__
        return "".join(lines)

    def process_log_record(self, log_data: dict[str, Any]) -> dict[str, Any]:
        log_data.pop("color_message", None)
        if log_data["logger"].partition(".")[0] not in _TRUSTED:
            kept = ("time", "level", "logger", "exc_info")
            log_data = {name: log_data[name] for name in kept if name in log_data}
            log_data["message"] = "withheld: it may quote patient data"
        if current := request_id.get():
            log_data["request_id"] = current
        return log_data


def log_as_json(level: str) -> None:
    """Send this process's logs and warnings to standard error as JSON."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(Formatter())
    handler.addFilter(
        lambda record: record.levelno >= logging.ERROR or record.name.partition(".")[0] in _TRUSTED
    )
    logging.basicConfig(handlers=[handler], level=logging.ERROR, force=True)
    logging.captureWarnings(True)
    for name in _TRUSTED:
        logging.getLogger(name).setLevel(level.upper())
