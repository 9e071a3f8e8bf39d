"""The findings list, as a pure function of the first draft, the decisions and the sentences.

A decision outranks the reader's sentences, and those outrank the model, a detector and the prior.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import is_reported, narrower_finding
from cxrdraft.findings.instances import (
    corrected,
    details_of,
    differences,
    located,
    may_be_same,
    says_all,
)
from cxrdraft.findings.merging import with_findings, with_impression
from cxrdraft.findings.said import Said
from cxrdraft.reports.basis import Basis, Decision, Edits, finding_of
from cxrdraft.reports.finding import Finding, Instance, State
from cxrdraft.reports.sentence import Question

_WIDER = {facts.kind_of for facts in CATALOGUE.values()}


@dataclass
class Listing:
    """The list; what of it no sentence of the reader's says, by key; and the open questions."""

    findings: dict[str, Finding] = field(default_factory=dict)
    unsaid: dict[str, Finding] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)


def list_findings(basis: Basis, edits: Edits, said: Said) -> Listing:
    """The same, whatever the order in which the edits were made."""
    drafted = {finding.name: finding for finding in basis.findings}
    added = {*map(finding_of, edits.decisions), *said.names} & CATALOGUE.keys()
    added |= {CATALOGUE[name].kind_of or name for name in added}
    names = [*drafted, *(name for name in CATALOGUE if name in added and name not in drafted)]
    # Most findings are absent, and nobody has spoken of them.
    spoken = {*added, *said.not_assessed, *(claim.finding for claim in said.denials)}
    spoken |= {question.finding for question in basis.questions}
    spoken |= {f.name for f in basis.findings if f.state in ("present", "indeterminate")}
    listing = Listing()
    for name in sorted(names, key=lambda name: CATALOGUE[name].kind_of is None):
        if name in spoken or CATALOGUE[name].kind_of or name in _WIDER:
            _Entry(name, drafted.get(name), basis, edits, said, listing).add()
        else:
            listing.findings[name] = drafted[name]
    listing.findings = {name: listing.findings[name] for name in names if name in listing.findings}
    return listing


