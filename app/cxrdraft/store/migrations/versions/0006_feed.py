"""What the hospital's HL7 feed brings: orders, changes of patients, and its own final reports."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("worklist", sa.Column("number", sa.Text))
    op.add_column("worklist", sa.Column("filmed", sa.Text))
    op.execute("UPDATE worklist SET number = ltrim(accession, '0'), filmed = identity")
    op.execute("UPDATE worklist SET priority = 5 WHERE priority = 3")  # room for orders' priorities
    op.create_index("ix_worklist_number", "worklist", ["number"])
    op.create_table(
        "messages",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("received", sa.Double, nullable=False, index=True),
    )
    op.create_table(
        "orders",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("number", sa.Text, primary_key=True, index=True),
        sa.Column("received", sa.Double, nullable=False, index=True),
        sa.Column("content", sa.Text, nullable=False),
    )
    op.create_table(
        "patients",
        sa.Column("number", sa.Text, primary_key=True),
        sa.Column("issuer", sa.Text, primary_key=True),
        sa.Column("survivor", sa.Text, nullable=False, index=True),
        sa.Column("listed_as", sa.Text, nullable=False),
        sa.Column("received", sa.Double, nullable=False, index=True),
        sa.Column("content", sa.Text, nullable=False),
    )
    op.create_table(
        "reported_elsewhere",
        sa.Column("study_uid", sa.Text, primary_key=True),
        sa.Column("accession", sa.Text, index=True),
        sa.Column("patient_id", sa.Text, nullable=False, index=True),
        sa.Column("filmed", sa.Text, nullable=False),
    )
    op.create_index("ix_returned_reports_number", "returned_reports", ["number"])
