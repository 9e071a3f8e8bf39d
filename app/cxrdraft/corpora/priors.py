"""Each study's preceding one, where a corpus has patients and dates."""

from dataclasses import replace
from datetime import datetime

from cxrdraft.corpora.corpus import Corpus, Study


def with_priors(corpus: Corpus) -> Corpus:
    """`prior_labels` and `prior_date` from each patient's latest earlier labelled study."""
    dated = (s for s in corpus.studies if s.patient and s.date and s.labels)
    latest: dict[str, Study] = {}
    earlier = {}
    for study in sorted(dated, key=lambda study: study.date or datetime.min):
        if (prior := latest.get(study.patient)) and prior.date != study.date:
            earlier[study.id] = replace(study, prior_labels=prior.labels, prior_date=prior.date)
        latest[study.patient] = study
    if not earlier:
        return corpus
    return replace(corpus, studies=tuple(earlier.get(s.id, s) for s in corpus.studies))
