"""What the hospital's own systems have said of a study."""

from dataclasses import dataclass

import sqlalchemy as sa

from cxrdraft.exchange.hl7.orders import Order
from cxrdraft.exchange.outside_report import IncomingReport
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.store.database import transaction
from cxrdraft.store.orders import order_of
from cxrdraft.store.outside import outside_final
from cxrdraft.store.patients import registration

_FEED_LOCK = 0x686C37


@dataclass(frozen=True, repr=False)
class HospitalRecord:
    """`patient` is the film's identity after any merge and correction."""

    patient: Identity
    order: Order | None = None
    final: IncomingReport | None = None

    @property
    def indication(self) -> str:
        """The order's, which is newer than the film's."""
        return (self.order.indication if self.order else "") or self.patient.indication


def hospital_record(connection: sa.Connection, film: Identity) -> HospitalRecord:
    """That of the study of this film."""
    known = registration(connection, film.patient_id)
    numbers = known.numbers(film)
    order, final = order_of(connection, film, numbers), outside_final(connection, film, numbers)
    return HospitalRecord(known.of(film), order, final)


def read_record(database: sa.Engine, film: Identity) -> HospitalRecord:
    """The same, in a transaction of its own."""
    with transaction(database) as connection:
        return hospital_record(connection, film)


def lock_feed(connection: sa.Connection, to_write: bool = False) -> None:
    """A study that is listed while a message is stored either sees it, or is seen by it.

    SQLite has one writer at a time anyway. Whoever is `to_write` must not go on to lock a study.
    """
    if connection.dialect.name == "postgresql":
        lock = sa.func.pg_advisory_xact_lock if to_write else sa.func.pg_advisory_xact_lock_shared
        connection.execute(sa.select(lock(_FEED_LOCK)))
