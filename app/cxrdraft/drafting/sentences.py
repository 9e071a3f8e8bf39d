"""A text as a report's `Sentence`, and back to what it asserts."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.language import read_line, read_sentence, split_sentences
from cxrdraft.reports.sentence import Sentence, Source

_REFERS_BACK = re.compile(
    r"(it|its|this|these|they|tip|measur\w+|the (tip|largest|larger))\b", re.IGNORECASE
)
_LONGEST = 400


@dataclass(frozen=True)
class Part:
    """A sentence, with those that only go on about it.

    `text` has the line's heading where it means nothing without.
    """

    text: str
    parsed: ParsedSentence

    @property
    def refers_back(self) -> bool:
        """Whether it goes on about the sentence before."""
        return bool(_REFERS_BACK.match(self.text))


def parts_of(lines: Iterable[Sentence]) -> list[Part]:
    """The sentences of some lines. "ETT in situ. Tip in the right main bronchus." is one part."""
    parts: list[Part] = []
    for part in (each for line in lines for each in _sentences(line.text, line.heading)):
        if parts and (both := _read_on(parts[-1], part)):
            parts[-1] = both
        else:
            parts.append(part)
    return parts


@lru_cache(4096)
def _read_on(first: Part, second: Part) -> Part | None:
    """Both as one, if the second adds a detail to what the first reports and takes nothing away."""
    one, other, text = first.parsed, second.parsed, f"{first.text} {second.text}"
    own = any((a.finding, a.kind) != ("support_devices", None) for a in other.assertions)
    describes = bool(other.embellishments) and not (other.uncoded or other.remark)
    own |= second.text.lower().startswith("the large")
    if own or len(one.affirmed) != 1 or len(text) > _LONGEST:
        return None
    if not (second.refers_back or other.recommends or (describes and len(second.text.split()) < 3)):
        return None
    both = read_sentence(", ".join(text[a:b].rstrip(".") for a, b in split_sentences(text)))
    before, after = (
        [(a.finding, a.polarity, a.certain, a.side) for a in each.assertions]
        for each in (one, both)
    )
    loses = any(
        (each.uncoded and not both.uncoded) or _is_grave(each) > _is_grave(both)
        for each in (one, other)
    )
    adds = not other.remark and (describes or both.assertions != one.assertions)
    gains = adds or both.urgent > one.urgent
    return Part(text, both) if before == after and gains and not loses else None


def _is_grave(parsed: ParsedSentence) -> bool:
    return parsed.urgent or any(
        a.kind in CATALOGUE[a.finding].urgent_kinds for a in parsed.affirmed
    )


@lru_cache(4096)
def _sentences(line: str, heading: str | None) -> tuple[Part, ...]:
    """Under "Lungs", the word "Clear." is about the lungs."""
    texts = (line[start:end] for start, end in split_sentences(line))
    read = ((text, read_line(text, heading)) for text in texts)
    return tuple(
        Part(text if parsed == read_line(text, None) else f"{heading}: {text}", parsed)
        for text, parsed in read
    )


def parse(sentence: Sentence) -> ParsedSentence:
    """What a line asserts."""
    return read_line(sentence.text, sentence.heading)


@lru_cache(4096)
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
