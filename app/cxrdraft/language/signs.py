"""Ticks, signs and ratios, spelt out as the words that they stand for."""

import re

_MAX_NORMAL_RATIO = 0.5

# A draft's own question, "[Left pleural effusion?]".
QUESTION = re.compile(r"\[[^\[\]?]{0,200}\?[^\[\]]{0,400}\]")

_END = r"(?=\s{0,3}(?:[,;.]|$))"
_MARK = re.compile(
    r"(?P<yes>[\[(] ?(?:[x✓✔√]|\+{1,3}) ?[\])]|[☑☒✓✔✅√⊕■]|\+ ?ve\b"
    rf"|\+{{1,3}}{_END}|(?:^|(?<=[,;] ))\+(?!/))"
    r"|[\[(] ?[-\u2212\u2013]? ?[\])]|[☐□✗✘❌∅⊘⊖]|(?<!\w)ø|(?<!\w)[-\u2212] ?ve\b"
    rf"|(?<![/\d-])[-\u2212\u2013\u2014]{{1,2}}{_END}|(?<=[,;] )[-\u2212](?=[a-z])",
    re.IGNORECASE,
)
_OPTION = re.compile(r"\b(?:yes|no|y|n|present|absent|none|normal|abnormal|enlarged)\W*$", re.I)
_ONLY_OPTION = re.compile(rf"\W*{_OPTION.pattern}", re.I)
_REASSURES = re.compile(r"\b(?:no|not|normal|clear)\b", re.I)
_RATIO = re.compile(
    r"\b(?:ctr|c[/:]?t ratio|cardio-? ?thoracic (?:ratio|index))\)?"
    r"(?:[ :=(~]|is|of|was|measures|measuring|about|approximately|approx\.?){0,8}"
    r"(?P<under><|less than |under |below )?"
    r"(?P<over>>|(?:more|greater) than |over |above |exceeds )?"
    r" ?(?P<number>\d{0,3}[.,]?\d{1,3})(?: ?[/:] ?(?P<of>[1-9]\d{0,2}(?:\.\d)?))?(?: ?%)?\)?",
    re.IGNORECASE,
)
_BONE = r"(?:ribs?|clavicles?|humerus|scapula|sternum|vertebra[el]?|wedge|compression)\b"
_ANSWER_END = r"\b(?=\s{0,3}(?:[,;.]|$|[a-z][a-z ]{0,30}:))"
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), words)
    for pattern, words in (
        (r"\(?\b(?:y/n|yes/no)\b\)?\??", ""),
        (r"(?:\?|\.{3,}|\|) ?(?=(?:yes|no|y|n|none|nil|absent|present|negative)\W*$)", ": "),
        (rf"[:=]\s{{0,3}}(?:0|n|false){_ANSWER_END}", ": no"),
        (rf"[:=]\s{{0,3}}(?:1|y|x|true){_ANSWER_END}", ": yes"),
        (r"\+ ?/ ?-|±", " and possibly "),
        (rf"\b({_BONE}) ?#(?! ?\d)", r"\1 fracture "),
        (rf"#(?=(?:\W{{1,2}}\w{{1,12}}){{0,4}}?\W{{0,2}}{_BONE})(?! ?\d+\b)", " fracture "),
        (r"\b(no|old|acute|healed|displaced) #(?! ?\d)", r"\1 fracture "),
        (r"\bextubat(?:ed|ion)\b", "; removal of the endotracheal tube;"),
        (r"\|", ";"),
        (r"\b([a-z]{3,20})-free\b", r"no \1"),
        (r"\b(no|mild|mod|moderate|severe|stable) (?-i:CM)\b", r"\1 cardiomegaly"),
        ("↑", " increased "),
        ("↓", " decreased "),
    )
]


def spell_out(text: str) -> str:
    """One sentence in words alone. It is unchanged if it has no sign."""
    text = _RATIO.sub(_ratio, QUESTION.sub(" ", text))
    for pattern, words in _REWRITES:
        text = pattern.sub(words, text)
    marks = list(_MARK.finditer(text))
    return _ticked(text, marks) if marks else text


def _ratio(match: re.Match[str]) -> str:
    ratio = float(match["number"].replace(",", ".")) / float(match["of"] or 1)
    ratio /= 100 if ratio > 1 else 1
    if match["over"] and ratio >= _MAX_NORMAL_RATIO:
        return "ctr is increased "
    if ratio <= _MAX_NORMAL_RATIO:
        return "ctr " if match["over"] else "ctr is normal "
    return "ctr " if match["under"] else "ctr is increased "


def _ticked(text: str, marks: list[re.Match[str]]) -> str:
    """A form puts every mark after its item, or every mark before it."""
    ends = [0, *(mark.end() for mark in marks)]
    starts = [*(mark.start() for mark in marks), len(text)]
    items = [text[end:start] for end, start in zip(ends, starts, strict=True)]
    follows_item = items[0].rstrip()[-1:].isalpha() and not _ONLY_OPTION.match(items[-1])
    if follows_item or not any(map(str.isalpha, items[-1])):
        return "".join(map(_item, items, marks)) + items[-1]
    return items[0] + "".join(map(_item, items[1:], marks))


def _item(item: str, mark: re.Match[str]) -> str:
    if _ONLY_OPTION.match(item):
        return f": {item}" if mark["yes"] else ""
    if mark["yes"]:
        return f"; {item.rstrip(': ')} "
    if ":" in item and _OPTION.search(item):
        return f"; {_OPTION.sub('', item)}"
    earlier, comma, own = item.strip(" ,;:.").rpartition(",")
    return f"; {earlier}" * bool(comma) + ("" if _REASSURES.search(own) else f"; {own}: no")
