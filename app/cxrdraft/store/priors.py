"""Which earlier study a draft was read with. Every function blocks."""

from datetime import date as Date
from typing import Literal

import sqlalchemy as sa
from pydantic import Field

from cxrdraft.reports.report import Report
from cxrdraft.reports.value import Value
from cxrdraft.store.database import equals, transaction
from cxrdraft.store.tables import drafts


class Prior(Value):
    """An earlier chest study, with its report if one was found. `source` says where.

    `report_id` is that of our own signed report, or the UID of the PACS's SR.
    """

    format: Literal[1] = 1
    source: Literal["signed", "pacs", "request"]
    study_uid: str | None = Field(default=None, repr=False)
    date: Date | None = Field(default=None, repr=False)
    text: str | None = Field(default=None, repr=False)
    report_id: str | None = None


def keep_prior(connection: sa.Connection, kept: Report, made: Report, prior: Prior | None) -> None:
    """Note the prior of a draft just `made`, unless an older one was `kept` in its place."""
    if prior and kept.created == made.created:
        row = drafts.update().where(drafts.c.id == kept.id)
        connection.execute(row.values(prior=prior.model_dump_json()))


def read_prior(database: sa.Engine, report_id: str) -> Prior | None:
    """The prior of a kept draft, if it had one."""
    query = sa.select(drafts.c.prior).where(equals(drafts.c.id, report_id))
    with transaction(database) as connection:
        stored = connection.scalar(query)
    return Prior.model_validate_json(stored) if stored else None
