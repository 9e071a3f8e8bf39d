"""A detector's names and operating points → ours."""

from collections.abc import Iterator
from dataclasses import replace

from cxrdraft.detectors.file import DetectorFile, Label
from cxrdraft.detectors.interface import Output
from cxrdraft.findings.outside.answers import ASK_FROM, STATE_FROM, Answer, Score
from cxrdraft.findings.outside.meaning import words_of
from cxrdraft.reports.finding import State

_STEP = 1e-6
_SPANS: dict[State, tuple[float, float]] = {
    "absent": (0, ASK_FROM - 0.001),
    "indeterminate": (ASK_FROM, STATE_FROM - 0.001),
    "present": (STATE_FROM, 1),
}


def answer_of(file: DetectorFile, output: Output) -> Answer:
    """What the file makes of a detector's output."""
    return Answer(file.name, tuple(_scores(file, output)), output.saw_every_film)


def on_our_scale(score: float, points: tuple[float, float]) -> float:
    """Stretched evenly between the operating points, so that each lands on ours."""
    theirs, ours = (0, *points, 1), (0, ASK_FROM, STATE_FROM, 1)
    at = sum(score >= point for point in points)
    share = (score - theirs[at]) / ((theirs[at + 1] - theirs[at]) or 1)
    stretched = round(ours[at] + share * (ours[at + 1] - ours[at]), 6)
    return min(stretched, ours[at + 1] - _STEP) if at < len(points) else stretched


def _scores(file: DetectorFile, output: Output) -> Iterator[Score]:
    labels = {words_of(name): label for name, label in file.findings.items()}
    scores = list(output.scores)
    if file.unlisted_are_absent:
        listed = {words_of(score.name) for score in scores}
        scores += [Score(name, 0) for name in file.findings if words_of(name) not in listed]
    for index, score in enumerate(scores):
        if (label := labels.get(words_of(score.name), Label())) is None:
            continue
        has_own = label.ask_from or label.state_from
        probability = on_our_scale(score.probability, (label if has_own else file).points)
        if index in output.called:
            low, high = _SPANS[output.called[index]]
            probability = min(max(probability, low), high)
        yield replace(score, name=label.means or score.name, probability=probability)
