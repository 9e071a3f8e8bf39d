"""How far each negation or doubt reaches."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language.lexicon import Cue, Word
from cxrdraft.language.phrases import LISTING, Phrase, Stance, after, before, says

_BACKWARD: dict[Cue, Stance] = {"denied": "denies", "doubted": "doubts", "ignored": "ignores"}
_STANCE: dict[Cue, Stance] = {
    "denies": "denies",
    "doubts": "doubts",
    "ignores": "ignores",
    **_BACKWARD,
}
REASSURING = (
    "normal",
    "top_normal",
    "not_enlarged",
    "midline",
    "clear",
    "intact",
    "sharp",
    "expanded",
    "normally_expanded",
)


def with_stances(cut: Iterable[Phrase]) -> list[Phrase]:
    """The phrases of a sentence, each with the stance that its clause takes."""
    phrases = list(cut)
    stance: Stance = "affirms"
    acute = closed = False
    for index, phrase in enumerate(phrases):
        if _begins_clause(phrases, index, closed):
            stance, acute, closed = "affirms", False, False
        back: Stance | None = "denies" if _calls_finding_normal(phrase) else None
        for at, word in enumerate(phrase.words):
            if word.cue == "keeps":
                stance = "affirms"
            elif word.cue and _looks_back(phrases, index, at):
                back = "denies" if back == "denies" else _STANCE[word.cue]
            # "No opacity suspicious for pneumonia" still denies, and "if ..." still supposes.
            elif word.cue and stance != "ignores" and (stance, word.cue) != ("denies", "doubts"):
                stance, acute, closed = _STANCE[word.cue], False, False
            acute |= word.role == "acute"
            closed |= word.role == "seen" and at > 0 and phrase.words[at - 1].role == "verb"
        phrases[index] = replace(phrase, stance=stance, acute=acute)
        if back:
            _reach_back(phrases, index, back)
    _doubt_alternatives(phrases)
    return phrases


def _reassures(phrase: Phrase) -> bool:
    return any(word.quality in REASSURING for word in phrase.words)


def _calls_finding_normal(phrase: Phrase) -> bool:
    """As in "Pneumothorax: negative"."""
    normal = phrase.words[-1].quality == "normal"
    answers = phrase.has_verb or phrase.words[-1].text == "negative"
    return normal and bool(phrase.findings) and answers and not phrase.parts


def _begins_clause(phrases: Sequence[Phrase], index: int, closed: bool) -> bool:
    phrase, first = phrases[index], phrases[index].words[0]
    if phrase.joint in ("stop", "with") or _reassures(phrase):
        return True
    if first.text == "positive for":
        return True
    if phrase.joint == "link" and any(word.hidden for word in phrases[index - 1].words):
        return not first.hidden
    if phrase.joint not in ("comma", "and", "missing"):
        return False
    if closed or first.role == "opener" or (phrase.has_verb and phrase.predicates):
        return True
    if first.cue == "doubts" or any(word.role == "colon" for word in phrase.words):
        return True
    if phrase.findings and not phrase.has_verb and _lists_removed_devices(phrases, index):
        return False
    # "No edema, small effusion" turns; "No edema, large effusion or mass" is one list.
    for at in after(phrases, index):
        if phrases[at].joint == "or":
            return False
        if phrases[at].joint not in ("comma", "missing") or phrases[at].words[0].cue:
            break
    return (
        first.role == "article"
        or (phrase.has_verb and phrases[index - 1].has_verb)
        or any(map(_particular, phrase.words))
    )


def _lists_removed_devices(phrases: Sequence[Phrase], index: int) -> bool:
    """As in "removal of the feeding tube and the right chest tube"."""
    devices = all(CATALOGUE[name].topic == "devices" for name, _ in phrases[index].findings)
    plain = not any(word.change or word.cue or word.positions for word in phrases[index].words)
    opening = (phrases[at].words for at in before(index))
    removed = any(w.cue == "denies" and w.change for words in opening for w in words)
    return devices and plain and removed


def _particular(word: Word) -> bool:
    """Whether a word is said of something seen, and hardly of something denied."""
    dated = word.objection == "prior study" or word.embellishment == "age"
    return dated or word.side is not None or word.size in ("small", "moderate")


def _looks_back(phrases: Sequence[Phrase], index: int, at: int) -> bool:
    words = phrases[index].words
    earlier, later = words[:at], words[at + 1 :]
    if words[at].cue in _BACKWARD:
        return any(says(word) or word.part for word in earlier) or not any(map(says, later))
    answers = index > 0 and phrases[index - 1].words[-1].role in ("colon", "verb")
    if answers and words[at].cue == "denies" and not any(w.findings or w.quality for w in later):
        # "Pneumothorax: no convincing evidence", but not "the effusion is not loculated".
        return not any(word.claims or word.modifies or word.positions for word in later)
    if any(says(w) or w.part or w.modifies or w.positions or w.role == "acute" for w in later):
        return False
    return index + 1 == len(phrases) or phrases[index + 1].joint not in ("link", "or")


def _reach_back(phrases: list[Phrase], index: int, stance: Stance) -> None:
    said = in_list = False
    for at in (index, *before(index)):
        phrase = phrases[at]
        if said and (phrase.has_verb or _reassures(phrase) or _stands_apart(phrase, stance)):
            return
        if phrase.stance != "denies":
            phrases[at] = replace(phrase, stance=stance)
        said |= phrase.claims or bool(phrase.parts)
        in_list |= phrase.joint in ("or", "and") or any(w.role == "colon" for w in phrase.words)
        goes_on = in_list and phrase.joint in LISTING and phrase.words[0].role != "article"
        if phrase.joint == "stop" or (said and not goes_on):
            return


def _stands_apart(phrase: Phrase, stance: Stance) -> bool:
    """The first half of "mild cardiomegaly, effusion or edema is not seen"."""
    return stance == "denies" and any(word.size == "small" for word in phrase.words)


def _doubt_alternatives(phrases: list[Phrase]) -> None:
    """Doubt both sides of "atelectasis or pneumonia"."""
    kept = False
    for index in range(1, len(phrases)):
        first, second = phrases[index - 1 : index + 1]
        # "No change in the edema or the effusion" leaves both present.
        kept = any(word.cue == "keeps" for word in first.words) or (kept and first.joint in LISTING)
        names = [{name for name, _ in phrase.findings} for phrase in (first, second)]
        same = names[0] == names[1]
        if second.joint == "or" and first.claims and second.claims and not (same or kept):
            for at in (index - 1, index):
                # "Atelectasis versus scarring" is the usual name of one sight, not a doubt.
                is_usual = names[at - index + 1] == {"atelectasis"} and {"fibrosis"} in names
                if phrases[at].stance == "affirms" and not is_usual:
                    phrases[at] = replace(phrases[at], stance="doubts")
