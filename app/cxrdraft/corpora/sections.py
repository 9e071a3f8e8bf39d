"""The sections of a report that a corpus keeps."""

from cxrdraft.language import split_sections


def sections_of(report: str) -> dict[str, str]:
    """Findings and impression, where they have text."""
    found = split_sections(report)
    return {name: found[name] for name in ("findings", "impression") if found.get(name)}
