"""`cxrdraft reviews`: what readers made of the drafts."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from cxrdraft.reports.pairs import Summary

command = typer.Typer(
    help="See how much of the drafts' wording your radiologists change.\n\n"
    "A review is a draft that someone edited or signed in cxrdraft, beside its newest version. "
    "The reviews are read from CXRDRAFT_DATABASE_URL. To see whether the drafts' findings are "
    "right, also against reports signed in another system, use `cxrdraft pilot`.",
    no_args_is_help=True,
)

Since = Annotated[
    datetime | None,
    typer.Option(formats=["%Y-%m-%d"], help="Only reviews last saved on or after this day."),
]


@command.command()
def export(since: Since = None) -> None:
    """Write each draft with its edited text, as one JSON object a line."""
    from cxrdraft.store.reviews import stored_reviews

    with _database() as database:
        for pair in stored_reviews(database, since):
            typer.echo(pair.encode())


@command.command()
def stats(
    since: Since = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write the counts as JSON.")] = False,
) -> None:
    """Count the drafts taken unchanged, and the words and sentences that were edited."""
    from cxrdraft.store.reviews import stored_summary

    with _database() as database:
        summary = stored_summary(database, since)
    typer.echo(summary.model_dump_json() if as_json else _table(summary))


@contextmanager
def _database() -> Iterator["Engine"]:
    from cxrdraft.store.database import open_database
    from cxrdraft.store.settings import DatabaseSettings

    database = open_database(DatabaseSettings().database_url)
    try:
        yield database
    finally:
        database.dispose()


def _table(summary: "Summary") -> str:
    if not summary.reviews:
        return "No reviews. One is stored when a draft is edited or signed."

    def row(label: str, count: int, whole: int, of: str) -> str:
        return f"{label:<22}{count:>7}  {count / max(whole, 1):>6.1%} of {of}"

    drafted = sum(count for fate, count in summary.sentences.items() if fate != "added")
    rows = [
        f"{'Reviews':<22}{summary.reviews:>7}",
        row("Taken unchanged", summary.unchanged, summary.reviews, "reviews"),
        row("Words changed", summary.words_changed, summary.words_drafted, "drafted words"),
    ]
    for fate, count in summary.sentences.items():
        rows.append(row(f"Sentences {fate}", count, drafted, "drafted sentences"))
    for name, counts in summary.settled.items():
        rows.append(f"Settled {name}: {counts['present']} present, {counts['absent']} absent")
    return "\n".join(rows)
