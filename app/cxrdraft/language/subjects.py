"""Which parts of the chest a quality is said of."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile

from cxrdraft.language.knowledge import PARTS
from cxrdraft.language.phrases import LISTING, Phrase, after, before

Subject = tuple[int, str]

# Qualities that are as often said of something else: "a large hernia behind the heart".
_COMMON = ("enlarged", "increased", "prominent", "low", "widened", "borderline", "calcified")
_NEAR = 3


def find_subjects(phrases: Sequence[Phrase], index: int, quality: str) -> list[Subject]:
    """The parts that a phrase's quality is said of, each with the index of its own phrase."""

    def fitting(at: int) -> list[Subject]:
        names = [name for name in phrases[at].parts if quality in PARTS[name].says]
        if quality == "calcified" and "nodes" in names:
            names = [name for name in names if name != "aorta"]
        # In "no bony abnormality of the chest", the chest is only where the bones are.
        return [(at, name) for name in names if name != "chest" or phrases[at].parts == (name,)]

    phrase = phrases[index]
    if quality in _COMMON and _describes_another(phrase, quality):
        return []
    if phrase.claims and not phrase.parts:
        return []
    for at in [index] if phrase.parts else _neighbours(phrases, index):
        if found := fitting(at):
            return sorted(found + [more for near in _listed(phrases, at) for more in fitting(near)])
    of_whole = quality == "not_acute" or (len(phrases) == 1 and quality == "normal")
    # "These contours are normal" is said of something else.
    of_whole &= (
        not any(word.objection == "dangling reference" for word in phrase.words)
        or quality != "normal"
    )
    return [(index, "chest")] if of_whole and not phrase.parts else []


def _describes_another(phrase: Phrase, quality: str) -> bool:
    earlier = takewhile(lambda word: word.quality != quality, phrase.words)
    plain = [word for word in earlier if not (word.modifies or word.cue)]
    if plain and plain[-1].role == "verb" and any(word.part for word in plain):
        return False
    following = list(dropwhile(lambda word: word.quality != quality, phrase.words))
    rest = list(takewhile(lambda word: word.role not in ("verb", "preposition"), following[1:]))
    if following[0].size and any(w.quality == "calcified" or w.abnormal for w in rest):
        return True
    noun = next((word for word in following if not (word.quality or word.modifies)), None)
    return bool(noun and noun.claims and noun.objection != "redaction")


def _neighbours(phrases: Sequence[Phrase], index: int) -> list[int]:
    """Where to look in "the lungs are expanded and clear" and "unfolded and ectatic aorta"."""
    earlier = [at for at in before(index)[:_NEAR] if phrases[at].parts][:1]
    later = [at for at in after(phrases, index)[:_NEAR] if phrases[at].parts][:1]
    later = [at for at in later if not phrases[at].predicates]
    return earlier + later if earlier and phrases[earlier[0]].has_verb else later + earlier


def _listed(phrases: Sequence[Phrase], index: int) -> Iterator[int]:
    """The phrases that only add a part to this one's list: "ribs and spine look normal"."""
    phrase = phrases[index]
    if phrase.predicates or phrase.bare:
        for at in before(index):
            if phrases[at + 1].joint not in LISTING or not phrases[at].bare:
                break
            if phrases[at].has_verb and phrase.has_verb:
                break
            yield at
    if not phrase.predicates or phrase.stance == "denies":
        following: list[int] = []
        for at in after(phrases, index):
            other = phrases[at]
            if other.joint == "and" and other.predicates:
                # In "large heart, lungs and pleura are normal", the lungs belong to what follows.
                following = following[:-1] if phrases[at - 1].joint == "comma" else following
            if other.joint not in LISTING or not other.bare or other.has_verb:
                break
            following.append(at)
        yield from following
