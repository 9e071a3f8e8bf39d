"""What a corpus knows about its studies, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cxrdraft.clinical.catalogue import FINDINGS
from cxrdraft.corpora import Study
from cxrdraft.evaluation.bootstrap import Bootstrap

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Truth:
    """Studies by findings. A label that is unknown is neither `present` nor `absent`."""

    studies: tuple[Study, ...]
    findings: tuple[str, ...]
    present: Flags
    absent: Flags
    normal: Flags
    bootstrap: Bootstrap

    @classmethod
    def of(cls, studies: Sequence[Study], seed: int = 0) -> "Truth":
        """Over the findings that any of the studies is labelled for."""
        findings = tuple(name for name in FINDINGS if any(name in s.labels for s in studies))
        labels = np.array([[s.labels.get(name, np.nan) for name in findings] for s in studies])
        present, absent = labels == 1, labels == 0
        # CheXpert's "No Finding" allows devices, so a true finding overrules the label.
        called = [s.labels.get("normal", row.all()) for s, row in zip(studies, absent, strict=True)]
        normal = np.array(called, bool) & ~present.any(1)
        bootstrap = Bootstrap([study.patient or study.id for study in studies], seed=seed)
        return cls(tuple(studies), findings, present, absent, normal, bootstrap)

    def corrections(self, stated: Flags) -> Flags:
        """What a reader would have to take out or to add."""
        return np.asarray((stated & self.absent) | (self.present & ~stated))

    def flags(self, named: Sequence[frozenset[str]]) -> Flags:
        """A set of findings for each study, in the shape of `present`."""
        return np.array([[name in names for name in self.findings] for names in named], bool)
