"""An outside detector's results, in place of the model's."""

from collections.abc import Sequence

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings
from cxrdraft.findings.location import locate, place_in
from cxrdraft.findings.names import identify
from cxrdraft.findings.place import Place
from cxrdraft.inference.detectors.calibration import state_between
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.report import Caution
from cxrdraft.reports.requests import Detected, Detection, Sensitivity
from cxrdraft.reports.text import inert

# Its probabilities are on its own scale, for which this model's thresholds mean nothing.
_ASK_FROM, _STATE_FROM = 0.2, 0.5
_NAMES_SHOWN = 10


def with_detected(
    findings: Findings, places: dict[str, Place], detected: Detected, sensitivity: Sensitivity
) -> tuple[Findings, list[Caution]]:
    """The list with the detector's findings, whose boxes also go into `places`."""
    by_name: dict[str, list[tuple[Detection, str | None]]] = {}
    unknown = []
    for detection in detected.findings:
        if not (known := identify(detection.name)):
            if detection.probability >= _ASK_FROM:
                unknown.append(f"{inert(detection.name)} ({detection.probability:.2f})")
            continue
        name, kind = known
        if wider := CATALOGUE[name].kind_of:
            # That one kind is absent says little of the others.
            if detection.probability >= _ASK_FROM:
                by_name.setdefault(wider, []).append((detection, name))
            if detection.probability < _STATE_FROM:
                continue
        by_name.setdefault(name, []).append((detection, None if kind == name else kind))
    merged = dict(findings)
    for name, results in by_name.items():
        merged[name] = _finding(name, findings.get(name), places, results, sensitivity)
    if not unknown:
        return merged, []
    listed = ", ".join(unknown[:_NAMES_SHOWN]) + ", and more" * (len(unknown) > _NAMES_SHOWN)
    message = f"{inert(detected.source)} also reports what this draft cannot word: {listed}."
    return merged, [Caution(code="unknown_detection", message=message)]


def _finding(
    name: str,
    held: Finding | None,
    places: dict[str, Place],
    results: Sequence[tuple[Detection, str | None]],
    sensitivity: Sensitivity,
) -> Finding:
    best, kind = max(results, key=lambda result: result[0].probability)
    state = state_between(best.probability, _ASK_FROM, _STATE_FROM, sensitivity)
    finding = Finding(name=name, probability=best.probability, state=state, decided_by="detector")
    if state == "absent":
        return finding
    alike = [
        result
        for result, _ in results
        if state_between(result.probability, _ASK_FROM, _STATE_FROM, sensitivity) == state
    ]
    some = next(iter(places.values()))
    spots = []
    for result in alike:
        boxed = place_in(some, result.box) if result.box else None
        side, level = locate(name, boxed) if boxed else (None, None)
        spots.append((result.side or side, level if side == (result.side or side) else None))
        if boxed and result is best:
            places[name] = boxed
    sides, levels = ({spot[i] for spot in spots} - {None} for i in (0, 1))
    if not sides and not best.box and held and held.state == "present":
        sides, levels = {held.side}, {held.level}
    details = {
        "side": "bilateral" if len(sides) > 1 else next(iter(sides), None),
        "level": levels.pop() if len(levels) == 1 else None,
    }
    known = details if CATALOGUE[name].has_side else {}
    return finding.model_copy(update={**known, "kind": kind if state == "present" else None})
