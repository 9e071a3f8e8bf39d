"""What one of a detector's names stands for."""

import re
from dataclasses import dataclass
from functools import lru_cache

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.findings.names import identify
from cxrdraft.language import read_sentence
from cxrdraft.language.lexicon import Word, read_words
from cxrdraft.reports.finding import Side

_NORMAL = {"normal", "no finding", "no findings", "nofinding", "healthy", "negative"}
_OF_THE_SCORE = re.compile(r" (score|probability|prob|confidence|likelihood)$")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


@dataclass(frozen=True)
class Meaning:
    """It is `whole` unless it is one kind, size or part of the finding.

    One that `says_more` holds something worrying that the finding cannot carry, as "Cavitary
    tuberculosis" and "Misplaced NG tube" do.
    """

    finding: str
    kind: str | None = None
    side: Side | None = None
    whole: bool = True
    says_more: bool = False


@lru_cache(1024)
def meaning_of(name: str) -> Meaning | None:
    """None if the catalogue has no one finding for it."""
    return _meaning(words_of(name)) or _meaning(words_of(_HUMP.sub(" ", name)))


def reassures(name: str) -> bool:
    """Such as "No Finding", whose high score is no cause for a question."""
    claims = read_sentence(words_of(name)).assertions
    denies = claims and all(c.polarity == "denied" or c.finding == "no_finding" for c in claims)
    return words_of(name) in _NORMAL or bool(denies)


def words_of(name: str) -> str:
    """The same for every spelling of one name."""
    return " ".join(name.casefold().replace("_", " ").replace("-", " ").split())


def _meaning(name: str) -> Meaning | None:
    if not (known := identify(name := _OF_THE_SCORE.sub("", name))):
        return None
    finding, kind = known
    facts = CATALOGUE[finding]
    if name in (words_of(finding), words_of(facts.words)):
        return Meaning(finding)
    sentence, words = read_sentence(name), read_words(name)
    said = [claim for claim in sentence.assertions if claim.finding == finding]
    sides = {claim.side for claim in said}
    side = sides.pop() if len(sides) == 1 else None
    # "Nodule" is the everyday word for its finding, and "mass" is not.
    plain = kind in (None, finding) or (kind in facts.plain_kinds and kind in facts.words)
    narrowed = side == "bilateral" or any(claim.size or claim.level for claim in said)
    misplaced = facts.topic == "devices" and any(w.positions or not w.known for w in words)
    return Meaning(
        finding,
        None if kind == finding else kind,
        side,
        whole=plain and not (narrowed or any(map(_narrows, words))),
        says_more=sentence.names_disease or (misplaced and kind not in facts.positions),
    )


def _narrows(word: Word) -> bool:
    """As "loculated", "old" or a word that we do not know does."""
    if word.findings or word.part or word.joint:
        return False
    return bool(word.embellishment or word.objection or word.quality == "normal")
