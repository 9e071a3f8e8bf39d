"""Work that outlives a process: a queue in the database, which replicas share.

A job is deleted only once it is done. Claiming one puts off its `due` time and changes its
`token`: if the worker dies the job falls due again, and if the worker merely stalled, its old
token no longer lets it finish.

A destination gets a study's deliveries one at a time, in the order in which they were queued.
"""

import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from cxrdraft.store.database import transaction, upsert
from cxrdraft.store.tables import drafts, jobs

DRAFT = "draft"
PRIOR = "prior"  # seek a study's prior and its order's indication again
DETECT = "detect"  # ask the outside detectors about a drafted study again
# These keep only the last to come. The PACS keeps every SR, and each names its predecessor.
_OVERWRITING = ("webhook", "mllp")
# A job that was scheduled further in the future than this has seen the clock step back.
_CLOCK_SKEW_S = 5

_now = sa.bindparam("now", type_=sa.Double)
_other = jobs.alias()


def is_wanted(job: sa.FromClause = jobs) -> sa.ColumnElement[bool]:
    """False for a delivery of a void draft, which waits unseen in case the draft counts again."""
    void = drafts.alias()
    return ~sa.exists().where(void.c.id == job.c.subject, void.c.void.is_not(None)).correlate(job)


def _is_due(job: sa.FromClause) -> sa.ColumnElement[bool]:
    return (job.c.due <= _now) | (sa.func.coalesce(job.c.scheduled, 0) > _now + _CLOCK_SKEW_S)


_goes_first = (_other.c.place < jobs.c.place) & ~_other.c.parked & is_wanted(_other)
_is_on_its_way = _other.c.claimed & ~_is_due(_other)
_NEXT = (
    jobs.select()
    .where(jobs.c.kind == sa.bindparam("kind"), ~jobs.c.parked, _is_due(jobs), is_wanted())
    .where(
        ~sa.exists().where(
            _other.c.kind == jobs.c.kind,
            _other.c.study_uid == jobs.c.study_uid,
            _goes_first | _is_on_its_way,
        )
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
    connection: sa.Connection, kind: str, subject: str, delay: float = 0, **columns: object
) -> None:
    """Add a job, or start it over: whoever is working on it loses their claim."""
    fresh = {"version": 0, "urgent": False, "attempts": 0, "parked": False, "claimed": False}
    row = fresh | _due_in(delay) | columns
    upsert(connection, jobs, kind=kind, subject=subject, token=uuid.uuid4().hex, error=None, **row)


def enqueue_deliveries(
    connection: sa.Connection,
    destinations: Sequence[str],
    report_id: str,
    version: int = 0,
    urgent: bool = False,
) -> None:
    """Queue a version for each destination, behind all that its locked study has waiting."""
    study_uid = connection.scalar(sa.select(drafts.c.study_uid).where(drafts.c.id == report_id))
    of_study = jobs.c.study_uid == (study_uid or "")
    last = connection.scalar(sa.select(sa.func.max(jobs.c.place)).where(of_study)) or 0
    stale = jobs.c.kind.in_(_OVERWRITING), jobs.c.subject != report_id, jobs.c.version == 0
    connection.execute(jobs.delete().where(of_study, *stale, ~jobs.c.claimed))
    if urgent:  # what it waits for is then as urgent
        connection.execute(jobs.update().where(of_study).values(urgent=True))
    place = {"study_uid": study_uid, "place": last + 1}
    for destination in destinations:
        enqueue(connection, destination, report_id, urgent=urgent, version=version, **place)


def complete(connection: sa.Connection, job: Job) -> bool:
    """Delete a job. False if the claim on it was lost."""
    return connection.execute(jobs.delete().where(job.held)).rowcount > 0


def count_jobs(database: sa.Engine, parked: bool = False) -> dict[str, int]:
    """How many jobs of each kind are still to do, or are parked."""
    count = sa.select(jobs.c.kind, sa.func.count()).where(jobs.c.parked == parked, is_wanted())
    with transaction(database) as connection:
        return {row[0]: row[1] for row in connection.execute(count.group_by(jobs.c.kind))}


class Queue:
    """Hands out jobs for `lease` seconds at a time. Every method blocks."""

    def __init__(self, database: sa.Engine, lease: float) -> None:
        self._database = database
        self.lease = lease

    def claim(self, kind: str) -> Job | None:
        """The job of this kind that is most pressing, if any is due. A study's go in order."""
        while True:
            with transaction(self._database) as connection:
                row = connection.execute(_NEXT, {"kind": kind, "now": time.time()}).first()
            if row is None:
                return None
            seen = Job(kind, row.subject, row.token, row.attempts, row.version)
            job = replace(seen, token=uuid.uuid4().hex, attempts=seen.attempts + 1)
            taken = {"token": job.token, "attempts": job.attempts, "claimed": True}
            if self._change(seen, self._hold(job), **taken):
                return job

    def renew(self, job: Job) -> None:
        """Keep a claim for another lease."""
        self._change(job, self._hold(job))

    def done(self, job: Job) -> None:
        """Forget a job, and what its study queued before it: that would now arrive too late."""
        with transaction(self._database) as connection:
            row = connection.execute(jobs.delete().where(job.held).returning(jobs)).first()
            if row and row.study_uid:
                its = jobs.c.kind == job.kind, jobs.c.study_uid == row.study_uid
                connection.execute(jobs.delete().where(*its, jobs.c.place < row.place))

    def failed(self, job: Job, error: str) -> None:
        """Give a job back, for an attempt after its backoff."""
        self._give_back(job, job.backoff, error=error)

    def park(self, job: Job, error: str) -> None:
        """Set a job aside until an operator has it sent again."""
        self._give_back(job, 0, error=error, parked=True)

    def release(self, job: Job, delay: float) -> None:
        """Give a job back without counting the attempt."""
        self._give_back(job, delay, attempts=job.attempts - 1)

    def _give_back(self, job: Job, delay: float, **values: object) -> None:
        self._change(job, delay, token=uuid.uuid4().hex, claimed=False, **values)

    def _hold(self, job: Job) -> float:
        return max(self.lease, job.backoff)

    def _change(self, job: Job, delay: float, **values: object) -> bool:
        change = jobs.update().where(job.held).values(**_due_in(delay), **values)
        with transaction(self._database) as connection:
            return connection.execute(change).rowcount > 0


def _due_in(delay: float) -> dict[str, float]:
    now = time.time()
    return {"due": now + delay, "scheduled": now}
