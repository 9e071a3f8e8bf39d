"""Words whose neighbours take away their usual meaning."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language.lexicon import Word
from cxrdraft.language.past import PAST, put_in_the_past
from cxrdraft.language.phrases import says
from cxrdraft.language.senses import compare_places, is_explained_away, is_in_lung

_NEAR = 8
_COMPARATIVE = ("worse", "better", "larger", "bigger", "smaller", "increased", "greater")
_DENSITY = ("density", "densities")
_ADJECTIVES = ("pulmonary", "chest")
_OF_NOUN = ("prior study", "history")


def in_context(words: Sequence[Word]) -> list[Word]:
    """The words, without field names, other organs' findings, or denials that miss a finding."""
    read = _with_fields_apart(words)
    for index, word in enumerate(tuple(read)):
        if word.findings and _is_elsewhere(read, index):
            read[index] = Word(word.text, abnormal="other", objection="asserts something else")
        elif word.text.endswith(_DENSITY) and is_explained_away(read, index):
            read[index] = Word(word.text, objection="asserts something else")
        elif word.text.endswith(_DENSITY) and not word.findings and is_in_lung(read, index):
            read[index] = replace(word, findings=(("lung_opacity", None),))
        elif word.text in _ADJECTIVES and any(
            w.objection == "redaction" for w in read[index + 1 : index + 2]
        ):
            # Nobody knows which part "pulmonary XXXX" was.
            read[index] = Word(word.text, objection="redaction")
        elif word.text in _COMPARATIVE:
            compare_places(read, index)
        elif word.text in ("pulled", "withdrawn") and any(
            w.objection == "number" for w in read[index + 1 : index + 2]
        ):
            read[index] = replace(word, cue="keeps", change=None)
    for index, word in enumerate(tuple(read)):
        if word.role == "colon":
            _silence_field_name(read, index)
        elif word.text in PAST:
            put_in_the_past(read, index)
        elif word.cue == "denies" and not word.change:
            _keep_what_did_not_change(read, index)
            _keep_what_is_taken_for_granted(read, index)
    return read


def _with_fields_apart(words: Sequence[Word]) -> list[Word]:
    """With a stop before each further name, as in "Edema: no Effusion: yes"."""
    read: list[Word] = []
    colon, answered = None, 0
    for word in words:
        if word.role == "colon":
            if colon and (word.text == ":" or word.text == colon):
                start = len(read) - 1 - (read[-1].role == "aspect")
                while start - 2 > answered and read[start - 1].joint in ("or", "and"):
                    start -= 2
                if start > answered:
                    read.insert(start, Word(";", joint="stop"))
            colon, answered = word.text, len(read) + 1
        read.append(word)
    return read


def _silence_field_name(words: list[Word], colon: int) -> None:
    """The name in "Pneumothorax: There is no pneumothorax", but not in "Pneumothorax: small"."""
    start = colon
    while start > max(0, colon - _NEAR) and _may_name_field(words[start - 1]):
        start -= 1
    if start and words[start - 1].joint != "stop":
        return
    name, following = words[start:colon], words[colon + 1 : colon + 2 * _NEAR]
    answer = list(takewhile(lambda word: word.joint in (None, "and", "or"), following))
    has_part = any(word.part for word in answer)
    stands_alone = bool(_families(name) & _families(answer)) or (
        words[colon].text == ":"
        and not any(word.side for word in name)
        and (
            all(word.text == "_" for word in answer)
            or any(word.elsewhere for word in answer[:1])
            or bool(_families(answer))
            or (has_part and any(word.quality and not word.size for word in answer))
        )
    )
    several_parts = has_part and sum(bool(word.part) for word in name) > 1
    for at, word in enumerate(name, start):
        if (word.findings and stands_alone) or (word.part and several_parts):
            words[at] = Word(word.text, role="filler", objection="fragment")


def _may_name_field(word: Word) -> bool:
    particular = word.change or (word.modifies and not word.side)
    other = particular or word.cue or word.role in ("colon", "verb")
    return not other and word.joint != "stop"


def _families(words: Iterable[Word]) -> set[str]:
    return {CATALOGUE[name].kind_of or name for word in words for name, _ in word.findings}


def _keep_what_did_not_change(words: list[Word], denial: int) -> None:
    """As in "no evidence of further worsening of the edema" and "has not increased"."""
    for at in range(denial + 1, min(len(words), denial + _NEAR)):
        word, rest = words[at], words[at + 1 : at + 2]
        if word.change not in (None, "new") or word.text in ("change", "changes", "change of"):
            # "No worsening edema" may deny any edema, and "no increase or decrease in" goes on.
            is_noun = word.text.startswith("change") or word.text.endswith((" in", " of"))
            if not is_noun and any(other.claims or other.modifies or other.part for other in rest):
                return
            if any(other.joint == "or" for other in rest):
                continue
            kept = replace(words[denial], cue="keeps", change="unchanged", objection="prior study")
            words[denial : at + 1] = [kept, *[Word("", role="filler")] * (at - denial)]
            return
        if word.claims or word.part or word.cue or word.quality or word.joint not in (None, "or"):
            return


def _keep_what_is_taken_for_granted(words: list[Word], denial: int) -> None:
    """The consolidation in "no cavity within the consolidation": "the" says that there is one."""
    clause = list(takewhile(_in_same_phrase, words[denial + 1 : denial + 2 * _NEAR]))
    for at, word in enumerate(clause):
        if word.text == "the" and any(says(w) and w.objection != "redaction" for w in clause[:at]):
            rest = (w for w in clause[at + 1 :] if not w.modifies and w.objection not in _OF_NOUN)
            if (noun := next(rest, None)) and noun.findings:
                words[denial + 1 + at] = replace(word, cue="keeps")
                return


def _in_same_phrase(word: Word) -> bool:
    return word.joint in (None, "link") and not word.cue


def _is_elsewhere(words: Sequence[Word], index: int) -> bool:
    """As in "thyroid nodule", "effusion in the left shoulder joint" and "fractured wire"."""
    topic = CATALOGUE[words[index].findings[0][0]].topic
    if words[index].text.startswith(("pulmonary", "pleural", "lung", "rib")):
        return False
    name = words[index].findings[0][0]
    if not CATALOGUE[name].quotable and topic != "lungs":
        return False
    homes = {"lungs": ("organ", "bone"), "pleura": ("organ", "bone"), "bones": ("hardware",)}
    if name == "lung_lesion":
        homes["lungs"] = ("organ", "bone", "mediastinum")
    before = words[max(0, index - 1) : index]
    if index > 1 and words[index - 1].role == "verb" and words[index].text.endswith("ed"):
        before = words[index - 2 : index - 1]
    after = [word for word in words[index + 1 : index + _NEAR] if not _is_passed_over(word)]
    if after and after[0].text in ("of", "in", "within"):
        after = after[1:]
    elif topic != "bones":
        after = after[:1] if words[index].text.endswith("ed") else []
    neighbours = [*before, *after[:1]]
    if any(word.part == "soft_tissues" for word in before) and is_in_lung(words, index):
        neighbours = after[:1]
    broken_device = topic == "bones" and "support_devices" in _families(neighbours)
    return broken_device or any(word.elsewhere in homes.get(topic, ()) for word in neighbours)


def _is_passed_over(word: Word) -> bool:
    return word.modifies or word.role in ("article", "verb", "seen") or word.objection == "number"
