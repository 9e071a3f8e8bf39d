"""Open-i's MeSH codes, such as "Opacity/lung/base/left", read as labels and places."""

import re
from collections.abc import Sequence
from typing import Literal

from cxrdraft.clinical.catalogue import CATALOGUE, FINDINGS
from cxrdraft.corpora.corpus import CodedLocation

# Label → its codes, each a leading term and, after a slash, any qualifier that must follow it.
_CODES: dict[str, tuple[str, ...]] = {
    "normal": ("normal",),
    **{name: CATALOGUE[name].mesh for name in FINDINGS if CATALOGUE[name].mesh},
}
_EXTRA_SIGNAL = {
    "scarring": ("cicatrix", "pulmonary fibrosis", "fibrosis"),
    "calcification": ("calcinosis",),
    "scoliosis": ("scoliosis",),
    "surgical_material": ("surgical instruments", "sutures", "stents"),
    "elevated_diaphragm": ("diaphragm/elevated", "diaphragmatic eventration"),
    "flat_diaphragm": ("diaphragm/flattened",),
    "blunted_angle": ("costophrenic angle",),
    "lung_markings": ("markings", "lung/interstitial"),
    "pleural_thickening": ("thickening/pleura",),
    "hernia": ("hernia, hiatal",),
}
_CODES |= {label: codes for label, codes in _EXTRA_SIGNAL.items() if label not in _CODES}
_SIDES: tuple[Literal["bilateral", "left", "right"], ...] = ("bilateral", "left", "right")
_LEVELS: dict[Literal["upper", "middle", "lower"], str] = {
    "upper": "apex|upper lobe",
    "middle": "hilum|middle lobe|lingula",
    "lower": "base|lower lobe|retrocardiac|costophrenic",
}


def labels_of(codes: Sequence[str]) -> dict[str, bool]:
    """Every label's truth; nothing for a study that was not coded."""
    if not codes or codes[0].lower() == "no indexing":
        return {}
    return {label: any(_means(code, _CODES[label]) for code in codes) for label in _CODES}


def places_of(codes: Sequence[str]) -> tuple[CodedLocation, ...]:
    """The sides and levels that the codes give."""
    places = []
    for code in codes:
        terms = code.lower().split("/")
        sides = [side for side in _SIDES if side in terms]
        levels = [level for level, words in _LEVELS.items() if re.search(words, code.lower())]
        side = "bilateral" if len(sides) > 1 else next(iter(sides), None)
        level = levels[0] if len(levels) == 1 else None
        if side or level:
            places += [
                CodedLocation(label, side, level) for label in _CODES if _means(code, _CODES[label])
            ]
    return tuple(places)


def codes_of(finding: str, codes: Sequence[str]) -> list[str]:
    """Those of a study's codes that mean a finding of the catalogue."""
    return [code for code in codes if _means(code, CATALOGUE[finding].mesh)]


def _means(code: str, patterns: Sequence[str]) -> bool:
    term, _, rest = code.lower().partition("/")
    wanted = (pattern.partition("/") for pattern in patterns)
    return any(term.strip() == leading and qualifier in rest for leading, _, qualifier in wanted)
