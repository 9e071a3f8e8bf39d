"""A text as a report's `Sentence`, and back to what it asserts."""

from functools import lru_cache

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language import read_sentence, split_sentences
from cxrdraft.reports.sentence import Sentence, Source


def parse(sentence: Sentence) -> ParsedSentence:
    """What it asserts. Under "Lungs", the word "Clear." is about the lungs."""
    parsed = parse_text(sentence.text)
    if sentence.heading and not parsed.assertions:
        return parse_text(f"{sentence.heading}: {sentence.text}")
    return parsed


@lru_cache(16384)
def parse_text(text: str) -> ParsedSentence:
    """A reader's line, which may hold several sentences."""
    parts = [read_sentence(text[start:end]) for start, end in split_sentences(text)]
    if len(parts) == 1:
        return parts[0]
    return ParsedSentence(
        assertions=tuple(dict.fromkeys(claim for part in parts for claim in part.assertions)),
        topics=tuple(dict.fromkeys(topic for part in parts for topic in part.topics)),
        objections=tuple(dict.fromkeys(why for part in parts for why in part.objections)),
    )


def sentence_of(text: str, source: Source | None = None, heading: str | None = None) -> Sentence:
    """With what it affirms and denies. To affirm a kind is to affirm its wider finding."""
    bare = Sentence(text=text, source=source, heading=heading)
    claims = parse(bare).assertions
    affirmed = [claim.finding for claim in claims if claim.polarity == "affirmed"]
    denied = [claim.finding for claim in claims if claim.polarity == "denied"]
    return bare.model_copy(
        update={"affirms": family(*affirmed), "denies": tuple(dict.fromkeys(denied))}
    )


def says_resolved(sentence: Sentence) -> bool:
    """Whether it says that something has gone since the prior study."""
    return any(claim.change == "resolved" for claim in parse(sentence).assertions)


def family(*names: str) -> tuple[str, ...]:
    """The findings, and the wider ones of which they are kinds."""
    wider = (CATALOGUE[name].kind_of for name in names if name in CATALOGUE)
    return tuple(dict.fromkeys((*names, *filter(None, wider))))
