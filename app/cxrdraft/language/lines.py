"""A line of a report, which may hold several sentences and stand under a heading."""

from functools import lru_cache

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.language.reading import read_sentence
from cxrdraft.language.sentences import split_sentences


@lru_cache(16384)
def read_line(text: str, heading: str | None = None) -> ParsedSentence:
    """All that its sentences say. Under "Lungs", the word "Clear." is about the lungs."""
    parts = [_under(heading, text[start:end]) for start, end in split_sentences(text)]
    if len(parts) == 1:
        return parts[0]
    reporting = [part for part in parts if part.affirmed or part.uncoded]
    remarks = [part.remark for part in parts]
    return ParsedSentence(
        assertions=tuple(dict.fromkeys(claim for part in parts for claim in part.assertions)),
        topics=tuple(dict.fromkeys(topic for part in parts for topic in part.topics)),
        objections=tuple(dict.fromkeys(why for part in parts for why in part.objections)),
        names_side=any(part.names_side for part in parts),
        uncoded=tuple(dict.fromkeys(topic for part in parts for topic in part.uncoded)),
        names_disease=any(part.names_disease for part in parts),
        excludes=tuple(dict.fromkeys(name for part in parts for name in part.excludes)),
        suggests=tuple(dict.fromkeys(name for part in parts for name in part.suggests)),
        urgent=any(part.urgent for part in parts),
        incidental=bool(reporting) and all(part.incidental for part in reporting),
        otherwise=any(part.otherwise for part in parts),
        not_assessed=tuple(dict.fromkeys(name for part in parts for name in part.not_assessed)),
        non_diagnostic=any(part.non_diagnostic for part in parts),
        remark=remarks[0] if remarks and all(remarks) else None,
        recommends=any(part.recommends for part in parts),
    )


def _under(heading: str | None, sentence: str) -> ParsedSentence:
    alone = read_sentence(sentence)
    # "Normal." alone is said of the whole chest.
    if not heading or (alone.topics not in ((), ("overall",)) or alone.remark):
        return alone
    return read_sentence(f"{heading}: {sentence}")
