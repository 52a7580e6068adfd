"""Datasets move from JSON rows in their reading to Parquet in a table of their own."""

import io
import json

import polars as pl
import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    datasets = op.create_table(
        "datasets",
        sa.Column("reading", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("reading", "number"),
    )
    run = op.get_bind().execute
    for reading in run(sa.text("SELECT reading FROM readings WHERE datasets != '[]'")).scalars().all():
        stored = run(sa.text("SELECT datasets FROM readings WHERE reading = :key"), {"key": reading}).scalar_one()
        for number, dataset in enumerate(json.loads(stored)):
            schema, data = {str(at): pl.String for at in range(len(dataset["columns"]))}, io.BytesIO()
            pl.DataFrame(dataset.pop("rows"), schema, orient="row").write_parquet(data)
            row = {"reading": reading, "number": number, "body": json.dumps(dataset), "data": data.getvalue()}
            op.bulk_insert(datasets, [row])
    op.drop_column("readings", "datasets")
