"""The SRs in which a vendor's detector gave its results."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "detections",
        sa.Column("study_uid", sa.Text, primary_key=True),
        sa.Column("sop_uid", sa.Text, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
