"""The findings in the measurement groups of a TID 1500 SR (TID 1410, 1411 and 1501)."""

import re
from collections.abc import Iterator, Mapping, Sequence

from pydicom import Dataset
from pydicom.dataelem import RawDataElement

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.detectors.file import Vendor
from cxrdraft.findings.outside.answers import Score
from cxrdraft.imaging import Instance
from cxrdraft.imaging.header import items, number, text
from cxrdraft.reports.finding import Box, Side, State

Films = Mapping[str, tuple[int, Instance]]  # by UID, each with its index among the files

_MOST_ITEMS, _DEEPEST = 500, 8
_OPEN = 0xFFFFFFFF  # the length of a sequence that ends with a mark
_GROUP, _FINDING, _TRACKING, _EVALUATIONS = "125007", "121071", "112039", "C0034375"
_SCORE_CODES = {"122157", "111012", "111047"}  # probability, certainty, probability of cancer
_SCORE = re.compile("probabilit|certainty|confidence|likelihood|score", re.IGNORECASE)
# By SNOMED CT, by its retired SRT spelling, and by meaning for a vendor's own scheme.
_STATES: dict[State, set[str]] = {
    "present": {"52101004", "373066001", "G-A203", "present", "yes", "positive", "detected"},
    "absent": {"2667000", "272519000", "373067005", "absent", "no", "negative", "not detected"},
    "indeterminate": {"82334004", "indeterminate", "uncertain", "possible", "equivocal"},
}
_SIDES: dict[Side, set[str]] = {
    "left": {"7771000", "G-A101", "left", "left lung", "44029006"},
    "right": {"24028007", "G-A100", "right", "right lung", "3341006"},
    "bilateral": {"51440002", "G-A102", "bilateral", "right and left"},
}
_PRESENCE = re.compile("presence|present|detect|result|status|assessment", re.IGNORECASE)
_BY_SNOMED = {facts.snomed[0]: name for name, facts in CATALOGUE.items() if facts.snomed}


def groups_in(report: Dataset) -> Iterator[Dataset]:
    """Its measurement groups, and the evaluations of the study as a whole."""
    return (item for item in _within(report) if _name(item)[0] in (_GROUP, _EVALUATIONS))


def cited_in(parent: Dataset) -> set[str]:
    """The UIDs of the images that a report or an item refers to."""
    holders = [item for item in _within(parent) if text(item, "ValueType") == "IMAGE"]
    for study in items(parent, "CurrentRequestedProcedureEvidenceSequence"):
        holders += items(study, "ReferencedSeriesSequence", _MOST_ITEMS)
    cited = (each for item in holders for each in items(item, "ReferencedSOPSequence", _MOST_ITEMS))
    return {text(each, "ReferencedSOPInstanceUID") for each in cited} - {""}


def read_group(
    group: Dataset, vendor: Vendor, films: Films
) -> Iterator[tuple[Score, State | None]]:
    """Each finding, and the state if the vendor gave one. ValueError for what cannot be read."""
    content = list(_within(group))
    states = [(item, state) for item in content if (state := _state(item))]
    scores = [item for item in content if _is_score(item, vendor)]
    found = [item for item in content if _name(item)[0] == _FINDING and not _state(item)]
    sides = {side for i in content for side, said in _SIDES.items() if _is_among(i, said)}
    side: Side | None = "bilateral" if len(sides) > 1 else next(iter(sides), None)
    image, box = _outline(content, films)
    if _name(group)[0] == _GROUP and not found and not any(_names_finding(i) for i, _ in states):
        tracked = [item for item in content if _name(item)[0] == _TRACKING]
        found = tracked[:1] if states or scores or box else []
    for item in found:
        # Of several findings in one group, each has only what lies within it.
        own = content if len(found) == 1 else list(_within(item))
        name = _label(*_value(item))
        state = next((s for i, s in states if _holds(own, i) and _is_about(i, name)), None)
        score = next((_score(i, vendor) for i in scores if _holds(own, i)), None)
        yield Score(name, _or_by_state(score, state), side, box, image), state
    for item, state in states if not found else ():
        if _names_finding(item):  # as in "Pneumothorax: Absent"
            own = content if len(states) == 1 else list(_within(item))
            score = next((_score(i, vendor) for i in scores if _holds(own, i)), None)
            place = (side, box, image) if len(states) == 1 else (None, None, None)
            yield Score(_label(*_name(item)), _or_by_state(score, state), *place), state


