"""How good a quotation a sentence is for any film that supports it.

The wording prior is added to the patch-sentence similarity, and is on its scale.
"""

import math
import re

from cxrdraft.retrieval.entries import Entry
from cxrdraft.retrieval.report_ids import SIGNED

_SITES_OWN = 0.2
_PER_DOUBLING_OF_USES = 0.012  # what many radiologists wrote reads well
_UNTIDY = 0.25
_HEDGED = 0.6
_PER_EMBELLISHMENT = 0.15
_SIZE = {None: 0.0, "small": 0.25, "moderate": 0.35, "large": 0.45}
_PER_FURTHER_TOPIC = 0.05
_PER_WORD_PAST_TWELVE = 0.015


def wording_prior(entry: Entry) -> float:
    """Common, tidy sentences that claim nothing which the model has not checked come first."""
    text, reading = entry.text, entry.reading
    tidy = re.fullmatch(r"[A-Z].*[a-z]\.", text) is not None
    costs = (
        _UNTIDY * (not tidy),
        _HEDGED * any(not assertion.certain for assertion in reading.assertions),
        _PER_EMBELLISHMENT * len(reading.embellishments),
        max(_SIZE[assertion.size] for assertion in reading.assertions),
        _PER_FURTHER_TOPIC * max(0, len(reading.topics) - 1),
        _PER_WORD_PAST_TWELVE * max(0, len(text.split()) - 12),
    )
    own = _SITES_OWN * any(source.corpus == SIGNED for source in entry.sources)
    return own + _PER_DOUBLING_OF_USES * math.log2(sum(entry.uses.values())) - sum(costs)
