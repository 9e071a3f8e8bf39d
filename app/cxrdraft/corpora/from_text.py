"""Labels for a corpus that has only reports."""

from dataclasses import replace

from cxrdraft.corpora.corpus import Corpus
from cxrdraft.corpora.priors import with_priors
from cxrdraft.language import label_study


def label_from_reports(corpus: Corpus) -> Corpus:
    """The corpus with labels read from its reports, unless it has its own, and with its priors.

    A finding that a report does not mention is absent, and one that it doubts is unknown.
    """
    has_labels = corpus.labelled_by or any(study.labels for study in corpus.studies)
    if has_labels or not any(study.sections for study in corpus.studies):
        return with_priors(corpus)
    note = (
        "The corpus has no labels, so cxrdraft's labeler read them from the reports. It reads "
        "the drafts too, and an error that it makes in both goes unseen."
    )
    labelled = Corpus(
        corpus.name,
        tuple(
            replace(study, labels=label_study(study.text)) if study.sections else study
            for study in corpus.studies
        ),
        "report text (model-labelled)",
        (*corpus.notes, note),
    )
    return with_priors(labelled)
