"""Facts get typed columns, screened figures a table, and a parsed question the name `Question`."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for name, kind in (("statement", sa.Text()), ("closes", sa.Integer()), ("months", sa.Integer())):
        op.add_column("facts", sa.Column(name, kind, nullable=True))
    for reading in _run("SELECT reading FROM readings").scalars().all():
        _type_facts(reading)
    op.create_index("facts_by_statement", "facts", ["reading", "statement"])
    op.create_table(
        "figures",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("workspace", "measure", "period", "company")),
        sa.Column("sources", sa.Text(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=True) for name in ("amount", "unit", "text", "reason", "detail")),
        sa.PrimaryKeyConstraint("workspace", "measure", "period", "company"),
    )
    # Within a JSON string a quotation mark is escaped, so these match only the envelope and the key.
    renamed = {"old": '"type":"Query"', "new": '"type":"Question"'}
    _run("UPDATE messages SET type = 'Question', body = replace(body, :old, :new) WHERE type = 'Query'", renamed)
    renamed = {"old": '{"query":{', "new": '{"question":{'}
    _run("UPDATE questions SET memory = replace(memory, :old, :new) WHERE memory IS NOT NULL", renamed)


def _run(statement: str, values: dict[str, str] | None = None) -> sa.Result[str, str]:
    return op.get_bind().execute(sa.text(statement), values)


def _type_facts(reading: str) -> None:
    rows = []
    for number, body in _run("SELECT number, body FROM facts WHERE reading = :reading", {"reading": reading}).all():
        fact = json.loads(body)
        period = fact["period"]
        closes, months = (period["year"] * 12 + period["month"], period["months"]) if period else (None, None)
        rows.append({"r": reading, "n": number, "statement": fact["statement"], "closes": closes, "months": months})
    typed = "UPDATE facts SET statement = :statement, closes = :closes, months = :months"
    if rows:
        op.get_bind().execute(sa.text(f"{typed} WHERE reading = :r AND number = :n"), rows)
