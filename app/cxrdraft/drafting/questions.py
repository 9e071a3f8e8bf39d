"""What a draft asks: the model's doubts, each instance of the prior, and what has no code."""

from collections.abc import Iterator, Sequence

from cxrdraft.clinical import phrasebook
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings
from cxrdraft.drafting.sentences import parse
from cxrdraft.drafting.wording import Wording, gone, phrased
from cxrdraft.findings.doubts import Doubt
from cxrdraft.findings.instances import instance_of, located, may_be_same
from cxrdraft.findings.prior import Earlier, Prior, asked_again
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.sentence import Question, Sentence


def questions_of(
    findings: Findings, seen: Findings, prior: Prior, wording: Wording
) -> Iterator[Question]:
    """`seen` is the list as it was before the prior report spoke."""
    for name, finding in findings.items():
        earlier = _not_stated(finding, prior.instances.get(name, ()))
        related = [
            each.instance.model_copy(update={"kind": None})
            for other, known in prior.instances.items()
            if name in (other, CATALOGUE[other].kind_of) and other in findings
            for each in known
        ]
        suspected = seen[name].instances if name in seen else ()
        unexplained = [i for i in suspected if not any(may_be_same(name, i, r) for r in related)]
        doubted = finding.state == "indeterminate" and bool(unexplained or not related)
        if doubted:
            own = finding.with_instances(unexplained or finding.instances)
            yield question_about(
                own.model_copy(update={"prior": None}) if related else own, wording
            )
        alone = len(earlier) == 1 and not doubted and finding.state != "present"
        for number, each in enumerate(earlier, 1):
            yield _recalling(finding, each, name if alone else f"{name}.{number}", wording)


def question_about(finding: Finding, wording: Wording) -> Question:
    """The field for an open finding, and a ready sentence for each answer."""
    finding = phrasebook.as_phrased(finding)
    if_present = wording.statement(finding, "findings")
    finding = as_worded(finding, if_present)
    return Question(
        id=finding.name,
        finding=finding.name,
        instances=finding.instances,
        probability=finding.probability,
        if_present=if_present,
        if_absent=wording.denial(finding.name, finding.region),
        text=phrasebook.question(finding),
    )


def question_of(doubt: Doubt) -> Question:
    """The same for something that the catalogue lacks."""
    if_present = phrased(doubt.sentence, doubt.id, coded=False)
    words = doubt.sentence[0].lower() + doubt.sentence[1:]
    return Question(
        id=doubt.id,
        finding=doubt.id,
        topic=doubt.topic,
        probability=doubt.probability,
        if_present=if_present.model_copy(update={"source": doubt.source or if_present.source}),
        if_absent=phrased(f"Not seen on this film: {words}", doubt.id, affirms=(), denies=()),
        text=f"[{doubt.question}]",
    )


def as_worded(finding: Finding, sentence: Sentence) -> Finding:
    """The finding with just the details that a quotation of it names, so that the two agree."""
    claims = parse(sentence).affirmed
    if not claims or (sentence.source and sentence.source.corpus == "phrasebook"):
        return finding
    (held,) = finding.instances
    level = instance_of(claims[0]).level
    return finding.with_instances([held.model_copy(update={"level": level and held.level})])


def _not_stated(finding: Finding, earlier: Sequence[Earlier]) -> list[Earlier]:
    """The prior's instances, less each that the draft states in the same place."""
    left = list(earlier) if finding.prior == "present" else []
    if finding.state != "present" or CATALOGUE[finding.name].topic == "devices":
        return left
    for seen in finding.instances:
        same = [each for each in left if may_be_same(finding.name, seen, each.instance)]
        if not CATALOGUE[finding.name].multiple and (seen.side == "bilateral" or len(same) == 1):
            left = [each for each in left if each not in same]
        elif len(same) == 1 and not same[0].instance.kind:
            left.remove(same[0])
    return left


def _recalling(finding: Finding, earlier: Earlier, key: str, wording: Wording) -> Question:
    """The patient's own sentence comes first."""
    instance = located(earlier.instance, [each.region for each in finding.instances])
    one = finding.with_instances([instance]).model_copy(update={"region": instance.region})
    own = earlier.sentence and earlier.sentence.model_copy(update={"region": instance.region})
    facts = CATALOGUE[finding.name]
    removable = "support_devices" in (finding.name, facts.kind_of)
    bare = instance.model_copy(update={"size": None, "kind": None} if facts.positions else {})
    partial = removable or key != finding.name
    return Question(
        id=key,
        finding=finding.name,
        instances=(instance,),
        probability=finding.probability,
        if_present=own or wording.statement(one, "findings"),
        if_absent=gone(one.with_instances([bare])) if partial else wording.denial(finding.name),
        text=phrasebook.question(one) if not own or own.coded else f"[{asked_again(own.text)}]",
    )
