"""What of a prior report's sentence can be asked again."""

import re

from cxrdraft.language import read_sentence

_SIZE = (
    r"\d[\d.,]*(?:\s*(?:[mc]m\s*)?(?:x|by|to|-)\s*\d[\d.,]*)*[\s-]*(?:[mc]m|(?:mill|cent)imet\w+)\b"
)
MEASUREMENT = re.compile(
    r",?\s*\b(?:(?:which |that )?(?:now )?measur\w+|of|an?)?\s*(?:about|approximately|up to)?\s*"
    + _SIZE
    + r"(?: in (?:\w+ )?(?:diameter|size|length|dimension))?",
    re.IGNORECASE,
)
_CHANGE = re.compile(
    r",?\s*\b(?:(?:is|are) )?(?:stable|unchanged|new|persistent|again (?:seen|noted)"
    r"|worsening|improving|resolving|enlarging)\b"
    r"(?: (?:since|from)\b[^,.;]*)?",
    re.IGNORECASE,
)
_SUSPICION = r"(?:suspicious|concerning|worrisome|suggestive|consistent|compatible|in keeping)\b"
_DENIAL = re.compile(r"\b(?:no|without)\b", re.IGNORECASE)
_JOINT = re.compile(
    r"(?:[,;]\s|\b(?:and|but|as well as|(?<!consistent )(?<!compatible )(?<!keeping )with)\s)"
    rf"|(?={_SUSPICION}|\b(?:likely|possibly|probably|due to|secondary to)\s)",
    re.IGNORECASE,
)


def timeless(text: str) -> str:
    """Less its measurements, and its words of change."""
    return _capital(" ".join(_CHANGE.sub("", MEASUREMENT.sub("", text)).split()).lstrip(", "))


def uncoded_part(text: str) -> str:
    """Less the findings that have a code, and so a question of their own.

    Of "Cardiomegaly, effusion and a left aspergilloma.", it is "A left aspergilloma."
    """
    if not read_sentence(text).affirmed:
        return text
    hedged = text if _DENIAL.search(text) else re.sub(r"\s(?:or|versus)\s", " possibly ", text)
    kept, denial = [], ""
    for piece in filter(None, (each.strip(" .") for each in _JOINT.split(hedged))):
        # In "no effusion, abscess or mass", the abscess is denied too.
        if read_sentence(piece).uncoded and read_sentence(denial + piece).uncoded:
            kept.append(piece)
        elif _DENIAL.search(piece):
            denial = f"{piece}, "
    if not kept or any(read_sentence(piece).affirmed for piece in kept):
        return text
    words = ", ".join(kept)
    return _capital(f"findings {words}." if re.match(_SUSPICION, words) else f"{words}.")


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
