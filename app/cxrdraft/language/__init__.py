"""Report text as parsed sentences. The words and the grammar are in `data/`."""

from cxrdraft.clinical.assertions import Assertion, ParsedSentence
from cxrdraft.language.knowledge import LEXICON_VERSION
from cxrdraft.language.labeler import Label, label_report, label_study
from cxrdraft.language.lines import read_line
from cxrdraft.language.masking import mask_identifiers
from cxrdraft.language.reading import read_sentence
from cxrdraft.language.sections import split_sections
from cxrdraft.language.sentences import split_sentences

Reading = ParsedSentence  # its released name

__all__ = [
    "LEXICON_VERSION",
    "Assertion",
    "Label",
    "ParsedSentence",
    "Reading",
    "label_report",
    "label_study",
    "mask_identifiers",
    "read_line",
    "read_sentence",
    "split_sections",
    "split_sentences",
]
