"""Reports → the entries of a bank."""

import re
from collections import Counter, defaultdict
from functools import cache

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.language import read_sentence, split_sentences
from cxrdraft.reports.sentence import Source
from cxrdraft.retrieval.bank import Reports
from cxrdraft.retrieval.entries import Entry
from cxrdraft.retrieval.wording_prior import wording_prior

_SOURCES_KEPT = 3


def is_quotable(parsed: ParsedSentence) -> bool:
    """Whether a sentence says something, and nothing that holds only for its own patient."""
    return bool(parsed.assertions) and not parsed.objections


def collect_sentences(corpus: str, reports: Reports) -> tuple[list[Entry], dict[str, int]]:
    """The quotable sentences, each once in its commonest spelling, and counts of what was read."""
    read = cache(read_sentence)
    counts = Counter({"reports": len(reports), "empty_reports": 0, "sentences": 0})
    spellings: dict[str, dict[str, list[Source]]] = defaultdict(lambda: defaultdict(list))
    for report_id, sections in sorted(reports.items()):
        counts["empty_reports"] += not any(text.strip() for text in sections.values())
        for section, body in sections.items():
            for start, end in split_sentences(body):
                counts["sentences"] += 1
                text = body[start:end]
                if is_quotable(read(text)):
                    source = Source(
                        corpus=corpus, report_id=report_id, section=section, start=start, end=end
                    )
                    spellings[" ".join(re.findall(r"\w+", text.lower()))][text].append(source)
    entries = []
    for _, variants in sorted(spellings.items()):
        text = max(variants, key=lambda t: (wording_prior(t, read(t), len(variants[t])), t))
        uses = Counter(source.section for sources in variants.values() for source in sources)
        by_report = {source.report_id: source for source in variants[text]}
        sources = tuple(by_report.values())[:_SOURCES_KEPT]
        entries.append(Entry(text=text, reading=read(text), uses=dict(uses), sources=sources))
    return entries, {**counts, "quotable": len(entries)}
