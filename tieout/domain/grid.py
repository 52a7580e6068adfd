"""A result table laid out for reading, in plain text: for a terminal, a notebook or a language model."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from string import ascii_uppercase

from tieout.domain.table import ResultCell, ResultColumn, ResultTable

_NO_FIGURE = "–"


@dataclass(frozen=True, slots=True)
class Entry:
    figure: str = ""
    marks: str = ""
    """Its pages and footnotes: "A23 *1" is page 23 of document A, and the first footnote."""

    def __str__(self) -> str:
        return f"{self.figure} [{self.marks}]" if self.marks else self.figure


@dataclass(frozen=True, slots=True)
class Grid:
    corner: str
    headings: tuple[str, ...]
    lines: tuple[tuple[str, tuple[Entry, ...]], ...]
    totals: tuple[str, ...]
    notes: tuple[str, ...]
    """With each company that was left out, and the footnotes."""
    sources: tuple[str, ...]

    def turned(self) -> "Grid":
        across = zip(*(entries for _, entries in self.lines), strict=True)
        names, lines = tuple(name for name, _ in self.lines), tuple(zip(self.headings, across, strict=True))
        return Grid(self.corner, names, lines, self.totals, self.notes, self.sources)


def lay_out(table: ResultTable, titles: Mapping[str, str]) -> Grid:
    """Companies down; or, for one company, its lines down and the periods across. `titles` are the documents'."""
    marks, periods = _Marks(), tuple(dict.fromkeys(column.period or "" for column in table.columns))
    if len(table.rows) == 1 and table.columns:
        corner, headings = table.rows[0].company or "", periods
        lines = tuple(_lines(table, periods, marks))
    else:
        corner = periods[0] if len(periods) == 1 else ""
        headings = tuple(_name(each) if len(periods) == 1 else _dated(each) for each in table.columns)
        lines = tuple((row.company or "", tuple(map(marks.entry, row.cells))) for row in table.rows)
    totals = tuple(f"{_dated(each.column)} (n={each.companies:,}): {marks.entry(each.cell)}" for each in table.totals)
    sources = tuple(f"{letter}: {titles.get(document) or document}" for document, letter in marks.documents.items())
    footnotes = (f"*{number} {note}" for note, number in marks.footnotes.items())
    return Grid(corner, headings, lines, totals, (*remarks(table), *footnotes), sources)


def remarks(table: ResultTable) -> Iterator[str]:
    """What must go with the rows wherever they are shown."""
    yield from table.notes
    by_reason: dict[str, list[str]] = {}
    for each in table.left_out:
        by_reason.setdefault(each.reason, []).append(each.company)
    yield from (f"Left out: {'; '.join(companies)} — {reason}" for reason, companies in by_reason.items())


def _name(column: ResultColumn) -> str:
    return column.label or column.measure


def _dated(column: ResultColumn) -> str:
    return f"{_name(column)} {column.period or ''}".strip()


def _lines(table: ResultTable, periods: Sequence[str], marks: "_Marks") -> Iterator[tuple[str, tuple[Entry, ...]]]:
    has_sections = len({column.section for column in table.columns} - {""}) > 1
    for section, lines in groupby(_by_line(table), lambda line: line[0].section):
        if section and has_sections:
            yield f"— {section} —", (Entry(),) * len(periods)
        for line, cells in lines:
            yield "  " * line.level + _name(line), tuple(marks.entry(cells.get(period)) for period in periods)


def _by_line(table: ResultTable) -> list[tuple[ResultColumn, dict[str, ResultCell]]]:
    """A statement may have two lines of one name, so the second in each period is a line of its own."""
    seen = Counter[tuple[str, str, str | None]]()
    lines: dict[tuple[str, str, int], tuple[ResultColumn, dict[str, ResultCell]]] = {}
    for column, cell in zip(table.columns, table.rows[0].cells, strict=True):
        seen[place := (column.measure, column.label, column.period)] += 1
        lines.setdefault((column.measure, column.label, seen[place]), (column, {}))[1][column.period or ""] = cell
    return list(lines.values())


class _Marks:
    def __init__(self) -> None:
        self.documents: dict[str, str] = {}
        self.footnotes: dict[str, int] = {}

    def entry(self, cell: ResultCell | None) -> Entry:
        if cell is None:
            return Entry()
        pages = (f"{self._letter(each.document_id)}{each.page or ''}" for each in cell.citations)
        notes = filter(None, (cell.missing, *cell.notes))
        numbers = (f"*{self.footnotes.setdefault(note, len(self.footnotes) + 1)}" for note in notes)
        figure = cell.figure or cell.text or (cell.value.amount if cell.value else _NO_FIGURE)
        return Entry(figure, " ".join(dict.fromkeys((*pages, *numbers))))

    def _letter(self, document_id: str) -> str:
        return self.documents.setdefault(document_id, _letters(len(self.documents)))


def _letters(index: int) -> str:
    """A to Z, then AA."""
    before, last = divmod(index, len(ascii_uppercase))
    return (_letters(before - 1) if before else "") + ascii_uppercase[last]
