"""Findings that exclude each other."""

from cxrdraft.clinical.catalogue import CATALOGUE, describe
from cxrdraft.clinical.conflicts import Findings
from cxrdraft.reports.report import Caution

_CLOSE_CALL = 0.15


def resolve(findings: Findings) -> tuple[Findings, list[Caution]]:
    """Of two such findings the likelier stays. The other is a question."""
    resolved, cautions = dict(findings), []
    for winner in sorted(findings.values(), key=lambda f: (-f.probability, f.name)):
        for name in CATALOGUE[winner.name].conflicts:
            loser = resolved.get(name)
            if loser and resolved[winner.name].state == loser.state == "present":
                resolved[name] = loser.model_copy(update={"state": "indeterminate"})
                if abs(winner.probability - loser.probability) < _CLOSE_CALL:
                    message = (
                        f"Close call: {describe(winner.name)} was chosen over {describe(name)}; "
                        "the two exclude each other."
                    )
                    cautions.append(Caution(code="close_call", message=message))
    return resolved, cautions
