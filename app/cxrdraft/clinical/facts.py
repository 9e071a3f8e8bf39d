"""An entry of the catalogue. docs/contributing.md explains the fields."""

from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict

from cxrdraft.clinical.patterns import Phrases
from cxrdraft.reports.finding import Topic


class FindingFacts(BaseModel):
    """What is known of a finding apart from any film."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    words: str
    topic: Topic
    rank: int
    judged_by: tuple[str, ...]
    kind_of: str | None = None
    conflicts: tuple[str, ...] = ()

    urgent: bool = False
    urgent_kinds: tuple[str, ...] = ()
    acute: bool = False
    never_reassuring: bool = False
    must_not_miss: bool = False
    in_impression: bool = True
    notable_kinds: tuple[str, ...] = ()
    old_kinds: tuple[str, ...] = ()
    lesser_kinds: tuple[str, ...] = ()
    explained_by: tuple[str, ...] = ()
    minor: bool = False
    quotable: bool = True

    has_side: bool = False
    has_level: bool = False
    has_size: bool = True
    often_bilateral: bool = False
    multiple: bool = False

    phrases: Phrases = ()
    kind_phrases: Mapping[str, Phrases] = {}
    plain_kinds: tuple[str, ...] = ()
    rare_kinds: tuple[str, ...] = ()
    positions: Mapping[str, Phrases] = {}
    accompanied_by: Phrases = ()

    lies_in: tuple[str, ...] = ()
    affirmed_by: Phrases = ()
    kind_affirmed_by: Mapping[str, Phrases] = {}
    denied_by: Phrases = ()
    implied_by: Phrases = ()
    ruled_out_by: Phrases = ()
    suggested_by: Phrases = ()

    snomed: tuple[str, str] | None = None
    columns: Phrases = ()
    mesh: Phrases = ()

    @property
    def kinds(self) -> tuple[str, ...]:
        """Every `kind` that an assertion of it can have. For a device, where its tip lies."""
        named = dict.fromkeys([*self.kind_phrases, *self.kind_affirmed_by, *self.positions])
        return tuple(kind for kind in named if kind != self.words)
