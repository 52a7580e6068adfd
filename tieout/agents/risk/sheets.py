"""The tables of a workspace's data files, typed for calculation and as printed for citing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from tieout.agents.risk import names
from tieout.domain.blocks import Cell, Table
from tieout.domain.dataset import Dataset
from tieout.domain.document import Document, Kind
from tieout.domain.fact import Passage, Source
from tieout.reading.datasets import as_dataset
from tieout.store import Shelf

Row = Sequence[str | None]
_BAR = " | "
_DATA_FILES = (Kind.OTHER, Kind.ANNOUNCEMENT)
_FEWEST_RECORDS = 3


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
        self._shelf = shelf

    @cached_property
    def tables(self) -> list[Printed]:
        found = []
        for passage in self._shelf.all_passages(self.document):
            first, *rest = passage.text.splitlines() or [""]
            title, header = ("", first) if _BAR in first or not rest else (first, rest[0])
            if passage.is_table and _BAR in header:
                found.append(Printed(title, header.split(_BAR), passage, self._shelf))
        return found

    @cached_property
    def sheets(self) -> list["Sheet"]:
        short = [_short_dataset(table, self.stem) for table in self.tables if len(table.texts) <= _FEWEST_RECORDS]
        stored = self._shelf.datasets(self.document)
        # The last passage of a long table may be short too.
        known = {(dataset.name, tuple(column.name for column in dataset.columns)) for dataset in stored}
        new = [each for each in short if each and (each.name, tuple(c.name for c in each.columns)) not in known]
        return [Sheet(self, dataset) for dataset in (*stored, *new)]

    @cached_property
    def _by_cell(self) -> dict[str, dict[tuple[int, str], None]]:
        lines: dict[str, dict[tuple[int, str], None]] = defaultdict(dict)
        for number, table in enumerate(self.tables):
            for text in table.texts:
                for cell in text.split(_BAR):
                    lines[cell.removeprefix("'")][number, text] = None
        return lines

    def source(self, cells: Sequence[str], title: str) -> Source | None:
        """The printed row that has these cells, in the table of that title if several do."""
        each = sorted((self._by_cell[cell] for cell in cells if cell in self._by_cell), key=len)
        rows = [line for line in each[0] if all(line in other for other in each)] if each else []
        titled = [(number, text) for number, text in rows if self.tables[number].title.startswith(title)]
        return next((self.tables[number].source(text) for number, text in titled or rows), None)


def _short_dataset(table: Printed, stem: str) -> Dataset | None:
    """A table of one or two records is not stored as a dataset, but is typed in the same way."""
    lines = [line.cells for line in table.lines()]
    rows = enumerate([dict(enumerate(table.header)), *lines * _FEWEST_RECORDS])
    cells = [Cell(text=text, row=row, column=at) for row, line in rows for at, text in sorted(line.items()) if at >= 0]
    dataset = as_dataset(Table(cells=tuple(cells)), table.title or stem, table.title)
    return dataset and Dataset(dataset.name, dataset.columns, dataset.rows[: len(dataset.rows) // _FEWEST_RECORDS])


class Sheet:
    def __init__(self, file: DataFile, dataset: Dataset) -> None:
        self.file, self.dataset = file, dataset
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

    def source(self, row: Row) -> Source:
        labels = [
            cell for cell, column in zip(row, self.dataset.columns, strict=True) if cell and column.type != "number"
        ]
        first = self.file.tables[0]
        return self.file.source(labels, self.dataset.name) or first.source(_BAR.join(first.header))


def data_files(shelf: Shelf) -> list[DataFile]:
    """The oldest first, so that a later upload overrides."""
    replaced = shelf.successors()
    documents = [each for each in shelf.documents if each.profile.kind in _DATA_FILES and each.id not in replaced]
    files = [DataFile(each, shelf) for each in sorted(documents, key=lambda d: (d.published_at, d.uploaded_at))]
    return [file for file in files if file.tables]
