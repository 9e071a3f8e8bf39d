"""Where in the chest a finding is put."""

from collections.abc import Sequence
from typing import NamedTuple

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language.phrases import LISTING, Phrase, after, before
from cxrdraft.reports.finding import Level, Lobe, Side

_BESIDE = ("adjacent", "associated", "underlying", "accompanying")
_BARE = ("upper", "mid", "middle", "lower")


class Location(NamedTuple):
    """As much of a place as the words give."""

    side: Side | None = None
    level: Level | None = None
    lobe: Lobe | None = None


def named_places(phrase: Phrase, of_lobes: bool = False) -> list[Location]:
    """The sides, levels and lobes that a phrase names. In a list `of_lobes`, "upper" is one."""
    sides = {word.side for word in phrase.words if word.side}
    side: Side | None = "bilateral" if len(sides) > 1 else next(iter(sides), None)
    # In "apical segment of the lower lobe", the lobe is the place.
    named = [w for w in phrase.words if w.lobe] or [w for w in phrase.words if w.level]
    places = [
        Location(
            word.side if word.lobe and word.side else side,
            word.level,
            word.lobe or (word.level if of_lobes and word.text in _BARE else None),
        )
        for word in named
    ]
    return list(dict.fromkeys(places)) or ([Location(side)] if side else [])


def find_places(phrases: Sequence[Phrase], index: int) -> list[Location]:
    """The places of what a phrase asserts, with those that its neighbours supply."""
    own = _with_listed(phrases, index)
    lobes = any(word.lobe or "lobectomy" in word.text for word in phrases[own[-1]].words)
    found = [place for at in own for place in named_places(phrases[at], lobes)]
    usual = [word.usual_side for at in own for word in phrases[at].words if word.usual_side]
    if not found and not usual and phrases[index].stance != "denies":
        found = _shared(phrases, index)
    # "Right and left lower lobes" and "left mid and lower zones" each leave a word out.
    sides = list(dict.fromkeys(place.side for place in found if place.side)) or usual[:1]
    heights = list(dict.fromkeys(place[1:] for place in found if place.level))
    if len(sides) > 1 and len(heights) <= 1 and _share_height(found):
        return [Location("bilateral", *(heights[0] if heights else ()))]
    filled, side = [], sides[0] if sides else None
    for place in found:
        side = place.side or side
        if not place.level and len(sides) == 1 and heights:
            continue
        filled.append(place._replace(side=side))
    return list(dict.fromkeys(filled)) or [Location(side)]


def _share_height(found: Sequence[Location]) -> bool:
    """False for "the right upper lobe and the left lung", and for a lobe that one side lacks."""
    one_sided = any(place.lobe in ("middle", "lingula") for place in found)
    return not one_sided and (bool(found[-1].level) or not any(place.level for place in found))


def _with_listed(phrases: Sequence[Phrase], index: int) -> list[int]:
    def only_place(at: int) -> bool:
        phrase = phrases[at]
        graded = any(word.size or word.millimetres for word in phrase.words)
        other = phrase.claims and (phrase.has_verb or any(w.abnormal for w in phrase.words))
        other |= phrase.claims and phrase.words[0].role != "preposition" and at < index
        other |= phrase.stance not in (phrases[index].stance, "doubts") and phrase.claims
        other |= any(w.objection == "device position" or w.text == "one" for w in phrase.words)
        other |= phrase.claims and phrase.joint == "with"
        return bool(named_places(phrase)) and phrase.bare and not (other or graded)

    own = [index]
    for at in before(index):
        if phrases[at + 1].joint in LISTING and _only_counts(phrases[at]):
            continue
        if not only_place(at) or phrases[at + 1].joint not in LISTING:
            break
        # "Opacity in the right upper lobe and left lower lobe, and an effusion" ends a list.
        if (
            at
            and not phrases[at - 1].bare
            and phrases[at].joint != "stop"
            and _ends_place(phrases[at])
        ):
            break
        own.insert(0, at)
    for at in after(phrases, index):
        phrase = phrases[at]
        if phrase.joint == "stop":
            break
        if only_place(at) and not _belongs_to_next(phrases, at):
            own.append(at)
        elif named_places(phrase) or not phrase.bare or phrase.claims:
            break
    return own


def _only_counts(phrase: Phrase) -> bool:
    """As "5th" does in "left 4th, 5th and 6th rib fractures"."""
    return all(word.objection == "number" and not word.millimetres for word in phrase.words)


def _ends_place(phrase: Phrase) -> bool:
    return any(word.lobe or word.role == "preposition" or word.part for word in phrase.words)


def _belongs_to_next(phrases: Sequence[Phrase], at: int) -> bool:
    """As "left" does in "cardiomegaly with left and right effusions"."""
    following = phrases[at + 1 : at + 2]
    leads = any(p.joint == "and" and p.findings and named_places(p) for p in following)
    return leads and phrases[at].joint == "with" and not _ends_place(phrases[at])


def _shared(phrases: Sequence[Phrase], index: int) -> list[Location]:
    in_lungs = any(CATALOGUE[n].topic == "lungs" for n, _ in phrases[index].findings)
    # "Opacity at the left base, likely atelectasis" and "left effusion and atelectasis".
    for at in before(index):
        joint, first = phrases[at + 1].joint, phrases[at + 1].words[0]
        explains = joint in ("link", "or") or first.cue == "doubts" or first.text in _BESIDE
        explains |= joint == "comma" and first.objection == "redaction"
        listed = joint in LISTING and first.findings
        # "Left lower lobe collapse with scarring" puts both in that lobe, and no effusion there.
        in_lobe = (
            joint in (*LISTING, "with") and in_lungs and any(w.lobe for w in phrases[at].words)
        )
        explains |= in_lobe and (joint == "with" or bool(listed))
        if not (explains or listed):
            break
        if found := named_places(phrases[at]):
            found = find_places(phrases, at) if explains else found
            return found if explains else [Location(place.side) for place in found]
    # "Consolidation and atelectasis at the right base".
    for at in after(phrases, index):
        phrase = phrases[at]
        joined = phrase.joint == "or" or (phrase.joint in LISTING and phrase.words[0].findings)
        if not joined or (phrases[index].has_verb and phrases[index].words[0].role != "opener"):
            break
        if named_places(phrase):
            return find_places(phrases, at)
    return []
