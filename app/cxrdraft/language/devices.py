"""Where the tip of a tube or a line is said to lie."""

from collections.abc import Sequence

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language.phrases import LISTING, Phrase, after

_INSIDE = ("in", "within", "into", "enters")


def find_position(phrases: Sequence[Phrase], index: int, device: str) -> str | None:
    """The last place that is named for a device. Its first position, "well placed", names none."""
    general = next(iter(CATALOGUE[device].positions), None)
    found = _positions(phrases[index], device)
    for at in after(phrases, index):
        phrase = phrases[at]
        if is_another(phrase):
            break
        if not any(CATALOGUE[name].positions for name, _ in phrase.findings):
            found += _positions(phrase, device)
        elif phrase.joint in LISTING and not (found or phrases[index].has_verb):
            # "The tube and the line are well placed."
            found += [kind for kind in _positions(phrase, device) if kind == general]
        else:
            break
    return max(reversed(found), key=lambda kind: kind != general, default=None)


def is_another(phrase: Phrase) -> bool:
    """Whether it names a further one of what went before: "and a left one", "another"."""
    texts = [word.text for word in phrase.words]
    further = (
        "another" in texts or "one" in texts or texts[:2] in (["a", "second"], ["the", "other"])
    )
    return further and not phrase.findings and any(w.side or w.level for w in phrase.words)


def _positions(phrase: Phrase, device: str) -> list[str]:
    if phrase.stance != "affirms":
        return []
    # A tip "in the aortic arch" lies there, and one "at the level of the aortic arch" does not.
    words = [word for word in phrase.words if word.role != "article"]
    if "airway" in CATALOGUE[device].positions and _lies_over_lung(phrase):
        return ["airway"]
    return [
        kind
        for previous, word in zip([None, *words], words, strict=False)
        for name, kind in word.positions
        if name == device and (not word.part or (previous and previous.text in _INSIDE))
    ]


def _lies_over_lung(phrase: Phrase) -> bool:
    """As in "The feeding tube ends in the right lower lobe"."""
    devices = {CATALOGUE[name].topic for name, _ in phrase.findings} == {"devices"}
    placed = (w.text in (*_INSIDE, "over", "overlies", "projecting over") for w in phrase.words)
    start = next((at for at, is_place in enumerate(placed) if is_place), len(phrase.words))
    place = phrase.words[start:]
    more = any(word.positions or word.quality or word.abnormal or word.findings for word in place)
    return devices and not more and any(w.lobe or w.part in ("lungs", "trachea") for w in place)
