"""What readers wrote and signed in the service, redacted, for the site's bank."""

from collections.abc import Iterator
from itertools import chain

import sqlalchemy as sa

from cxrdraft.site.archive.redaction import redacted_sections
from cxrdraft.store.database import transaction
from cxrdraft.store.drafts import Store
from cxrdraft.store.stored import StoredVersion
from cxrdraft.store.tables import drafts, versions


def signed_sections(database_url: str) -> list[dict[str, str]]:
    """For each signed report, the lines that a reader typed or changed, by section.

    Offers that were taken are left out, or the bank would count its own sentences as the site's.
    So are the draft's lines in the impression, which repeat them without their source.
    """
    with Store(database_url) as store:
        signed = chain(store.signed_reports(), _signed_uploads(store))
        return list(filter(None, map(_own_words, signed)))


def _signed_uploads(store: Store) -> Iterator[StoredVersion]:
    """The last signed version of each report on dropped files, which no study lists."""
    query = (
        sa.select(versions.c.report_id, sa.func.max(versions.c.number))
        .join(drafts, drafts.c.id == versions.c.report_id)
        .where(versions.c.signed, drafts.c.study_uid.is_(None), ~drafts.c.practice)
        .group_by(versions.c.report_id)
    )
    with transaction(store.database) as connection:
        rows = connection.execute(query).all()
    return filter(None, (store.history.get(report_id, number) for report_id, number in rows))


def _own_words(signed: StoredVersion) -> dict[str, str]:
    body, who = signed.report.sections, signed.identity
    personal = [signed.report.author]
    if who:
        personal += [who.patient_name, who.patient_id, who.accession, who.referring_physician]
    text = "\n\n".join(
        "\n".join((heading, *own))
        for heading, lines in (("FINDINGS:", body.findings), ("IMPRESSION:", body.impression))
        if (own := [line.text for line in lines if line.owner == "reader" and not line.source])
    )
    return redacted_sections(text, personal) if text else {}
