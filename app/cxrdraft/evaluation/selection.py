"""Choosing the studies to score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cxrdraft.clinical.catalogue import FINDINGS
from cxrdraft.corpora import Corpus, Study
from cxrdraft.corpora.from_text import label_from_reports
from cxrdraft.corpora.splits import fraction
from cxrdraft.errors import CxrdraftError


@dataclass(frozen=True)
class Cohort:
    """The labelled studies to score, and the whole corpus that they are from."""

    corpus: Corpus
    split: str
    studies: tuple[Study, ...]
    labelled_by: str
    notes: tuple[str, ...]

    def noting(self, note: str) -> "Cohort":
        """The same with one more note."""
        return replace(self, notes=(*self.notes, note))


def select(
    corpus: Corpus, split: str, limit: int | None = None, *, follow_ups: bool = False
) -> Cohort:
    """One split, or "all". A corpus without labels is labelled from its reports."""
    studies = corpus.studies if split == "all" else corpus.split(split)
    if not studies:
        splits = ", ".join(sorted({study.split for study in corpus.studies}))
        raise CxrdraftError(f"{corpus.name} has no {split} studies: use --split {splits} or all")
    part = label_from_reports(replace(corpus, studies=studies))
    labelled = [study for study in part.studies if not study.labels.keys().isdisjoint(FINDINGS)]
    if not labelled:
        raise CxrdraftError(f"no {split} study of {corpus.name} has labels or a report to score by")
    chosen = [study for study in labelled if study.prior_labels is not None or not follow_ups]
    if not chosen:
        raise CxrdraftError(f"no {split} study of {corpus.name} has a prior: leave out --priors")
    selection = Cohort(corpus, split, sample(chosen, limit), part.labelled_by, part.notes)
    if unlabelled := len(studies) - len(labelled):
        return selection.noting(f"Studies left out because they have no labels: {unlabelled}.")
    return selection


def sample(studies: Sequence[Study], limit: int | None) -> tuple[Study, ...]:
    """In the order given, and the same each time. A larger sample holds every smaller one."""
    drawn = sorted(studies, key=lambda study: fraction(f"sample {study.id}"))[:limit]
    kept = {study.id for study in drawn}
    return tuple(study for study in studies if study.id in kept)
