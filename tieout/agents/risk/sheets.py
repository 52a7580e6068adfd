"""The tables of a workspace's data files, typed for calculation and as printed for citing."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import pairwise
from pathlib import PurePath

import polars as pl
from cachetools import TTLCache, cached

from tieout.agents.risk import names
from tieout.agents.risk.totals import Row, totals_among
from tieout.domain.blocks import Cell, Table
from tieout.domain.dataset import Dataset
from tieout.domain.document import Document, Kind
from tieout.domain.fact import Passage, Source
from tieout.finance import frames
from tieout.finance.long_tables import LongTable
from tieout.finance.numbers import CURRENCIES
from tieout.finance.spelling import key
from tieout.finance.words import fold
from tieout.reading.datasets import as_dataset
from tieout.store import Shelf

_BAR = " | "
_DATA_FILES = (Kind.OTHER, Kind.ANNOUNCEMENT)
_FEWEST_RECORDS = 3
_SPREADSHEETS = (".csv", ".tsv", ".tab", ".xls", ".xlsx", ".xlsm")
_MOST_TITLES = 5
_MOST_CURRENCIES = 200


@dataclass(frozen=True)
class Line:
    cells: dict[int, str]
    """By column. Where a row with gaps leaves a cell's column unknown, that is negative."""
    source: Source


@dataclass(frozen=True)
class Printed:
    """One passage of a table."""

    title: str
    header: list[str]
    passage: Passage
    shelf: Shelf

    @property
    def texts(self) -> list[str]:
        return [text for text in self.passage.text.splitlines()[bool(self.title) :] if text != _BAR.join(self.header)]

    def source(self, text: str) -> Source:
        passage = self.passage
        return Source(passage.document_id, text, passage.page, passage.section, passage.box, passage.number)

    def lines(self) -> Iterator[Line]:
        """A passage leaves out empty cells, so in a row with gaps the facts say where the figures stand."""
        facts = self.shelf.facts_in_passages([(self.passage.document_id, self.passage.number)])
        rows: dict[int, list[tuple[int, list[str]]]] = defaultdict(list)
        for fact in facts:
            rows[fact.source.row].append((fact.source.column or 0, fact.source.quote.split(_BAR)))
        waiting = [rows[row] for row in sorted(rows)]
        for text in self.texts:
            cells = text.split(_BAR)
            own = next((row for row in waiting if all(quote[-1] in cells for _, quote in row)), [])
            waiting = [row for row in waiting if row is not own]
            placed = [(column, quote[-1]) for column, quote in own]
            yield Line(
                dict(enumerate(cells)) if len(cells) == len(self.header) else _place(cells, placed, len(self.header)),
                self.source(text),
            )


def _place(cells: list[str], figures: list[tuple[int, str]], width: int) -> dict[int, str]:
    """Words are taken to stand at the left edge before the first figure, and at the right edge after it."""
    waiting, placed = sorted(figures), {}
    for at, text in enumerate(cells):
        if waiting and waiting[0][1] == text:
            placed[waiting.pop(0)[0]] = text
        elif len(waiting) < len(figures):
            placed[-at if waiting else width - len(cells) + at] = text
        else:
            placed[at if figures or not at else -at] = text
    return placed


