"""The parts of a sentence that say nothing of this film: advice, a call, an earlier study."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from cxrdraft.clinical.assertions import Remark
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language.lexicon import Word
from cxrdraft.language.phrases import REACH, Phrase, clauses, says

_DEFINITE = ("the", "this", "these", "any", "finding", "findings", "finding of", "findings of")


def without_remarks(phrases: Iterable[Phrase]) -> tuple[list[Phrase], list[Remark]]:
    """The phrases that are about this film, and what each of the other parts is."""
    kept: list[Phrase] = []
    remarks: list[Remark] = []
    for whole in clauses(phrases):
        for clause in _statements(whole):
            found = _first_remark(clause)
            kept += found[0] if found else clause
            remarks += [found[1]] if found else []
    return kept, remarks


def _statements(clause: Sequence[Phrase]) -> Iterator[list[Phrase]]:
    """A remark ends where "and there is" or "and now" begins."""
    held: list[Phrase] = []
    for phrase in clause:
        resumes = phrase.words[0].role == "opener" or any(w.text == "now" for w in phrase.words)
        if resumes and any(other.has_verb for other in held[-REACH:]) and _first_remark(held):
            yield held
            held, phrase = [], replace(phrase, joint="stop")
        held.append(phrase)
    yield held


def _first_remark(clause: Sequence[Phrase]) -> tuple[list[Phrase], Remark] | None:
    """What comes before the clause's first remark, and which remark that is."""
    words = [word for phrase in clause for word in phrase.words]
    shows = any(word.says == "shows" or word.role == "opener" for word in words)
    earlier = any(word.says == "earlier" for word in words) and not any(
        word.says == "today" or word.cue == "keeps" or _compares(word, words) for word in words
    )
    for index, phrase in enumerate(clause):
        for at, word in enumerate(phrase.words):
            if word.says == "call":
                return _before(clause, index, at, is_subject=True), "communication"
            if word.advice and _advises(phrase, at, shows):
                is_subject = word.advice not in ("leads", "acts")
                return _before(clause, index, at, is_subject), "recommendation"
            if word.says == "past" and earlier and not _is_relative(phrase, at):
                return list(clause[:index]), "earlier study"
    return None


def _compares(word: Word, words: Sequence[Word]) -> bool:
    """ "Was unchanged from before" is said of this film, and "was larger yesterday" is not."""
    if word.change in ("worse", "improved"):
        return not any(other.text in ("yesterday", "previously", "ago") for other in words)
    return word.change is not None


def _is_relative(phrase: Phrase, verb: int) -> bool:
    """As in "The nodule that was seen on CT is visible"."""
    return any(w.role == "verb" and w.says != "past" for w in phrase.words[verb + 1 :])


def _advises(phrase: Phrase, at: int, shows: bool) -> bool:
    word, earlier, later = phrase.words[at], phrase.words[:at], phrase.words[at + 1 :]
    if word.advice == "opens":
        led_in = any(w.findings or w.role in ("preposition", "verb") for w in earlier)
        heads = any(w.role == "colon" for w in later) and any(map(_is_disease, later))
        return not (shows or led_in or heads or phrase.joint in ("with", "link"))
    if word.advice == "offers":
        if word.text in ("consider", "suggest"):
            commands = phrase.joint != "link" and not any(w.claims or w.part for w in earlier)
            offered = next((w for w in later if says(w) and not w.modifies), None)
            return commands and not (offered and (_is_disease(offered) or offered.quality))
        subject = next((w for w in earlier if w.claims or w.says), None)
        return subject is not None and not _is_disease(subject)
    return True


def _is_disease(word: Word) -> bool:
    return bool(word.abnormal) or any(CATALOGUE[n].topic != "devices" for n, _ in word.findings)


def _before(clause: Sequence[Phrase], index: int, at: int, is_subject: bool) -> list[Phrase]:
    """Without what is advised or was discussed, if that `is_subject` and not itself reported."""
    phrase = clause[index]
    head = replace(phrase, words=phrase.words[:at])
    if _reports(head, is_subject):
        return [*clause[:index], head]
    while is_subject and at and index and clause[index].joint in ("and", "or", "with"):
        other = clause[index - 1]
        is_reported = any(_is_disease(w) or (w.part and not other.bare) for w in other.words)
        if other.has_verb or (is_reported and other.words[0].text not in _DEFINITE):
            break
        index -= 1
    return list(clause[:index])


def _reports(head: Phrase, is_subject: bool) -> bool:
    """As "Large left pneumothorax" does before "discussed with the ward", and "The drain" not."""
    if not any(w.findings or w.abnormal or (w.part and not head.bare) for w in head.words):
        return False
    particular = any(
        w.side or w.level or w.size or w.millimetres or w.positions for w in head.words
    )
    definite = head.words[0].text in _DEFINITE
    if not is_subject:
        return particular or not definite or head.has_verb
    lead = takewhile(lambda word: not _is_disease(word), head.words)
    plain = all(w.modifies or w.millimetres or w.change or w.role == "article" for w in lead)
    return particular and plain and not definite and any(map(_is_disease, head.words))
