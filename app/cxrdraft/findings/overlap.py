"""Whether two sentences are about the same thing, where no finding codes them."""

import re

_SHARE = 0.6
_STEM = 6
_FILLERS = re.compile(
    r"\b(an?|the|of|[io]n|at|to|is|are|was|and|or|with|for|there|not?|seen|noted|present|findings?"
    r"|suspicious|concerning|likely|possible|probable|longer)\b"
)


def repeats(text: str, other: str) -> bool:
    """Whether `text` has most of the words of `other`, and does not name the other side."""
    ours, theirs = _stems(text), _stems(other)
    elsewhere = {"left", "right"} <= ours ^ theirs
    return not elsewhere and len(ours & theirs) >= max(_SHARE * len(theirs), 1)


def _stems(text: str) -> set[str]:
    words = re.findall(r"[^\W\d]+", _FILLERS.sub("", text.lower()))
    return {word.removesuffix("s")[:_STEM] for word in words}
