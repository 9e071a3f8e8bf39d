"""What a reader may say of a finding, in the spelling of `settled`."""

import re
from typing import get_args

from cxrdraft.clinical.catalogue import CATALOGUE, describe
from cxrdraft.errors import RefusalError
from cxrdraft.reports.basis import Decision
from cxrdraft.reports.finding import Change, Instance, Level, Side, Size

_MEASURE = re.compile(r"(\d{1,3}(?:\.\d+)?) ?(mm|cm)")
_WORDS: dict[str, tuple[str, object]] = {
    **{word: ("state", word) for word in ("present", "absent")},
    "not assessed": ("state", "not_assessed"),
    **{word: ("side", word) for word in get_args(Side)},
    **{word: ("level", word) for word in get_args(Level)},
    **{f"{word} lobe": ("lobe", word) for word in get_args(Level)},
    **{word: ("size", word) for word in get_args(Size)},
    **{word: ("change", word) for word in get_args(Change)},
    "lingula": ("lobe", "lingula"),
    "mild": ("size", "small"),
    "severe": ("size", "large"),
    "apical": ("level", "upper"),
    "mid": ("level", "middle"),
    "basal": ("level", "lower"),
    "removed": ("change", "resolved"),
    "only": ("only", True),
}
# Each of these lobes is on one side alone.
_SIDE_OF_LOBE = {"middle": "right", "lingula": "left"}


def parse_settled(text: str) -> dict[str, str]:
    """ "pneumothorax:present:left,edema:absent" as `Options.settled` holds it."""
    pairs = (item.partition(":") for item in text.split(",") if item.strip())
    return {name.strip(): words.strip().lower() for name, _, words in pairs}


def read_decision(name: str, text: str) -> Decision:
    """Words such as "present:left:small", in any order. What the catalogue lacks takes a state."""
    said = _said(name, text)
    state, resolved = said.pop("state", None), said.get("change") == "resolved"
    if state is None and not resolved:
        raise _invalid(name, "say present, absent or not_assessed")
    if state == "not_assessed":
        return Decision(state="not_assessed")
    if resolved or state == "absent":
        if said.get("change", "resolved") not in ("resolved", "unchanged"):
            raise _invalid(name, f"what is absent cannot be {said['change']}")
        return Decision(state="absent", details=Instance(change="resolved" if resolved else None))
    only = bool(said.pop("only", False))
    for detail in said:
        if not _takes(name, detail):
            raise _invalid(name, f"give no {detail}")
    if (side := _SIDE_OF_LOBE.get(str(said.get("lobe")))) and said.setdefault("side", side) != side:
        raise _invalid(name, f"that lobe is on the {side}")
    if lobe := said.get("lobe"):
        said.setdefault("level", "middle" if lobe == "lingula" else lobe)
    return Decision(state="present", details=Instance.model_validate(said), only=only)


def _said(name: str, text: str) -> dict[str, object]:
    kinds = CATALOGUE[name].kinds if name in CATALOGUE else ()
    words = {**{kind: ("kind", kind) for kind in kinds}, **_WORDS}
    said: dict[str, object] = {}
    for word in filter(None, (" ".join(w.replace("_", " ").split()) for w in text.split(":"))):
        if measure := _MEASURE.fullmatch(word):
            words[word] = "millimetres", round(float(measure[1]) * (1, 10)["c" in measure[2]], 1)
        if word not in words:
            raise _invalid(name, f"give only these words: {', '.join(words)}, or a size as 12mm")
        field, value = words[word]
        if said.setdefault(field, value) != value:
            raise _invalid(name, f"give one {field}")
    return said


def _takes(name: str, detail: str) -> bool:
    if not (facts := CATALOGUE.get(name)):
        return False
    return {
        "side": facts.has_side,
        "level": facts.has_level,
        "lobe": facts.has_level and facts.topic == "lungs",
        "size": facts.has_size,
        "millimetres": facts.has_size,
    }.get(detail, True)


def _invalid(name: str, why: str) -> RefusalError:
    return RefusalError("invalid_parameter", f"settled: for {describe(name)}, {why}.")