def _within(parent: Dataset, depth: int = _DEEPEST) -> Iterator[Dataset]:
    for item in _children(parent) if depth else ():
        yield item
        yield from _within(item, depth - 1)


def _children(parent: Dataset) -> Sequence[Dataset]:
    try:
        stored = parent.get_item("ContentSequence")
        if isinstance(stored, RawDataElement) and len(stored.value or b"") < stored.length < _OPEN:
            raise EOFError  # pydicom would read what there is, and a finding could lose its score
        return list(parent.get("ContentSequence") or ())[:_MOST_ITEMS]
    except Exception:  # pydicom parses a sequence on access, and a bad one can raise anything
        raise ValueError("a damaged SR") from None


def _holds(content: Sequence[Dataset], item: Dataset) -> bool:
    return any(each is item for each in content)


def _code(item: Dataset, sequence: str) -> tuple[str, str]:
    code = next(iter(items(item, sequence)), Dataset())
    return text(code, "CodeValue") or text(code, "LongCodeValue"), text(code, "CodeMeaning")


def _name(item: Dataset) -> tuple[str, str]:
    return _code(item, "ConceptNameCodeSequence")


def _value(item: Dataset) -> tuple[str, str]:
    code, meaning = _code(item, "ConceptCodeSequence")
    return code, meaning or text(item, "TextValue")


def _label(code: str, meaning: str) -> str:
    """A SNOMED code that the catalogue has says more than a meaning in another language."""
    return _BY_SNOMED.get(code) or meaning[:100] or code[:100]


def _is_among(item: Dataset, said: set[str]) -> bool:
    code, meaning = _value(item)
    return code in said or meaning.casefold() in said


def _state(item: Dataset) -> State | None:
    return next((state for state, said in _STATES.items() if _is_among(item, said)), None)


def _names_finding(item: Dataset) -> bool:
    code, meaning = _name(item)
    return code != _FINDING and not _PRESENCE.search(meaning)


def _is_about(item: Dataset, finding: str) -> bool:
    """ "Calcified: No" does not deny its nodule."""
    return not _names_finding(item) or _label(*_name(item)).casefold() == finding.casefold()


def _is_score(item: Dataset, vendor: Vendor) -> bool:
    code, meaning = _name(item)
    if not items(item, "MeasuredValueSequence"):
        return False
    if vendor.score:
        return vendor.score.casefold() in (code.casefold(), meaning.casefold())
    return code in _SCORE_CODES or bool(_SCORE.search(meaning))


def _score(item: Dataset, vendor: Vendor) -> float:
    measured = items(item, "MeasuredValueSequence")[0]
    unit = _code(measured, "MeasurementUnitsCodeSequence")[0]
    ranged = re.fullmatch(r"\{\d+:([1-9]\d*)\}", unit)
    out_of = vendor.out_of or (100 if unit == "%" else int(ranged[1]) if ranged else 1)
    if not 0 <= (score := number(measured, "NumericValue", -1) / out_of) <= 1:
        raise ValueError(f"a score beyond 0 to {out_of:g}: give its scale as sr.out_of")
    return score


def _or_by_state(score: float | None, state: State | None) -> float:
    """A finding that is listed with neither is one that was found."""
    return float(state != "absent") if score is None else score


def _outline(content: Sequence[Dataset], films: Films) -> tuple[int | None, Box | None]:
    """The bounds of the first shape that is drawn on one of the films."""
    for item in (each for each in content if text(each, "ValueType") == "SCOORD"):
        data = item.get("GraphicData") or ()
        for index, film in (films[uid] for uid in sorted(cited_in(item) & films.keys())):
            if isinstance(data, float) or len(data) < 2 or not film.rows * film.columns:
                continue
            xs, ys = list(data[::2]), list(data[1::2])
            if text(item, "GraphicType") == "CIRCLE" and len(ys) == 2:
                radius = abs(complex(xs[1] - xs[0], ys[1] - ys[0]))
                xs, ys = ([centre - radius, centre + radius] for centre in (xs[0], ys[0]))
            box = (
                min(xs) / film.columns,
                min(ys) / film.rows,
                max(xs) / film.columns,
                max(ys) / film.rows,
            )
            return index, box if all(-1 <= edge <= 2 for edge in box) else None
    return None, None
