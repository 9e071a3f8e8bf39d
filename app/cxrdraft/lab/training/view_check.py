"""A model folder's own view check, for a site whose chests the shared one refuses."""

from collections.abc import Sequence

from cxrdraft.corpora.corpus import Corpus
from cxrdraft.inference import folder
from cxrdraft.inference.networks.view_check import ViewCheckNetwork
from cxrdraft.lab.anatomy.pictures import sample_films
from cxrdraft.lab.anatomy.view_check import train_view_check

_MOST_FILMS = 4000


def train_own_view_check(corpora: Sequence[Corpus], seed: int, steps: int) -> ViewCheckNetwork:
    """The shipped view check, trained further on the train splits."""
    start = ViewCheckNetwork.load(folder.SHIPPED_ANATOMY / folder.VIEW_CHECK)
    return train_view_check(start, sample_films(corpora, _MOST_FILMS, seed), seed, steps, 5e-4)
