"""What this patient's last report said."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self

from cxrdraft.clinical.assertions import Assertion, ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings
from cxrdraft.errors import RefusalError
from cxrdraft.findings.doubts import Doubt
from cxrdraft.findings.instances import differences, instance_of, joined, may_be_same
from cxrdraft.findings.overlap import repeats
from cxrdraft.findings.prior_words import MEASUREMENT, timeless, uncoded_part
from cxrdraft.language import label_report, read_sentence, split_sections, split_sentences
from cxrdraft.language.sections import BODY
from cxrdraft.reports.finding import Finding, Instance
from cxrdraft.reports.requests import Options
from cxrdraft.reports.sentence import Sentence, Source
from cxrdraft.reports.text import inert

# Days after which a prior report counts half: for what passes, and for what stays.
_HALF_LIFE = {True: 90, False: 5 * 365}
_UNJUDGED = 0.5
_MOST_DOUBTS = 20
# These belong to that day's report.
_OF_ITS_DAY = {
    "prior study",
    "date",
    "person",
    "recommendation",
    "redaction",
    "history",
    "dangling reference",
}


@dataclass(frozen=True)
class Earlier:
    """One instance, as it could be said today, and the prior's own sentence if that can be."""

    instance: Instance
    sentence: Sentence | None


@dataclass(frozen=True)
class Prior:
    """`labels` is None without a report. `doubts` are its sentences that no finding codes."""

    labels: Mapping[str, str] | None = None
    instances: Mapping[str, Sequence[Earlier]] = field(default_factory=dict)
    doubts: Sequence[Doubt] = ()
    days: int = 0

    @classmethod
    def of(cls, options: Options, studied: date) -> Self:
        """From the options of a study that was made on the day `studied`."""
        if options.prior_date and options.prior_date > studied:
            raise RefusalError("invalid_parameter", "prior_date is after the date of this study.")
        text = options.prior_report or ""
        if not text.strip():
            return cls()
        days = (studied - options.prior_date).days if options.prior_date else 0
        sentences = list(_sentences(text, options.prior_id or "prior"))
        instances = _instances(sentences)
        own = (earlier.sentence for each in instances.values() for earlier in each)
        asked = [sentence.text for sentence in own if sentence and not sentence.coded]
        return cls(label_report(text), instances, _doubts(sentences, asked), days)

    def affirms(self, name: str) -> bool:
        """Whether the report called it present or possible."""
        return (self.labels or {}).get(name, "absent") != "absent"

    def weight(self, name: str) -> float:
        """From 1 for yesterday's report towards 0 for an old one; 0 with none."""
        return 0.0 if self.labels is None else weight_after(name, self.days)


def weight_after(name: str, days: int) -> float:
    """How much a report of this age counts for one finding."""
    return float(0.5 ** (days / _HALF_LIFE[CATALOGUE[name].acute]))


def with_prior(findings: Findings, prior: Prior) -> Findings:
    """Whatever the prior affirmed is at least a question, also where no model judges it."""
    noted = dict(findings)
    for name in prior.labels or ():
        held, affirmed = noted.get(name), prior.affirms(name)
        if held is None and affirmed and name in prior.instances:
            held = Finding(name=name, probability=_UNJUDGED, state="not_assessed")
        if held is not None:
            update: dict[str, object] = {"prior": "present" if affirmed else "absent"}
            if affirmed and held.state in ("absent", "not_assessed"):
                update |= {"state": "indeterminate", "routine": False}
            noted[name] = held.model_copy(update=update)
    return noted


def asked_again(sentence: str) -> str:
    """A sentence of the prior's as a question."""
    return f"{inert(sentence).rstrip('.')}, reported before?"


def _sentences(text: str, report_id: str) -> Iterator[tuple[Sentence, ParsedSentence]]:
    sections = split_sections(text)
    for section in BODY:
        body = sections.get(section, "")
        for start, end in split_sentences(body):
            source = Source(
                corpus="prior", report_id=report_id, section=section, start=start, end=end
            )
            yield Sentence(text=body[start:end], source=source), read_sentence(body[start:end])


