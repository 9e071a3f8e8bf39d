"""Mending the lines of Findings until they say what the findings list holds.

A first draft mends the normal template, and a later version mends the one before it. So a line
that is still true keeps its words and its place.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from cxrdraft.clinical.assertions import Topic
from cxrdraft.clinical.catalogue import CATALOGUE, TOPIC_ORDER
from cxrdraft.clinical.conflicts import Findings, conflicts, ruled_out
from cxrdraft.drafting.gate import objection
from cxrdraft.drafting.sentences import family, parse, says_resolved
from cxrdraft.drafting.wording import Wording
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.sentence import Question, Sentence
from cxrdraft.reports.text import Item, heading_of

_DENIED_IN_A_NORMAL_REPORT = ("acute", "guarded")


def stands(sentence: Sentence, findings: Findings, changed: Collection[str]) -> bool:
    """Whether a sentence may stay, now that these findings have changed."""
    parsed = parse(sentence)
    about = {*sentence.affirms, *sentence.denies, *ruled_out(parsed)}
    about |= {judge for name in sentence.denies for judge in _judges(name)}
    touched = about.intersection(changed)
    if not touched:
        return True
    if sentence.source is None:
        # The reader's words go only if nothing in them would be lost.
        others = {name for name in sentence.affirms if touched.isdisjoint(family(name))}
        if conflicts(parsed, findings):
            return bool(others - set(family(*touched)))
        return bool(others or parsed.objections or not sentence.affirms)
    resolved = any(findings[n].change == "resolved" for n in touched & findings.keys())
    if sentence.affirms:
        return touched.isdisjoint(sentence.affirms)
    if resolved and not touched.isdisjoint(_outright(sentence)):
        return False
    return not objection(parsed, findings, own=sentence.source.corpus != "phrasebook")


@dataclass
class FindingsSection:
    """`ready` holds sentences and questions to use, by finding, before any new one is worded."""

    findings: Findings
    wording: Wording
    ready: Mapping[str, Item] = field(default_factory=dict)
    items: list[Item] = field(default_factory=list)

    def mend(self, lines: Sequence[Item], changed: Collection[str], kept: Collection[Item]) -> None:
        """Replace the lines that no longer stand, but for `kept`, and add what has no line."""
        self.items = [line for line in lines if line in kept or self._stands(line, changed)]
        at = 0
        for line in lines:
            if at < len(self.items) and self.items[at] is line:
                at += 1
                continue
            for item in self._instead_of(line):
                self.items.insert(at, _under(heading_of(line), item))
                at += 1
        # Kinds go first, since their sentences speak for the wider finding too.
        for name in sorted(self.findings.keys() & changed, key=_kinds_first):
            if said := self._say(name, deny=self.findings[name].change == "resolved"):
                self._insert(said, CATALOGUE[name].topic)

    def _stands(self, line: Item, changed: Collection[str]) -> bool:
        if isinstance(line, Question):
            return line.finding not in changed
        return stands(line, self.findings, changed)

    def _instead_of(self, line: Item) -> Iterator[Item]:
        """What is present, then what is open, then what the line denied and still may."""
        if isinstance(line, Question):
            names, denied = [line.finding], {line.finding}
        else:
            topics = parse(line).topics
            covered = [n for n in ruled_out(parse(line)) if CATALOGUE[n].topic in topics]
            denied = _outright(line) | {name for name in line.affirms if _is_routine(name)}
            names = [*line.affirms, *sorted(denied), *covered]
        kinds = [name for name in self.findings if CATALOGUE[name].kind_of in names]
        listed = [self.findings[n] for n in dict.fromkeys((*kinds, *names)) if n in self.findings]
        for finding in sorted(listed, key=_reading_order):
            if item := self._say(finding.name, deny=finding.name in denied):
                yield item
        # "The mediastinum is normal" returns once the question about the aorta is answered.
        for name in sorted(denied - self.findings.keys()):
            yield from self._by_proxy(name)

    def _by_proxy(self, name: str) -> Iterator[Sentence]:
        sentence = self.wording.denial(Finding(name=name, probability=0, state="absent"))
        if not objection(parse(sentence), self.findings) and not self._speaks_of(name):
            yield sentence

    def _say(self, name: str, deny: bool) -> Item | None:
        finding = self.findings[name]
        if self._speaks_of(name):
            return None
        if name in self.ready:
            return self.ready[name]
        if finding.state == "present":
            return self.wording.statement(finding, "findings")
        if finding.state == "indeterminate" and not finding.settled:
            return self.wording.question(finding)
        if deny and (finding.state == "absent" or finding.routine):
            sentence = self.wording.denial(finding)
            return None if objection(parse(sentence), self.findings, own=True) else sentence
        return None

    def _speaks_of(self, name: str) -> bool:
        """Whether a line says of a finding what the list does."""
        finding = self.findings.get(name)
        for item in self.items:
            if isinstance(item, Question):
                said: Collection[str] = (item.finding,)
            elif finding and finding.state in ("present", "indeterminate"):
                said = item.affirms
            else:
                resolved = finding and finding.change == "resolved" and item.source
                said = () if resolved and not says_resolved(item) else family(*item.denies)
            if name in said:
                return True
        return False

    def _insert(self, item: Item, topic: Topic) -> None:
        """After the last line on its topic or an earlier one, and under that line's heading."""
        topics = [_topics(line) for line in self.items]
        earlier = TOPIC_ORDER[: TOPIC_ORDER.index(topic) + 1]
        own = [i for i, each in enumerate(topics) if topic in each]
        before = own or [i for i, each in enumerate(topics) if set(each) & set(earlier)]
        heading = heading_of(self.items[own[-1]]) if own else None
        at = before[-1] + 1 if before else 0
        if own and isinstance(item, Sentence) and item.affirms:
            # What is there comes before what is not.
            at = next((i for i in own if not getattr(self.items[i], "affirms", ())), at)
            heading = heading_of(self.items[min(at, own[-1])])
        self.items.insert(at, _under(heading, item))


