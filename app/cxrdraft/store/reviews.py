"""Each edited draft beside its newest version. Both are worked out on saving, to be read fast."""

from collections.abc import Iterator
from datetime import datetime

import sqlalchemy as sa

from cxrdraft.reports.pairs import Pair, Summary, summarise, total
from cxrdraft.store.database import transaction
from cxrdraft.store.tables import reviews

_PAGE = 1000


def review_row(pair: Pair) -> dict[str, object]:
    """A row of `reviews`."""
    return {
        "report_id": pair.id,
        "saved": pair.saved.timestamp(),
        "summary": summarise(pair).model_dump_json(),
        "pair": pair.model_dump_json(),
    }


def stored_reviews(database: sa.Engine, since: datetime | None = None) -> Iterator[str]:
    """Each `Pair` that was last saved at or after `since`, as JSON."""
    return _column(database, reviews.c.pair, since)


def stored_summary(database: sa.Engine, since: datetime | None = None) -> Summary:
    """The totals of the same pairs."""
    return total(map(Summary.model_validate_json, _column(database, reviews.c.summary, since)))


def _column(database: sa.Engine, column: sa.Column[str], since: datetime | None) -> Iterator[str]:
    """A page at a time, since a long read would keep SQLite's writer waiting."""
    query = sa.select(reviews.c.report_id, column).order_by(reviews.c.report_id).limit(_PAGE)
    if since:
        query = query.where(reviews.c.saved >= since.timestamp())
    last = ""
    while True:
        with transaction(database) as connection:
            rows = connection.execute(query.where(reviews.c.report_id > last)).all()
        if not rows:
            return
        yield from (row[1] for row in rows)
        last = rows[-1][0]
