"""Where the sentences of a section begin and end."""

import re
from collections.abc import Iterator
from itertools import pairwise

from cxrdraft.language.markup import without_markup

_CANDIDATE = re.compile(r"[.!?]+[\"')\]]*|\n|•|(?<!\S)\(?\d{1,2}[.)](?=\s+[A-Za-z])")
_ABBREVIATION = re.compile(
    r"(?:\b(?:drs?|mrs?|ms|prof|st|vs|rt|lt|bilat|approx|cf|pl|pulm|poss|prob|susp|sm|mod|"
    r"e\.g|i\.e)|\b(?:dr|mrs?|ms)\.? [a-z])$",
    re.I,
)
_DOTTED = re.compile(r"\b(?:[ap]\.m|e\.g|i\.e|m\.d)\b", re.I)
_ADDRESS = re.compile(
    r"\b(?:[\w.+-]{1,64}@|www\.|https?://)(?:[\w-]{1,63}\.){1,8}[a-z]{2,}(?:/\S*\w)?"
)
_ANSWER = re.compile(
    r"\s{0,8}(?:no|none|nil|yes|y|n|absent|present|negative|(?:none|not) (?:seen|present))"
    r" ?(?:[.,;\r\n]|$)",
    re.I,
)
_MARKER = re.compile(r"(?:[\s.•*\u2013\ufeff\u200b]|-(?![Vv][Ee]\b)|[(#]?\d{1,2}[.)](?!\d))*")
_ITEM = re.compile(
    r"[ \t\r]*(?:\n|[-*•]\s|[☐☑☒✓✔✗]|[\[(][ x+-][\])]|\(?\d{1,2}[.)]\s|[A-Za-z][A-Za-z /&,]{1,40}:)"
)
_UNFINISHED = re.compile(
    r"(?:[,:/]|\b(?:no|not|or|nor|and|of|the|an?|is|are|with|without|in|at|to|for|by|dr\.?))\s*$",
    re.I,
)
_OPEN_DENIAL = re.compile(
    r"\b(?:no|without|or)(?: (?:definite|obvious|visible|convincing|significant|large|sizable|"
    r"focal|acute|new|evidence|displaced|suspicious|appreciable|pleural|pulmonary|air ?space|"
    r"radiographic|residual|apical|left|right))+\s*$",
    re.I,
)
_PROSE = re.compile(r"[A-Za-z]{3}\. +[A-Za-z]")
# A line this long was probably broken by the margin and not by its writer.
_WRAPPED = 50


def split_sentences(text: str) -> list[tuple[int, int]]:
    """The (start, end) of each sentence, with its full stop and without a list number."""
    text = without_markup(text, keep_offsets=True)
    spans = []
    for start, end in pairwise([0, *_cuts(text), len(text)]):
        if marker := _MARKER.match(text, start, end):
            start = marker.end()
        sentence = text[start:end].rstrip()
        if any(map(str.isalpha, sentence)):
            spans.append((start, start + len(sentence)))
    return spans


def _cuts(text: str) -> Iterator[int]:
    item = None
    in_address = {at for address in _ADDRESS.finditer(text) for at in range(*address.span())}
    for match in _CANDIDATE.finditer(text):
        start, end = match.span()
        if start in in_address:
            continue
        if (digits := match[0].strip("(.)")).isdigit():
            opens = text[max(0, start - 3) : start].rstrip(" ")[-1:] in ("", ".", ":", "\n")
            if opens or int(digits) == item:
                item = int(digits) + 1
                yield start
            elif match[0].endswith("."):
                yield end
        elif match[0] == "•":
            yield start
        elif _ends_line(text, start) if match[0] == "\n" else _ends_sentence(text, start, end):
            yield end


def _ends_sentence(text: str, start: int, end: int) -> bool:
    before, after = text[max(0, start - 10) : start], text[end : end + 3]
    if text[start] == "?":
        return before[-1:].isalpha() and not _ANSWER.match(text, end)
    if _ABBREVIATION.search(before) or (end - start > 2 and _ANSWER.match(text, end)):
        return False
    if after[:1].isdigit():
        return before[-1:].isalpha()
    if _DOTTED.search(text, max(0, start - 3), end + 2):
        return after[:1].isspace() and after[1:2].isupper()
    return True


def _ends_line(text: str, at: int) -> bool:
    line = text[max(0, at - _WRAPPED) : at].rpartition("\n")[2]
    following = text[at + 1 : at + 80]
    if line.rstrip().endswith(":"):
        return bool(_ITEM.match(following))
    if _ITEM.match(following):
        return True
    if _ANSWER.match(following) and not line.rstrip().endswith("."):
        return False
    if _UNFINISHED.search(line):
        return False
    first = following.lstrip()[:2]
    if not first.istitle() and _OPEN_DENIAL.search(line):
        return False
    if first.istitle():
        return True
    # Where a sentence ended within the line, this one will end with a full stop too.
    same_case = (first.isupper() or line.islower()) and not _PROSE.search(line)
    return same_case and len(line) < _WRAPPED and not re.match(r"\s*(or|and)\b", following, re.I)
