"""Where in the chest a finding is put."""

from collections.abc import Sequence

from cxrdraft.language.phrases import LISTING, Phrase, after, before
from cxrdraft.reports.finding import Level, Side

Location = tuple[Side | None, Level | None]


def named_places(phrase: Phrase) -> list[Location]:
    """The sides and levels that a phrase names."""
    sides = {word.side for word in phrase.words if word.side}
    levels = dict.fromkeys(word.level for word in phrase.words if word.level)
    side: Side | None = "bilateral" if len(sides) > 1 else next(iter(sides), None)
    return [(side, level) for level in levels] or ([(side, None)] if side else [])


def find_places(phrases: Sequence[Phrase], index: int) -> list[Location]:
    """The places of what a phrase asserts, with those that its neighbours supply."""
    own = _with_listed(phrases, index)
    found = [place for at in own for place in named_places(phrases[at])]
    usual = [word.usual_side for at in own for word in phrases[at].words if word.usual_side]
    if not found and not usual and phrases[index].stance != "denies":
        found = _shared(phrases, index)
    # "Right and left lower lobes" and "left mid and lower levels" each leave a word out.
    sides = list(dict.fromkeys(side for side, _ in found if side)) or usual[:1]
    levels = list(dict.fromkeys(level for _, level in found if level))
    only_side = sides[0] if len(sides) == 1 else None
    only_level = levels[0] if len(levels) == 1 else None
    if len(sides) > 1 and len(levels) <= 1:
        return [("bilateral", only_level)]
    filled = [(side or only_side, level or only_level) for side, level in found]
    return list(dict.fromkeys(filled)) or [(only_side, None)]


def _with_listed(phrases: Sequence[Phrase], index: int) -> list[int]:
    def only_place(at: int) -> bool:
        phrase = phrases[at]
        graded = any(word.size for word in phrase.words)
        return bool(named_places(phrase)) and phrase.bare and not (phrase.claims or graded)

    own = [index]
    for at in before(index):
        if not only_place(at) or phrases[at + 1].joint not in LISTING:
            break
        own.insert(0, at)
    for at in after(phrases, index):
        if not only_place(at) or phrases[at].joint == "stop":
            break
        own.append(at)
    return own


def _shared(phrases: Sequence[Phrase], index: int) -> list[Location]:
    # "Opacity at the left base, likely atelectasis" and "left effusion and atelectasis".
    for at in before(index):
        joint, first = phrases[at + 1].joint, phrases[at + 1].words[0]
        explains = joint in ("link", "or") or first.cue == "doubts"
        if not explains and not (joint in LISTING and first.findings):
            break
        if found := named_places(phrases[at]):
            return found if explains else [(side, None) for side, _ in found]
    # "Consolidation and atelectasis at the right base".
    for at in after(phrases, index):
        phrase = phrases[at]
        if phrase.joint not in LISTING or not phrase.words[0].findings or phrases[index].has_verb:
            break
        if found := named_places(phrase):
            return found
    return []
