"""What every kind of detector is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from cxrdraft.errors import CxrdraftError
from cxrdraft.findings.outside.answers import Score
from cxrdraft.inference.exam.study import Exam
from cxrdraft.reports.finding import State


class UnavailableError(CxrdraftError):
    """A detector has no answer for this study. The message names it, and no patient."""


@dataclass(frozen=True)
class Study:
    """`files` go with `exam.images`. `documents` are further objects of the study, such as SRs."""

    exam: Exam
    files: Sequence[bytes] = field(repr=False)
    documents: Sequence[bytes] = field(default=(), repr=False)


@dataclass(frozen=True)
class Output:
    """Under the detector's own names and on its own scale.

    `called` has, for some of the scores by their index, the state that the detector itself gave.
    """

    scores: Sequence[Score]
    called: dict[int, State] = field(default_factory=dict)
    saw_every_film: bool = True


class Detector(Protocol):
    """It may be called from several threads."""

    def detect(self, study: Study) -> Output:
        """Raises UnavailableError."""
        ...


@runtime_checkable
class Sender(Detector, Protocol):
    """A detector that files its results in the study by itself."""

    def wrote(self, file: bytes) -> bool:
        """Whether a DICOM object holds its results."""
        ...
