"""What the film and the bank have to say, under the findings of a draft's newest version."""

from collections.abc import Mapping
from functools import partial

from fastapi import APIRouter

from cxrdraft.clinical.conflicts import narrower_finding
from cxrdraft.reports.finding import DETAILS, Finding
from cxrdraft.reports.report import Report
from cxrdraft.reports.requests import Options
from cxrdraft.service.dependencies import EngineDep
from cxrdraft.service.http.problems import Problem
from cxrdraft.service.page.films import Files

router = APIRouter()


@router.post("/evidence")
async def evidence(engine: EngineDep, sent: Files) -> Report:
    """A draft of the same findings, for its patch maps and other wordings. It is not kept."""
    decided = (f for f in sent.report.findings if f.state in ("present", "absent"))
    options = Options(
        detail=True, settled={f.name: _spelled(f) for f in decided if not narrower_finding(f)}
    )
    return await engine.examine(sent.files, partial(engine.drafter.compose, options=options))


@router.get("/source")
def source(engine: EngineDep, id: str) -> Mapping[str, str]:
    """The sections of a report that the bank quotes."""
    if (sections := engine.drafter.source_report(id)) is None:
        raise Problem(404, "source_not_found", "The bank no longer holds this report.")
    return sections


def _spelled(finding: Finding) -> str:
    details = DETAILS if finding.state == "present" else ("change",)
    return ":".join(filter(None, (finding.state, "only", *(getattr(finding, d) for d in details))))
