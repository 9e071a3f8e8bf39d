"""How far a pushed study has come: the answer to "why is there no draft in the PACS?"."""

from collections.abc import Sequence
from typing import Literal

import sqlalchemy as sa

from cxrdraft.reports.report import Caution
from cxrdraft.reports.value import Value
from cxrdraft.store.database import transaction
from cxrdraft.store.jobs import DRAFT, PRIOR, is_wanted
from cxrdraft.store.tables import jobs, studies

State = Literal["drafting", "refused", "delivering", "done"]


class Pending(Value):
    """A step that is not done yet: `draft`, `prior` or a delivery. `error` is why it last failed.

    A `parked` delivery was refused for good, and is tried again only on request.
    """

    step: str
    attempts: int
    error: str | None
    parked: bool
    version: int


class Progress(Value):
    """`done`: drafted, and delivered to every destination. `report_id` is the newest draft's."""

    state: State
    report_id: str | None
    refusal: Caution | None
    pending: tuple[Pending, ...]


def read_progress(
    database: sa.Engine, study_uid: str, destinations: Sequence[str]
) -> Progress | None:
    """One query, so that a step which ends meanwhile is seen either before or after."""
    its = ((jobs.c.subject == study_uid) | (jobs.c.study_uid == study_uid)) & is_wanted()
    query = (
        sa.select(
            studies, jobs.c.kind, jobs.c.attempts, jobs.c.error, jobs.c.parked, jobs.c.version
        )
        .select_from(studies.outerjoin(jobs, its & jobs.c.kind.in_([DRAFT, PRIOR, *destinations])))
        .where(studies.c.study_uid == study_uid)
        .order_by(jobs.c.kind, jobs.c.place)
    )
    with transaction(database) as connection:
        rows = connection.execute(query).all()
    pending = tuple(
        Pending(step=r.kind, attempts=r.attempts, error=r.error, parked=r.parked, version=r.version)
        for r in rows
        if r.kind
    )
    if not rows or not (pending or rows[0].sent_id or rows[0].refusal_code):
        return None
    study, refusal = rows[0], None
    state: State = "delivering" if pending else "done"
    if any(job.step in (DRAFT, PRIOR) for job in pending):
        state = "drafting"
    elif study.refusal_code:
        state, refusal = "refused", Caution(code=study.refusal_code, message=study.refusal_detail)
    return Progress(state=state, report_id=study.sent_id, refusal=refusal, pending=pending)
