"""Finding, in a bank, sentences that say exactly what the findings list holds."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from functools import lru_cache

import numpy as np

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.clinical.conflicts import is_partial
from cxrdraft.drafting.gate import claimed_details
from cxrdraft.drafting.phrasebook_bank import cites_phrasebook
from cxrdraft.findings.place import Place
from cxrdraft.findings.zones import affirmed
from cxrdraft.language import read_line
from cxrdraft.reports.finding import DETAILS, Finding
from cxrdraft.reports.requests import Line
from cxrdraft.retrieval.bank import Bank
from cxrdraft.retrieval.report_ids import SIGNED
from cxrdraft.retrieval.search import Candidate, Search

_LOOKED_AT = 32
_OWN_SECTION = 0.05  # on the scale of the patch-sentence similarity


class Quotations:
    """A bank's assertion groups, by what a draft may need to say."""

    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        self._groups: dict[Hashable, list[int]] = defaultdict(list)
        for number, group in enumerate(bank.groups.all):
            self._groups[_meaning(group.reading)].append(number)
        self.abnormal = np.flatnonzero([bool(affirmed(g.reading)) for g in bank.groups.all])
        self.alike = lru_cache(256)(self._alike)

    def affirming(
        self, finding: Finding, place: Place | None, section: str, without: Collection[str]
    ) -> list[Candidate]:
        """Those with the finding's details, the most like its place first.

        A level that only the model gives may go unsaid.
        """
        details = {detail: getattr(finding, detail) for detail in DETAILS}
        wanted = [details]
        if finding.level and finding.decided_by == "model":
            wanted.append(details | {"level": None})
        for each in wanted:
            meaning = (finding.name, *each.values())
            if found := list(self._find(meaning, place, without)):
                return sorted(
                    found, key=lambda c: -c.rank_score - _OWN_SECTION * (section in c.entry.uses)
                )
        return []

    def bears_out(self, quotation: Line) -> bool:
        """Whether the text is, to the letter, the span that its source cites."""
        source = quotation.source
        if not source or source.corpus not in (self.bank.manifest.corpus, SIGNED):
            return cites_phrasebook(quotation)
        section = self.bank.reports.get(source.report_id, {}).get(source.section, "")
        inside = 0 <= source.start < source.end <= len(section)
        return inside and section[source.start : source.end] == quotation.text

    def _alike(self, text: str, without: frozenset[str]) -> list[Candidate]:
        """Those that deny what `text` does, the commonest first, and so the same on every film."""
        return list(self._find(_meaning(read_line(text)), None, without))

    def _find(
        self, meaning: Hashable, place: Place | None, without: Collection[str]
    ) -> Iterator[Candidate]:
        if meaning is None or meaning not in self._groups:
            return
        groups = np.array(self._groups[meaning])
        for candidate in Search(self.bank, without).best(place, _LOOKED_AT, groups):
            # Read again: a group ignores embellishments, and another lexicon may have formed it.
            parsed = read_line(candidate.entry.text)
            if _meaning(parsed) == meaning and not (parsed.embellishments or parsed.objections):
                yield candidate


def _meaning(parsed: ParsedSentence) -> Hashable:
    """One finding with its details, or some whole denials. None for what a draft never says."""
    claims = parsed.assertions
    if claims and all(claim.polarity == "denied" for claim in claims):
        if parsed.names_side or any(is_partial(claim) or claim.change for claim in claims):
            return None
        return frozenset((claim.finding, claim.implied) for claim in claims), parsed.topics
    said = {(claim.finding, *claimed_details(claim).values()) for claim in claims}
    plain = all(claim.polarity == "affirmed" and claim.certain for claim in claims)
    return said.pop() if len(said) == 1 and plain and len(parsed.topics) == 1 else None
