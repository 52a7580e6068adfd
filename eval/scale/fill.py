"""Ten reports are ingested as usual. All others are copies of their rows and index entries, under other names."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, Insert, Table, Text, bindparam, func, insert, select, update

from eval.scale.corpus import FACTS_A_REPORT, PASSAGES_A_REPORT, SAMPLES, Names, invented_names, padded, renamed
from tieout.domain.document import Reading
from tieout.domain.request import Upload
from tieout.finance.words import stem
from tieout.reading.interpreter import interpret
from tieout.reading.readers import read_blocks
from tieout.search import Index
from tieout.search.embedded import TantivyKeywords
from tieout.search.index import marked, passage_entry, row_entries
from tieout.search.keywords import Entry
from tieout.store import Store, schema

WORKSPACE = "reports"
Vectors = Callable[[int], bytes]
"""Gives those of a report with so many passages."""


@dataclass(frozen=True)
class Copy:
    source: str
    id: str
    names: Names


def fill(store: Store, index_folder: Path, reports: int, vectors: Vectors) -> None:
    readings = _ingest_samples(store, Index(index_folder, None), vectors)
    copies = [
        Copy(source, "d_" + hashlib.sha256(f"{source}{names}".encode()).hexdigest()[:20], names)
        for names in groups(reports)[1:]
        for source in readings
    ]
    _copy_rows(store, copies, readings, vectors)
    passages = {source: marked(map(passage_entry, reading.passages), 1) for source, reading in readings.items()}
    rows = {source: marked(row_entries(reading.facts), 1) for source, reading in readings.items()}
    for name, entries in (("passages", passages), ("rows", rows)):
        TantivyKeywords(index_folder / name).extend(_copied_entries(entries, copies))


def groups(reports: int) -> list[Names]:
    """The first is the samples themselves."""
    return [{}, *islice(invented_names(), reports // len(SAMPLES) - 1)]


def _ingest_samples(store: Store, index: Index, vectors: Vectors) -> dict[str, Reading]:
    documents, readings = store.workspace(WORKSPACE).create().documents, {}
    for path in SAMPLES:
        key = documents.stage(path, path.name, Upload(public=True)).id
        readings[key] = interpret(read_blocks(path, path.name), document_id=key, edition=1, filename=path.name)
    facts = FACTS_A_REPORT * len(readings) / sum(len(each.facts) for each in readings.values())
    passages = PASSAGES_A_REPORT * len(readings) / sum(len(each.passages) for each in readings.values())
    for key, short in readings.items():
        reading = readings[key] = padded(short, round(len(short.facts) * facts), round(len(short.passages) * passages))
        index.add(documents.keep_reading(key, 1, reading), reading)
        documents.keep_vectors(documents.make_effective(key, 1), vectors(len(reading.passages)))
    return readings


def _copy_rows(store: Store, copies: list[Copy], readings: dict[str, Reading], vectors: Vectors) -> None:
    olds = list(next(invented_names()))
    tables = (schema.documents, schema.readings, schema.facts, schema.passages, schema.datasets)
    statements = [_copying(table, olds) for table in tables]
    for start in range(0, len(copies), 100):
        with store.engine.begin() as connection:
            for copy in copies[start : start + 100]:
                news = {f"new{at}": new for at, new in enumerate(copy.names.values())}
                for statement in statements:
                    connection.execute(statement, {"source": copy.source, "copy": copy.id, **news})
                data = vectors(len(readings[copy.source].passages))
                connection.execute(insert(schema.vectors), {"reading": f"{copy.id}.1", "data": data})
                store.originals.path(copy.id).hardlink_to(store.originals.path(copy.source))
    with store.engine.begin() as connection:
        _announce(connection)


def _copying(table: Table, olds: list[str]) -> Insert:
    source = bindparam("source", type_=Text)
    changes = [(source, bindparam("copy", type_=Text))]
    changes += [(old, bindparam(f"new{at}", type_=Text)) for at, old in enumerate(olds)]

    def copied(column: ColumnElement) -> ColumnElement:
        wanted = changes if column.name in ("body", "summary") else changes[:1]
        is_text = isinstance(column.type, Text)
        return reduce(lambda text, change: func.replace(text, *change), wanted, column) if is_text else column

    own = table.c.reading == source + ".1" if "reading" in table.c else table.c.id == source
    return insert(table).from_select(list(table.c), select(*map(copied, table.c)).where(own))


def _announce(connection: Connection) -> None:
    """As a change does, so that every process reads the catalog again."""
    own = update(schema.workspaces).filter_by(name=WORKSPACE).values(version=schema.workspaces.c.version + 1)
    version = connection.scalar(own.returning(schema.workspaces.c.version))
    connection.execute(update(schema.documents).filter_by(workspace=WORKSPACE).values(version=version))


def _copied_entries(entries: dict[str, Iterable[Entry]], copies: list[Copy]) -> Iterator[tuple[str, Entry]]:
    lines = {source: "\n".join(" ".join([str(e.place), *e.terms]) for e in each) for source, each in entries.items()}
    for copy in copies:
        stems = {stem(old.lower()): stem(new.lower()) for old, new in copy.names.items()}
        for line in renamed(lines[copy.source], stems).split("\n"):
            place, _, terms = line.partition(" ")
            yield copy.id, Entry(int(place), [terms])
