"""What the neighbours of a finding say of it: its length, its age and its kind."""

from collections.abc import Sequence
from dataclasses import replace

from cxrdraft.clinical.assertions import Assertion
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language.phrases import Phrase, after, before
from cxrdraft.language.places import named_places


def named_later(phrases: Sequence[Phrase], index: int, kinds: Sequence[str]) -> str | None:
    """The kind in "pneumothorax with mediastinal shift, in keeping with tension"."""
    near = (phrases[at] for at in (index, *after(phrases, index)))
    said = (word.text for phrase in near if phrase.stance == "affirms" for word in phrase.words)
    return next((text for text in said if text in kinds), None)


def with_size_and_age(phrases: Sequence[Phrase], index: int, assertion: Assertion) -> Assertion:
    """With those that the phrase gives, or a neighbour that names nothing else."""
    facts = CATALOGUE[assertion.finding]
    words = list(phrases[index].words)
    for at in after(phrases, index):
        other = phrases[at]
        is_instance = named_places(other) and any(word.millimetres for word in other.words)
        if other.joint in ("stop", "with") or other.findings or other.parts or is_instance:
            break
        words += other.words
    for at in before(index)[:1]:
        # "Old, healed fracture" and "A 6 mm, round nodule".
        if all(w.modifies or w.age or w.millimetres or w.role for w in phrases[at].words):
            words += phrases[at].words
    lengths = (word.millimetres for word in words if word.millimetres and facts.has_size)
    is_new = any(word.role == "acute" for word in words) or assertion.change == "new"
    aged = any(word.age or word.text in facts.old_kinds for word in words) and not is_new
    aged |= facts.topic == "lungs" and not is_new and _is_put_down_to_scars(phrases, index)
    return replace(
        assertion,
        millimetres=next(lengths, None),
        old=assertion.polarity == "affirmed" and (aged or assertion.kind in facts.old_kinds),
    )


def _is_put_down_to_scars(phrases: Sequence[Phrase], index: int) -> bool:
    """As the opacity is in "linear opacity, in keeping with scarring"."""
    later = [phrases[at] for at in after(phrases, index)]
    causes = [name for phrase in later for name, _ in phrase.findings]
    explains = any(
        phrase.joint in ("link", "comma") or phrase.stance == "doubts" for phrase in later
    )
    is_sight = any(name in ("lung_opacity", "lung_lesion") for name, _ in phrases[index].findings)
    other = any(word.abnormal or word.gravity == "worrying" for p in later for word in p.words)
    scars = bool(causes) and set(causes) <= {"fibrosis", "granuloma"}
    return is_sight and explains and scars and not other