def _judges(name: str) -> tuple[str, ...]:
    return CATALOGUE[name].judged_by if name in CATALOGUE else ()


def _outright(sentence: Sentence) -> set[str]:
    """The findings that a sentence is there to deny, and those that they are judged by."""
    claims = parse(sentence).assertions
    names = {claim.finding for claim in claims if claim.polarity == "denied" and not claim.sweeping}
    if not names and "overall" not in parse(sentence).topics:
        names = {claim.finding for claim in claims[:1] if claim.polarity == "denied"}
    return {CATALOGUE[name].kind_of or name for name in names}


def _is_routine(name: str) -> bool:
    return name in CATALOGUE and any(
        getattr(CATALOGUE[name], a) for a in _DENIED_IN_A_NORMAL_REPORT
    )


def _kinds_first(name: str) -> tuple[bool, int]:
    return CATALOGUE[name].kind_of is None, CATALOGUE[name].rank


def _reading_order(finding: Finding) -> tuple[int, bool, int, bool, int]:
    topic = TOPIC_ORDER.index(CATALOGUE[finding.name].topic)
    state = finding.state
    return topic, state != "present", state != "indeterminate", *_kinds_first(finding.name)


def _topics(item: Item) -> tuple[str, ...]:
    names = (item.finding,) if isinstance(item, Question) else item.affirms
    own = tuple(CATALOGUE[name].topic for name in names if name in CATALOGUE)
    return own if own or isinstance(item, Question) else parse(item).topics


def _under(heading: str | None, item: Item) -> Item:
    if isinstance(item, Sentence):
        return item.model_copy(update={"heading": heading})
    answers = {name: _under(heading, getattr(item, name)) for name in ("if_present", "if_absent")}
    return item.model_copy(update=answers)
