"""Which earlier study a draft was read with, and whether it still would be. It all blocks."""

from collections.abc import Sequence
from datetime import date as Date
from typing import Literal, Self

import sqlalchemy as sa
from pydantic import Field

from cxrdraft.dates import read_day
from cxrdraft.exchange.dicom.earlier_studies import precedes, taken
from cxrdraft.exchange.identity import conform
from cxrdraft.exchange.patients import different_patients, is_placeholder
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.value import Value
from cxrdraft.store.database import equals, transaction
from cxrdraft.store.jobs import PRIOR, enqueue
from cxrdraft.store.keys import searchable
from cxrdraft.store.outside import outside_final, remembered
from cxrdraft.store.patients import registered, registration
from cxrdraft.store.pilot import in_silent_pilot
from cxrdraft.store.signed import SIGNED_REPORTS
from cxrdraft.store.stored import read_version
from cxrdraft.store.tables import drafts, studies, versions, worklist

Source = Literal["signed", "hospital", "pacs", "request"]
_KEPT_HERE = ("signed", "hospital")

_LONGEST_REPORT = 20_000  # what `Options.prior_report` takes


class Prior(Value):
    """An earlier chest study, with its report if one was found. `source` says where.

    `report_id` is that of our own signed report, or the UID of the PACS's SR.
    """

    format: Literal[1] = 1
    source: Source
    study_uid: str | None = Field(default=None, repr=False)
    date: Date | None = Field(default=None, repr=False)
    text: str | None = Field(default=None, repr=False)
    report_id: str | None = None

    @classmethod
    def of(cls, source: Source, study: Identity, text: str | None, report_id: str | None) -> Self:
        """From a conformed study that has a date."""
        return cls(
            source=source,
            study_uid=study.study_uid,
            date=read_day(study.study_date),
            text=text and text[:_LONGEST_REPORT],
            report_id=report_id,
        )


Found = tuple[Identity, Prior]
_Signed = tuple[Identity, str, int]  # a study, and the id and version of its report


def read_prior(database: sa.Engine, report_id: str) -> Prior | None:
    """The prior of a kept draft, if it had one."""
    query = sa.select(drafts.c.prior).where(equals(drafts.c.id, report_id))
    with transaction(database) as connection:
        return _prior(connection.scalar(query))


def signed_before(database: sa.Engine, study: Identity) -> Found | None:
    """The latest of this patient's earlier studies that was signed, here or by the hospital."""
    with transaction(database) as connection:
        return _latest(connection, study)


def is_void_for(database: sa.Engine, study_uid: str, patient: Identity) -> bool:
    """Whether a study was withdrawn or moved from this patient, though a PACS may still list it."""
    with transaction(database) as connection:
        return _is_void_for(connection, study_uid, patient)


def signed_in_vain(database: sa.Engine, study_uid: str) -> bool:
    """Whether the study's signed report is void. The PACS still holds our SR of it."""
    query = sa.select(drafts.c.void).join(versions, versions.c.report_id == drafts.c.id)
    query = query.where(versions.c.study_uid == study_uid, versions.c.signed)
    with transaction(database) as connection:
        return bool(connection.scalar(query.order_by(versions.c.id.desc()).limit(1)))


def check_priors(connection: sa.Connection, patient_id: str, search_pacs: bool = False) -> None:
    """Have the prior sought again for each unsigned draft of this patient that it is wrong for.

    With `search_pacs`, for all of them: the PACS has something new.
    """
    if is_placeholder(patient_id):
        return
    query = (
        sa.select(worklist.c.study_uid, worklist.c.identity, drafts.c.prior)
        .join(drafts, drafts.c.id == worklist.c.report_id)
        .where(worklist.c.patient_id == searchable(patient_id), ~drafts.c.signed)
        .where(~in_silent_pilot(worklist.c.study_uid), worklist.c.state != "reported")
    )
    unsigned = connection.execute(query.order_by(worklist.c.study_uid)).all()
    signed = _signed(connection, patient_id) if unsigned else []
    for row in unsigned:
        study, prior = _study(row.identity), _prior(row.prior)
        if search_pacs or _is_outdated(
            connection, study, prior, _latest(connection, study, signed)
        ):
            enqueue(connection, PRIOR, row.study_uid)


