"""How a report's format is named in HTTP."""

from cxrdraft import exchange


def content_type(format: str) -> str:
    """The Content-Type of `json` or of one of the hospital's formats."""
    media_type = exchange.MEDIA_TYPES.get(format, "application/json")
    return f"{media_type}; charset=utf-8" if format == "hl7" else media_type
