"""Copying one store into another: to a backup, back from it, or from one machine's files to the servers."""

from sqlalchemy import Connection, Table, func, insert, select

from tieout.domain.document import Document, State
from tieout.domain.errors import Conflict
from tieout.store import Store, schema
from tieout.store.database import load

_ROWS_AT_ONCE = 2_000


def copy(source: Store, target: Store) -> int:
    """One moment's state of `source`, which may go on serving. Returns the number of documents.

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
        for workspace, body in rows:
            _copy_original(load(Document, body), source, target, workspace)
    return len(rows)


def _hold_snapshot(connection: Connection) -> None:
    is_sqlite = connection.engine.name == "sqlite"
    connection.exec_driver_sql("BEGIN" if is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")


def _copy_rows(table: Table, reading: Connection, writing: Connection) -> None:
    size = 20 if table in (schema.vectors, schema.readings) else _ROWS_AT_ONCE
    for rows in reading.execute(select(table).execution_options(yield_per=size)).mappings().partitions():
        writing.execute(insert(table), [dict(row) for row in rows])


def _copy_original(document: Document, source: Store, target: Store, workspace: str) -> None:
    if document.state in (State.FAILED, State.ERASED):
        return
    try:
        target.originals.keep(document.id, source.originals.path(document.id))
    except FileNotFoundError:
        if source.workspace(workspace).documents.get(document.id).state is State.ERASED:
            raise Conflict("A document was erased during the copy, and must not live on in it. Run it again.") from None
