"""Orders. Each message is kept as it came, since it may come before its images or after."""

import time
import uuid
from collections.abc import Sequence, Set
from functools import reduce

import sqlalchemy as sa

from cxrdraft.exchange.hl7.orders import Order
from cxrdraft.exchange.outside_report import Filed
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.store.keys import study_numbers
from cxrdraft.store.tables import orders


def keep_order(connection: sa.Connection, order: Order) -> None:
    """Once under each number that may be its study's."""
    key = f"{time.time_ns()}-{uuid.uuid4().hex}"
    row = {"id": key, "received": time.time(), "content": order.model_dump_json()}
    own = study_numbers(order)
    for number in own if len(own) > 1 else numbers_of(connection, order):
        connection.execute(orders.insert().values(number=number, **row))


def numbers_of(connection: sa.Connection, order: Order) -> set[str]:
    """Its own and those of its earlier messages, as a cancellation may give only the placer's."""
    own = study_numbers(order)
    return own.union(*map(study_numbers, _messages(connection, own)))


def order_of(connection: sa.Connection, film: Identity, patient_ids: Sequence[str]) -> Order | None:
    """A study's order as it is now. Of several, the last that is not cancelled."""

    def of_this_patient(numbers: Set[str]) -> list[Order]:
        return [o for o in _messages(connection, numbers) if any(map(o.may_be_of, patient_ids))]

    named = study_numbers(Filed(study_uid=film.study_uid, accessions=(film.accession,)))
    first = of_this_patient(named)
    known = named.union(*map(study_numbers, first))
    # One placer's number may cover several studies, each with an accession of its own.
    messages = [
        order
        for order in (of_this_patient(known) if known != named else first)
        if study_numbers(order) & named or study_numbers(order) <= known
    ]
    placers = dict.fromkeys(order.placer for order in messages if order.placer) or [""]
    histories = ([o for o in messages if o.placer in (placer, "")] for placer in placers)
    states = [reduce(Order.updated, history) for history in histories if history]
    return max(reversed(states), key=lambda order: not order.cancelled, default=None)


def _messages(connection: sa.Connection, numbers: Set[str]) -> list[Order]:
    """In the order in which they were sent."""
    query = sa.select(orders.c.id, orders.c.received, orders.c.content).distinct()
    rows = connection.execute(query.where(orders.c.number.in_(numbers)).order_by(orders.c.id))
    found = [(Order.model_validate_json(row.content), row.received) for row in rows]
    timed = all(order.sent for order, _ in found)
    return [order for order, _ in sorted(found, key=lambda one: (timed and one[0].sent) or one[1])]
