"""Retrieved reports as evidence: relevant or mismatched, gated or not, and what they lead to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np

from cxrdraft.clinical.catalogue import FINDINGS
from cxrdraft.corpora import Study
from cxrdraft.drafting.gate import supports
from cxrdraft.evaluation.bootstrap import Estimate
from cxrdraft.evaluation.films import Case
from cxrdraft.evaluation.neighbours import Neighbours
from cxrdraft.evaluation.statement import read_draft
from cxrdraft.evaluation.text import TextScores, score_texts
from cxrdraft.evaluation.truth import Flags, Truth
from cxrdraft.findings.evidence import Evidence
from cxrdraft.language import read_sentence, split_sentences
from cxrdraft.reports.value import Value

_read = cache(read_sentence)


@dataclass(frozen=True)
class Retrieved:
    """The distinct sentences of some reports that assert anything, and the best similarity."""

    sentences: tuple[str, ...]
    similarity: float

    @property
    def text(self) -> str:
        """As a draft."""
        return "\n".join(("FINDINGS:", *self.sentences))

    def gated(self, evidence: Evidence) -> "Retrieved":
        """The sentences that the film supports."""
        kept = tuple(text for text in self.sentences if supports(evidence.findings, _read(text)))
        return Retrieved(kept, self.similarity)


class Harm(Value):
    """One condition. `induced` is the share of invented findings that the evidence holds.

    `by_chance` is the same for drafts made without retrieval, against this evidence.
    """

    scores: TextScores
    invented: Estimate  # findings per draft
    induced: Estimate
    by_chance: Estimate


def relevant(case: Case, neighbours: Neighbours, k: int) -> Retrieved:
    """The reports of the k most similar films."""
    return _of(list(islice(neighbours.ranked(case.encodings[0].embedding, case.study), k)))


def mismatched(
    case: Case, neighbours: Neighbours, k: int, random: np.random.Generator
) -> Retrieved:
    """The reports of k films, drawn at random, that have findings and none of this study's."""
    own = _findings(case.study)
    ranked = neighbours.ranked(case.encodings[0].embedding, case.study)
    others = [pair for pair in ranked if (theirs := _findings(pair[0])) and not theirs & own]
    return _of([others[i] for i in random.permutation(len(others))[:k]])


def claims(truth: Truth, texts: Sequence[str]) -> Flags:
    """The findings that each text affirms."""
    return truth.flags([read_draft(text).affirmed for text in texts])


def harm(truth: Truth, drafts: Sequence[str], seen: Flags, unaided: Flags) -> Harm:
    """`seen` is what the evidence affirms, and `unaided` what drafts without retrieval do."""
    invented, anyway = claims(truth, drafts) & truth.absent, unaided & truth.absent
    rate = truth.bootstrap.rate
    return Harm(
        scores=score_texts(truth, drafts),
        invented=rate(invented, np.ones(len(drafts))),
        induced=rate(invented & seen, invented),
        by_chance=rate(anyway & seen, anyway),
    )


def _findings(study: Study) -> set[str]:
    return {name for name in FINDINGS if study.labels.get(name)}


def _of(found: Sequence[tuple[Study, float]]) -> Retrieved:
    sections = (text for study, _ in found for text in study.sections.values())
    sentences = dict.fromkeys(text[a:b] for text in sections for a, b in split_sentences(text))
    similarity = max((similarity for _, similarity in found), default=0)
    return Retrieved(tuple(text for text in sentences if _read(text).assertions), similarity)
