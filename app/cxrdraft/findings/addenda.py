"""What an addendum adds to the findings list. It has the last word, and contradicts nothing."""

import re
from collections.abc import Sequence

from cxrdraft.clinical.assertions import ParsedSentence
from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.clinical.conflicts import Findings
from cxrdraft.findings.reader import list_findings
from cxrdraft.findings.said import Said
from cxrdraft.reports.basis import Basis, Edits

_FURTHER = re.compile(r"\b(also|too|additional\w*|another|second|further)\b", re.IGNORECASE)


def with_addenda(findings: Findings, sentences: Sequence[tuple[str, ParsedSentence]]) -> Findings:
    """A sentence corrects what was signed, unless it reports a further instance."""
    for text, parsed in sentences:
        multiple = any(CATALOGUE[claim.finding].multiple for claim in parsed.affirmed)
        said = Said([parsed]) if multiple or _FURTHER.search(text) else Said((), [parsed])
        anew = list_findings(Basis(findings=tuple(findings.values())), Edits(), said).findings
        named = {*said.names, *(CATALOGUE[name].kind_of for name in said.names)}
        findings = {**findings, **{name: each for name, each in anew.items() if name in named}}
    return findings
