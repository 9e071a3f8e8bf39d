"""`settled` → a reader's decisions, one for each finding or question that it is about."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.decisions import read_decision
from cxrdraft.errors import RefusalError
from cxrdraft.findings.instances import corrected, may_be_same
from cxrdraft.findings.names import identify
from cxrdraft.reports.basis import Basis, Decision, Edits, finding_of
from cxrdraft.reports.requests import Settled
from cxrdraft.reports.sentence import Question

_NUMBERED = re.compile(r"(.+?)(\.\d{1,2})?")


def decide(basis: Basis, edits: Edits, settled: Settled, asked: Collection[str]) -> Edits:
    """`edits` with these decisions. `asked` are the ids of the questions that are still open.

    Raises RefusalError for a name or a word that means nothing.
    """
    read = [_read(basis, given, words) for given, words in settled.items()]
    # What is said of a whole finding gives way to what is said of one kind or one instance.
    for key, decision in sorted(read, key=lambda each: _narrowness(each[0])):
        for each in _keys(basis, edits, key, decision, asked):
            edits = _with_decision(edits, each, decision)
    return edits


def undecide(basis: Basis, edits: Edits, names: Iterable[str]) -> Edits:
    """`edits` with these findings or questions as the first draft had them."""
    keys = {_read(basis, given, "absent")[0] for given in names}

    def stays(key: str) -> bool:
        return key not in keys and finding_of(key) not in keys

    decisions = {key: decision for key, decision in edits.decisions.items() if stays(key)}
    dismissed = tuple(filter(stays, edits.dismissed))
    return edits.model_copy(update={"decisions": decisions, "dismissed": dismissed})


def dismiss(edits: Edits, keys: Collection[str]) -> Edits:
    """`edits` with nothing left to say under these keys. A later sentence may say it again."""
    decisions = {key: decision for key, decision in edits.decisions.items() if key not in keys}
    dismissed = tuple(sorted({*edits.dismissed, *keys}))
    return edits.model_copy(update={"decisions": decisions, "dismissed": dismissed})


def _read(basis: Basis, given: str, words: str) -> tuple[str, Decision]:
    if any(question.id == given for question in basis.questions):
        return given, read_decision(finding_of(given), words)
    numbered = _NUMBERED.fullmatch(given)
    if not (numbered and (known := identify(numbered[1]))):
        names = [name for name in CATALOGUE if identify(name)]
        names += [question.id for question in basis.questions if question.id not in names]
        message = f"Only these findings can be settled: {', '.join(names)}."
        raise RefusalError("unknown_finding", message)
    name, kind = known
    decision = read_decision(name, words)
    if kind and decision.state == "present" and not decision.details.kind:
        details = decision.details.model_copy(update={"kind": kind})
        decision = decision.model_copy(update={"details": details})
    return name + (numbered[2] or ""), decision


def _narrowness(key: str) -> tuple[bool, bool]:
    return "." in key, bool(key in CATALOGUE and CATALOGUE[key].kind_of)


def _keys(
    basis: Basis, edits: Edits, key: str, decision: Decision, asked: Collection[str]
) -> Iterator[str]:
    """A finding's name speaks for those of its instances and kinds that the decision fits."""
    if key not in CATALOGUE:
        yield key
    elif decision.state != "present":
        known = {*edits.decisions, *(q.id for q in basis.questions)}
        known |= {finding.name for finding in basis.findings if finding.state == "present"}
        yield from {key} | {each for each in known if key in (finding_of(each), _wider(each))}
    else:
        own = [question for question in basis.questions if question.finding == key]
        present = {k for k, held in edits.decisions.items() if held.state == "present"}
        waiting = _fitting([q for q in own if q.id in asked], decision)
        yield from waiting or _fitting([q for q in own if q.id in present], decision) or [key]


def _fitting(questions: Sequence[Question], decision: Decision) -> list[str]:
    return [
        question.id
        for question in questions
        if any(may_be_same(question.finding, decision.details, i) for i in question.instances)
    ]


def _with_decision(edits: Edits, key: str, decision: Decision) -> Edits:
    name, before = finding_of(key), edits.decisions.get(key)
    if decision.state == "present":
        if before and before.state == "present" and not decision.only:
            details = corrected(before.details, decision.details)
            decision = before.model_copy(update={"details": details})
        elif key in edits.dismissed or (before and before.state != "present"):
            decision = decision.model_copy(update={"only": True})
        excluded = CATALOGUE[name].conflicts if name in CATALOGUE else ()
        overturned = [
            other
            for other, held in edits.decisions.items()
            if other in (excluded if held.state == "present" else (name, _wider(key)))
        ]
        edits = dismiss(edits, overturned)
    decisions = dict(sorted((edits.decisions | {key: decision}).items()))
    dismissed = tuple(each for each in edits.dismissed if each != key)
    return edits.model_copy(update={"decisions": decisions, "dismissed": dismissed})


def _wider(key: str) -> str | None:
    facts = CATALOGUE.get(finding_of(key))
    return facts.kind_of if facts else None