class DataFile:
    def __init__(self, document: Document, shelf: Shelf) -> None:
        self.document = document
        self.stem = PurePath(document.filename).stem
        self.is_spreadsheet = any(_by_format(document))
        self._shelf = shelf

    @cached_property
    def passages(self) -> list[Passage]:
        return self._shelf.all_passages(self.document)

    @cached_property
    def tables(self) -> list[Printed]:
        found = []
        for passage in self.passages:
            first, *rest = passage.text.splitlines() or [""]
            title, header = ("", first) if _BAR in first or not rest else (first, rest[0])
            if passage.is_table and _BAR in header:
                found.append(Printed(title, header.split(_BAR), passage, self._shelf))
        return found

    @cached_property
    def stored(self) -> list["Sheet"]:
        return [Sheet(self, dataset) for dataset in self._shelf.datasets(self.document)]

    @cached_property
    def sheets(self) -> list["Sheet"]:
        short = [_short_dataset(table, self.stem) for table in self.tables if len(table.texts) <= _FEWEST_RECORDS]
        stored = self.stored
        # The last passage of a long table may be short too.
        known = {
            (dataset.name, tuple(column.name for column in dataset.columns)) for dataset in (s.dataset for s in stored)
        }
        new = [each for each in short if each and (each.name, tuple(c.name for c in each.columns)) not in known]
        return [*stored, *(Sheet(self, dataset, is_stored=False) for dataset in new)]

    @cached_property
    def _by_cell(self) -> dict[str, dict[tuple[int, str], None]]:
        lines: dict[str, dict[tuple[int, str], None]] = defaultdict(dict)
        for number, table in enumerate(self.tables):
            for text in table.texts:
                for cell in text.split(_BAR):
                    lines[cell.removeprefix("'")][number, text] = None
        return lines

    def source(self, cells: Sequence[str], title: str, figures: Sequence[str]) -> Source | None:
        """The printed row that has these cells. If several do, in the table of that title, and with these figures."""
        each = sorted((self._by_cell[cell] for cell in cells if cell in self._by_cell), key=len)
        rows = [line for line in each[0] if all(line in other for other in each)] if each else []
        titled = [(number, text) for number, text in rows if self.tables[number].title.startswith(title)]
        best = sorted(titled or rows, key=lambda row: -sum(figure in row[1].replace(",", "") for figure in figures))
        return next((self.tables[number].source(text) for number, text in best), None)


