"""Retrieving whole reports, by the likeness of their films."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from cxrdraft.corpora import Study
from cxrdraft.evaluation.films import Case
from cxrdraft.retrieval.index import Vectors


@dataclass(frozen=True)
class Neighbours:
    """Studies that have a report, each with the unit vector of its first frontal film."""

    studies: tuple[Study, ...]
    embeddings: Vectors

    def ranked(self, embedding: Vectors, study: Study) -> Iterator[tuple[Study, float]]:
        """Most similar first; never the study itself, nor another of its patient's."""
        similarity = self.embeddings @ embedding
        for index in np.argsort(-similarity, kind="stable").tolist():
            other = self.studies[index]
            if (other.patient or other.id) != (study.patient or study.id):
                yield other, float(similarity[index])

    def nearest_report(self, embedding: Vectors, study: Study) -> str:
        """The text of the first of `ranked`."""
        return next((other.text for other, _ in self.ranked(embedding, study)), "")


def neighbours_of(cases: Iterable[Case]) -> Neighbours | None:
    """None if there are no cases."""
    found = [(case.study, case.encodings[0].embedding) for case in cases]
    if not found:
        return None
    return Neighbours(tuple(study for study, _ in found), np.stack([v for _, v in found]))