def _instances(sentences: Sequence[tuple[Sentence, ParsedSentence]]) -> dict[str, list[Earlier]]:
    found: dict[str, list[Earlier]] = {}
    for sentence, parsed in sentences:
        summary = sentence.source is not None and sentence.source.section != BODY[0]
        spare = {name: list(range(len(each))) for name, each in found.items()}
        for claim in (a for a in parsed.affirmed if CATALOGUE[a.finding].topic != "overall"):
            name, new = claim.finding, instance_of(claim)
            if _names_known_tubes(claim, found, summary):
                continue
            known = found.setdefault(name, [])
            same = [i for i in spare.get(name, ()) if _same(name, known[i].instance, new, summary)]
            if not same:
                known.append(Earlier(new, _repeatable(sentence, parsed)))
            elif not summary:
                at = same[0]
                known[at] = replace(known[at], instance=joined(known[at].instance, new))
                spare[name].remove(at)
    return {name: [_today(name, each) for each in known] for name, known in found.items()}


def _names_known_tubes(claim: Assertion, found: Iterable[str], summary: bool) -> bool:
    """As "Its tip is in the SVC" does, and "Tubes as above" in an impression."""
    vague = claim.kind is None or (summary and claim.kind in ("tube", "catheter"))
    known = any(CATALOGUE[name].kind_of == claim.finding for name in found)
    return claim.finding == "support_devices" and vague and known


def _same(name: str, held: Instance, new: Instance, summary: bool) -> bool:
    loosely = summary or not CATALOGUE[name].multiple
    return may_be_same(name, held, new) if loosely else not differences(held, new)


def _repeatable(sentence: Sentence, parsed: ParsedSentence) -> Sentence | None:
    """The sentence, if it says one thing for certain, and nothing of a size or of another day.

    One that says more than its code does is worth keeping without its size and its change.
    """
    if parsed.uncoded and (text := timeless(sentence.text)) != sentence.text:
        own = Source(
            corpus="phrasebook", report_id="prior", section="findings", start=0, end=len(text)
        )
        sentence, parsed = Sentence(text=text, source=own), read_sentence(text)
    claims = parsed.assertions
    if len(claims) != 1 or claims != parsed.affirmed or not claims[0].certain or claims[0].change:
        return None
    if parsed.urgent and CATALOGUE[claims[0].finding].topic == "devices":
        return None
    if _OF_ITS_DAY.intersection(parsed.objections) or MEASUREMENT.search(sentence.text):
        return None
    name = claims[0].finding
    names = tuple(filter(None, (name, CATALOGUE[name].kind_of)))
    return sentence.model_copy(update={"affirms": names, "coded": not parsed.uncoded})


def _today(name: str, earlier: Earlier) -> Earlier:
    """What a Yes asserts. How big it was, how it had changed and where its tip lay are history."""
    if earlier.sentence:
        (claim,) = read_sentence(earlier.sentence.text).assertions
        said = instance_of(claim)
        if said.side == earlier.instance.side:
            return Earlier(said, earlier.sentence)
    past: dict[str, object] = dict.fromkeys(("millimetres", "size", "change"))
    if earlier.instance.kind in (*CATALOGUE[name].positions, *CATALOGUE[name].urgent_kinds):
        past["kind"] = None
    return Earlier(earlier.instance.model_copy(update=past | {"certain": True}), None)


def _doubts(
    sentences: Sequence[tuple[Sentence, ParsedSentence]], asked: Sequence[str]
) -> list[Doubt]:
    """What no code holds, unless one of the sentences that are `asked` again says it."""
    doubts: list[Doubt] = []
    for sentence in (sentence for sentence, parsed in sentences if parsed.uncoded):
        text = uncoded_part(inert(timeless(sentence.text)))
        said = (*asked, *(doubt.sentence for doubt in doubts))
        if text and len(doubts) < _MOST_DOUBTS and not any(repeats(each, text) for each in said):
            source = sentence.source if text == sentence.text else None
            doubts.append(Doubt(f"prior.{len(doubts) + 1}", asked_again(text), text, source=source))
    return doubts
