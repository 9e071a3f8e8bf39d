"""Which entries of the findings list the text says. Only those have a code."""

from collections.abc import Sequence

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings, is_reported
from cxrdraft.reports.finding import Finding
from cxrdraft.reports.sentence import Question, Sentence
from cxrdraft.reports.text import Item


def with_stated(
    findings: Findings, items: Sequence[Item], addenda: Sequence[ParsedSentence] = ()
) -> Findings:
    """A default in brackets says nothing yet."""
    lines = [item for item in items if isinstance(item, Sentence) and item.checked]
    late = {claim.finding for parsed in addenda for claim in parsed.assertions}
    late |= {CATALOGUE[name].kind_of or name for name in late}
    asked = {item.finding for item in items if isinstance(item, Question)}
    affirmed = {name for line in lines for name in line.affirms}
    denied = {name for line in lines for name in line.denies}
    # "No consolidation" is how a report denies an opacity.
    denied |= {
        CATALOGUE[name].kind_of or name
        for name in denied & CATALOGUE.keys()
        if CATALOGUE[name].topic != "devices"
    }

    def is_stated(finding: Finding) -> bool:
        if finding.state == "not_assessed":
            return False
        said = affirmed if is_reported(finding) else denied if finding.state == "absent" else asked
        return finding.name in said or finding.name in late

    return {name: f.model_copy(update={"stated": is_stated(f)}) for name, f in findings.items()}
