"""A source report with whatever could identify someone blanked out."""

import re
from functools import cache

from cxrdraft.clinical.patterns import expand
from cxrdraft.language.knowledge import DATA
from cxrdraft.language.lexicon import entries, tokenise
from cxrdraft.language.reading import read_sentence
from cxrdraft.language.sentences import split_sentences

_WORD = re.compile(r"[^\W_]+")
_TITLE = r"(?:drs?|doctor|mrs?|ms|miss|prof|nurse|name|signed by|dictated by|discussed with)\b"
# Known words that are used as a name or a month: "Dr. Sharp", "told Frank Low", "3 May".
_NAME = re.compile(
    rf"(?i:\b{_TITLE})"
    r"(?P<titled>(?:[\s.:,]{1,3}[^\W_]+){1,3})"
    rf"|(?<=[^\s.:)])(?P<capital>\s{{1,3}}(?!(?i:{_TITLE}))[A-Z][a-z]*\b)"
    r"|^(?P<first>[A-Z][a-z]+)(?=,?\s[A-Z][a-z])"
    r"|(?i:^(?!(?:the|there|it|this|patient|heart|lung|chest)\b)(?P<subject>[a-z]+)"
    r"(?=['\u2019]s\b|\s(?:has|had|who)\b))"
    r"|(?i:(?P<month>(?<=\d )may\b|\bmay(?=,? \d)))"
)


@cache
def vocabulary() -> frozenset[str]:
    """The words that the lexicon has, in lower case, but for dates and numbers."""
    phrases = [key for key, word in entries().items() if word.objection not in ("date", "number")]
    lists = [*DATA["sections"].values(), DATA["everyday"]]
    phrases += [tokenise(phrase) for patterns in lists for phrase in expand(patterns)]
    return frozenset(token for phrase in phrases for token in phrase if token.isalpha())


def mask_identifiers(text: str) -> str:
    """The text at its own length, with X for every number and every word that may be a name.

    A word stays only if the lexicon has it, so rare medical words are masked too. A sentence
    that can be quoted is never changed.
    """
    pieces = []
    done = 0
    for start, end in split_sentences(text):
        sentence = text[start:end]
        if read_sentence(sentence).objections:
            sentence = _mask_unknown(_NAME.sub(_mask_name, sentence))
        pieces += [_mask_unknown(text[done:start]), sentence]
        done = end
    return "".join([*pieces, _mask_unknown(text[done:])])


def _blank(word: re.Match[str]) -> str:
    return "X" * len(word[0])


def _mask_name(match: re.Match[str]) -> str:
    name = match[match.lastgroup or 0]
    return match[0].removesuffix(name) + _WORD.sub(_blank, name)


def _mask_unknown(text: str) -> str:
    known = vocabulary()
    return _WORD.sub(lambda word: word[0] if word[0].lower() in known else _blank(word), text)
