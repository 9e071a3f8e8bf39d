"""Collections of films, reports and labels, read from their own layouts."""

from cxrdraft.corpora.corpus import Corpus, Study
from cxrdraft.corpora.layouts import load_corpus

__all__ = ["Corpus", "Study", "load_corpus"]
