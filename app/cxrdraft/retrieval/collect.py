"""Reports → the entries of a bank."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.language import read_sentence, split_sentences
from cxrdraft.reports.sentence import Source
from cxrdraft.retrieval.bank import Reports
from cxrdraft.retrieval.entries import Entry
from cxrdraft.retrieval.report_ids import SIGNED
from cxrdraft.retrieval.slips import slip_in
from cxrdraft.retrieval.wording_prior import wording_prior

_SOURCES_KEPT = 3


def is_quotable(text: str, parsed: ParsedSentence) -> bool:
    """Whether a sentence is whole, says something, and nothing that holds only for its patient."""
    return bool(parsed.assertions) and not parsed.objections and not slip_in(text)


def collect_sentences(
    corpus: str, reports: Reports, signed: Collection[str] = ()
) -> tuple[list[Entry], dict[str, int]]:
    """The quotable sentences, each once in its commonest spelling, and counts of what was read.

    `signed` names the reports that are the site's own, and not the corpus's. They are cited first.
    """
    read = cache(read_sentence)
    quotable = cache(lambda text: is_quotable(text, read(text)))
    counts = Counter({"reports": len(reports), "empty_reports": 0, "sentences": 0})
    spellings: dict[str, dict[str, list[Source]]] = defaultdict(lambda: defaultdict(list))
    for report_id in sorted(reports, key=lambda name: (name not in signed, name)):
        sections, home = reports[report_id], SIGNED if report_id in signed else corpus
        counts["empty_reports"] += not any(text.strip() for text in sections.values())
        for section, body in sections.items():
            for start, end in split_sentences(body):
                counts["sentences"] += 1
                text = body[start:end]
                if quotable(text):
                    source = Source(
                        corpus=home, report_id=report_id, section=section, start=start, end=end
                    )
                    spellings[" ".join(re.findall(r"\w+", text.lower()))][text].append(source)
    entries = []
    for _, variants in sorted(spellings.items()):
        spelled = (_entry(text, read(text), sources) for text, sources in variants.items())
        best = max(spelled, key=lambda entry: (wording_prior(entry), entry.text))
        uses = Counter(source.section for sources in variants.values() for source in sources)
        entries.append(replace(best, uses=dict(uses)))
    return entries, {**counts, "quotable": len(entries)}


def with_ids(
    entries: Sequence[Entry], reports: Reports, ids: Mapping[str, str]
) -> tuple[list[Entry], Reports]:
    """The same under new ids, in whose order the reports then lie."""

    def cited(entry: Entry) -> Entry:
        new = (s.model_copy(update={"report_id": ids[s.report_id]}) for s in entry.sources)
        return replace(entry, sources=tuple({s.report_id: s for s in new}.values()))

    return list(map(cited, entries)), {ids[n]: reports[n] for n in sorted(ids, key=ids.__getitem__)}


def _entry(text: str, reading: ParsedSentence, sources: Sequence[Source]) -> Entry:
    by_report = {source.report_id: source for source in sources}
    uses = Counter(source.section for source in sources)
    return Entry(text, reading, dict(uses), tuple(by_report.values())[:_SOURCES_KEPT])
