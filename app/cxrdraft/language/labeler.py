"""A whole report, as one label for each finding."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Literal

from cxrdraft.clinical.assertions import Assertion, ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE, FINDINGS
from cxrdraft.language.lexicon import read_words
from cxrdraft.language.reading import read_sentence
from cxrdraft.language.sections import ADDENDUM, BODY, split_sections
from cxrdraft.language.sentences import split_sentences
from cxrdraft.language.signs import QUESTION

Label = Literal["present", "absent", "uncertain"]

_MOST_ADDENDA = 10
_STRENGTH: tuple[Label, ...] = ("absent", "uncertain", "present")


def label_report(text: str, *, sweeping: bool = False) -> dict[str, Label]:
    """The label of each finding that a report's findings or impression mention.

    Present outweighs uncertain, and both outweigh absent. An addendum overrules them all.
    With `sweeping`, what "no acute disease" and the like merely cover is absent too.
    """
    return _labels(_read_report(text), sweeping)


def label_study(text: str) -> dict[str, bool]:
    """A report as training labels: "normal", and each finding that a model can learn.

    A finding that is not mentioned is absent, and one that is doubted is left out. A report is
    normal only if it reports nothing at all, inside the catalogue or not.
    """
    sentences = _read_report(text)
    said = _labels(sentences, sweeping=False)
    found = any(label != "absent" for name, label in said.items() if name != "no_finding")
    normal = not found and not any(sentence.names_disease for sentence in sentences)
    known = (name for name in FINDINGS if said.get(name) != "uncertain")
    return {"normal": normal, **{name: said.get(name) == "present" for name in known}}


def _read_report(text: str) -> list[ParsedSentence]:
    sections = split_sections(QUESTION.sub("\n\n", text))
    report, *addenda = "\n\n".join(sections.get(name, "") for name in BODY).split(ADDENDUM)
    sentences = _read_body(report)
    for addendum in map(_read_body, addenda[:_MOST_ADDENDA]):
        sentences = [*_less_retracted(sentences, addendum), *addendum]
    return sentences + _read_body("\n\n".join(addenda[_MOST_ADDENDA:]))


def _less_retracted(
    sentences: Sequence[ParsedSentence], addendum: Sequence[ParsedSentence]
) -> list[ParsedSentence]:
    """Without what an addendum denies. What has since resolved was there all the same."""
    denials = {
        claim
        for sentence in addendum
        for claim in sentence.assertions
        if claim.polarity == "denied"
        and not (sentence.otherwise or claim.sweeping)
        and _label(claim)
        and claim.change != "resolved"
    }

    def is_kept(claim: Assertion) -> bool:
        family = (claim.finding, CATALOGUE[claim.finding].kind_of)
        return claim.polarity == "denied" or not any(
            denial.finding in family and denial.side in (None, claim.side or denial.side)
            for denial in denials
        )

    return [replace(each, assertions=tuple(filter(is_kept, each.assertions))) for each in sentences]


def _read_body(body: str) -> list[ParsedSentence]:
    texts = [body[start:end] for start, end in split_sentences(body)]
    read = {sentence: read_sentence(sentence) for sentence in set(texts)}
    return [
        read[sentence]
        for sentence, following in zip_longest(texts, texts[1:])
        if not (following and _is_heading(sentence, read[sentence], read[following]))
    ]


def _is_heading(text: str, sentence: ParsedSentence, following: ParsedSentence) -> bool:
    """A finding's name on a line of its own, above a sentence that denies it."""
    named = {assertion.finding for assertion in sentence.assertions}
    denied = {each.finding for each in following.assertions if each.polarity == "denied"}
    return bool(named & denied) and not text.endswith(".") and len(read_words(text)) == 1


def _labels(sentences: Sequence[ParsedSentence], sweeping: bool) -> dict[str, Label]:
    labels: dict[str, Label] = {}
    for assertion in {assertion for sentence in sentences for assertion in sentence.assertions}:
        if (label := _label(assertion)) and (sweeping or not assertion.sweeping):
            for name in filter(None, (assertion.finding, CATALOGUE[assertion.finding].kind_of)):
                labels[name] = max(label, labels.get(name, label), key=_STRENGTH.index)
    for name in {name for sentence in sentences for name in sentence.suggests}:
        labels.setdefault(name, "uncertain")
    found = any(sentence.names_disease for sentence in sentences) or any(
        label != "absent" and CATALOGUE[name].topic != "devices" for name, label in labels.items()
    )
    if not found and any("overall" in sentence.topics for sentence in sentences):
        labels["no_finding"] = "present"
    return {name: labels[name] for name in CATALOGUE if name in labels}


def _label(assertion: Assertion) -> Label | None:
    if assertion.polarity == "affirmed":
        return "present" if assertion.certain else "uncertain"
    # "No large effusion", "no new effusion" and "no tension pneumothorax" each leave one open.
    partial = assertion.size in ("moderate", "large") or assertion.change == "new"
    return (
        None if partial or assertion.kind in CATALOGUE[assertion.finding].rare_kinds else "absent"
    )
