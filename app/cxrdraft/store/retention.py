"""Deleting what is past its time, a little at once, so that no other writer waits long."""

from collections.abc import Sequence
from typing import Any, Protocol

import sqlalchemy as sa

from cxrdraft.exchange.patients import same_details
from cxrdraft.store.database import transaction
from cxrdraft.store.feed import expire_feed
from cxrdraft.store.jobs import DRAFT, is_wanted
from cxrdraft.store.pilot import expire_pilot, in_silent_pilot
from cxrdraft.store.stored import last_signed, stored_draft
from cxrdraft.store.studies import study_changed, update_study
from cxrdraft.store.tables import (
    audit,
    detections,
    drafts,
    images,
    jobs,
    name_words,
    reviews,
    studies,
    versions,
    worklist,
)
from cxrdraft.store.voiding import return_to_signed

_DAY = 86400
_STUDIES_OF_IMAGES = 8
_ROWS = 200


class Retention(Protocol):
    """The settings that decide what is kept."""

    @property
    def retention_days(self) -> float: ...
    @property
    def image_retention_hours(self) -> float: ...
    @property
    def audit_retention_days(self) -> float: ...
    @property
    def destinations(self) -> Sequence[str]: ...
    @property
    def silent(self) -> bool: ...


def purge(database: sa.Engine, settings: Retention, now: float) -> bool:
    """Delete one batch of each kind, and say whether more may be left.

    A draft that was signed stays, with all its versions. So does all that still awaits drafting
    or delivery, a correction to a signed study, and a silent pilot.
    """
    drafts_before = now - settings.retention_days * _DAY
    images_before = max(drafts_before, now - settings.image_retention_hours * 3600)
    with_images = studies.c.study_uid.in_(sa.select(images.c.study_uid))
    undrafted = sa.exists().where(jobs.c.kind == DRAFT, jobs.c.subject == studies.c.study_uid)
    has_images = sa.exists().where(images.c.study_uid == studies.c.study_uid)
    has_drafts = sa.exists().where(drafts.c.study_uid == studies.c.study_uid)
    undelivered = sa.exists().where(
        jobs.c.kind.in_(settings.destinations), jobs.c.subject == drafts.c.id, is_wanted()
    )

    expire_pilot(database, settings.silent, drafts_before)
    spared = in_silent_pilot(drafts.c.study_uid)
    old_images = sa.select(studies.c.study_uid).where(
        studies.c.touched < images_before, with_images, ~undrafted
    )
    old_results = sa.select(studies.c.study_uid).where(
        studies.c.touched < images_before,
        studies.c.study_uid.in_(sa.select(detections.c.study_uid)),
        ~undrafted,
    )
    expired = drafts.c.signed == sa.false(), drafts.c.touched < drafts_before, ~undelivered, ~spared
    was_signed = sa.exists().where(versions.c.study_uid == drafts.c.study_uid, versions.c.signed)
    follows_signature = drafts.c.is_current & was_signed
    _relist_signed(database, sa.select(drafts).where(*expired, follows_signature))
    old_drafts = sa.select(drafts.c.id).where(*expired, ~follows_signature)
    old_studies = sa.select(studies.c.study_uid).where(
        studies.c.touched < drafts_before, ~has_images, ~has_drafts
    )
    old_entries = sa.select(audit.c.id).where(
        audit.c.time < now - settings.audit_retention_days * _DAY
    )
    of_draft = versions.c.report_id, reviews.c.report_id, worklist.c.report_id, jobs.c.subject
    of_study = [table.c.study_uid for table in (studies, worklist, name_words, detections)]
    full = [
        expire_feed(database, drafts_before),
        _delete(database, old_images, _STUDIES_OF_IMAGES, images.c.study_uid),
        _delete(database, old_results, _ROWS, detections.c.study_uid),
        _delete(database, old_drafts, _ROWS, drafts.c.id, *of_draft),
        _delete(database, old_studies, _ROWS, *of_study),
        _delete(database, old_entries, _ROWS, audit.c.id),
    ]
    return any(full)


def _relist_signed(database: sa.Engine, unread: sa.Select[Any]) -> None:
    """A study whose later draft was never signed is listed by its signed report again."""
    with transaction(database) as connection:
        found = connection.execute(unread).all()
    for row in found:
        with transaction(database) as connection:
            update_study(connection, row.study_uid, touched=studies.c.touched)  # to lock it
            signed, later = last_signed(connection, row.study_uid), stored_draft(row).identity
            is_same = signed and signed.identity and later and same_details(signed.identity, later)
            still = connection.execute(unread.where(drafts.c.id == row.id)).first()
            if is_same and still and return_to_signed(connection, row.study_uid):
                study_changed(connection, row.study_uid)


def _delete(database: sa.Engine, old: sa.Select[Any], batch: int, *keys: sa.Column[Any]) -> bool:
    """Delete a batch of `old` from the table of each key. True if the batch was full."""
    with transaction(database) as connection:
        found = connection.scalars(old.limit(batch)).all()
    if not found:
        return False
    # The search above held no lock, so a row may have been touched since.
    still_old = old.where(old.selected_columns[0].in_(found)).with_for_update(skip_locked=True)
    with transaction(database) as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        locked = connection.scalars(still_old).all()
        for key in keys:
            connection.execute(key.table.delete().where(key.in_(locked)))
    return len(locked) == batch
