"""What a sentence says."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from cxrdraft.reports.finding import Change, Level, Lobe, Side, Size, Topic

Remark = Literal["recommendation", "communication", "history", "earlier study", "technique"]


@dataclass(frozen=True)
class Assertion:
    """One claim about one instance of a finding on this film.

    `kind` is the kind that is named ("mass", "calcified") or where a device's tip lies. `change`
    is what is said against a prior study. `old` is for what is called old, healed or chronic.

    A denial with a side, level, size or kind denies only that much. What has resolved or been
    removed is denied, and "no new opacity" is a denial that is `new`. `acute_only` is for "no
    acute fracture", which leaves room for an old one. A denial is `implied` by "the lungs are
    clear" and the like, and `sweeping` if the words cover the finding without being about it, as
    "no acute disease" covers an effusion.
    """

    finding: str
    polarity: Literal["affirmed", "denied"]
    certain: bool = True
    side: Side | None = None
    level: Level | None = None
    lobe: Lobe | None = None
    millimetres: float | None = None
    size: Size | None = None
    kind: str | None = None
    change: Change | None = None
    old: bool = False
    acute_only: bool = False
    implied: bool = False
    sweeping: bool = False


@dataclass(frozen=True)
class ParsedSentence:
    """A sentence as the lexicon reads it. docs/language.md has an example of each field."""

    assertions: tuple[Assertion, ...]
    # The parts of the chest that its assertions speak of.
    topics: tuple[Topic, ...]
    # Why it cannot be quoted about another patient. With none, `assertions` are all that it claims.
    objections: tuple[str, ...] = ()
    # Its words of cause, shape, texture or age, which no model checks.
    embellishments: tuple[str, ...] = ()
    names_side: bool = False
    # Where it puts something that the catalogue lacks. "other" if it does not say where.
    uncoded: tuple[Topic, ...] = ()
    # That something is known by name to be abnormal, and is not merely unknown.
    names_disease: bool = False
    # It reports what cannot wait, as a dissection or a misplaced tube cannot.
    urgent: bool = False
    # All that it reports is old, healed, benign or incidental.
    incidental: bool = False
    # Its denials spare what the rest of the report says: "The lungs are otherwise clear."
    otherwise: bool = False
    # Findings that it does not name, and leaves no room for: a scoliosis, in a normal spine.
    excludes: tuple[str, ...] = ()
    # Findings of which it reports a sign, as a blunted angle is of an effusion.
    suggests: tuple[str, ...] = ()
    # The findings that it says this film cannot show.
    not_assessed: tuple[str, ...] = ()
    non_diagnostic: bool = False
    # What it is, if it says nothing of what this film shows.
    remark: Remark | None = None
    # It gives advice, alone or beside a finding.
    recommends: bool = False

    @property
    def affirmed(self) -> tuple[Assertion, ...]:
        """The instances that it reports, certain or not."""
        return tuple(claim for claim in self.assertions if claim.polarity == "affirmed")

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        # Drafting looks up what it knows of a reading thousands of times a film.
        return hash((self.assertions, self.topics))
