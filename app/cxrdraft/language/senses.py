"""Words with two senses: a density, and a comparative that may compare places or studies."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language.lexicon import Word

_NEAR = 8

_OF_TWO = ("larger", "bigger", "smaller")
_SHADOWS = ("superimposed", "summation", "overlap", "artifact", "artifactual")
_SOLID = ("calcified", "calcific", "metallic", "metal", "radiopaque", "bone", "bony", "sclerotic")


def compare_places(words: list[Word], index: int) -> None:
    """ "Worse at the bases", "the larger" and "increased opacity" compare with no earlier study."""
    following = [w for w in words[index + 1 : index + 4] if w.role != "article"]
    if index and words[index - 1].text == "the" and words[index].text in _OF_TWO:
        words[index] = Word(words[index].text, objection="dangling reference")
        return
    later = takewhile(lambda word: word.joint != "stop", words[index : index + _NEAR])
    near = [*words[max(0, index - _NEAR) : index], *later]
    if not following or any(w.says in ("earlier", "today") and w.text != "than" for w in near):
        return
    if words[index].text == "increased":
        noun = next((w for w in words[index + 1 : index + 5] if not w.modifies), words[index])
        dense = {name for name, _ in noun.findings} & {"lung_opacity", "interstitial_markings"}
        if dense and not any(
            word.text == "interval" or word.role == "verb"
            for word in words[max(0, index - 1) : index]
        ):
            words[index] = replace(words[index], change=None)
    elif following[0].text == "than" and any(w.side for w in words[index + 2 : index + 5]):
        words[index] = Word(words[index].text, objection="prior study")
    elif following[0].role == "preposition" and any(w.side or w.level for w in following[1:2]):
        words[index] = Word(words[index].text, objection="prior study")
        if following[1].side:
            # "Larger on the left" says that there is one on the right too.
            words[words.index(following[1], index)] = replace(following[1], side="bilateral")


def is_explained_away(words: Sequence[Word], index: int) -> bool:
    """A density is only a sight, which may be a granuloma's, a nipple's or a hernia's."""
    if any(CATALOGUE[name].topic != "lungs" for name, _ in words[index].findings):
        return False
    if any(word.text in _SOLID for word in words[max(0, index - 2) : index]):
        return True
    later = words[index + 1 : index + 3 * _NEAR]
    if any(word.cue == "denies" or word.gravity == "worrying" for word in later):
        return False
    named = {name for word in later for name, _ in word.findings}
    outside = any(w.elsewhere or w.gravity == "harmless" or w.text in _SHADOWS for w in later)
    return (outside or bool(named)) and named <= {"granuloma", "hernia", "fat_pad", "fracture"}


def is_in_lung(words: Sequence[Word], index: int) -> bool:
    """Whether a density, or something of soft tissue, is put in a lung."""
    near = words[max(0, index - 3) : index + _NEAR]
    other = any(word.part not in (None, "lungs", "chest", "soft_tissues") for word in near)
    return not other and any(word.level or word.part == "lungs" for word in near)
