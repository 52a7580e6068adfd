"""A workspace may save lists of companies, and queries."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for table in ("company_lists", "stored_queries"):
        op.create_table(
            table,
            *(sa.Column(name, sa.Text(), nullable=False) for name in ("workspace", "name", "body")),
            sa.PrimaryKeyConstraint("workspace", "name"),
        )
