"""One narrow row for each study, so that any page and any search is a walk along an index."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from pydantic import Field

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.exchange.hl7.orders import Priority
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.report import Caution, Report
from cxrdraft.reports.value import Value
from cxrdraft.store.database import transaction
from cxrdraft.store.keys import searchable
from cxrdraft.store.orders import order_of
from cxrdraft.store.patients import registration
from cxrdraft.store.pilot import in_silent_pilot
from cxrdraft.store.stored import read_version
from cxrdraft.store.tables import name_words, studies, versions, worklist

ReadingState = Literal["unread", "edited", "signed", "refused", "reported", "cancelled"]
_DONE_ELSEWHERE = ("reported", "cancelled")

# What the film shows comes before how soon the order asked for it.
URGENT_AND_HURRIED, URGENT, STAT, ASAP, POSSIBLY_URGENT, ROUTINE, SIGNED = range(6, -1, -1)

Day = Annotated[date, Field(gt=date(1971, 1, 1), lt=date(9999, 1, 1))]


class WorklistQuery(Value):
    """Rows must match every field that is given."""

    q: str = Field(
        default="", max_length=200, description="The start of an ID, an accession or any names."
    )
    state: tuple[ReadingState, ...] = Field(
        default=(), description="By default all but `reported` (elsewhere) and `cancelled`."
    )
    since: Day | None = Field(default=None, description="The first day of drafting.")
    until: Day | None = Field(default=None, description="The last day of drafting.")
    after: str | None = Field(
        default=None,
        pattern=r"^[0-6]_-?[0-9]{1,12}\.[0-9]{1,20}_[ -~]{1,200}$",
        description="The `next` of the page before.",
    )
    limit: int = Field(default=50, ge=1, le=200)


class Row(Value):
    """A study as its newest version has it. `changed`: its draft replaced one that was edited.

    `possible` names the findings that open questions ask about. `priority` is the order's.
    """

    study_uid: str
    report_id: str | None
    patient: Identity | None
    created: datetime
    state: ReadingState
    urgent: bool = False
    priority: Priority | None = None
    author: str | None = None
    present: tuple[str, ...] = ()
    possible: tuple[str, ...] = ()
    possibly_urgent: bool = False
    questions: int = 0
    changed: bool = False
    refusal: Caution | None


class Worklist(Value):
    """Urgent first, then hurried orders, then possibly urgent; signed last; else newest first."""

    rows: tuple[Row, ...]
    next: str | None


def patient_columns(identity: Identity | None) -> dict[str, str | None]:
    """What a row shows of a patient, and is found by."""
    known = identity or Identity()
    return {
        "name": searchable(known.patient_name),
        "patient_id": searchable(known.patient_id),
        "accession": searchable(known.accession),
        "identity": identity.model_dump_json(exclude={"instances"}) if identity else None,
    }


def name_words_of(identity: Identity) -> set[str]:
    """Each word of the name; and each spelling as one word, since some scripts have no spaces."""
    spellings = map(_words, identity.patient_name.split("="))
    return {word for words in spellings for word in (*words, "".join(words)) if word}


def priority_of(report: Report | None, ordered: Priority | None = None) -> int:
    """How early it is listed."""
    hurry = {"stat": STAT, "urgent": ASAP}.get(ordered or "", ROUTINE)
    if report and report.status != "draft":
        return SIGNED
    if report and report.urgent:
        return URGENT if hurry == ROUTINE else URGENT_AND_HURRIED
    return max(hurry, POSSIBLY_URGENT if report and _may_be_urgent(report) else ROUTINE)


def filmed(listed: Any) -> Identity | None:
    """The identity in the films of a listed study."""
    return Identity.model_validate_json(listed.filmed) if listed and listed.filmed else None


def read_worklist(database: sa.Engine, asked: WorklistQuery) -> Worklist:
    """One page."""
    found: list[Any] = []
    with transaction(database) as connection:
        for query in _by_priority(asked):
            if room := asked.limit + 1 - len(found):
                found += connection.execute(query.limit(room))
        rows = tuple(_row(connection, listed) for listed in found[: asked.limit])
    if len(found) <= asked.limit:
        return Worklist(rows=rows, next=None)
    last = found[asked.limit - 1]
    return Worklist(rows=rows, next=f"{last.priority}_{last.created:.9f}_{last.study_uid}")


def _by_priority(asked: WorklistQuery) -> list[sa.Select[Any]]:
    """A query for each priority that is still to come, in order."""
    place = worklist.c.created, worklist.c.study_uid
    query = worklist.select().order_by(*(column.desc() for column in place))
    query = query.where(~in_silent_pilot(worklist.c.study_uid))
    if asked.state:
        query = query.where(worklist.c.state.in_(asked.state))
    else:
        query = query.where(worklist.c.state.not_in(_DONE_ELSEWHERE))
    if asked.since:
        query = query.where(worklist.c.created >= _midnight(asked.since))
    if asked.until:
        query = query.where(worklist.c.created < _midnight(asked.until + timedelta(1)))
    priority: sa.ColumnElement[int] = worklist.c.priority
    if start := searchable(asked.q):
        columns = worklist.c.name, worklist.c.patient_id, worklist.c.accession
        matches = [_starts(column, start) for column in columns]
        named = sa.select(name_words.c.study_uid)
        if each := [named.where(_starts(name_words.c.word, w)) for w in _words(asked.q)[:8]]:
            matches.append(worklist.c.study_uid.in_(sa.intersect(*each)))
        query = query.where(sa.or_(*matches))
        priority += 0  # so that the planner takes the indexes of the search, not of the order
    first, created, study_uid = (
        asked.after.split("_", 2) if asked.after else (URGENT_AND_HURRIED, "", "")
    )
    queries = [query.where(priority == level) for level in range(int(first), SIGNED - 1, -1)]
    if asked.after:
        queries[0] = queries[0].where(sa.tuple_(*place) < (float(created), study_uid))
    return queries


def _starts(column: sa.Column[str], start: str) -> sa.ColumnElement[bool]:
    return (column >= start) & (column <= f"{start}\U0010ffff")


def _words(name: str) -> list[str]:
    return re.findall(r"[^ =.-]+", searchable(name))


def _may_be_urgent(report: Report) -> bool:
    """Whether a Yes to an open question would make it urgent."""
    asked = {question.finding for question in report.questions} & CATALOGUE.keys()
    kinds = {finding.name: finding.kind for finding in report.findings}
    return any(CATALOGUE[n].urgent or kinds.get(n) in CATALOGUE[n].urgent_kinds for n in asked)


def _midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day).timestamp()


def _row(connection: sa.Connection, listed: Any) -> Row:
    edited = sa.exists().where(versions.c.study_uid == listed.study_uid)
    of_study = sa.select(studies.c.refusal_code, studies.c.refusal_detail, edited)
    found = connection.execute(of_study.where(studies.c.study_uid == listed.study_uid)).first()
    code, message, was_edited = found or (None, None, False)
    film = filmed(listed)
    order = film and order_of(
        connection, film, registration(connection, film.patient_id).numbers(film)
    )
    row = Row(
        priority=order.priority if order else None,
        study_uid=listed.study_uid,
        report_id=listed.report_id,
        patient=Identity.model_validate_json(listed.identity) if listed.identity else None,
        created=datetime.fromtimestamp(listed.created, UTC),
        state=listed.state,
        refusal=Caution(code=code, message=message) if code and message else None,
    )
    newest = read_version(connection, listed.report_id) if listed.report_id else None
    if newest is None:
        return row
    report = newest.report
    asked = (question.finding for question in report.questions)
    return row.model_copy(
        update={
            "urgent": report.urgent,
            "author": report.author if report.version else None,
            "present": tuple(f.name for f in report.findings if f.state == "present"),
            "possible": tuple(dict.fromkeys(name for name in asked if name in CATALOGUE)),
            "possibly_urgent": priority_of(report) == POSSIBLY_URGENT,
            "questions": len(report.questions),
            "changed": bool(was_edited) and not report.version,
        }
    )
