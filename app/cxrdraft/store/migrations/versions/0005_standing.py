"""Void drafts, the order of a study's deliveries, and the words that the worklist is searched by.

Sessions end, since they began before a site had to name who may sign.
"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_BYTEWISE = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("studies", sa.Column("replaced", sa.Text))
    op.add_column("drafts", sa.Column("void", sa.Text))
    op.add_column("drafts", sa.Column("options", sa.Text))
    op.add_column("jobs", sa.Column("study_uid", sa.Text))
    op.add_column("jobs", sa.Column("place", sa.Integer, nullable=False, server_default="0"))
    op.add_column(
        "jobs", sa.Column("claimed", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.create_index("ix_jobs_study_uid", "jobs", ["study_uid"])
    op.create_table(
        "name_words",
        sa.Column("word", _BYTEWISE, primary_key=True),
        sa.Column("study_uid", sa.Text, primary_key=True, index=True),
    )
    op.execute("DELETE FROM sessions")
    if op.get_bind().scalar(sa.text("SELECT 1 FROM studies LIMIT 1")):
        from cxrdraft.store.migrations import repairs_0005  # an empty database opens without it

        repairs_0005.repair(op.get_bind())
