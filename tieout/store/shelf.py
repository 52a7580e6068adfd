"""The read side of the store: the documents that one request may see, and nothing else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Engine, Select, Table, bindparam, select

from tieout.domain.access import Scope
from tieout.domain.dataset import NUMBERS_A_TABLE, Dataset
from tieout.domain.document import Document, FootingCheck, Reading, State
from tieout.domain.errors import NotFound
from tieout.domain.fact import Attribute, Fact, Passage, Statement
from tieout.domain.holdings import grouped
from tieout.domain.period import Period
from tieout.finance.long_tables import LongTable
from tieout.store import recent, schema
from tieout.store.catalog import Catalog
from tieout.store.database import load

T = TypeVar("T")
_READINGS_A_TRIP = 500


def reading_of(document: Document) -> str:
    return f"{document.id}.{document.edition}"


def line_of(block: int, row: int) -> int:
    return block << 24 | row


def _number(fact: Fact) -> int:
    return int(fact.id.rpartition(".")[2])


def _as_read(fact: Fact) -> object:
    period = fact.period and (fact.period.closes, fact.period.months)
    return (
        fact.source.document_id,
        fact.source.page,
        fact.source.quote,
        fact.quantity,
        period,
        fact.basis.guidance,
        fact.doubt,
    )


def _all(table: Table) -> Select[Any, Any, Any]:
    own = table.c.reading.in_(bindparam("readings", expanding=True))
    return select(table.c.reading, table.c.number, table.c.body).where(own)


def _where(table: Table, column: str) -> Select[Any, Any, Any]:
    return _all(table).where(table.c[column].in_(bindparam("values", expanding=True)))


_FACTS_BY = {column: _where(schema.facts, column) for column in ("number", "metric", "line", "passage", "statement")}
_facts = schema.facts.c
_PERIODS = (
    select(_facts.closes, _facts.months, _facts.statement.is_not(None).label("stated"))
    .where(_facts.reading == bindparam("reading"), _facts.metric.is_not(None), _facts.closes.is_not(None))
    .distinct()
)
_PASSAGES_BY_NUMBER = _where(schema.passages, "number")


class Shelf:
    """Whatever is asked for outside its scope is simply not there."""

    def __init__(self, engine: Engine, catalog: Catalog, scope: Scope) -> None:
        self._engine = engine
        self._catalog = catalog
        self.scope = scope
        self.version = catalog.version
        self.aliases = catalog.aliases
        self.documents = catalog.visible(scope)

    @property
    def unfiltered(self) -> Sequence[Document]:
        """All that the caller may see, whichever of it the request names."""
        return self._catalog.visible(Scope(self.scope.pin, as_of=self.scope.as_of))

    def holds(self, document_id: str) -> bool:
        return document_id in self.documents.by_id

    def company_named(self, name: str) -> str | None:
        """The one on the shelf that goes by exactly this name."""
        return self._catalog.named(name, among=self.documents)

    def companies_meant(self, name: str) -> set[str]:
        """Those on the shelf that a name may stand for: its own, or else all whose names begin with it."""
        return self._catalog.meant_by(name, among=self.documents)

    def successors(self) -> dict[str, Document]:
        """By the id of the document each supersedes. A filter on ids does not hide that one has been replaced."""
        return self._catalog.successors(replace(self.scope, document_ids=None))

    def private_corrections(self) -> tuple["Shelf", dict[str, frozenset[str]]]:
        """For the embargo alone: those that a pin hides, on a shelf of their own, and what each supersedes."""
        pin, catalog = self.scope.pin, self._catalog
        found = catalog.private_corrections(catalog.pinned(pin), self.scope.as_of) if pin else {}
        return Shelf(self._engine, catalog, Scope(document_ids=tuple(found))), found

    def listed(self) -> list[Document]:
        """Newest first. A pinned key is shown no withdrawn one, though its old answers still open theirs."""
        listed: Iterable[Document] = self._catalog.documents.values() if self.scope.pin is None else self.documents
        if self.scope.company is not None:
            meant = self._catalog.meant_by(self.scope.company)
            listed = [document for document in listed if document.profile.company in meant]
        return sorted(listed, key=lambda document: document.uploaded_at, reverse=True)

    def document(self, document_id: str) -> Document:
        document = self._catalog.documents.get(document_id)
        if document is None or not self._may_open(document):
            raise NotFound("There is no such document. List the documents to see their ids.")
        return document

    def _may_open(self, document: Document) -> bool:
        pin, as_of = self.scope.pin, self.scope.as_of
        if pin is None:
            return True
        released = document.state in (State.EFFECTIVE, State.WITHDRAWN) and not (
            as_of and document.published_at > as_of
        )
        return released and self._catalog.is_open_to(pin, document)

    def facts(self, ids: Iterable[str]) -> list[Fact]:
        """By handle. One of an earlier edition stands if today's edition reads it alike; else only an audit gets it."""
        wanted: dict[str, list[Any]] = defaultdict(list)
        for handle in dict.fromkeys(ids):
            reading, _, number = handle.rpartition(".")
            if number.isascii() and number.isdigit() and len(number) < 10 and self.holds(reading.partition(".")[0]):
                wanted[reading].append(int(number))
        known = self._catalog.documents
        current = {key: each for key, each in wanted.items() if key == reading_of(known[key.partition(".")[0]])}
        long = self._in_long_tables(wanted if self.scope.withdrawn_too else current)
        cells = self._attributed(filter(None, (table.fact(reading, number) for reading, table, number in long)))
        if self.scope.withdrawn_too:
            return self._facts(_FACTS_BY["number"], wanted) + cells
        earlier = self._facts(_FACTS_BY["number"], {key: wanted[key] for key in wanted.keys() - current.keys()})
        sources = {fact.source.document_id for fact in earlier}
        standing = {_as_read(fact) for each in sources for fact in self.all_facts(known[each])}
        found = self._recent("number", current)
        return found + cells + [fact for fact in earlier if _as_read(fact) in standing]

    def facts_by_metric(self, documents: Iterable[Document], metrics: Iterable[str]) -> list[Fact]:
        return self._recent("metric", self._each(documents, metrics))

    def facts_in_rows(self, rows: Iterable[tuple[str, int, int]]) -> list[Fact]:
        """In the order asked for."""
        order = {key: position for position, key in enumerate(dict.fromkeys(rows))}
        lines = ((document_id, line_of(block, row)) for document_id, block, row in order)
        found = self._facts(_FACTS_BY["line"], self._grouped(lines))
        return sorted(found, key=lambda fact: order[fact.source.document_id, fact.source.block, fact.source.row])

    def facts_in_passages(self, keys: Iterable[tuple[str, int]]) -> list[Fact]:
        return self._facts(_FACTS_BY["passage"], self._grouped(keys))

    def facts_in_statements(self, documents: Iterable[Document], statements: Iterable[Statement]) -> list[Fact]:
        return self._facts(_FACTS_BY["statement"], self._each(documents, (each.value for each in statements)))

    def all_facts(self, document: Document) -> list[Fact]:
        return self._facts(_all(schema.facts), self._each([document], [None]))

    def passages(self, keys: Iterable[tuple[str, int]]) -> list[Passage]:
        """In the order asked for."""
        keys = list(keys)
        found = self._fetch(Passage, _PASSAGES_BY_NUMBER, wanted := self._grouped(keys))
        found += filter(None, (table.passage(number) for _, table, number in self._in_long_tables(wanted)))
        by_key = {(passage.document_id, passage.number): passage for passage in found}
        return [by_key[key] for key in keys if key in by_key]

    def all_passages(self, document: Document) -> list[Passage]:
        return self._fetch(Passage, _all(schema.passages), self._each([document], [None]))

    def size(self, document: Document) -> int:
        place, reading = (self._engine, "size"), reading_of(document)
        if not self.holds(document.id):
            return 0
        if not (known := recent.recall(place, [reading])):
            recent.keep(place, known := {reading: (self._value(schema.readings.c.facts, document) or 0,)})
        return int(known[reading][0])

    def periods(self, document: Document) -> list[Period]:
        """Those that it prints a metric for: in its statements, if it has any."""
        with self._engine.connect() as connection:
            found = connection.execute(_PERIODS, {"reading": reading_of(document)}).all()
        found = [row for row in found if row.stated] or found
        return [Period.closing(row.closes, row.months) for row in found if self.holds(document.id)]

    def vectors(self, document: Document) -> bytes | None:
        return self._value(schema.vectors.c.data, document)

    def datasets(self, document: Document) -> list[Dataset]:
        return self._datasets(reading_of(document)) if self.holds(document.id) else []

    def attributes(self, document: Document) -> tuple[Attribute, ...]:
        place, reading = (self._engine, "attributes"), reading_of(document)
        if not self.holds(document.id):
            return ()
        if not (known := recent.recall(place, [reading])):
            summary = self._value(schema.readings.c.summary, document)
            recent.keep(place, known := {reading: load(Reading, summary).attributes if summary else ()})
        return known[reading]

    def checks(self, document: Document) -> list[FootingCheck]:
        summary = self._value(schema.readings.c.summary, document)
        return list(load(Reading, summary).checks) if summary else []

    def _datasets(self, reading: str) -> list[Dataset]:
        stored = select(schema.datasets.c.body, schema.datasets.c.data).filter_by(reading=reading).order_by("number")
        with self._engine.connect() as connection:
            return [replace(load(Dataset, body), data=data) for body, data in connection.execute(stored)]

    def _in_long_tables(self, wanted: Mapping[str, list[Any]]) -> Iterator[tuple[str, LongTable, int]]:
        """For each number that is of a long table's fact or passage, its reading and that table."""
        for reading, numbers in wanted.items():
            if numbers := [number for number in numbers if number >= NUMBERS_A_TABLE]:
                document_id = reading.partition(".")[0]
                tables = {each.first: LongTable(document_id, each) for each in self._datasets(reading) if each.first}
                for number in numbers:
                    if table := tables.get(number - number % NUMBERS_A_TABLE):
                        yield reading, table, number

    def _each(self, documents: Iterable[Document], values: Iterable[Any]) -> dict[str, list[Any]]:
        values = list(values)
        return self._grouped((document.id, value) for document in documents for value in values)

    def _grouped(self, keys: Iterable[tuple[str, Any]]) -> dict[str, list[Any]]:
        by_document: dict[str, list[Any]] = defaultdict(list)
        for document_id, value in keys:
            by_document[document_id].append(value)
        known = self._catalog.documents
        return {reading_of(known[each]): values for each, values in by_document.items() if self.holds(each)}

    def _recent(self, column: str, wanted: Mapping[str, list[Any]]) -> list[Fact]:
        """By number or by metric, from the database only what has not been read lately."""
        known = {reading: recent.recall((self._engine, reading), values) for reading, values in wanted.items()}
        missing = {key: lacking for key, own in wanted.items() if (lacking := [v for v in own if v not in known[key]])}
        fetched = grouped(self._fetch(Fact, _FACTS_BY[column], missing), lambda fact: [fact.id.rpartition(".")[0]])
        for reading, values in missing.items():
            read: dict[Any, tuple[Fact, ...]] = {_number(fact): (fact,) for fact in fetched[reading]}
            if column == "metric":
                read |= {key: tuple(fact for fact in fetched[reading] if fact.metric == key) for key in values}
            recent.keep((self._engine, reading), read)
            known[reading] |= read
        found = ((fact for value in set(own) for fact in known[key].get(value, ())) for key, own in wanted.items())
        return self._attributed(fact for facts in found for fact in sorted(facts, key=_number))

    def _facts(self, statement: Select[Any, Any, Any], wanted: Mapping[str, list[Any]]) -> list[Fact]:
        return self._attributed(self._fetch(Fact, statement, wanted))

    def _attributed(self, facts: Iterable[Fact]) -> list[Fact]:
        """A fact's company is its document's, under the name that the register gives it today."""
        documents = self._catalog.documents
        return [
            fact if fact.entity == company else replace(fact, entity=company)
            for fact in facts
            for company in [documents[fact.source.document_id].profile.company]
        ]

    def _fetch(self, kind: type[T], statement: Select[Any, Any, Any], wanted: Mapping[str, list[Any]]) -> list[T]:
        if not wanted:
            return []
        alike = grouped(wanted, lambda reading: [tuple(wanted[reading])])  # These share one trip to the database.
        with self._engine.connect() as connection:
            rows = [
                row
                for values, readings in alike.items()
                for at in range(0, len(readings), _READINGS_A_TRIP)
                for row in connection.execute(
                    statement, {"readings": readings[at : at + _READINGS_A_TRIP], "values": values}
                )
            ]
        # Sorted here: given ORDER BY, SQLite walks the primary key instead of the index.
        places = {reading: place for place, reading in enumerate(wanted)}
        return [load(kind, body) for *_, body in sorted(rows, key=lambda row: (places[row[0]], row[1]))]

    def _value(self, column: ColumnElement[T], document: Document) -> T | None:
        if not self.holds(document.id):
            return None
        with self._engine.connect() as connection:
            return connection.scalar(select(column).where(column.table.c.reading == reading_of(document)))
