"""Which of a study's drafts is the one to read and sign. Each function needs a transaction."""

import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from cxrdraft.errors import RefusalError
from cxrdraft.exchange.patients import misfiled, same_details
from cxrdraft.exchange.uids import fingerprint
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.report import Report
from cxrdraft.reports.requests import Options
from cxrdraft.store.next_version import add_carried
from cxrdraft.store.patients import registered
from cxrdraft.store.priors import Prior
from cxrdraft.store.stored import StoredDraft, read_version, stored_draft
from cxrdraft.store.studies import lock_study, study_changed
from cxrdraft.store.tables import drafts, versions
from cxrdraft.store.voiding import file_under
from cxrdraft.store.withdrawal import replaced_in

CarryOver = Callable[[Report, Report], Report]


@dataclass(frozen=True, repr=False)
class NewDraft:
    """A draft of a study, and what it was made with.

    `carry_over` puts a reader's work, its first argument, on a fresh draft of the same films.
    """

    report: Report
    identity: Identity
    prior: Prior | None = None
    options: Options = field(default_factory=Options)
    carry_over: CarryOver | None = None

    @property
    def films(self) -> set[str]:
        """The UIDs of the images that it rests on."""
        return StoredDraft(self.report, self.identity, None, False, None).films

    def says_the_same(self, kept: StoredDraft) -> bool:
        """Whether `kept` has the same statements about the same films, under the same details."""
        theirs = kept.identity or self.identity
        same = fingerprint(kept.report, theirs) == fingerprint(self.report, self.identity)
        return same and same_details(theirs, self.identity)


def make_current(connection: sa.Connection, new: NewDraft, anyway: bool = False) -> StoredDraft:
    """The study's current draft from now on: this one or, unless `anyway`, a kept one.

    A kept draft stays if it says the same. One that a reader has worked on also stays if it has
    the same films and details, whatever another model or other options make of them.
    """
    study_uid = new.identity.study_uid
    sent_id = lock_study(connection, study_uid).sent_id
    file_under(connection, study_uid, new.identity)
    of_study = drafts.c.study_uid == study_uid
    rows = connection.execute(drafts.select().where(of_study)).all()
    every = {row.id: stored_draft(row) for row in rows}
    counting = {row.id: every[row.id] for row in rows if not row.void}
    before = next((kept for kept in every.values() if kept.current), None)
    sent, worked_on = every.get(sent_id), _worked_on(connection, study_uid)
    signed = {row.id for row in rows if row.signed}
    unsigned = [k for k in (counting.get(sent_id), before) if k and k.report.id not in signed]
    staying = [
        *(kept for kept in map(counting.get, worked_on) if kept and _is_of(connection, kept, new)),
        *filter(new.says_the_same, unsigned),
    ]

    connection.execute(drafts.update().where(of_study).values(is_current=False))
    if staying and not anyway:
        current = replace(staying[0], current=True)
        again = drafts.update().where(drafts.c.id == current.report.id)
        connection.execute(again.values(is_current=True, touched=time.time()))
    else:
        predecessor = sent.uid if sent else None
        current = insert_draft(connection, new, is_current=True, predecessor=predecessor)
        if before and before.report.id in worked_on and before.report.id not in signed:
            _carry_over(connection, before, current, new)
    study_changed(connection, study_uid)
    return current


def insert_draft(connection: sa.Connection, new: NewDraft, **columns: object) -> StoredDraft:
    """A new draft of a study, under a new id if its own is taken."""
    report, identity = new.report, new.identity
    if connection.scalar(sa.select(drafts.c.id).where(drafts.c.id == report.id)):
        report = report.model_copy(update={"id": uuid.uuid4().hex})
    study = {
        "study_uid": identity.study_uid,
        "accession": identity.accession.replace("\0", "") or None,
        "prior": new.prior.model_dump_json() if new.prior else None,
        "options": new.options.model_dump_json(exclude_defaults=True),
    }
    insert = drafts.insert().values(draft_row(report, identity) | study | columns)
    return stored_draft(connection.execute(insert.returning(drafts)).one())


def draft_row(report: Report, identity: Identity | None) -> dict[str, object]:
    """The columns that every draft has, also that of an upload."""
    return {
        "id": report.id,
        "urgent": report.urgent,
        "created": report.created.timestamp(),
        "touched": time.time(),
        "report": report.model_dump_json(),
        "identity": identity.model_dump_json() if identity else None,
    }


def _worked_on(connection: sa.Connection, study_uid: str) -> list[str]:
    """The drafts that readers saved on since the last signature or with it, the latest first."""
    query = sa.select(versions.c.report_id, versions.c.signed)
    query = query.where(versions.c.study_uid == study_uid).order_by(versions.c.id.desc())
    found = []
    for report_id, signed in connection.execute(query).all():
        found.append(report_id)
        if signed:
            break
    return found


def _is_of(connection: sa.Connection, kept: StoredDraft, new: NewDraft) -> bool:
    """Also if a PACS sends the films again, under the details that the feed has given already."""
    both = kept.identity or Identity(), new.identity
    is_same = same_details(*both) or same_details(*(registered(connection, one) for one in both))
    return kept.films == new.films and is_same


def _carry_over(
    connection: sa.Connection, before: StoredDraft, current: StoredDraft, new: NewDraft
) -> None:
    edited = read_version(connection, before.report.id)
    renamed = replaced_in(connection, new.identity.study_uid)
    films = {renamed.get(uid, uid) for uid in before.films}
    filed = (registered(connection, one or Identity()) for one in (before.identity, new.identity))
    same = films == new.films and not misfiled(*filed)
    if edited and same and new.carry_over:
        with suppress(RefusalError):  # the work stays where it is, and the new draft points to it
            report = new.carry_over(edited.report, current.report)
            add_carried(connection, current.report.id, report, edited.report.author)
