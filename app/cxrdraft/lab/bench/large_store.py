"""The worklist, a search and `reviews stats`, in a made-up SQLite database of many drafts."""

import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.pairs import pair
from cxrdraft.reports.report import Report
from cxrdraft.reports.value import Value
from cxrdraft.reports.version import ReportVersion
from cxrdraft.store.database import open_database, transaction
from cxrdraft.store.reviews import review_row, stored_summary
from cxrdraft.store.tables import drafts, reviews, studies, worklist
from cxrdraft.store.worklist import ROUTINE, WorklistQuery, patient_columns, read_worklist

_REVIEWED = 20  # one draft in so many
_AT_ONCE = 2000
_PAGE = 50
_TURNS = 15

Row = dict[str, object]


class LargeStore(Value):
    """Medians, in milliseconds. A page has 50 rows, and the search finds as many."""

    drafts: int
    reviews: int
    first_page: float
    last_page: float
    search: float
    stats: float


def measure(report: Report, count: int) -> LargeStore:
    """Among `count` studies, each with a copy of this draft."""
    with TemporaryDirectory() as folder:
        database = open_database(f"sqlite:///{Path(folder, 'drafts.sqlite')}")
        try:
            _fill(database, report, count)
            # The oldest page: a cursor names the row before it.
            last = WorklistQuery(after=f"{ROUTINE}_{_PAGE}.0_1.{_PAGE}")
            first_page, last_page, search, stats = _in_turns(
                lambda: read_worklist(database, WorklistQuery()),
                lambda: read_worklist(database, last),
                lambda: read_worklist(database, WorklistQuery(q=_family(0))),
                lambda: stored_summary(database),
            )
            reviewed = stored_summary(database).reviews
        finally:
            database.dispose()
    return LargeStore(
        drafts=count,
        reviews=reviewed,
        first_page=first_page,
        last_page=last_page,
        search=search,
        stats=stats,
    )


def _family(number: int) -> str:
    return f"Family{number // _PAGE:06}"


def _fill(database: sa.Engine, report: Report, count: int) -> None:
    text = report.model_dump_json()
    review = review_row(pair(report, ReportVersion.of(report, 1, "Reader"), "full", "normal"))

    def rows(number: int) -> Iterator[tuple[sa.Table, Row]]:
        name, uid = f"{number:032x}", f"1.{number}"
        patient = Identity(patient_id=f"P{number}", patient_name=_family(number), study_uid=uid)
        listed = {"study_uid": uid, "created": number, **patient_columns(patient)}
        draft = {"id": name, "is_current": True, "urgent": False, "touched": number}
        draft |= {key: listed[key] for key in ("study_uid", "created", "identity")}
        yield studies, {"study_uid": uid, "touched": number}
        yield drafts, draft | {"report": text.replace(report.id, name)}
        yield worklist, listed | {"report_id": name, "state": "unread", "priority": ROUTINE}
        if number % _REVIEWED == 0:
            yield reviews, review | {"report_id": name}

    numbers = iter(range(count))
    while batch := [row for number in islice(numbers, _AT_ONCE) for row in rows(number)]:
        with transaction(database) as connection:
            for table in {table for table, _ in batch}:
                connection.execute(table.insert(), [row for into, row in batch if into is table])


def _in_turns(*jobs: Callable[[], object]) -> list[float]:
    def timed(job: Callable[[], object]) -> float:
        start = time.perf_counter()
        job()
        return (time.perf_counter() - start) * 1000

    turns = [[timed(job) for job in jobs] for _ in range(_TURNS)]
    return [median(times) for times in zip(*turns, strict=True)]
