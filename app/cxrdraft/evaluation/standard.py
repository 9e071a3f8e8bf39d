"""The field's own scorers: CheXbert and RadGraph."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from cxrdraft.corpora import Study
from cxrdraft.errors import CxrdraftError
from cxrdraft.evaluation.bootstrap import Bootstrap, Estimate, estimate
from cxrdraft.evaluation.drafts import Draft
from cxrdraft.evaluation.statement import body

_RADGRAPHS = ("radgraph", "radgraph-xl", "modern-radgraph-xl")


class Scorer(Protocol):
    """Scores texts against the reports of the same studies."""

    name: str

    def terms(self, texts: Sequence[str], reports: Sequence[str]) -> list[tuple[float, float]]:
        """For each study, what it adds above and below the line of the score."""


class CheXbert:
    """Micro-F1 over CheXbert's 14 observations, with uncertain as positive."""

    name = "CheXbert micro-F1"

    def __init__(self, weights: Path) -> None:
        if weights.name != "chexbert.pth" or not weights.is_file():
            raise CxrdraftError("--chexbert takes the path of a file named chexbert.pth.")
        with _from_the_extra():
            from f1chexbert import f1chexbert

            f1chexbert.CACHE_DIR = str(weights.parent)  # the only place where it looks
            self._label = cache(f1chexbert.F1CheXbert().get_label)

    def terms(self, texts: Sequence[str], reports: Sequence[str]) -> list[tuple[float, float]]:
        """As `Scorer` says."""
        said, true = (np.array([self._label(text) for text in side]) for side in (texts, reports))
        return list(zip(2 * (said * true).sum(1), (said + true).sum(1), strict=True))


class RadGraph:
    """The mean F1 of entities and whether they have a relation, which is called RG_ER."""

    name = "RadGraph F1"

    def __init__(self, weights: Path) -> None:
        if weights.name not in _RADGRAPHS or not (weights / "weights.th").is_file():
            raise CxrdraftError(
                f"--radgraph takes an unpacked model, in a folder named {' or '.join(_RADGRAPHS)}."
            )
        with _from_the_extra():
            from radgraph import F1RadGraph

            self._score = F1RadGraph("partial", weights.name, model_cache_dir=str(weights.parent))

    def terms(self, texts: Sequence[str], reports: Sequence[str]) -> list[tuple[float, float]]:
        """As `Scorer` says."""
        return [(reward, 1) for reward in self._score(refs=list(reports), hyps=list(texts))[1]]


def score_with(scorer: Scorer, studies: Sequence[Study], drafts: Sequence[Draft]) -> Estimate:
    """Over the studies that have a report."""
    pairs = [(s, d) for s, d in zip(studies, drafts, strict=True) if s.sections]
    if not pairs:
        raise CxrdraftError(f"{scorer.name} needs reports, and these studies have none.")
    texts = [" ".join(body(draft.text).values()) for _, draft in pairs]
    reports = [" ".join(study.sections.values()) for study, _ in pairs]
    above, below = zip(*scorer.terms(texts, reports), strict=True)
    return estimate(Bootstrap([s.patient or s.id for s, _ in pairs]).ratios(above, below))


@contextmanager
def _from_the_extra() -> Iterator[None]:
    try:
        with redirect_stdout(sys.stderr):  # they print, and standard output may be JSON
            yield
    except ModuleNotFoundError as error:
        raise CxrdraftError(
            f"{error.name} is missing. Install it with: pip install 'cxrdraft[scorers]'"
        ) from error
