"""The reports that the hospital signs in its own reporting system."""

import hashlib
import time
from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from cxrdraft.exchange.copies import is_copy
from cxrdraft.exchange.outside_report import IncomingReport, comparable, last_word
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.version import ReportVersion
from cxrdraft.store.database import upsert
from cxrdraft.store.stored import load
from cxrdraft.store.tables import drafts, reported_elsewhere, returned_reports, studies, versions

# A sender may give a time with no zone, or only a day.
_CLOCKS_DIFFER_S = 26 * 3600


def keep_report(connection: sa.Connection, report: IncomingReport) -> None:
    """Whether or not its study is known yet. A repeat changes nothing."""
    content = report.model_dump_json()
    digest = hashlib.sha256(content.encode()).hexdigest()
    if not connection.scalar(sa.select(sa.exists().where(returned_reports.c.id == digest))):
        for number in _keys(report.study_uid, report.accessions):
            row = {"id": digest, "number": number, "report": content, "received": time.time()}
            upsert(connection, returned_reports, **row)


def dated(content: str, received: float) -> IncomingReport:
    """A kept report. It counts from when it came, unless it says that it was issued before."""
    report = IncomingReport.model_validate_json(content)
    return report.model_copy(update={"issued": min(report.issued or received, received)})


def outside_final(
    connection: sa.Connection, film: Identity, patient_ids: Sequence[str]
) -> IncomingReport | None:
    """The hospital's own report of a study, unless a later one was signed here.

    A feed also carries our own signed reports back to us. Those do not count, but an addendum
    to one is added to it.
    """
    kept = returned_reports.c
    query = sa.select(kept.report, sa.func.min(kept.received)).group_by(kept.id, kept.report)
    named = query.where(kept.number.in_(_keys(film.study_uid, [film.accession])))
    rows = connection.execute(named.order_by(sa.func.min(kept.received))).all()
    theirs = [
        (report, received)
        for report, received in ((dated(*row), row[1]) for row in rows)
        if any(map(report.may_be_of, patient_ids)) and not _is_of_another(connection, report, film)
    ]
    if not theirs:
        return None
    signed = _signed_here(connection, film.study_uid)
    theirs = [one for one in theirs if not any(_may_be_copy(one[0], own) for own, _ in signed)]
    if not signed or signed[-1][1]:
        return last_word(report for report, _ in theirs)
    own = signed[-1][0]
    when = own.created.timestamp()
    later = [r for r, came in theirs if came >= when and (r.issued or 0) > when - _CLOCKS_DIFFER_S]
    return last_word([IncomingReport(text=own.text, signed=True), *later]) if later else None


def remember(connection: sa.Connection, film: Identity, is_prior: bool) -> None:
    """Keep a chest study that was reported elsewhere past its draft's retention, or forget it."""
    if not is_prior:
        its = reported_elsewhere.c.study_uid == film.study_uid
        connection.execute(reported_elsewhere.delete().where(its))
        return
    upsert(
        connection,
        reported_elsewhere,
        study_uid=film.study_uid,
        accession=next(iter(_keys("", [film.accession])), None),
        patient_id=film.patient_id.replace("\0", ""),
        filmed=film.model_dump_json(exclude={"instances"}),
    )


def remembered(connection: sa.Connection, patient_ids: Sequence[str]) -> Iterator[Identity]:
    """The films of those studies that are filed under any of these numbers."""
    its = reported_elsewhere.c.patient_id.in_([n.replace("\0", "") for n in patient_ids])
    stored = connection.scalars(sa.select(reported_elsewhere.c.filmed).where(its)).all()
    return map(Identity.model_validate_json, stored)


def _keys(study_uid: str, accessions: Sequence[str]) -> set[str]:
    numbers = (study_uid, *map(comparable, accessions))
    return {number.replace("\0", "")[:200] for number in numbers} - {""}


def _is_of_another(connection: sa.Connection, report: IncomingReport, film: Identity) -> bool:
    """A RIS may know a study under a UID that no film has, and then the accession decides."""
    if report.study_uid in ("", film.study_uid):
        return False
    other = studies.c.study_uid == report.study_uid.replace("\0", "")
    return bool(connection.scalar(sa.select(sa.exists().where(other))))


def _may_be_copy(report: IncomingReport, own: ReportVersion) -> bool:
    """A PDF cannot be told from one of our own report."""
    return is_copy(report.text, own) if report.text else not report.withdrawn


def _signed_here(connection: sa.Connection, study_uid: str) -> list[tuple[ReportVersion, bool]]:
    """Each with whether it is void, oldest first."""
    query = sa.select(versions.c.report, drafts.c.void).join(
        drafts, drafts.c.id == versions.c.report_id
    )
    query = query.where(versions.c.study_uid == study_uid, versions.c.signed)
    rows = connection.execute(query.order_by(versions.c.id))
    return [(load(ReportVersion, row.report), bool(row.void)) for row in rows]
