"""Why a sentence cannot be quoted about another patient.

A sentence passes only if the lexicon knows each word, each clinical word went into an assertion,
and the words stand in an order that English allows.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from cxrdraft.clinical.assertions import Remark
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language.claims import Claim
from cxrdraft.language.knowledge import PARTS
from cxrdraft.language.lexicon import Word
from cxrdraft.language.phrases import Phrase, says
from cxrdraft.language.places import named_places

_LONGEST = 40
_OF_REMARK = {"recommendation": "recommendation", "communication": "person"}
_NEEDS_MORE = ("article", "preposition", "opener", "verb", "colon")
# A stray character, a space before a mark, or a capital in mid-sentence, which may be a name.
_MISTYPED = re.compile(r"[^ -~\s]|\s[.,]|[^:\s]\s++[A-Z][a-z]")
_PLURAL = re.compile(r"(?<![is])s$")


def find_objections(
    text: str,
    words: Sequence[Word],
    phrases: Sequence[Phrase],
    claims: Sequence[Claim],
    remarks: Sequence[Remark],
) -> tuple[str, ...]:
    """The reasons, each once."""
    found = [word.objection for word in words if word.objection]
    found += [_OF_REMARK.get(remark, "prior study") for remark in remarks]
    if any(word.cue == "keeps" for word in words):
        found.append("prior study")
    if any(phrase.stance == "ignores" for phrase in phrases):
        found.append("history")
    named = {claim.assertion.finding for claim in claims}
    parts = [PARTS[word.part] for word in words if word.part]
    unjudged = any(not part.judged and not part.holds & named for part in parts)
    if unjudged or not all(CATALOGUE[name].quotable for name in named):
        found.append("not assessed")
    if not claims:
        found.append("no assertion")
    if found:
        return tuple(dict.fromkeys(found))
    checks = {
        "asserts something else": any(_unaccounted(phrases, claims)),
        "dangling reference": _explains_nothing(words),
        "fragment": _is_fragment(text, words),
        "garbled": bool(_MISTYPED.search(text)) or any(_slips(words, phrases, claims)),
    }
    return tuple(reason for reason, applies in checks.items() if applies)


def _unaccounted(phrases: Sequence[Phrase], claims: Sequence[Claim]) -> Iterator[bool]:
    """For each clinical word, whether it says more than the assertions do."""
    described = {claim.subject for claim in claims}
    affirmed = {c.assertion.finding for c in claims if c.assertion.polarity == "affirmed"}
    made = defaultdict(list)
    for claim in claims:
        made[claim.phrase].append(claim)
        assertion = claim.assertion
        # No model says where a finding without sides lies; a clear left lung is a narrower denial.
        if not CATALOGUE[assertion.finding].has_side and (assertion.side or assertion.level):
            yield claim.quality != "clear"
    placed = {place for c in claims for place in (c.assertion.side, c.assertion.level)}
    for index, phrase in enumerate(phrases):
        findings = {claim.assertion.finding for claim in made[index]}
        qualities = {claim.quality for claim in made[index]}
        if not findings and index and named_places(phrase):  # "Granuloma, right lung."
            findings = {claim.assertion.finding for claim in made[index - 1]}
        graded = any(claim.assertion.size for claim in made[index])
        for word in phrase.words:
            only_modifies = word.modifies if phrase.findings else graded and word.size
            if word.quality and not only_modifies:
                yield word.quality not in qualities
            if word.part and (index, word.part) not in described:
                yield not findings or not findings <= PARTS[word.part].holds
            if word.accompanies:
                yield word.accompanies not in affirmed
            elif word.size and not (phrase.claims or word.quality):
                yield not graded
            if word.role == "acute":
                yield phrase.stance != "denies"
            yield word.side in ("left", "right") and placed.isdisjoint((word.side, "bilateral"))
            yield word.level is not None and word.level not in placed


def _explains_nothing(words: Sequence[Word]) -> bool:
    """As in "The picture favors edema", which does not say of what."""
    for word in words:
        if says(word) or word.cue == "denies":
            return False
        explains = word.joint in ("link", "with", "stop") or word.text.startswith("suggest")
        if explains or (word.cue and word is not words[0]):
            return not (word.cue == "doubts" and words[0].role == "opener")
    return False


def _is_fragment(text: str, words: Sequence[Word]) -> bool:
    first, last = words[0], words[-1]
    return (
        not text.lstrip()[0].isupper()
        or bool(first.joint or last.joint)
        or first.role in ("verb", "colon")
        or first.text in ("of", "to", "for", "without", "not", "may", "might", "could")
        or (first.role in ("article", "preposition") and not any(map(_is_verb, words)))
        or last.role in _NEEDS_MORE
        or last.cue == "denies"
        or (len(words) == 1 and not first.findings)
    )


def _is_verb(word: Word) -> bool:
    return word.role == "verb" or word.cue in ("doubted", "denied")


def _slips(
    words: Sequence[Word], phrases: Sequence[Phrase], claims: Sequence[Claim]
) -> Iterator[bool]:
    """For each slip that dictation makes, whether it is there."""
    yield len(words) > _LONGEST
    yield any(phrase.joint == "missing" for phrase in phrases)
    # Two parts with nothing between them: "the heart mediastinum are normal".
    subjects = {claim.subject for claim in claims if claim.subject}
    yield len(subjects) > len({index for index, _ in subjects})
    yield len(words) > 1 and words[-2].role == "article" and words[-1].side == "bilateral"
    for word, following in pairwise(words):
        yield word.text == following.text or (word.role == following.role in _NEEDS_MORE)
        if word.role in ("article", "preposition") or word.joint == "or" or word.text == "no":
            yield bool(following.joint) or following.role == "verb"
        yield (says(word) or word.role == "aspect") and following.role == "article"
        yield following.text == "is" and word.role == "aspect" and word.text.endswith("s")
        yield bool(word.quality) and following.text == "appearance" and following is words[-1]
    for first, second, third in zip(words, words[1:], words[2:], strict=False):
        yield first.role == "verb" and second.role == "seen" and bool(third.part)
    for phrase in phrases:
        yield phrase.joint == "with" and phrase.has_verb and phrase.predicates
        if [word.text for word in phrase.words[:2]] == ["there", "is"]:
            noun = next((w for w in phrase.words if says(w) and not w.modifies), None)
            yield bool(noun and _PLURAL.search(noun.text) and not noun.text.endswith("ous"))
