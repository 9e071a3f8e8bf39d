"""The reports that the hospital signs in its own reporting system."""

import hashlib
import re
import time
from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from cxrdraft.exchange.outside_report import IncomingReport, comparable, last_word
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.reports.text import findings_lines, impression_lines
from cxrdraft.reports.version import ReportVersion
from cxrdraft.store.database import upsert
from cxrdraft.store.stored import load
from cxrdraft.store.tables import reported_elsewhere, returned_reports, studies, versions


def keep_report(connection: sa.Connection, report: IncomingReport) -> None:
    """Whether or not its study is known yet. A repeat changes nothing."""
    content = report.model_dump_json()
    digest = hashlib.sha256(content.encode()).hexdigest()
    if not connection.scalar(sa.select(sa.exists().where(returned_reports.c.id == digest))):
        for number in _keys(report.study_uid, report.accessions):
            row = {"id": digest, "number": number, "report": content, "received": time.time()}
            upsert(connection, returned_reports, **row)


def dated(content: str, received: float) -> IncomingReport:
    """A kept report. One that does not say when it was issued counts from when it came."""
    report = IncomingReport.model_validate_json(content)
    return report.model_copy(update={"issued": report.issued or received})


def outside_final(
    connection: sa.Connection, film: Identity, patient_ids: Sequence[str]
) -> IncomingReport | None:
    """The hospital's own report of a study, unless a later one was signed here.

    A feed also carries our own signed reports back to us. Those do not count.
    """
    kept = returned_reports.c
    query = sa.select(kept.report, sa.func.min(kept.received)).group_by(kept.id, kept.report)
    named = query.where(kept.number.in_(_keys(film.study_uid, [film.accession])))
    reports = [
        report
        for report in (
            dated(*row)
            for row in connection.execute(named.order_by(sa.func.min(kept.received))).all()
        )
        if any(map(report.may_be_of, patient_ids)) and not _is_of_another(connection, report, film)
    ]
    if not reports:
        return None
    signed = sa.select(versions.c.report).where(
        versions.c.study_uid == film.study_uid, versions.c.signed
    )
    ours = [load(ReportVersion, document) for document in connection.scalars(signed)]
    last = last_word(r for r in reports if not any(_repeats(r, own) for own in ours))
    overtaken = last and any(own.created.timestamp() > (last.issued or 0) for own in ours)
    return None if overtaken else last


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


def _repeats(report: IncomingReport, own: ReportVersion) -> bool:
    """Whether it has every line of ours, however wrapped, and no finding or addendum more."""
    from cxrdraft.language import label_report  # the lexicon takes a while to load

    said = _letters(report.text)
    lines = map(_letters, (*findings_lines(own), *impression_lines(own)))
    theirs, ours = (
        {name for name, label in label_report(text).items() if label != "absent"}
        for text in (report.text, own.text)
    )
    addended = "addend" in said and "addend" not in _letters(own.text)
    return all(line in said for line in lines) and theirs <= ours and not addended


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]+", "", text.casefold())
