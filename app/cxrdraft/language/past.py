"""What "previous" makes of the thing that it is said of."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.facts import FindingFacts
from cxrdraft.language.lexicon import Word

PAST = ("previous", "previously", "prior", "past", "former", "earlier", "remote")
_NEAR = 8
_GOES_ON = ("compar", "recurren", "reaccumul", "return", "resid", "similar")
_BETWEEN = ("treated", "drained", "episode", "episodes", "bout", "bouts", "of", "spontaneous")


def put_in_the_past(words: list[Word], index: int) -> None:
    """A previous pneumothorax is history. A previous fracture is still to be seen, and is old.

    Neither holds where the clause says more of it: "The previous effusion has increased."
    """
    at = _noun_of(words, index)
    if at is None or _speaks_of_today(words, *sorted((index, at))):
        return
    facts = [CATALOGUE[name] for name, _ in words[at].findings]
    if not (facts or words[at].abnormal) or words[at].gravity == "worrying":
        return
    if facts and all(map(_passes, facts)):
        for each in range(min(index, at), max(index, at) + 1):
            words[each] = Word(words[each].text, says="patient", objection="history")
    elif all(each.topic == "bones" for each in facts):
        words[index] = replace(words[index], age="past")


def _passes(facts: FindingFacts) -> bool:
    return facts.topic != "bones" and bool(facts.acute or facts.positions or facts.topic == "heart")


def _noun_of(words: Sequence[Word], index: int) -> int | None:
    """In "previous left pneumothorax", "previously treated pneumonia" and "edema in the past"."""
    if index + 1 == len(words) or words[index + 1].joint:
        at = index - (3 if words[index].text == "past" else 1)
        is_adverb = words[index].text == "previously" or (at >= 0 and words[at + 1].text == "in")
        return at if is_adverb and at >= 0 and words[at].findings else None
    if words[index].text == "previously" and words[index + 1].text not in _BETWEEN:
        return None
    following = range(index + 1, min(index + _NEAR, len(words)))
    return next((at for at in following if not _leads_to_noun(words[at])), None)


def _leads_to_noun(word: Word) -> bool:
    is_part = word.part not in (None, "chest") and not word.findings
    return word.modifies or word.text in _BETWEEN or is_part


def _speaks_of_today(words: Sequence[Word], first: int, last: int) -> bool:
    earlier = reversed(words[max(0, first - _NEAR) : first])
    lead = list(takewhile(lambda w: w.joint not in ("stop", "comma") and not w.findings, earlier))
    rest = list(takewhile(lambda word: word.joint != "stop", words[last + 1 : last + 3 * _NEAR]))
    # "Previous pneumothorax, the lungs are clear" goes on about something else.
    end = next((at for at, w in enumerate(rest) if w.joint in ("comma", "with")), len(rest))
    if any(word.findings or word.part for word in rest[end:]):
        rest = rest[:end]
    # "As on prior, small effusion" may lack its comma.
    is_study = bool(lead) and lead[0].text == "on"
    return (
        is_study
        or any(w.text.startswith(_GOES_ON) or w.cue == "keeps" for w in lead)
        or any(word.role == "verb" or word.cue for word in rest)
        or any(word.change or word.says == "today" for word in (*lead, *rest))
    )
