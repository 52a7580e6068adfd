"""A table's layout: which cells are headers, which are labels, and which rows stand under which."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from itertools import groupby, takewhile

from tieout.domain.blocks import Cell, Table
from tieout.domain.quantity import Quantity
from tieout.finance.numbers import parse_number
from tieout.finance.periods import spellings
from tieout.finance.vocabulary import load
from tieout.reading.interpreter.cues import COLUMN, plain, residue
from tieout.reading.interpreter.headers import Headers, stack_headers
from tieout.reading.interpreter.measures import NONE, stated

DASH = Quantity(Decimal(0), scale=None)
_WORDS = load("tables")
_BLANKS, _ZEROS = frozenset(_WORDS["blanks"]), frozenset(_WORDS["zeros"])
_YEAR = re.compile(r"(?:19[5-9]|20[0-6])\d(?:\s?(?:\(\w\)|\*+)){0,3}")
_REFERENCE = re.compile(r"[一二三四五六七八九十\d()\[\]、.,' -]{0,12}(?<!-\d\d)|\d\d?\s?[(.]?[a-z]{1,3}\)?")
_MOVED = re.compile(r"(?:(增加|增长|上升|提高|提升)|减少|下降|降低)了?(.+)")


@dataclass(slots=True)
class Row:
    number: int
    label: str
    indent: float
    values: list[tuple[Cell, Quantity]]
    """Its figures as printed. `DASH` itself stands for a dash."""
    spans: bool = False
    """Whether its label runs across the columns."""
    parents: tuple[str, ...] = ()


@dataclass(slots=True)
class Band:
    """Header rows, and the rows under them as far as the next header."""

    header_rows: list[int]
    stub: str
    """The header of the label column."""
    headers: Headers
    rows: list[Row] = field(default_factory=list)


@dataclass(slots=True)
class Grid:
    lines: dict[int, list[Cell]]
    bands: list[Band]


def lay_out(table: Table) -> Grid:
    ordered = sorted(table.cells, key=lambda cell: (cell.row, cell.column))
    lines = {number: list(cells) for number, cells in groupby(ordered, lambda cell: cell.row)}
    values = {number: _values(cells) for number, cells in lines.items()}
    first = _first_value_column(lines, values)
    # Where thousands are separated, "2031" is a year in any column.
    separated = sum("," in cell.text for row in values.values() for cell, _ in row) > 1
    values = {
        number: [(cell, figure) for cell, figure in row if cell.column >= first and not (separated and _is_year(cell))]
        for number, row in values.items()
    }
    columns = sorted({cell.column for row in values.values() for cell, _ in row})
    bands: list[Band] = []
    pending: list[int] = []
    merged: list[Cell] = []
    for number, cells in lines.items():
        at_top = not bands
        if not values[number] and _is_header(cells, first, columns, at_top, bool(pending)):
            pending.append(number)
            continue
        merged = [cell for cell in merged if cell.row + cell.row_span > number]
        labels = sorted([*merged, *takewhile(lambda cell: cell.column < first, cells)], key=lambda cell: cell.column)
        labels = labels or ([] if values[number] else cells[:1])
        if not values[number] and at_top and not pending and _header_follows(number, lines, values, first):
            pending.append(number)
            continue
        if pending or at_top:
            bands.append(_band(pending, lines, first, columns, bands[-1] if bands else None))
            pending = []
        merged = [cell for cell in labels if cell.row_span > 1]
        bands[-1].rows += _rows(number, labels, cells, values[number], bands[-1].headers)
    return Grid(lines, bands)


def _values(cells: list[Cell]) -> list[tuple[Cell, Quantity]]:
    """The figures of a line; none if it is a line of years."""
    found = [(cell, quantity) for cell in cells if (quantity := _read(cell)) is not None]
    years = [int(cell.text[:4]) for cell, _ in found if _is_year(cell)]
    if years and len(years) == sum(quantity is not DASH for _, quantity in found):
        near = max(years) - min(years) <= 2 * len(years) + 3
        if near and (len(years) > 1 or len(cells) != 2 or cells[0].row < 3):
            return []
    return found


def _is_year(cell: Cell) -> bool:
    return cell.tag is None and _YEAR.fullmatch(cell.text) is not None


def _read(cell: Cell) -> Quantity | None:
    if cell.tag:
        return parse_number(cell.text) or cell.tag.quantity
    return parse_number(cell.text) or _read_words(cell.text) if len(cell.text) < 40 else None


@lru_cache(maxsize=20_000)
def _read_words(text: str) -> Quantity | None:
    words = plain(text)
    if words.strip("$£€¥% ") in _ZEROS:
        return DASH
    if (moved := _MOVED.fullmatch(words)) and (quantity := parse_number(moved[2].replace(" ", ""))):
        return quantity if moved[1] else replace(quantity, amount=-abs(quantity.amount))
    return None


def _first_value_column(lines: dict[int, list[Cell]], values: dict[int, list[tuple[Cell, Quantity]]]) -> int:
    """The columns before it hold labels: words, dates, years or running numbers."""
    figures: Counter[int] = Counter()
    filled: Counter[int] = Counter()
    for number, row in values.items():
        if row:
            filled.update(cell.column for cell in lines[number] if plain(cell.text) not in _BLANKS)
            figures.update(cell.column for cell, _ in row if cell.tag or not _names_a_row(cell))
    indexes = {cell.column for cells in list(lines.values())[:3] for cell in cells if "reference" in COLUMN(cell.text)}
    numeric = [column for column in sorted(figures) if 2 * figures[column] > filled[column] and column not in indexes]
    if len(numeric) > 1 and numeric[0] == min(filled) and _are_steps(values, numeric[0]):
        return numeric[1]
    if not numeric:
        return min((column for column in figures if column > min(filled)), default=1 + max(filled, default=0))
    return numeric[0]


def _names_a_row(cell: Cell) -> bool:
    return cell.column == 0 and len(cell.text) in (4, 8) and bool(spellings(cell.text))


def _are_steps(values: dict[int, list[tuple[Cell, Quantity]]], column: int) -> bool:
    """Ranks and bands of prices name their rows."""
    found = [quantity for row in values.values() for cell, quantity in row if cell.column == column]
    ranks = all(quantity.amount == rank for rank, quantity in enumerate(found, 1))
    return ranks or any(quantity.upper is not None for quantity in found)


def _is_header(cells: list[Cell], first: int, columns: list[int], at_top: bool, in_header: bool) -> bool:
    over = [cell for cell in cells if cell.column >= first and plain(cell.text) not in _BLANKS - {"$", "%"}]
    if not over:
        # A unit on a line of its own belongs to the header above it.
        return in_header and len(cells) == 1 and stated(cells[0].text) != NONE and not residue(cells[0].text)
    if len(cells) == 1 and cells[0].text.endswith((":", "：")) and residue(cells[0].text):
        return False
    if at_top or in_header:
        # Below a header, a labelled line with "n/a" or a remark in it is already the table's body.
        remarks = any(len(cell.text) > 24 and cell.text[-1] in "。；" or plain(cell.text) == "不适用" for cell in cells)
        return not (in_header and cells[0].column < first and remarks)
    over = [cell for cell in over if any(0 <= column - cell.column < cell.column_span for column in columns)]
    if any(not residue(cell.text) and _says_when_or_unit(cell.text) for cell in over):
        return True
    worded = [cell for cell in over if residue(cell.text)]
    unlabelled = cells[0].column >= first or not residue(cells[0].text)
    return bool(worded) and (unlabelled or len(worded) >= max(len(columns) - 1, 2))


def _says_when_or_unit(text: str) -> bool:
    return bool(spellings(plain(text))) or stated(text).scale is not None


def _header_follows(
    number: int, lines: dict[int, list[Cell]], values: dict[int, list[tuple[Cell, Quantity]]], first: int
) -> bool:
    """Whether a line with a label alone is a title above the header, and not the first section."""
    for later in range(number + 1, number + 5):
        if later in lines and (values[later] or lines[later][-1].column >= first):
            return not values[later]
    return False


def _band(numbers: list[int], lines: dict[int, list[Cell]], first: int, columns: list[int], above: Band | None) -> Band:
    stub = " ".join(cell.text for number in numbers for cell in lines[number] if cell.column < first)
    rows = [[cell for cell in lines[number] if cell.column >= first] for number in numbers]
    rows = [row for row in rows if row]
    headers = stack_headers(rows, columns, above.headers if above else {})
    return Band(numbers, stub or (above.stub if above else ""), headers)


def _rows(
    number: int, labels: list[Cell], cells: list[Cell], values: list[tuple[Cell, Quantity]], headers: Headers
) -> list[Row]:
    """One row; or several, where a line holds more labels with figures of their own (assets beside liabilities)."""
    named = [cell for cell in labels if not _is_reference(cell)] or labels
    row = Row(number, "", 0, [])
    if named:
        indent = named[0].indent + named[0].column * 100
        row = Row(number, named[-1].text, indent, [], named[-1].column_span > 1, tuple(c.text for c in named[:-1]))
    rows = [row]
    figures = {cell.column: quantity for cell, quantity in values}
    for at, cell in enumerate(cells):
        if cell.column in figures:
            if not any("reference" in COLUMN(header) for header in headers.get(cell.column, ())):
                rows[-1].values.append((cell, figures[cell.column]))
        elif rows[-1].values and at + 1 < len(cells) and _starts_again(cell, cells[at + 1].column, headers):
            rows.append(Row(number, cell.text, cell.indent, []))
    return rows


def _is_reference(cell: Cell) -> bool:
    """A note's number, a rank or a code, beside the label."""
    return _REFERENCE.fullmatch(plain(cell.text)) is not None and not _is_year(cell)


def _starts_again(cell: Cell, column: int, headers: Headers) -> bool:
    own = headers.get(column, ())
    repeated = not own or any(own == other for earlier, other in headers.items() if earlier < column)
    return repeated and bool(residue(cell.text)) and plain(cell.text) not in _BLANKS
