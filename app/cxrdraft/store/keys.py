"""The forms in which names and numbers are looked up."""

import unicodedata

from cxrdraft.exchange.outside_report import Filed


def searchable(text: str) -> str:
    """Without case, accents or the separators of a name."""
    plain = unicodedata.normalize("NFKD", text).casefold()
    kept = (c for c in plain if c.isprintable() and not unicodedata.combining(c))
    return " ".join("".join(kept).replace("^", " ").replace(",", " ").split())[:200]


def study_number(number: str) -> str:
    """An accession or a UID, whatever case and leading zeros a system gave it."""
    return searchable(number).lstrip("0")


def study_numbers(filed: Filed) -> set[str]:
    """All by which an order or a report may name its study."""
    return set(map(study_number, (filed.study_uid, *filed.accessions))) - {""}
