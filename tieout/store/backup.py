"""Copying one store into another: to a backup, back from it, or from one machine's files to the servers."""

from typing import NamedTuple

from sqlalchemy import Connection, Table, func, insert, select

from tieout.domain.document import Document, State
from tieout.domain.errors import Conflict
from tieout.store import Store, schema
from tieout.store.database import load

_ROWS_AT_ONCE = 2_000


class Copied(NamedTuple):
    documents: int
    missing: list[str]
    """The ids of documents whose original was not found."""


def copy(source: Store, target: Store) -> Copied:
    """One moment's state of `source`, which may go on serving.

    The copy gets an installation name of its own, so its unfinished work starts afresh in Temporal.
    """
    with source.engine.connect() as reading, target.engine.begin() as writing:
        if writing.scalar(select(func.count()).select_from(schema.workspaces)):
            raise Conflict("The target already holds data. Use an empty folder or database.")
        _hold_snapshot(reading)
        for table in schema.metadata.sorted_tables:
            if table is not schema.installation:
                _copy_rows(table, reading, writing)
        rows = reading.execute(select(schema.documents.c.workspace, schema.documents.c.body)).all()
        documents = ((workspace, load(Document, body)) for workspace, body in rows)
        missing = [each.id for workspace, each in documents if not _copy_original(each, source, target, workspace)]
    return Copied(len(rows), missing)


def _hold_snapshot(connection: Connection) -> None:
    is_sqlite = connection.engine.name == "sqlite"
    connection.exec_driver_sql("BEGIN" if is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")


def _copy_rows(table: Table, reading: Connection, writing: Connection) -> None:
    size = 20 if table in (schema.vectors, schema.readings, schema.datasets) else _ROWS_AT_ONCE
    for rows in reading.execute(select(table).execution_options(yield_per=size)).mappings().partitions():
        writing.execute(insert(table), [dict(row) for row in rows])


def _copy_original(document: Document, source: Store, target: Store, workspace: str) -> bool:
    """False if it should have a file, and has none."""
    if document.state in (State.FAILED, State.ERASED):
        return True
    try:
        with source.originals.borrowed(document.id, target.originals.folder) as file:
            target.originals.keep(document.id, file)
    except FileNotFoundError:
        now = source.workspace(workspace).documents.get(document.id).state
        if now is State.ERASED:
            raise Conflict("A document was erased during the copy, and must not live on in it. Run it again.") from None
        return now is State.FAILED
    return True
