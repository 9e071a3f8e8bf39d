"""What the model sees: a probability, a state and a place for each finding that it judges."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings
from cxrdraft.findings.peaks import instances_at_peaks
from cxrdraft.findings.place import Place
from cxrdraft.findings.prior import Prior
from cxrdraft.findings.zones import ANATOMY
from cxrdraft.inference.encoder.encoding import Encoding
from cxrdraft.inference.exam.study import Exam, View
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.reports.finding import Finding, State
from cxrdraft.reports.report import Caution
from cxrdraft.reports.requests import Sensitivity

Film = tuple[View, Encoding]

_LOOKS_AP = Caution(
    code="ap_projection",
    message="The film looks AP, a projection that magnifies the heart and mediastinum.",
)


def judge(
    films: Sequence[Film], model: ModelFolder, sensitivity: Sensitivity, prior: Prior
) -> tuple[Findings, dict[str, Place]]:
    """Each finding goes by the film that shows it most: one clear film cannot deny another."""
    labels, scales = model.config.labels, model.calibration.findings
    logits = [dict(zip(labels, encoding.logits.tolist(), strict=True)) for _, encoding in films]

    def chance(name: str, film: int, change: float = 0) -> float:
        said = prior.weight(name) * (1 if prior.affirms(name) else -1)
        return scales[name].probability(logits[film][name] + change, logits[film]["normal"], said)

    best = {name: max(range(len(films)), key=partial(chance, name)) for name in scales}
    probabilities, places = {name: chance(name, film) for name, film in best.items()}, {}
    for name, film in best.items():
        view, encoding = films[film]
        scores = encoding.maps[labels.index(name)].astype(np.float32)
        weights = np.exp(scores - scores.max())
        zone = None if CATALOGUE[name].has_side else ANATOMY.topics[CATALOGUE[name].topic].zone
        places[name] = Place(view, encoding, weights / weights.sum(), zone)
    mirrored = any(view.mirrored for view, _ in films)

    def finding(name: str, state: State) -> Finding:
        scale = scales[name]
        routine = state == "not_assessed" and scale.routine_negative
        if routine and probabilities[name] >= scale.present_from:
            # Its normal line cannot stay, and no line goes without a word.
            state, routine = "indeterminate", False
        bare = Finding(name=name, probability=probabilities[name], state=state, routine=routine)
        if state not in ("present", "indeterminate") or mirrored:
            return bare

        def holds_with(change: float) -> bool:
            return scale.state(chance(name, best[name], change), sensitivity) == "present"

        instances = instances_at_peaks(name, places[name], holds_with)
        return bare.with_instances(instances) if instances else bare

    states = model.calibration.states(probabilities, sensitivity)
    return {name: finding(name, state) for name, state in states.items()}, places


def limited(findings: Findings, exam: Exam) -> Findings:
    """What a film hides is neither stated nor denied."""
    hidden = {name for warning in exam.warnings for name in warning.hides}

    def limit(finding: Finding) -> Finding:
        facts = CATALOGUE[finding.name]
        if finding.name in hidden:
            # Only what a normal report would deny is worth a question.
            grave = (
                facts.must_not_miss or facts.urgent or finding.state in ("present", "indeterminate")
            )
            state = "indeterminate" if grave else "not_assessed"
            return finding.model_copy(update={"state": state, "routine": False})
        return finding

    return {name: limit(finding) for name, finding in findings.items()}


def projection_warnings(
    exam: Exam, encodings: Sequence[Encoding], model: ModelFolder
) -> list[Caution]:
    """That the film looks AP, where no tag has said so."""
    threshold = model.calibration.ap_from
    if threshold is None or any(warning.code == _LOOKS_AP.code for warning in exam.warnings):
        return []
    column = model.config.labels.index("ap_projection")
    return [_LOOKS_AP] * any(encoding.logits[column] >= threshold for encoding in encodings)
