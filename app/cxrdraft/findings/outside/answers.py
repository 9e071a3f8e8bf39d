"""What the outside detectors answered, on one scale and in words of ours."""

from dataclasses import dataclass, field
from typing import Self

from cxrdraft.findings.outside.calibration import Fits
from cxrdraft.inference.exam.study import Exam
from cxrdraft.reports.finding import Box, Side
from cxrdraft.reports.report import Caution
from cxrdraft.reports.requests import Detected

# The scale to which every detector's operating points are brought.
ASK_FROM, STATE_FROM = 0.2, 0.5


@dataclass(frozen=True)
class Score:
    """One result. `box` is in fractions of the file `image`, or else of the first film in use."""

    name: str
    probability: float
    side: Side | None = None
    box: Box | None = None
    image: int | None = None


@dataclass(frozen=True)
class Answer:
    """One detector's. One that has not seen every film may deny nothing."""

    source: str
    scores: tuple[Score, ...]
    saw_every_film: bool = True
    from_caller: bool = False

    @classmethod
    def of(cls, detected: Detected) -> Self:
        """What came with the request."""
        scores = (Score(d.name, d.probability, d.side, d.box) for d in detected.findings)
        return cls(detected.source, tuple(scores), from_caller=True)


@dataclass(frozen=True)
class Answers:
    """Of all detectors on one study. Each of those `missing` has one of the `warnings`.

    `fits` are a site's calibration, and `read` the study's files that were a detector's results.
    """

    given: tuple[Answer, ...] = ()
    missing: tuple[str, ...] = ()
    warnings: tuple[Caution, ...] = ()
    fits: Fits = field(default_factory=dict)
    read: tuple[int, ...] = ()

    def warnings_of(self, exam: Exam) -> list[Caution]:
        """Less that of files left out, where those were only the detectors' results."""
        skipped = {
            n for n, image in enumerate(exam.images) if image.skipped not in (None, "duplicate")
        }
        all_read = self.read and skipped <= set(self.read)
        return [each for each in exam.warnings if not (all_read and each.code == "skipped_files")]


NO_ANSWERS = Answers()
