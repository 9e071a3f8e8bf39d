"""What a sentence says of a finding against a prior study."""

from collections.abc import Sequence

from cxrdraft.language.phrases import LISTING, Phrase, after, before
from cxrdraft.reports.finding import Change


def find_change(phrases: Sequence[Phrase], index: int) -> Change | None:
    """The change that a phrase names, or that a neighbour names for it."""
    phrase = phrases[index]
    denied = phrase.stance == "denies"
    if denied and any(word.role == "more" for word in phrase.words):
        return "new"
    found = _named(phrase)
    for at in after(phrases, index):
        other = phrases[at]
        # "Small effusion, unchanged" and "the effusion and the edema have improved".
        shares = other.joint in ("and", "or") and other.has_verb and not phrase.has_verb
        shares &= not any(word.role == "opener" for word in other.words)
        if (
            found
            or other.stance == "ignores"
            or other.joint == "stop"
            or (other.claims and not shares)
        ):
            break
        if other.claims or not other.parts:
            found = _named(other)
    for at in before(index):
        # "No change in the effusion or the edema."
        if found or phrases[at + 1].joint not in LISTING or phrases[at].stance != phrase.stance:
            break
        if denied or any(word.cue == "keeps" for word in phrases[at].words):
            found = _named(phrases[at])
    found = [change for change in found if (change == "resolved") == denied]
    # "Persistent but smaller" is improved, and "now larger" is worse.
    return min(found, key=lambda change: change in ("unchanged", "new"), default=None)


def _named(phrase: Phrase) -> list[Change]:
    # "Increased lung volumes" compares with nothing.
    describes_part = bool(phrase.parts) and not phrase.claims
    return [w.change for w in phrase.words if w.change and not (w.quality and describes_part)]
