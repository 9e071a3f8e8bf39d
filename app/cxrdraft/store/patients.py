"""The corrections and merges of patients. A film, and each draft of it, keeps its own header."""

import time
from collections import defaultdict
from itertools import combinations

import sqlalchemy as sa

from cxrdraft.exchange.hl7.patients import PatientChange
from cxrdraft.exchange.identity import conform
from cxrdraft.exchange.patients import different_people
from cxrdraft.exchange.registration import Details, Entry, Number, Registration, details_of
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.store.database import upsert
from cxrdraft.store.keys import searchable
from cxrdraft.store.tables import patients, reported_elsewhere, worklist

# Built once: each draft asks three times, and building takes longer than asking.
_OWN = patients.alias()
_SURVIVORS = sa.select(_OWN.c.survivor).where(_OWN.c.number == sa.bindparam("number"))
_MERGED_WITH = (
    sa.select(patients.c.content)
    .where(patients.c.survivor.in_(_SURVIVORS))
    .order_by(patients.c.received.desc())
)


def registration(connection: sa.Connection, patient_id: str) -> Registration:
    """What is known of this number, and of those that it was merged with."""
    # PostgreSQL raises at a NUL, which no stored number holds.
    found = () if "\0" in patient_id else connection.scalars(_MERGED_WITH, {"number": patient_id})
    return Registration([Entry.model_validate_json(content) for content in found])


def registered(connection: sa.Connection, film: Identity) -> Identity:
    """A film's identity, after any merge and correction."""
    return registration(connection, film.patient_id).of(film)


def merged_numbers(connection: sa.Connection) -> dict[str, list[str]]:
    """For each number that took part in a merge, all of that patient's."""
    merges = sa.select(patients.c.number, patients.c.survivor)
    groups = defaultdict(list)
    for number, survivor in connection.execute(
        merges.where(patients.c.number != patients.c.survivor)
    ):
        groups[survivor].append(number)
    return {n: [now, *former] for now, former in groups.items() for n in (now, *former)}


def change_patient(connection: sa.Connection, change: PatientChange) -> None:
    """Record a correction or a merge. Every earlier merge then leads straight to the survivor."""
    for number in change.numbers:
        entry = _entry(connection, number)
        details = tuple(new or old for new, old in zip(change.details, entry.details, strict=True))
        update = {"details": details, "formerly": _formerly(connection, entry), "day": change.day}
        _keep(
            connection,
            entry.model_copy(update=update | ({"merged_into": None} if change.merged else {})),
        )
    for former, survivor in change.merged:
        under_it = (
            entry
            for entry in registration(connection, former.value).entries
            if entry.merged_into and entry.merged_into.is_of(_as_film(former))
        )
        own = _entry(connection, former)
        own = own.model_copy(update={"formerly": _formerly(connection, own)})
        for entry in (*under_it, own):
            _keep(connection, entry.model_copy(update={"merged_into": survivor}))


def _entry(connection: sa.Connection, number: Number) -> Entry:
    known = registration(connection, number.value).entry_of(_as_film(number))
    return known or Entry(number=number)


def _as_film(number: Number) -> Identity:
    return Identity(patient_id=number.value, issuer=number.issuer, issuer_oid=number.issuer_oid)


def _formerly(connection: sa.Connection, entry: Entry) -> tuple[Details, ...]:
    """What is still listed under a number that was merged away is a stranger's."""
    films = [] if entry.merged_into else _films_of_one_person(connection, entry.number)
    return tuple(dict.fromkeys((*entry.formerly, *map(details_of, films))))


def _films_of_one_person(connection: sa.Connection, number: Number) -> list[Identity]:
    """The films under this number; none if they name different people, as one is then misfiled."""
    listed = sa.select(worklist.c.filmed).where(worklist.c.patient_id == searchable(number.value))
    past = sa.select(reported_elsewhere.c.filmed).where(
        reported_elsewhere.c.patient_id == number.value
    )
    stored = (
        Identity.model_validate_json(one) for one in connection.scalars(listed.union(past)) if one
    )
    films = [conform(film) for film in stored if number.is_of(film)]
    known = registration(connection, number.value)
    people = {details_of(now): now for now in map(known.of, films)}.values()
    return [] if any(different_people(*two) for two in combinations(people, 2)) else films


def _keep(connection: sa.Connection, entry: Entry) -> None:
    number, survivor = entry.number, (entry.merged_into or entry.number).value
    upsert(
        connection,
        patients,
        number=number.value,
        issuer=number.issuer or number.issuer_oid,
        survivor=survivor,
        listed_as=searchable(survivor),
        received=time.time(),
        content=entry.model_dump_json(),
    )
