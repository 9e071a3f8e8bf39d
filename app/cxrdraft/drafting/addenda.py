"""What addenda make of the findings list. Each has the last word on what came before it.

Where the reader later amends the report to say otherwise, the amendment holds, and the addendum's
sentence is flagged.
"""

import re
from collections.abc import Collection, Iterator

from cxrdraft.clinical.catalogue import CATALOGUE, describe
from cxrdraft.clinical.conflicts import Findings, conflicts, is_reported
from cxrdraft.drafting.sentences import Part, family, line_id, parts_of
from cxrdraft.drafting.situation import Situation
from cxrdraft.findings.instances import details_of, differences
from cxrdraft.findings.reader import list_findings
from cxrdraft.findings.said import Said
from cxrdraft.reports.basis import Basis, Decision, Edits, finding_of
from cxrdraft.reports.report import Addendum, Contradiction
from cxrdraft.reports.sentence import Sentence

_FURTHER = re.compile(r"\b(also|too|additional\w*|another|second|further)\b", re.IGNORECASE)


def addenda_of(now: Situation) -> Iterator[Addendum]:
    """The one that is not signed yet follows all that the reader has said so far."""
    for addendum in now.report.sections.addenda:
        said = [line_id("line", part.text) for part in (*now.body, *now.impression)]
        said += [_decision_id(*each) for each in now.edits.decisions.items()]
        yield addendum if addendum.signed else Addendum(text=addendum.text, follows=tuple(said))


def with_addenda(now: Situation) -> tuple[Findings, list[Contradiction]]:
    """The list, and the sentences of addenda that an amendment has overruled."""
    findings, flags = dict(now.findings), dict[str, Contradiction]()
    for addendum in addenda_of(now):
        for part in parts_of([Sentence(text=addendum.text)]):
            corrected = _corrected(findings, part)
            disputed = set(_disputed({**findings, **corrected}, addendum.follows, now))
            overruled = [name for name in corrected if name in family(*disputed)]
            flags = {name: flag for name, flag in flags.items() if name not in corrected}
            findings |= {name: each for name, each in corrected.items() if name not in overruled}
            for name in overruled[:1]:
                message = f"A later amendment says otherwise about {describe(name)}."
                flags[name] = Contradiction(finding=name, sentence=part.text, message=message)
    return findings, list(flags.values())


def _corrected(findings: Findings, part: Part) -> Findings:
    """A sentence corrects the findings that it names, unless it reports a further instance."""
    multiple = any(CATALOGUE[claim.finding].multiple for claim in part.parsed.affirmed)
    further = multiple or _FURTHER.search(part.text)
    said = Said([part.parsed]) if further else Said((), [part.parsed])
    anew = list_findings(Basis(findings=tuple(findings.values())), Edits(), said).findings
    return {name: each for name, each in anew.items() if name in family(*said.names)}


def _disputed(findings: Findings, earlier: Collection[str], now: Situation) -> Iterator[str]:
    """The findings on which what the reader has said since disagrees with this list."""
    for part in (*now.body, *now.impression):
        if line_id("line", part.text) not in earlier:
            yield from conflicts(part.parsed, findings)
    for key, decision in now.edits.decisions.items():
        finding = findings.get(finding_of(key))
        if finding is None or _decision_id(key, decision) in earlier:
            continue
        if decision.state == "present":
            agrees = any(not differences(each, decision.details) for each in finding.instances)
        else:
            # A No to one of several questions says nothing of the others.
            agrees = key != finding.name or not is_reported(finding)
        if not agrees:
            yield finding.name


def _decision_id(key: str, decision: Decision) -> str:
    return line_id(key, decision.state, details_of(decision.details))
