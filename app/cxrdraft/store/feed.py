"""Storing what the hospital's feed says, and bringing the studies that it names up to date.

The two are separate transactions. If the second fails the message gets no ACK, and its repeat
does the second again.
"""

import time
from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from cxrdraft.exchange.hl7.orders import Order
from cxrdraft.exchange.hl7.patients import PatientChange
from cxrdraft.exchange.outside_report import IncomingReport
from cxrdraft.store.database import transaction
from cxrdraft.store.hospital import lock_feed
from cxrdraft.store.keys import searchable, study_numbers
from cxrdraft.store.orders import keep_order, numbers_of
from cxrdraft.store.outside import keep_report
from cxrdraft.store.patients import change_patient, registration
from cxrdraft.store.priors import check_priors
from cxrdraft.store.studies import study_changed, update_study
from cxrdraft.store.tables import messages, orders, patients, reported_elsewhere, studies, worklist

_ROOM = 4096  # bytes
_ROWS = 1000


def keep_orders(database: sa.Engine, digest: str, news: Sequence[Order]) -> None:
    """`digest` is the message's, by which a repeat is known."""
    with transaction(database, _ROOM) as connection:
        for order in news if _is_new(connection, digest) else ():
            keep_order(connection, order)
        numbers = {number for order in news for number in numbers_of(connection, order)}
    _update(database, _numbered(numbers))


def keep_patients(database: sa.Engine, digest: str, changes: Sequence[PatientChange]) -> None:
    """As `keep_orders`."""
    named = {
        n.value for change in changes for n in (*change.numbers, *(m[0] for m in change.merged))
    }
    with transaction(database, _ROOM) as connection:
        for change in changes if _is_new(connection, digest) else ():
            change_patient(connection, change)
    _update(database, worklist.c.patient_id.in_(map(searchable, named)))
    _seek_priors(database, (survivor.value for change in changes for _, survivor in change.merged))


def keep_reports(database: sa.Engine, reports: Sequence[IncomingReport]) -> None:
    """Signed reports, and withdrawals of them. One may be the prior of a study in the PACS."""
    with transaction(database, sum(len(report.text) for report in reports)) as connection:
        lock_feed(connection, to_write=True)
        for report in reports:
            keep_report(connection, report)
    _update(database, _numbered({number for report in reports for number in study_numbers(report)}))
    _seek_priors(database, (number for report in reports for number in report.patients))


def expire_feed(database: sa.Engine, before: float) -> bool:
    """Delete a batch of what is older than `before` and concerns no study that is here.

    A merge stays, since an archive may keep the old number. True if more may be left.
    """
    of_message, listed = orders.alias(), worklist.c
    is_here = sa.exists().where(
        of_message.c.id == orders.c.id,
        sa.exists().where(listed.number == of_message.c.number).correlate(of_message)
        | sa.exists().where(listed.study_uid == of_message.c.number).correlate(of_message),
    )
    has_study = sa.exists().where(listed.patient_id == patients.c.listed_as)
    is_merge = patients.c.number != patients.c.survivor
    merges = patients.alias()
    in_a_merge = is_merge | sa.exists().where(
        merges.c.survivor == patients.c.number, merges.c.number != merges.c.survivor
    )
    was_reported = sa.exists().where(reported_elsewhere.c.patient_id == patients.c.number)
    expired = {
        messages.c.digest: messages.c.received < before,
        orders.c.id: (orders.c.received < before) & ~is_here,
        patients.c.number: (patients.c.received < before)
        & ~(has_study | was_reported | in_a_merge),
    }
    full = False
    for key, is_old in expired.items():
        with transaction(database) as connection:
            if found := connection.scalars(sa.select(key).where(is_old).limit(_ROWS)).all():
                connection.execute(key.table.delete().where(key.in_(found), is_old))
        full |= len(found) == _ROWS
    return full


def _is_new(connection: sa.Connection, digest: str) -> bool:
    lock_feed(connection, to_write=True)
    seen = connection.execute(messages.delete().where(messages.c.digest == digest)).rowcount
    connection.execute(messages.insert().values(digest=digest, received=time.time()))
    return not seen


def _numbered(numbers: set[str]) -> sa.ColumnElement[bool]:
    return worklist.c.number.in_(numbers) | worklist.c.study_uid.in_(numbers)


def _update(database: sa.Engine, named: sa.ColumnElement[bool]) -> None:
    with transaction(database) as connection:
        found = connection.scalars(sa.select(worklist.c.study_uid).where(named)).all()
    for study_uid in found:
        with transaction(database) as connection:
            update_study(connection, study_uid, touched=studies.c.touched)  # to lock it
            if connection.scalar(sa.select(sa.exists().where(worklist.c.study_uid == study_uid))):
                study_changed(connection, study_uid)


def _seek_priors(database: sa.Engine, patient_ids: Iterable[str]) -> None:
    for patient_id in set(patient_ids):
        with transaction(database) as connection:
            entries = registration(connection, patient_id).entries
            for number in {patient_id, *(entry.number.value for entry in entries)}:
                check_priors(connection, number, search_pacs=True)
