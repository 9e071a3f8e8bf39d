"""A sentence for each thing to say: a quotation where one fits, and else the phrasebook's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cxrdraft.clinical import phrasebook
from cxrdraft.drafting.quotations import Quotations
from cxrdraft.drafting.sentences import family, parse, sentence_of
from cxrdraft.findings.evidence import Evidence
from cxrdraft.findings.location import anatomy_of
from cxrdraft.findings.place import Place
from cxrdraft.reports.finding import Finding, Region
from cxrdraft.reports.sentence import Sentence, Source
from cxrdraft.retrieval.search import Candidate

_ALTERNATIVES = 4


@dataclass(frozen=True)
class Wording:
    """Without `quotations` there is only the phrasebook.

    Without `evidence` there is no film to compare with, and the commonest wording wins. Denials
    then lie at the `regions` that the first draft gave their topics.
    """

    quotations: Quotations | None = None
    evidence: Evidence | None = None
    without: frozenset[str] = frozenset()
    detail: bool = False
    regions: Mapping[tuple[str, ...], Region | None] = field(default_factory=dict)

    def statement(self, finding: Finding, section: str, avoid: str = "") -> Sentence:
        """That a finding is present; in other words than `avoid`, where the bank has any."""
        place = self.evidence.place_of(finding) if self.evidence else None
        found = []
        if self.quotations and _is_plain(finding):
            found = self.quotations.affirming(finding, place, section, self.without)
        found.sort(key=lambda candidate: candidate.entry.text == avoid)
        regions = tuple(dict.fromkeys(each.region for each in finding.instances if each.region))
        shown: dict[str, object] = {"region": finding.region, "patch_map": finding.patch_map}
        if len(regions) > 1:
            shown |= {"region": regions[0], "regions": regions}
        offered = [self._quoted(c, place).model_copy(update=shown) for c in self._few(found)]
        said = shown | {"affirms": family(finding.name), "denies": ()}
        return _first_of(offered or [phrased(phrasebook.statement(finding), finding.name, **said)])

    def denial(self, name: str, region: Region | None = None) -> Sentence:
        """That a finding is absent."""
        sentence = self.normal(phrasebook.denial(name), name)
        denies = sentence.denies if name in family(*sentence.denies) else (name,)
        return sentence.model_copy(update={"denies": denies, "region": sentence.region or region})

    def normal(self, text: str, entry: str = "template") -> Sentence:
        """The bank's commonest way to say a normal line of the phrasebook."""
        found = self._few(self.quotations.alike(text, self.without)) if self.quotations else ()
        offered = [self.placed(sentence_of(c.entry.text, c.source), c) for c in found]
        return _first_of(offered or [self.placed(phrased(text, entry))])

    def placed(self, sentence: Sentence, candidate: Candidate | None = None) -> Sentence:
        """A sentence that affirms nothing, at the anatomy that it speaks of."""
        if self.evidence is None:
            return sentence.model_copy(update={"region": self.regions.get(parse(sentence).topics)})
        place, score = anatomy_of(parse(sentence).topics, *self.evidence.film), None
        if candidate and self.quotations:
            vector = self.quotations.bank.index.vector(candidate.id, len(place.query))
            place, score = place.toward(vector), round(float(place.query @ vector), 3)
        patch_map = place.patch_map() if self.detail else None
        shown = {"region": place.region(whole=True), "score": score, "patch_map": patch_map}
        return sentence.model_copy(update=shown)

    def _few(self, found: Sequence[Candidate]) -> Sequence[Candidate]:
        return found[: 1 + _ALTERNATIVES * self.detail]

    def _quoted(self, candidate: Candidate, place: Place | None) -> Sentence:
        sentence = sentence_of(candidate.entry.text, candidate.source)
        if place is None or self.quotations is None:
            return sentence
        vector = self.quotations.bank.index.vector(candidate.id, len(place.query))
        return sentence.model_copy(update={"score": round(float(place.query @ vector), 3)})


def phrased(text: str, entry: str, **known: object) -> Sentence:
    """A sentence in this project's own words. What it is `known` to say is not parsed from it."""
    source = Source(
        corpus="phrasebook", report_id=entry, section="findings", start=0, end=len(text)
    )
    return sentence_of(text, source).model_copy(update={"coded": True, **known})


def gone(finding: Finding) -> Sentence:
    """That what was there before has resolved, or has been removed."""
    said = {"region": finding.region, "affirms": (), "denies": (finding.name,)}
    return phrased(phrasebook.gone(finding), finding.name, **said)


def _is_plain(finding: Finding) -> bool:
    """Whether a stranger's sentence could say all of it."""
    own = finding.instances
    return len(own) < 2 and not any(each.lobe or each.millimetres or each.old for each in own)


def _first_of(offered: Sequence[Sentence]) -> Sentence:
    first, *others = offered
    return first.model_copy(update={"alternatives": tuple(others)}) if others else first
