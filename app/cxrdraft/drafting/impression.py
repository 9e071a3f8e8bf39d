"""The impression: what matters most first, and nothing that Findings does not say."""

from collections.abc import Collection, Iterable, Sequence

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings, is_reported, stands_for
from cxrdraft.drafting.findings_section import stands
from cxrdraft.drafting.gate import objection
from cxrdraft.drafting.sentences import parse, says_resolved
from cxrdraft.drafting.wording import Wording
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.sentence import Question, Sentence
from cxrdraft.reports.text import Item


def is_urgent(finding: Finding) -> bool:
    """Whether it is reported, and must be read first."""
    facts = CATALOGUE[finding.name]
    return is_reported(finding) and (facts.urgent or finding.kind in facts.urgent_kinds)


def may_reassure(sentence: Sentence, findings: Findings) -> bool:
    """Whether a normal impression's line may stand: never beside anything acute, even if open."""
    if any(map(is_urgent, findings.values())):
        return False
    own = sentence.source is not None and sentence.source.corpus == "template"
    parsed = parse(sentence)
    if "overall" not in parsed.topics:
        # A line that the parser cannot place may reassure too, and so needs a clean film.
        return not any(f.state in ("present", "indeterminate") for f in findings.values())
    return not objection(parsed, findings, own)


def mend_impression(
    lines: Sequence[Sentence],
    normal: Sequence[Sentence],
    body: Sequence[Item],
    findings: Findings,
    changed: Collection[str],
    wording: Wording,
    kept: Collection[Sentence] = (),
) -> list[Sentence]:
    """`lines` less what no longer stands, with the changed findings and any `normal` lines."""
    mended = [
        line
        for line in lines
        if line in kept
        or (
            may_reassure(line, findings)
            if line.source and not line.affirms and not says_resolved(line)
            else stands(line, findings, changed)
        )
    ]
    stated = [item for item in body if isinstance(item, Sentence)]

    def add(names: Iterable[str]) -> None:
        for name in sorted(names, key=lambda name: CATALOGUE[name].kind_of is None):
            if sentence := _echo(findings[name], stated, mended, wording):
                later = (
                    i
                    for i, line in enumerate(mended)
                    if _rank(line, findings) > _rank(sentence, findings)
                )
                mended.insert(next(later, len(mended)), sentence)

    add(
        name
        for name in findings
        if name in changed and (CATALOGUE[name].in_impression or is_urgent(findings[name]))
    )
    if not any("overall" in parse(line).topics for line in mended):
        mended += [line for line in normal if may_reassure(line, findings)]
    if changed and not mended and not any(isinstance(item, Question) for item in body):
        # The model judges too little for any summary.
        add(name for name in findings if not CATALOGUE[name].in_impression)
        denials = [line.model_copy(update={"heading": None}) for line in stated if line.denies]
        mended = mended or denials[:1]
    return mended


def _echo(
    finding: Finding, stated: Sequence[Sentence], said: Sequence[Sentence], wording: Wording
) -> Sentence | None:
    name = finding.name
    if finding.change == "resolved":
        told = any(name in line.denies and says_resolved(line) for line in said)
        return None if told else wording.denial(finding)
    own = next((line for line in stated if name in line.affirms), None)
    if own is None or not is_reported(finding) or any(name in line.affirms for line in said):
        return None
    if finding.state != "present" or stands_for(finding):
        return own.model_copy(update={"heading": None})
    return wording.statement(finding, "impression", avoid=own.text)


def _rank(sentence: Sentence, findings: Findings) -> tuple[bool, int]:
    listed = [findings[name] for name in sentence.affirms if name in findings]
    last = len(CATALOGUE) + ("overall" in parse(sentence).topics)
    ranks = ((not is_urgent(finding), CATALOGUE[finding.name].rank) for finding in listed)
    return min(ranks, default=(True, last))
