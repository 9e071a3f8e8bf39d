"""Work that outlives a process: a queue in the database, which replicas share.

A job is deleted only once it is done. Claiming one puts off its `due` time and changes its
`token`: if the worker dies the job falls due again, and if the worker merely stalled, its old
token no longer lets it finish.
"""

import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from cxrdraft.store.database import transaction, upsert
from cxrdraft.store.tables import drafts, jobs

DRAFT = "draft"
# An SR names its predecessor, so a late one does no harm. At these, the last to come stands.
_OVERWRITING = ("webhook", "mllp")
# A job that was scheduled further in the future than this has seen the clock step back.
_CLOCK_SKEW_S = 5

_now = sa.bindparam("now", type_=sa.Double)
_earlier = jobs.alias()
_NEXT = (
    jobs.select()
    .where(
        jobs.c.kind == sa.bindparam("kind"),
        ~jobs.c.parked,
        (jobs.c.due <= _now) | (jobs.c.scheduled > _now + _CLOCK_SKEW_S),
        ~sa.exists().where(
            _earlier.c.kind == jobs.c.kind,
            _earlier.c.subject == jobs.c.subject,
            _earlier.c.version < jobs.c.version,
            ~_earlier.c.parked,
        ),
    )
    .order_by(jobs.c.urgent.desc(), jobs.c.due)
    .limit(1)
)


@dataclass(frozen=True)
class Job:
    """A claim on drafting a study, or on delivering a version of a report to one destination."""

    kind: str
    subject: str = field(repr=False)
    token: str
    attempts: int
    version: int = 0

    @property
    def backoff(self) -> float:
        """Seconds until the next attempt. A study that crashes its worker must do so rarely."""
        return min(2.0 ** min(self.attempts - 1, 10), 900 if self.kind == DRAFT else 30)

    @property
    def held(self) -> sa.ColumnElement[bool]:
        """Selects this job for as long as nobody has taken it over."""
        return sa.and_(
            jobs.c.kind == self.kind,
            jobs.c.subject == self.subject,
            jobs.c.version == self.version,
            jobs.c.token == self.token,
        )


def enqueue(
    connection: sa.Connection,
    kind: str,
    subject: str,
    delay: float = 0,
    urgent: bool = False,
    version: int = 0,
) -> None:
    """Add a job, or start it over: whoever is working on it loses their claim."""
    upsert(
        connection,
        jobs,
        kind=kind,
        subject=subject,
        version=version,
        token=uuid.uuid4().hex,
        urgent=urgent,
        attempts=0,
        parked=False,
        error=None,
        **_due_in(delay),
    )


def enqueue_deliveries(
    connection: sa.Connection,
    destinations: Sequence[str],
    report_id: str,
    version: int = 0,
    urgent: bool = False,
) -> None:
    """Queue a version for each destination, and drop what it makes stale in its study."""
    study_uid = connection.scalar(sa.select(drafts.c.study_uid).where(drafts.c.id == report_id))
    of_study = sa.select(drafts.c.id).where(drafts.c.study_uid == (study_uid or ""))
    # This report's own draft stays: it may be on its way now, and must not arrive last.
    others = jobs.c.subject.in_(of_study) & (jobs.c.subject != report_id)
    connection.execute(
        jobs.delete().where(jobs.c.kind.in_(_OVERWRITING), others, jobs.c.version == 0)
    )
    for destination in destinations:
        enqueue(connection, destination, report_id, urgent=urgent, version=version)


def complete(connection: sa.Connection, job: Job) -> bool:
    """Delete a job. False if the claim on it was lost."""
    return connection.execute(jobs.delete().where(job.held)).rowcount > 0


def count_jobs(database: sa.Engine, parked: bool = False) -> dict[str, int]:
    """How many jobs of each kind are still to do, or are parked."""
    count = sa.select(jobs.c.kind, sa.func.count()).where(jobs.c.parked == parked)
    with transaction(database) as connection:
        return {row[0]: row[1] for row in connection.execute(count.group_by(jobs.c.kind))}


class Queue:
    """Hands out jobs for `lease` seconds at a time. Every method blocks."""

    def __init__(self, database: sa.Engine, lease: float) -> None:
        self._database = database
        self.lease = lease

    def claim(self, kind: str) -> Job | None:
        """The job of this kind that is most pressing, if any is due. Versions go in order."""
        while True:
            with transaction(self._database) as connection:
                row = connection.execute(_NEXT, {"kind": kind, "now": time.time()}).first()
            if row is None:
                return None
            seen = Job(kind, row.subject, row.token, row.attempts, row.version)
            job = replace(seen, token=uuid.uuid4().hex, attempts=seen.attempts + 1)
            if self._change(seen, self._hold(job), token=job.token, attempts=job.attempts):
                return job

    def renew(self, job: Job) -> None:
        """Keep a claim for another lease."""
        self._change(job, self._hold(job))

    def done(self, job: Job) -> None:
        """Forget a job, and any earlier version that would now overwrite this one."""
        with transaction(self._database) as connection:
            if complete(connection, job) and job.kind in _OVERWRITING:
                its = jobs.c.kind == job.kind, jobs.c.subject == job.subject
                connection.execute(jobs.delete().where(*its, jobs.c.version < job.version))

    def failed(self, job: Job, error: str) -> None:
        """Give a job back, for an attempt after its backoff."""
        self._change(job, job.backoff, token=uuid.uuid4().hex, error=error)

    def park(self, job: Job, error: str) -> None:
        """Set a job aside until an operator has it sent again."""
        self._change(job, 0, token=uuid.uuid4().hex, error=error, parked=True)

    def release(self, job: Job, delay: float) -> None:
        """Give a job back without counting the attempt."""
        self._change(job, delay, token=uuid.uuid4().hex, attempts=job.attempts - 1)

    def _hold(self, job: Job) -> float:
        return max(self.lease, job.backoff)

    def _change(self, job: Job, delay: float, **values: object) -> bool:
        change = jobs.update().where(job.held).values(**_due_in(delay), **values)
        with transaction(self._database) as connection:
            return connection.execute(change).rowcount > 0


def _due_in(delay: float) -> dict[str, float]:
    now = time.time()
    return {"due": now + delay, "scheduled": now}
