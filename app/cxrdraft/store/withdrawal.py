"""Images that the archive has withdrawn, and the drafts that rested on them. It all blocks."""

import json
from collections.abc import Set

import sqlalchemy as sa

from cxrdraft.errors import RefusalError
from cxrdraft.store.database import transaction
from cxrdraft.store.jobs import DRAFT, enqueue
from cxrdraft.store.priors import check_priors
from cxrdraft.store.studies import listed_patient, lock_study, study_changed, update_study
from cxrdraft.store.tables import drafts, images, jobs, studies
from cxrdraft.store.voiding import return_to_signed, void_withdrawn


def all_withdrawn() -> RefusalError:
    """Why a study has no draft any more."""
    return RefusalError("withdrawn", "A rejection note of the archive has withdrawn the film.")


def withdrawn_from(connection: sa.Connection, study_uid: str) -> set[str]:
    """The UIDs that rejection notes have named in a study."""
    query = sa.select(studies.c.withdrawn).where(studies.c.study_uid == study_uid)
    return set((connection.scalar(query) or "").split())


def replaced_in(connection: sa.Connection, study_uid: str) -> dict[str, str]:
    """For each film that came again under another UID, its newest."""
    query = sa.select(studies.c.replaced).where(studies.c.study_uid == study_uid)
    return dict(json.loads(connection.scalar(query) or "{}"))


def note_replaced(connection: sa.Connection, study_uid: str, old: str, new: str) -> None:
    """Record that a film of a locked study has this UID now."""
    known = replaced_in(connection, study_uid) | {old: old}
    moved = {was: new if now == old else now for was, now in known.items() if was != new}
    update_study(connection, study_uid, replaced=json.dumps(moved))


def withdraw(database: sa.Engine, study_uid: str, sop_uids: Set[str]) -> set[str]:
    """Forget these images for good, and draft the rest again. Returns all that are withdrawn.

    Every draft that rests on one is void from now on, also if it is signed.
    """
    with transaction(database) as connection:
        if sop_uids:
            lock_study(connection, study_uid)
        known = withdrawn_from(connection, study_uid)
        if sop_uids <= known:
            return known
        known |= sop_uids
        update_study(connection, study_uid, withdrawn=" ".join(sorted(known)))
        of_study = images.c.study_uid == study_uid
        held = set(connection.scalars(sa.select(images.c.sop_uid).where(of_study)))
        connection.execute(images.delete().where(of_study, images.c.sop_uid.in_(held & known)))
        copies = {was for was, now in replaced_in(connection, study_uid).items() if now in known}
        was_current = void_withdrawn(connection, study_uid, known | copies)
        if not (was_current or held & known):
            check_priors(connection, listed_patient(connection, study_uid))
            return known
        has_draft = sa.exists().where(drafts.c.study_uid == study_uid, drafts.c.is_current)
        if not (connection.scalar(sa.select(has_draft)) or return_to_signed(connection, study_uid)):
            refusal = all_withdrawn()
            update_study(
                connection, study_uid, refusal_code=refusal.code, refusal_detail=refusal.detail
            )
        if held - known:
            enqueue(connection, DRAFT, study_uid)
        else:
            connection.execute(
                jobs.delete().where(jobs.c.kind == DRAFT, jobs.c.subject == study_uid)
            )
        study_changed(connection, study_uid)
        return known
