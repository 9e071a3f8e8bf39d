"""A text as a report's `Sentence`, and back to what it asserts."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language import read_line, split_sentences
from cxrdraft.reports.sentence import Sentence, Source


@dataclass(frozen=True)
class Part:
    """One sentence of a line. `text` has the line's heading where it means nothing without."""

    text: str
    parsed: ParsedSentence


def parts_of(lines: Iterable[Sentence]) -> Iterator[Part]:
    """The sentences of some lines. Under "Lungs", the word "Clear." is about the lungs."""
    for line in lines:
        for start, end in split_sentences(line.text):
            text = line.text[start:end]
            parsed = read_line(text, line.heading)
            yield Part(text if parsed == read_line(text) else f"{line.heading}: {text}", parsed)


def parse(sentence: Sentence) -> ParsedSentence:
    """What a line asserts."""
    return read_line(sentence.text, sentence.heading)


def sentence_of(text: str, source: Source | None = None, heading: str | None = None) -> Sentence:
    """With what it affirms and denies. To affirm a kind is to affirm its wider finding."""
    bare = Sentence(text=text, source=source, heading=heading)
    parsed = [part.parsed for part in parts_of([bare])]
    claims = [claim for each in parsed for claim in each.assertions]
    return bare.model_copy(
        update={
            "affirms": family(*(a.finding for a in claims if a.polarity == "affirmed")),
            "denies": tuple(dict.fromkeys(a.finding for a in claims if a.polarity == "denied")),
            "coded": not any(each.uncoded for each in parsed),
        }
    )


def family(*names: str) -> tuple[str, ...]:
    """The findings, and the wider ones of which they are kinds."""
    wider = (CATALOGUE[name].kind_of for name in names if name in CATALOGUE)
    return tuple(dict.fromkeys((*names, *filter(None, wider))))


def line_id(key: str, *meaning: object) -> str:
    """The id of a line: what it is about, and a digest of what it is there to say."""
    return f"{key}~{hashlib.sha256(ascii(meaning).encode()).hexdigest()[:8]}"


def key_of(line: Sentence) -> str:
    """What a line of the draft's is about: a finding or a question, or else "normal"."""
    return line.id.partition("~")[0]
