"""One sentence, read."""

from collections.abc import Sequence

from cxrdraft.clinical.assertions import Assertion, ParsedSentence, Remark
from cxrdraft.clinical.catalogue import CATALOGUE, TOPIC_ORDER
from cxrdraft.language.claims import Claim, read_claims
from cxrdraft.language.context import in_context
from cxrdraft.language.knowledge import PARTS
from cxrdraft.language.lexicon import Word, read_words
from cxrdraft.language.markup import without_markup
from cxrdraft.language.objections import find_objections
from cxrdraft.language.phrases import Phrase, cut_phrases
from cxrdraft.language.remarks import without_remarks
from cxrdraft.language.scope import with_stances
from cxrdraft.language.signs import spell_out
from cxrdraft.language.uncoded import find_hidden, find_normal_parts, find_uncoded, named_diseases
from cxrdraft.language.urgency import cannot_wait

_SAID = ("affirms", "doubts")
_SCARS = ("fibrosis", "pleural_other", "resection")
_ON_A_FILM = tuple(name for name, facts in CATALOGUE.items() if facts.topic != "overall")
_SIGN_OF = {sign: name for name, facts in CATALOGUE.items() for sign in facts.suggested_by}


def read_sentence(text: str) -> ParsedSentence:
    """What one sentence says of its film, and whether it may be quoted."""
    plain = spell_out(without_markup(text))
    words = in_context(read_words(plain))
    about_film, remarks = without_remarks(cut_phrases(words))
    phrases = with_stances(about_film)
    claims = read_claims(phrases)
    assertions = tuple(dict.fromkeys(claim.assertion for claim in claims))
    affirmed = [claim for claim in assertions if claim.polarity == "affirmed"]
    said = [word for phrase in phrases if phrase.stance in _SAID for word in phrase.words]
    uncoded = find_uncoded(phrases, claims)
    normal = list(find_normal_parts(phrases))
    topics = {topic for claim in claims for topic in claim.topics}
    topics |= {
        topic for part, _ in normal for topic in PARTS[part].topics if not PARTS[part].judged
    }
    hidden = tuple(dict.fromkeys(find_hidden(phrases)))
    unreadable = not hidden and any(word.says == "unreadable" for word in said)
    objections = find_objections(plain, words, phrases, claims, remarks)
    silent = not (claims or uncoded or normal or hidden or unreadable)
    return ParsedSentence(
        assertions=assertions,
        topics=tuple(topic for topic in TOPIC_ORDER if topic in topics),
        objections=objections or (() if plain == text else ("garbled",)),
        embellishments=_embellishments(said, affirms=bool(affirmed)),
        names_side=any(
            not {"left", "right"}.isdisjoint((word.side, word.usual_side, *word.text.split()))
            for word in words
        ),
        uncoded=tuple(dict.fromkeys(topic for _, topic in uncoded)),
        names_disease=any(_names_disease(phrases, index, claims) for index, _ in uncoded),
        urgent=cannot_wait(plain, words, phrases, assertions),
        incidental=_is_incidental(affirmed, [phrases[index] for index, _ in uncoded], said),
        otherwise=any(word.says == "rest" for word in words)
        and len(affirmed) < len(assertions) + len(normal),
        excludes=tuple(
            {n: None for part, sense in normal for n in PARTS[part].says[sense].excludes}
        ),
        suggests=_suggested(affirmed, said),
        not_assessed=_ON_A_FILM if unreadable else hidden,
        non_diagnostic=unreadable,
        remark=_remark(remarks, phrases) if silent else None,
        recommends="recommendation" in remarks,
    )


def _embellishments(said: Sequence[Word], affirms: bool) -> tuple[str, ...]:
    unchecked = (w for w in said if w.embellishment and (affirms or w.embellishment != "place"))
    return tuple(dict.fromkeys(word.text for word in unchecked))


def _suggested(affirmed: Sequence[Assertion], said: Sequence[Word]) -> tuple[str, ...]:
    """The findings of which a sign is reported, unless it is put down to something long past."""
    if any(c.old or c.change == "unchanged" or c.finding in _SCARS for c in affirmed):
        return ()
    signs = [*(claim.finding for claim in affirmed), *(word.text for word in said)]
    names = dict.fromkeys(_SIGN_OF[sign] for sign in signs if sign in _SIGN_OF)
    # A compressed lung is no sign of a fracture.
    topics = {CATALOGUE[claim.finding].topic for claim in affirmed}
    return tuple(name for name in names if "bones" in topics or CATALOGUE[name].topic != "bones")


def _names_disease(phrases: Sequence[Phrase], index: int, claims: Sequence[Claim]) -> bool:
    phrase = phrases[index]
    own = [claim for claim in claims if claim.phrase == index]
    return bool(named_diseases(phrase, own)) or (bool(phrase.parts) and not phrase.bare)


def _is_incidental(
    affirmed: Sequence[Assertion], uncoded: Sequence[Phrase], said: Sequence[Word]
) -> bool:
    """Whether a reader would leave all that the sentence reports out of an impression."""
    if not (affirmed or uncoded) or any(w.gravity in ("urgent", "worrying") for w in said):
        return False
    past = any(word.age == "past" for word in said)
    waved_off = any(w.gravity == "harmless" and (w.role or w.text == "benign") for w in said)

    def is_minor(claim: Assertion) -> bool:
        facts = CATALOGUE[claim.finding]
        if facts.urgent or claim.kind in facts.notable_kinds or claim.change in ("new", "worse"):
            return False
        settled = claim.old and (past or facts.topic == "bones" or claim.kind in facts.old_kinds)
        harmless = waved_off and not (facts.acute or facts.never_reassuring)
        return not facts.in_impression or settled or harmless

    def is_harmless(phrase: Phrase) -> bool:
        return any(word.age == "past" or word.gravity == "harmless" for word in phrase.words)

    return all(map(is_minor, affirmed)) and all(map(is_harmless, uncoded))


def _remark(remarks: Sequence[Remark], phrases: Sequence[Phrase]) -> Remark | None:
    if remarks:
        return remarks[0]
    kinds = {word.says for phrase in phrases for word in phrase.words}
    if "technique" in kinds or any(word.hidden for phrase in phrases for word in phrase.words):
        return "technique"
    supposes = any(phrase.stance == "ignores" for phrase in phrases)
    return "history" if supposes or "patient" in kinds else None
