"""Sentences and whole reports, read."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Literal

from cxrdraft.clinical.assertions import Assertion, ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE, FINDINGS, TOPIC_ORDER
from cxrdraft.language.claims import read_claims
from cxrdraft.language.context import in_context
from cxrdraft.language.knowledge import PARTS
from cxrdraft.language.lexicon import read_words
from cxrdraft.language.markup import without_markup
from cxrdraft.language.objections import find_objections
from cxrdraft.language.phrases import Phrase, cut_phrases
from cxrdraft.language.scope import with_stances
from cxrdraft.language.sections import BODY, split_sections
from cxrdraft.language.sentences import split_sentences
from cxrdraft.language.signs import QUESTION, spell_out

Label = Literal["present", "absent", "uncertain"]

_STRENGTH: tuple[Label, ...] = ("absent", "uncertain", "present")
_SWOLLEN = ("enlarged", "prominent")
_SAID = ("affirms", "doubts")


def read_sentence(text: str) -> ParsedSentence:
    """What one sentence asserts, and whether it may be quoted."""
    plain = spell_out(without_markup(text))
    words = in_context(read_words(plain))
    phrases = with_stances(cut_phrases(words))
    claims = read_claims(phrases)
    topics = {topic for claim in claims for topic in claim.topics}
    affirms = any(claim.assertion.polarity == "affirmed" for claim in claims)
    said = [word for phrase in phrases if phrase.stance in _SAID for word in phrase.words]
    unchecked = [
        w.text for w in said if w.embellishment and (affirms or w.embellishment != "place")
    ]
    objections = find_objections(plain, words, phrases, claims)
    return ParsedSentence(
        assertions=tuple(dict.fromkeys(claim.assertion for claim in claims)),
        topics=tuple(topic for topic in TOPIC_ORDER if topic in topics),
        objections=objections or (() if plain == text else ("garbled",)),
        embellishments=tuple(dict.fromkeys(unchecked)),
        names_side=any(
            not {"left", "right"}.isdisjoint((word.side, word.usual_side, *word.text.split()))
            for word in words
        ),
        uncoded=("other",) * any(_is_otherwise_abnormal(p) for p in phrases if p.stance in _SAID),
    )


def _is_otherwise_abnormal(phrase: Phrase) -> bool:
    unjudged = any(not PARTS[name].says for name in phrase.parts)
    return any(w.abnormal or (unjudged and w.quality in _SWOLLEN) for w in phrase.words)


def label_report(text: str, *, sweeping: bool = False) -> dict[str, Label]:
    """The label of each finding that a report's findings or impression mention.

    Present outweighs uncertain, and both outweigh absent. With `sweeping`, what "no acute
    disease" and the like merely cover is absent too.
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
    normal = not found and not any(sentence.uncoded for sentence in sentences)
    known = (name for name in FINDINGS if said.get(name) != "uncertain")
    return {"normal": normal, **{name: said.get(name) == "present" for name in known}}


def _read_report(text: str) -> list[ParsedSentence]:
    sections = split_sections(QUESTION.sub("\n\n", text))
    bodies = [sections.get(name, "") for name in BODY]
    texts = [body[start:end] for body in bodies for start, end in split_sentences(body)]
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
    found = any(sentence.uncoded for sentence in sentences) or any(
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
        None if partial or assertion.kind in CATALOGUE[assertion.finding].rare_terms else "absent"
    )