def _short_dataset(table: Printed, stem: str) -> Dataset | None:
    """A table of one or two records is not stored as a dataset, but is typed in the same way."""
    lines = [line.cells for line in table.lines()]
    rows = enumerate([dict(enumerate(table.header)), *lines * _FEWEST_RECORDS])
    cells = [Cell(text=text, row=row, column=at) for row, line in rows for at, text in sorted(line.items()) if at >= 0]
    dataset = as_dataset(Table(cells=tuple(cells)), table.title or stem, table.title)
    if dataset is None:
        return None
    repeated = frames.unpack(dataset.data)
    return replace(dataset, data=frames.pack(repeated.head(repeated.height // _FEWEST_RECORDS)))


class Sheet:
    def __init__(self, file: DataFile, dataset: Dataset, is_stored: bool = True) -> None:
        self.file, self.dataset, self.is_stored = file, dataset, is_stored
        titles = {names.column_key(column.name): at for at, column in reversed(list(enumerate(dataset.columns)))}
        found = {role: [titles[t] for t in known if t in titles] for role, known in names.WORDS["columns"].items()}
        lots = [at for at, column in enumerate(dataset.columns) if names.words("lots").search(names.plain(column.name))]
        found["quantity"] = [at for at in found["quantity"] if at not in lots]
        found["date"] = [at for at, column in enumerate(dataset.columns) if column.type == "date"]
        self.columns = {role: places[0] for role, places in found.items() if places}
        """Where each role of the vocabulary stands, and the date."""

    def has(self, *roles: str) -> bool:
        return any(role in self.columns for role in roles)

    def cell(self, row: Row, role: str) -> str | None:
        return row[self.columns[role]] if role in self.columns else None

    def unit(self, role: str) -> str | None:
        return self.dataset.columns[self.columns[role]].unit if role in self.columns else None

    def names_in(self, row: Row) -> tuple[str, ...]:
        return tuple(filter(None, (self.cell(row, "name"), self.cell(row, "code"))))

    @cached_property
    def long(self) -> LongTable | None:
        return LongTable(self.file.document.id, self.dataset) if self.dataset.first else None

    @cached_property
    def cells(self) -> pl.DataFrame:
        """All the rows that were read."""
        return self.long.cells if self.long else frames.unpack(self.dataset.data)

    def values(self, at: int) -> pl.Series:
        """A column of its records."""
        return self.records[str(at)]

    def source_at(self, number: int) -> Source:
        """Of the row that has this number in `records`."""
        return self.long.source(number) if self.long else self.source(self.cells.row(number))

    def source(self, row: Row) -> Source:
        if self.long:
            alike = pl.all_horizontal(pl.col(str(at)).eq_missing(cell) for at, cell in enumerate(row))
            found = (each.filter(alike)[frames.ROW] for each in (self.records, self.cells.with_row_index(frames.ROW)))
            return self.long.source(next(number for numbers in found for number in numbers))
        labels = [
            cell for cell, column in zip(row, self.dataset.columns, strict=True) if cell and column.type != "number"
        ]
        figures = [cell for cell in row if cell and cell not in labels]
        first = self.file.tables[0]
        return self.file.source(labels, self.dataset.name, figures) or first.source(_BAR.join(first.header))

    @cached_property
    def is_positions(self) -> bool:
        """Beside a day's price, an amount is the turnover."""
        is_valued = self.has("value") and not (self.has("date") and self.has("price"))
        is_listed = self.has("name", "code") and (is_valued or self.has("quantity", "weight"))
        return is_listed and not names.is_about_limits(self.dataset.name, self.file.stem) and not self.is_trades

    @cached_property
    def is_trades(self) -> bool:
        """Its caption says so, or most rows say "Buy" or "Sell" in a column that is not of ratings."""
        title = names.plain(self.dataset.name)
        if names.words("blotters").search(title) and not names.words("subjects").search(title):
            return True
        return self._column_of(names.WORDS["trades"]) is not None

    @cached_property
    def direction(self) -> int | None:
        """The column that says which way each entry goes: bought or sold, in or out."""
        return self._column_of([*names.WORDS["trades"], *names.WORDS["directions"]])

    def _column_of(self, words: Sequence[str]) -> int | None:
        texts = (at for at, column in enumerate(self.dataset.columns) if column.type == "text")
        sides = (at for at in texts if not names.words("opinions").search(names.plain(self.dataset.columns[at].name)))
        rows = self.cells.head(50).rows()
        return next((at for at in sides if 2 * sum(names.plain(r[at] or "") in words for r in rows) > len(rows)), None)

    @cached_property
    def _titles(self) -> list[str]:
        """Its caption, the lines above it, and its file's name."""
        name, passages = self.dataset.name, self.file.passages
        above = (
            one.text.splitlines() for one, two in pairwise(passages) if not one.is_table and two.text.startswith(name)
        )
        lines = next(above, []) if self.file.is_spreadsheet else []
        return list(dict.fromkeys([name, *lines[:_MOST_TITLES], self.file.stem]))

    @cached_property
    def owners(self) -> tuple[str, ...]:
        """Whose positions its titles say they are, the likeliest first. One may be only the manager's letterhead."""
        own = (self.dataset.name, self.file.stem)
        titles = [text for text in self._titles if names.owner_key(text)]
        telling = [text for text in titles if names.words("subjects").search(names.plain(text))]
        sheet_name = titles[:1] if sum(each.is_positions for each in self.file.sheets) > 1 else []
        found = dict.fromkeys([*sheet_name, *telling, *(text for text in titles if text in own)])
        return tuple(sorted(found, key=lambda text: not names.tag_in(text)))

    @cached_property
    def as_of(self) -> date | None:
        return next(filter(None, map(names.day_in, self._titles)), None)

    @cached_property
    def records(self) -> pl.DataFrame:
        """Its rows, numbered and without totals.

        An owner that is printed once is carried down, short positions are negative, and cash is its own sector.
        """
        cells, roles = self.cells, {role: pl.col(str(at)) for role, at in self.columns.items()}
        if self.is_positions and self.has("owner"):
            cells = cells.with_columns(roles["owner"].forward_fill())
        if self.is_positions and self.has("side"):
            sides = cells[str(self.columns["side"])].drop_nulls().unique()
            is_short = roles["side"].is_in([side for side in sides if names.plain(side) in names.WORDS["short"]])
            sized = (roles[role] for role in ("quantity", "value", "weight") if self.has(role))
            cells = cells.with_columns(
                pl.when(is_short).then("-" + size.str.strip_prefix("-")).otherwise(size).alias(size.meta.output_name())
                for size in sized
            )
        labels = [self.columns[role] for role in ("name", "code") if self.has(role)]
        totals = totals_among(cells, self.dataset.columns, labels)
        if self.is_positions and self.has("sector"):
            cash = (pl.when(pl.col(str(at)).is_in(self.cash.get(at, []))).then(str(at)) for at in labels)
            cells = cells.with_columns(pl.coalesce(roles["sector"], *cash))
        numbered = cells.with_columns(pl.int_range(pl.len()).alias(frames.ROW))
        return numbered.filter(~pl.col(frames.ROW).is_in(totals)) if totals else numbered

    @cached_property
    def rows(self) -> list[Row]:
        return list(self.records.drop(frames.ROW).iter_rows())

    @cached_property
    def cash(self) -> dict[int, list[str]]:
        """For each column of a table of positions, the words in it that mean cash."""
        texts = (at for at, column in enumerate(self.dataset.columns) if column.type == "text" and self.is_positions)
        words = {at: self.cells[str(at)].drop_nulls().unique(maintain_order=True) for at in texts}
        sieved = {at: each.filter(frames.holding(each, names.WORDS["cash"])) for at, each in words.items()}
        return {at: cash for at, each in sieved.items() if (cash := list(filter(names.is_cash, each)))}

    @cached_property
    def is_cash(self) -> pl.Expr:
        marks = (pl.col(str(at)).is_in(words).fill_null(False) for at, words in self.cash.items())
        return pl.any_horizontal(False, *marks)

    @cached_property
    def currencies(self) -> dict[int, pl.Series]:
        """Each column that names the currencies of its records, as codes."""
        found = {}
        for at in (at for at, column in enumerate(self.dataset.columns) if column.type == "text"):
            words = self.values(at).drop_nulls()
            if words.head(5 * _MOST_CURRENCIES).n_unique() > _MOST_CURRENCIES:
                continue
            codes = [CURRENCIES.get(key(fold(word))) for word in words.unique()]
            if at == self.columns.get("currency") or 2 * sum(map(bool, codes)) > len(codes):
                found[at] = frames.by_value(self.values(at), lambda word: names.currency(word).upper())
        return found

    def is_printed_once(self, at: int) -> bool:
        """As a pivot table prints a group: on its first row, and on no other."""
        if at in map(self.columns.get, ("name", "code")) or not self.values(at).has_nulls():
            return False
        cells = self.records.filter(~self.is_cash)[str(at)]
        filled = cells.drop_nulls()
        return 0 < filled.n_unique() == len(filled) < len(cells) and cells[0] is not None

    @property
    def header(self) -> Source:
        """Cites the table as a whole."""
        quote = _BAR.join(column.name for column in self.dataset.columns)
        return Source(self.file.document.id, quote, self.dataset.page, passage=self.dataset.first)


def spreadsheets(shelf: Shelf) -> list[Sheet]:
    """The tables of CSV and Excel files, the oldest first. They are kept, as every question is held against them."""
    documents = shelf.documents.by(_by_format).get(True, ())
    replaced = shelf.successors() if documents else {}
    return [sheet for each in documents if each.id not in replaced for sheet in sheets_of(each, shelf)]


def _by_format(document: Document) -> list[bool]:
    return [document.profile.kind in _DATA_FILES and document.filename.lower().endswith(_SPREADSHEETS)]


@cached(TTLCache(4096, 600), key=lambda document, _: document, lock=threading.Lock())
def sheets_of(document: Document, shelf: Shelf) -> list[Sheet]:
    file = DataFile(document, shelf)
    return file.stored or (file.sheets if file.is_spreadsheet else [])


def data_files(shelf: Shelf) -> list[DataFile]:
    """The oldest first, so that a later upload overrides."""
    replaced = shelf.successors()
    files = [DataFile(each, shelf) for each in shelf.documents.by(_by_kind).get(True, ()) if each.id not in replaced]
    return [file for file in files if file.tables]


def _by_kind(document: Document) -> list[bool]:
    return [document.profile.kind in _DATA_FILES]