@dataclass
class _Entry:
    """One finding. Its kinds are in `listing` already."""

    name: str
    drafted: Finding | None
    basis: Basis
    edits: Edits
    said: Said
    listing: Listing

    def add(self) -> None:
        wider = self.edits.decisions.get(CATALOGUE[self.name].kind_of or "")
        for decision in (self.edits.decisions.get(self.name), wider):
            if decision and decision.state != "present":
                self.listing.findings[self.name] = self._closed(decision.state, decision)
                return
        unsaid = {
            key: left for key, each in self._statements() if (left := self._unsaid(key, each))
        }
        self.listing.unsaid |= {key: self._reported(each, key) for key, each in unsaid.items()}
        questions = list(self._open())
        self.listing.questions += questions
        instances = self._with_sentences([each for group in unsaid.values() for each in group])
        if finding := self._reported(instances) if instances else self._unreported(questions):
            self.listing.findings[self.name] = finding

    @cached_property
    def _decisions(self) -> dict[str, Decision]:
        return {k: d for k, d in self.edits.decisions.items() if finding_of(k) == self.name}

    @cached_property
    def _kinds(self) -> list[Finding]:
        listed = self.listing.findings.values()
        return [f for f in listed if CATALOGUE[f.name].kind_of == self.name and is_reported(f)]

    @cached_property
    def _narrower(self) -> list[Instance]:
        """The instances of its kinds: a pneumonia is an opacity."""
        return [
            Instance(side=i.side, level=i.level, lobe=i.lobe, kind=kind.name, certain=i.certain)
            for kind in self._kinds
            for i in kind.instances
        ]

    @cached_property
    def _typed(self) -> list[Instance]:
        return self.said.instances(self.name)

    def _statements(self) -> Iterator[tuple[str, Sequence[Instance]]]:
        """What the draft stated and what the reader decided, by key."""
        drafted = {q.id: q.instances for q in self.basis.questions if q.finding == self.name}
        held = self.drafted
        listed = [finding.name for finding in self.basis.findings]
        if held and held.state == "present" and narrower_finding(held) not in listed:
            drafted[self.name] = held.instances
            if self.name not in (*self._decisions, *self.edits.dismissed):
                yield self.name, [each for each in held.instances if not self._overruled(each)]
        for key, decision in self._decisions.items():
            if decision.state == "present":
                yield key, self._decided(drafted.get(key, ()), decision)

    def _decided(self, drafted: Sequence[Instance], decision: Decision) -> list[Instance]:
        details = decision.details
        if not drafted and self.said.lacks_only_change(self.name, decision):
            place = self._typed[0].model_dump(include={"side", "level", "lobe", "kind", "certain"})
            return [self._located(details.model_copy(update=place))]
        if decision.only or not drafted:
            return [self._located(details)]
        fitting = [each for each in drafted if may_be_same(self.name, each, details)]
        if details.side == "bilateral" or not fitting:
            return [corrected(drafted[0] if len(drafted) == 1 else Instance(), details)]
        return [corrected(each, details) for each in fitting]

    def _overruled(self, instance: Instance) -> bool:
        """Whether the reader says something else in the place of one that nobody decided."""
        concluded = self.said.concluded(self.name)
        if concluded and not self._typed:
            return not any(
                may_be_same(self.name, instance, each) and "size" not in differences(instance, each)
                for each in concluded
            )
        return self._denied(instance)

    def _denied(self, instance: Instance) -> bool:
        decided = (finding_of(k) for k, d in self.edits.decisions.items() if d.state == "present")
        reported = {*decided, *(a.finding for each in self.said.sentences for a in each.affirmed)}
        return (
            self.name in self.said.not_assessed
            or not reported.isdisjoint(CATALOGUE[self.name].conflicts)
            or self.said.rules_out(self.name, instance)
        )

    def _unsaid(self, key: str, instances: Sequence[Instance]) -> list[Instance]:
        """Less those that the reader has put in words. A bare mention does not."""
        decision, words = self._decisions.get(key), [*self._typed, *self._narrower]

        def says(own: Instance, instance: Instance) -> bool:
            sided = instance.side is None or own.side in (instance.side, "bilateral")
            whole = not decision or (own.certain and says_all(own, decision.details))
            return sided and whole and may_be_same(self.name, own, instance)

        both = {each.side for each in words} >= {"left", "right"}
        words += [Instance(side="bilateral")] * both
        return [each for each in instances if not any(says(own, each) for own in words)]

    def _open(self) -> Iterator[Question]:
        """A sentence answers the model's doubt, and the one question of the prior's it fits."""
        answers = self._typed or self.said.concluded(self.name)
        from_prior = bool(self.drafted and self.drafted.prior == "present")
        spare = [*answers, *self._narrower * (CATALOGUE[self.name].topic != "devices")]
        for question in (q for q in self.basis.questions if q.finding == self.name):
            if question.id in (*self._decisions, *self.edits.dismissed):
                continue
            fitting = [
                each
                for each in spare
                if any(may_be_same(self.name, each, asked) for asked in question.instances)
            ]
            if fitting and fitting[0].side != "bilateral":
                spare.remove(fitting[0])
            if fitting or ((answers or self._narrower) and not from_prior):
                continue
            if not (self._answered_no() or all(map(self._denied, question.instances))):
                yield question

    def _answered_no(self) -> bool:
        """ "No consolidation" answers the question of an opacity, and so does "otherwise clear"."""
        kinds = (claim.finding for claim in self.said.denials if not claim.change)
        narrower = (kind for kind in kinds if CATALOGUE[kind].kind_of == self.name)
        by_kind = CATALOGUE[self.name].topic != "devices" and any(map(self.said.denies, narrower))
        return by_kind or self.said.denies(self.name)

    def _with_sentences(self, ours: Sequence[Instance]) -> list[Instance]:
        decided = [d.details for d in self._decisions.values() if d.state == "present"]
        found = with_findings(self.name, ours, map(self._located, self._typed), decided)
        return with_impression(self.name, found, map(self._located, self.said.concluded(self.name)))

    def _located(self, instance: Instance) -> Instance:
        """The model's place says where its evidence lies, which need not be what the reader saw."""
        held = self.drafted
        drafted = [*(each.region for each in held.instances), held.region] if held else []
        return located(instance, [instance.region, *drafted])

    def _reported(self, instances: Sequence[Instance], key: str | None = None) -> Finding:
        held = self.drafted
        spoken = self._decisions or self._typed or self.said.concluded(self.name)
        by_reader = key in self._decisions if key else bool(spoken)
        if held and not by_reader and tuple(instances) == held.instances:
            return held
        state: State = "present" if any(each.certain for each in instances) else "indeterminate"
        finding = (self._settled(state) if by_reader or not held else held).with_instances(
            instances
        )
        region = next((each.region for each in instances if each.region), None)
        lost = {} if region else {"patch_map": None}
        # A right line and a left one are not one bilateral line.
        apart = len(instances) > 1 and CATALOGUE[self.name].topic == "devices"
        sides = {"side": None} if apart and finding.side == "bilateral" else {}
        return finding.model_copy(update={"region": region, **lost, **sides})

    def _unreported(self, questions: Sequence[Question]) -> Finding | None:
        held, name = self.drafted, self.name
        if self._narrower:
            # It is listed for the sake of its kinds, which its own `kind` shows.
            first = min(self._kinds, key=lambda kind: kind.state != "present")
            own = [each if CATALOGUE[name].has_side else Instance() for each in self._narrower]
            finding = self._settled(first.state).with_instances(own)
            who = first.model_dump(include={"decided_by", "settled"})
            return finding.model_copy(update={"kind": first.name, **who})
        waiting = (CATALOGUE[question.finding].kind_of for question in self.listing.questions)
        if held and held.state == "indeterminate" and (questions or name in waiting):
            return held
        if held and questions:
            opened = held.with_instances(each for q in questions for each in q.instances)
            return opened.model_copy(update={"state": "indeterminate"})
        if name in self.said.not_assessed:
            return self._closed("not_assessed")
        decision = next(iter(self._decisions.values()), None)
        was_there = held and held.state in ("present", "indeterminate")
        denied = self.said.denies(name) and not (held and held.state == "absent")
        if decision or was_there or denied or self.said.resolved(name):
            return self._closed(decision.state if decision else "absent", decision)
        return held

    def _closed(self, state: State, decision: Decision | None = None) -> Finding:
        gone = self.said.resolved(self.name) or (decision and details_of(decision.details))
        change = "resolved" if gone and state == "absent" else None
        return self._settled(state).with_instances(()).model_copy(update={"change": change})

    def _settled(self, state: State) -> Finding:
        chance = {"absent": 0, "not_assessed": 0.5}.get(state, 1)
        held = self.drafted or Finding(name=self.name, probability=chance, state=state)
        said = {"state": state, "decided_by": "reader", "settled": True, "routine": False}
        return held.model_copy(update=said)
