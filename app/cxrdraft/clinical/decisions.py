"""What a reader may say of a finding, in the spelling of `settled`."""

from typing import Literal, get_args

from cxrdraft.clinical.catalogue import CATALOGUE, describe
from cxrdraft.errors import RefusalError
from cxrdraft.reports.finding import Change, Level, Side, Size
from cxrdraft.reports.value import Value

_WORDS: dict[str, tuple[str, object]] = {
    **{word: ("state", word) for word in ("present", "absent")},
    **{word: ("side", word) for word in get_args(Side)},
    **{word: ("level", word) for word in get_args(Level)},
    **{word: ("size", word) for word in get_args(Size)},
    **{word: ("change", word) for word in get_args(Change)},
    "mild": ("size", "small"),
    "severe": ("size", "large"),
    "apical": ("level", "upper"),
    "mid": ("level", "middle"),
    "basal": ("level", "lower"),
    "only": ("only", True),
}
DETAILS = ("side", "level", "size", "kind", "change")


class Decision(Value):
    """A reader's word on one finding. With `only`, details that it leaves out are withdrawn."""

    state: Literal["present", "absent", "indeterminate"]
    side: Side | None = None
    level: Level | None = None
    size: Size | None = None
    kind: str | None = None
    change: Change | None = None
    only: bool = False


def parse_settled(text: str) -> dict[str, str]:
    """ "pneumothorax:present:left,edema:absent" as `Options.settled` holds it."""
    pairs = (item.partition(":") for item in text.split(",") if item.strip())
    return {name.strip(): words.strip().lower() for name, _, words in pairs}


def read_decision(name: str, text: str) -> Decision:
    """Words such as "present:left:small", in any order, about a finding of the catalogue."""
    facts, said = CATALOGUE[name], dict[str, object]()
    words = {**{kind: ("kind", kind) for kind in facts.kinds}, **_WORDS}
    for word in filter(None, (" ".join(w.replace("_", " ").split()) for w in text.split(":"))):
        if word not in words:
            raise _invalid(name, f"give only these words: {', '.join(words)}")
        field, value = words[word]
        if said.setdefault(field, value) != value:
            raise _invalid(name, f"give one {field}")
    resolved = said.get("change") == "resolved"
    if "state" not in said and not resolved:
        raise _invalid(name, "say present or absent")
    if resolved or said["state"] == "absent":
        if said.get("change", "resolved") not in ("resolved", "unchanged"):
            raise _invalid(name, f"what is absent cannot be {said['change']}")
        return Decision(state="absent", change="resolved" if resolved else None)
    for detail in ("side", "level", "size"):
        if detail in said and not getattr(facts, f"has_{detail}"):
            raise _invalid(name, f"give no {detail}")
    return Decision.model_validate(said)


def _invalid(name: str, why: str) -> RefusalError:
    return RefusalError("invalid_parameter", f"settled: for {describe(name)}, {why}.")
