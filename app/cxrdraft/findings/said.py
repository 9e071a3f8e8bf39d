"""What a reader's sentences say of the findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from cxrdraft.clinical.assertions import Assertion, ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings, conflicts, is_partial, is_reported, ruled_out
from cxrdraft.findings.instances import details_of, differences, instance_of, joined, may_be_same
from cxrdraft.reports.basis import Decision
from cxrdraft.reports.finding import Finding, Instance


@dataclass(frozen=True)
class Said:
    """The reader's own sentences in Findings, and in the impression."""

    body: Sequence[ParsedSentence] = ()
    impression: Sequence[ParsedSentence] = ()

    @cached_property
    def sentences(self) -> tuple[ParsedSentence, ...]:
        """Those of both sections."""
        return (*self.body, *self.impression)

    @cached_property
    def denials(self) -> tuple[Assertion, ...]:
        """What they deny. A reassurance is too general to settle anything."""
        particular = (each for each in self.sentences if "overall" not in each.topics)
        return tuple(a for each in particular for a in each.assertions if a.polarity == "denied")

    @cached_property
    def not_assessed(self) -> frozenset[str]:
        """What they say that this film cannot show, unless they also say that it is absent."""
        if any(each.non_diagnostic for each in self.sentences):
            names = set(CATALOGUE)
        else:
            names = {name for each in self.sentences for name in each.not_assessed}
        return frozenset(names - {claim.finding for claim in self.denials if not is_partial(claim)})

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The findings that they name."""
        named = [claim.finding for each in self.sentences for claim in each.affirmed]
        named += [claim.finding for claim in self.denials if not claim.sweeping]
        named += [
            n for each in self.sentences if not each.non_diagnostic for n in each.not_assessed
        ]
        return tuple(dict.fromkeys(named))

    def instances(self, name: str) -> list[Instance]:
        """Those that Findings reports. A second sentence about one adds to it."""
        return _merged(name, self.body)

    def concluded(self, name: str) -> list[Instance]:
        """Those that the impression reports."""
        return _merged(name, self.impression)

    def lacks_only_change(self, name: str, decision: Decision | None) -> bool:
        """Whether a decision does no more than mark the change of the one that Findings reports."""
        marks = decision is not None and details_of(decision.details).keys() == {"change"}
        typed = self.instances(name)
        return marks and len(typed) == 1 and not typed[0].change

    def denies(self, name: str) -> bool:
        """Whether the finding is denied as a whole."""
        return any(claim.finding == name and not is_partial(claim) for claim in self.denials)

    def resolved(self, name: str) -> bool:
        """Whether it is said to have gone since the prior study."""
        return any(claim.finding == name and claim.change == "resolved" for claim in self.denials)

    def rules_out(self, name: str, instance: Instance) -> bool:
        """Whether a sentence leaves no room for this instance."""
        alone = {
            name: Finding(name=name, probability=1, state="present").with_instances([instance])
        }
        return any(
            name in excluded_by(each, alone)
            for each in self.sentences
            if "overall" not in each.topics and not each.otherwise
            if all(claim.finding != name for claim in each.affirmed)
        )


def excluded_by(parsed: ParsedSentence, findings: Findings) -> list[str]:
    """What cannot be left beside a sentence. This is stricter than what a reader is warned of."""
    only_acute = "overall" in parsed.topics or any(a.acute_only for a in parsed.assertions)
    covered = (findings[name] for name in ruled_out(parsed) if is_reported(findings.get(name)))
    names = [f.name for f in covered if not (only_acute and all(i.old for i in f.instances))]
    return [*names, *conflicts(parsed, findings)]


def _merged(name: str, sentences: Sequence[ParsedSentence]) -> list[Instance]:
    found: list[Instance] = []
    for sentence in sentences:
        # What one sentence lists are several things, however alike.
        earlier = list(range(len(found)))
        for new in _instances(name, sentence):
            at = next((i for i in earlier if _continues(name, found[i], new)), None)
            if at is None:
                found.append(new)
            else:
                found[at] = joined(found[at], new)
                earlier.remove(at)
    return found


def _instances(name: str, sentence: ParsedSentence) -> Iterator[Instance]:
    return iter(dict.fromkeys(instance_of(a) for a in sentence.affirmed if a.finding == name))


def _continues(name: str, held: Instance, new: Instance) -> bool:
    differing = differences(held, new)
    if CATALOGUE[name].multiple:
        return not differing and (held.old == new.old or not (new.side or new.kind))
    # One pleural space holds one effusion: a second size for it is a slip, and is flagged.
    return may_be_same(name, held, new) and differing.isdisjoint(("side", "kind"))
