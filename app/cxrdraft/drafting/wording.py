"""A sentence for each thing to say: a quotation where one fits, and else the phrasebook's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cxrdraft.clinical import phrasebook
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.decisions import DETAILS
from cxrdraft.drafting.gate import details_of
from cxrdraft.drafting.quotations import Quotations
from cxrdraft.drafting.sentences import family, parse, sentence_of
from cxrdraft.findings.evidence import Evidence
from cxrdraft.findings.location import anatomy_of
from cxrdraft.findings.place import Place
from cxrdraft.reports.finding import Finding, Region
from cxrdraft.reports.sentence import Question, Sentence, Source
from cxrdraft.retrieval.search import Candidate

_ALTERNATIVES = 4


@dataclass(frozen=True)
class Wording:
    """Without `evidence` there is no film to compare with, and the commonest wording wins.

    Denials then lie at the `regions` that an earlier version gave their topics.
    """

    quotations: Quotations
    evidence: Evidence | None = None
    without: frozenset[str] = frozenset()
    detail: bool = False
    regions: Mapping[tuple[str, ...], Region | None] = field(default_factory=dict)

    def statement(self, finding: Finding, section: str, avoid: str = "") -> Sentence:
        """That a finding is present; in other words than `avoid`, where the bank has any."""
        place = self.evidence.places[finding.name] if self.evidence else None
        found = self.quotations.affirming(finding, place, section, self.without)
        found.sort(key=lambda candidate: candidate.entry.text == avoid)
        shown = {"region": finding.region, "patch_map": finding.patch_map}
        offered = [self._quoted(c, place).model_copy(update=shown) for c in self._few(found)]
        said = shown | {"affirms": family(finding.name), "denies": ()}
        offered = offered or [_phrased(phrasebook.statement(finding), finding.name, said)]
        if finding.state == "present" and (earlier := self._earlier(finding)):
            offered.append(earlier)
        return _first_of(offered)

    def denial(self, finding: Finding) -> Sentence:
        """That a finding is absent."""
        if finding.change == "resolved":
            said = {"region": finding.region, "affirms": (), "denies": (finding.name,)}
            return _phrased(phrasebook.denial(finding.name, resolved=True), finding.name, said)
        sentence = self.normal(phrasebook.denial(finding.name), finding.name)
        denies = sentence.denies if finding.name in family(*sentence.denies) else (finding.name,)
        region = sentence.region or finding.region
        return sentence.model_copy(update={"denies": denies, "region": region})

    def normal(self, text: str, entry: str = "template") -> Sentence:
        """The bank's commonest way to say a normal line of the phrasebook."""
        found = self._few(self.quotations.alike(text, self.without))
        offered = [self.placed(sentence_of(c.entry.text, c.source), c) for c in found]
        return _first_of(offered or [self.placed(_phrased(text, entry, {}))])

    def question(self, finding: Finding) -> Question:
        """The field, and a ready sentence for each answer. The patient's own comes first."""
        if_present = self._earlier(finding) or self.statement(finding, "findings")
        return Question(
            finding=finding.name,
            probability=finding.probability,
            if_present=if_present,
            if_absent=self.denial(finding),
            text=phrasebook.question(as_worded(finding, if_present)),
        )

    def placed(self, sentence: Sentence, candidate: Candidate | None = None) -> Sentence:
        """A sentence that affirms nothing, at the anatomy that it speaks of."""
        if self.evidence is None:
            return sentence.model_copy(update={"region": self.regions.get(parse(sentence).topics)})
        place, score = anatomy_of(parse(sentence).topics, *self.evidence.film), None
        if candidate:
            vector = self.quotations.bank.index.vector(candidate.id, len(place.query))
            place, score = place.toward(vector), round(float(place.query @ vector), 3)
        patch_map = place.patch_map() if self.detail else None
        shown = {"region": place.region(whole=True), "score": score, "patch_map": patch_map}
        return sentence.model_copy(update=shown)

    def _few(self, found: Sequence[Candidate]) -> Sequence[Candidate]:
        return found[: 1 + _ALTERNATIVES * self.detail]

    def _quoted(self, candidate: Candidate, place: Place | None) -> Sentence:
        sentence = sentence_of(candidate.entry.text, candidate.source)
        if place is None:
            return sentence
        vector = self.quotations.bank.index.vector(candidate.id, len(place.query))
        return sentence.model_copy(update={"score": round(float(place.query @ vector), 3)})

    def _earlier(self, finding: Finding) -> Sentence | None:
        """The prior report's sentence, unless today's finding lies on the other side."""
        sentence = self.evidence.prior.sentences.get(finding.name) if self.evidence else None
        if sentence is None:
            return None
        sides = {claim.side for claim in parse(sentence).assertions} | {finding.side}
        if finding.state == "present" and sides >= {"left", "right"}:
            return None
        region = finding.region if not sides >= {"left", "right"} else None
        return sentence.model_copy(update={"region": region})


def as_worded(finding: Finding, sentence: Sentence) -> Finding:
    """The finding with just the details that a quotation of it names, so that the two agree."""
    if sentence.source and sentence.source.corpus == "phrasebook":
        return finding
    said = [details_of(claim) for claim in parse(sentence).assertions]
    details = {
        d: said[0][d] if all(each[d] == said[0][d] for each in said) else None for d in DETAILS
    }
    if {each["side"] for each in said} >= {"left", "right"}:
        details["side"] = "bilateral"
    if (kind := sentence.affirms[0]) != finding.name:
        details["kind"] = kind
    if not CATALOGUE[finding.name].has_side:
        details |= {"side": None, "level": None}
    return finding.model_copy(update=details)


def _phrased(text: str, entry: str, known: Mapping[str, object]) -> Sentence:
    source = Source(
        corpus="phrasebook", report_id=entry, section="findings", start=0, end=len(text)
    )
    return sentence_of(text, source).model_copy(update=known)


def _first_of(offered: Sequence[Sentence]) -> Sentence:
    return offered[0].model_copy(update={"alternatives": tuple(offered[1:])})