def is_outdated(database: sa.Engine, study: Identity, prior: Prior | None) -> bool:
    """Whether what is stored here is enough to show that a study's prior is the wrong one."""
    with transaction(database) as connection:
        study = registered(connection, study)
        return _is_outdated(connection, study, prior, _latest(connection, study))


def rests_on_replaced_report(connection: sa.Connection, report_id: str) -> bool:
    """Whether a draft that was never signed has a signed prior which is no longer the right one."""
    query = sa.select(drafts.c.identity, drafts.c.prior)
    row = connection.execute(query.where(drafts.c.id == report_id, ~drafts.c.signed)).first()
    if not (row and (prior := _prior(row.prior)) and prior.source in _KEPT_HERE):
        return False
    study = registered(connection, _study(row.identity))
    return _is_outdated(connection, study, prior, _latest(connection, study))


def _is_outdated(
    connection: sa.Connection, study: Identity, prior: Prior | None, latest: Found | None
) -> bool:
    signed = latest[1] if latest else None
    if prior is None or prior.source in _KEPT_HERE:
        return prior != signed
    if prior.source == "request":
        return False
    if signed and (signed.date or Date.min) >= (prior.date or Date.min):
        return True
    return _is_void_for(connection, prior.study_uid or "", study)


def _is_void_for(connection: sa.Connection, study_uid: str, patient: Identity) -> bool:
    refusal = sa.select(studies.c.refusal_code).where(studies.c.study_uid == study_uid)
    rows = connection.execute(
        sa.select(drafts.c.identity, drafts.c.void).where(drafts.c.study_uid == study_uid)
    )
    filed = ((row.void, registered(connection, _study(row.identity))) for row in rows.all())
    theirs = {void for void, identity in filed if not different_patients(identity, patient)}
    return None not in theirs and (bool(theirs) or connection.scalar(refusal) == "withdrawn")


def _signed(connection: sa.Connection, patient_id: str) -> list[_Signed]:
    """Each signed study under this ID, with the details that the study has now."""
    if is_placeholder(patient_id):
        return []
    query = SIGNED_REPORTS.add_columns(worklist.c.identity)
    query = query.join(worklist, worklist.c.study_uid == versions.c.study_uid)
    rows = connection.execute(query.where(worklist.c.patient_id == searchable(patient_id)))
    return [(_study(row.identity), row.report_id, row.number) for row in rows]


def _latest(
    connection: sa.Connection, study: Identity, signed: Sequence[_Signed] | None = None
) -> Found | None:
    signed = _signed(connection, study.patient_id) if signed is None else signed
    ours = max((one for one in signed if precedes(one[0], study)), key=_time, default=None)
    theirs = _latest_elsewhere(connection, study)
    if ours is None or (theirs and _time(theirs) >= _time(ours)):
        return theirs
    other, report_id, number = ours
    version = read_version(connection, report_id, number)
    return other, Prior.of("signed", other, version.report.text if version else None, report_id)


def _latest_elsewhere(connection: sa.Connection, study: Identity) -> Found | None:
    known = registration(connection, study.patient_id)
    numbers = known.numbers(study)
    films = ((conform(known.of(film)), film) for film in remembered(connection, numbers))
    for other, film in sorted(films, key=_time, reverse=True):
        final = outside_final(connection, film, numbers) if precedes(other, study) else None
        if final and final.text:
            return other, Prior.of("hospital", other, final.text, None)
    return None


def _time(found: tuple[Identity, *tuple[object, ...]]) -> tuple[tuple[str, str], str]:
    return taken(found[0]), found[0].study_uid


def _study(stored: str) -> Identity:
    return conform(Identity.model_validate_json(stored))


def _prior(stored: str | None) -> Prior | None:
    return Prior.model_validate_json(stored) if stored else None
