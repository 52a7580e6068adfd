"""The rows that hold what was read from a document."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Engine, delete, insert, select

from tieout.domain.document import Document, Reading
from tieout.store import schema
from tieout.store.database import dump, insert_new, load
from tieout.store.shelf import line_of, reading_of

_ROWS_A_TRANSACTION = 2_000


def write(engine: Engine, document: Document, reading: Reading) -> None:
    """In short transactions, since each holds up the ledger. No question sees an edition until it is made effective."""
    key, bare = reading_of(document), replace(reading, facts=(), passages=(), datasets=())
    row = {"facts": len(reading.facts), "summary": dump(bare)}
    with engine.begin() as connection:
        clear(connection, [key])
        connection.execute(insert(schema.readings), {"reading": key, "document_id": document.id, **row})
    facts: Iterator[dict[str, Any]] = (
        {
            "reading": key,
            "number": number,
            "passage": fact.source.passage,
            "line": line_of(fact.source.block, fact.source.row),
            "metric": fact.metric,
            "body": dump(fact),
            "statement": fact.statement and fact.statement.value,
            "closes": fact.period and fact.period.closes,
            "months": fact.period and fact.period.months,
        }
        for number, fact in enumerate(reading.facts)
    )
    passages: Iterator[dict[str, Any]] = (
        {"reading": key, "number": passage.number, "body": dump(passage)} for passage in reading.passages
    )
    datasets: Iterator[dict[str, Any]] = (
        {"reading": key, "number": number, "body": dump(replace(dataset, data=b"")), "data": dataset.data}
        for number, dataset in enumerate(reading.datasets)
    )
    for table, rows in ((schema.facts, facts), (schema.passages, passages), (schema.datasets, datasets)):
        while batch := list(islice(rows, _ROWS_A_TRANSACTION)):
            with engine.begin() as connection:
                connection.execute(insert_new(engine, table), batch)


def summary(connection: Connection, document: Document) -> Reading:
    """The reading without its facts, passages and datasets."""
    found = connection.execute(select(schema.readings.c.summary).filter_by(reading=reading_of(document)))
    return load(Reading, found.scalar_one())


def clear(connection: Connection, readings: list[str]) -> None:
    for table in (schema.facts, schema.passages, schema.datasets, schema.vectors, schema.readings):
        connection.execute(delete(table).where(table.c.reading.in_(readings)))
