"""What begins and what ends every change to a study."""

import time
from typing import Any

import sqlalchemy as sa

from cxrdraft.imaging.radiograph import Identity
from cxrdraft.store.database import upsert
from cxrdraft.store.hospital import hospital_record
from cxrdraft.store.jobs import PRIOR, enqueue
from cxrdraft.store.listing import relist
from cxrdraft.store.priors import check_priors
from cxrdraft.store.tables import drafts, studies, worklist


def lock_study(connection: sa.Connection, study_uid: str) -> Any:
    """The study's row, which is made if need be. Its retention starts again."""
    upsert(connection, studies, study_uid=study_uid, touched=time.time())
    return connection.execute(studies.select().where(studies.c.study_uid == study_uid)).one()


def update_study(connection: sa.Connection, study_uid: str, **values: object) -> None:
    """Set columns of a locked study's row."""
    connection.execute(studies.update().where(studies.c.study_uid == study_uid).values(**values))


def study_changed(
    connection: sa.Connection, study_uid: str, identity: Identity | None = None
) -> None:
    """Update its row of the worklist, and the priors of the patients that it was and is of.

    `identity` says whose a study without a current draft is.
    """
    before = listed_patient(connection, study_uid)
    relist(connection, study_uid, identity)
    _check_indication(connection, study_uid)
    for patient_id in sorted({before, listed_patient(connection, study_uid)}):
        check_priors(connection, patient_id)


def _check_indication(connection: sa.Connection, study_uid: str) -> None:
    """Have an unsigned draft made again if its order has since given another indication."""
    unsigned = drafts.c.study_uid == study_uid, drafts.c.is_current, ~drafts.c.signed
    if stored := connection.scalar(sa.select(drafts.c.identity).where(*unsigned)):
        film = Identity.model_validate_json(stored)
        if hospital_record(connection, film).indication != film.indication:
            enqueue(connection, PRIOR, study_uid)


def listed_patient(connection: sa.Connection, study_uid: str) -> str:
    """The ID that the worklist has the study under; blank if it has none."""
    query = sa.select(worklist.c.patient_id).where(worklist.c.study_uid == study_uid)
    return connection.scalar(query) or ""
