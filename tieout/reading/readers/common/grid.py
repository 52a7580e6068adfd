"""From a grid laid out for the eye to a table with one cell a value, or to the text that it only arranges."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, pairwise

from tieout.domain import limits
from tieout.domain.blocks import Block, Cell, Table, Tag, Text
from tieout.domain.errors import TooLarge

_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥￥₹]|RMB|USD|EUR)"
_FIGURE = re.compile(
    rf"(?:[-−+(（ ]|{_CURRENCY}){{0,4}}\.?\d[\d.,，' ]*(?:[eE][-+]?\d+)?[-)）%％€ ]{{0,4}}[万亿萬億元股]{{0,3}}"
)
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[01]\d[0-3]\d|[-/.][01]?\d(?:[-/.][0-3]?\d)?)?|\d\d?[./]\d\d?[./]\d{4}")
_OPENER = re.compile(rf"\(? ?{_CURRENCY} ?\(?|[(（]")
_CLOSER = re.compile(r"[)）] ?[%％]?|[%％] ?[)）]?")
_DASH = re.compile(r"[-–—]{1,2}")
_BULLET = re.compile(r"[•·●◦▪■☐☒o*†‡-]{1,3}|\(\w{1,2}\)|\d{1,2}[.)]")
_WORD = re.compile(r"[^\W\d]{2}")
_PROSE_CHARACTERS = 400
_SIGNATURE_ROWS = 50
_POINTS_A_COLUMN = 10
_POINTS_A_SPACE = 3


@dataclass(slots=True)
class Draft:
    """A cell where the file has it. Its paragraphs are on lines of their own."""

    text: str
    row: int
    column: int
    row_span: int = 1
    column_span: int = 1
    indent: float = 0
    tag: Tag | None = None
    typed: bool = False
    """Whether the file holds a number or date here, so that its spelling is beyond doubt."""

    @property
    def end(self) -> int:
        return self.column + self.column_span


Row = list[Draft]


def is_figure(text: str) -> bool:
    """Whether it looks like a number, and not like a year or a date."""
    return _FIGURE.fullmatch(text) is not None and not (is_period(text) and not re.fullmatch(r"\d+\.\d+", text))


def is_period(text: str) -> bool:
    return _PERIOD.fullmatch(text) is not None


def leading_space(text: str) -> float:
    """The indent, in points, of a label that is set in with spaces. One space is a slip."""
    space = text[: len(text) - len(text.lstrip())]
    return 0 if space == " " else _POINTS_A_SPACE * (len(space) + space.count("\u3000"))


def check_cells(count: int) -> None:
    if count > limits.CELLS:
        raise TooLarge(f"The file has more than {limits.CELLS:,} cells. Split it into smaller files.")


def rows_of(cells: Iterable[Draft]) -> list[Row]:
    return [list(row) for _, row in groupby((cell for cell in cells if cell.text), lambda cell: cell.row)]


def to_blocks(rows: list[Row], caption: str = "") -> list[Block]:
    rows = [_join_signs(row) for row in rows]
    if _is_layout(rows):
        return [Text(line) for line in lines_of(rows)]
    _make_room_for_labels(rows)
    return [Table(_cells(rows, _columns(rows)), caption)]


def lines_of(rows: list[Row]) -> list[str]:
    """A row is one line, unless a cell has several paragraphs."""
    marks = ("\n" if any("\n" in cell.text for cell in row) and len(row[0].text) > 3 else " " for row in rows)
    lines = (mark.join(cell.text for cell in row) for mark, row in zip(marks, rows, strict=True))
    return [part for line in lines for part in line.split("\n")]


def _is_layout(rows: list[Row]) -> bool:
    if len(rows) < 2:
        return not rows or sum(is_figure(cell.text) for cell in rows[0][1:]) == 0
    if all(len(row) == 1 for row in rows):
        return len({row[0].column for row in rows}) == 1 or not any(is_figure(row[0].text) for row in rows)
    if all(
        len(row) == 1 or (len(row) == 2 and _BULLET.fullmatch(row[0].text) and _WORD.search(row[1].text))
        for row in rows
    ):
        return True
    if len(rows) < _SIGNATURE_ROWS and any(cell.text.startswith("/s/") for row in rows for cell in row):
        return True
    is_form = all(len(row) <= 2 and not is_figure(row[-1].text) for row in rows)
    return is_form and any("\n" in row[-1].text and len(row[-1].text) > _PROSE_CHARACTERS for row in rows)


def _join_signs(row: Row) -> Row:
    """Typesetters give "$", ")" and "%" cells of their own, to keep the digits in line."""
    joined = row[:1]
    for cell in row[1:]:
        last = joined[-1]
        if _OPENER.fullmatch(last.text) and not last.text.isalpha() and (_is_value(cell.text) or cell.text.isdigit()):
            last.text, last.column_span, last.tag = last.text + cell.text, cell.end - last.column, cell.tag
        elif _CLOSER.fullmatch(cell.text) and (_is_value(last.text) or last.text.startswith("(")):
            last.text += cell.text
        else:
            joined.append(cell)
    return joined


def _is_value(text: str) -> bool:
    return is_figure(text) or _DASH.fullmatch(text) is not None


def _make_room_for_labels(rows: list[Row]) -> None:
    """A header of periods that leaves out the corner cell belongs over the figures."""
    header, last = rows[0], rows[-1]
    if (
        header[0].column == last[0].column
        and header[-1].end + 1 == max(row[-1].end for row in rows)
        and all(re.search(r"(?:19|20)\d\d", cell.text) and not is_figure(cell.text) for cell in header)
        and not re.search(r"\d", last[0].text)
        and all(len(cell.text) <= len(header[-1].text) + 2 for cell in header)
        and len(header) > 1
    ):
        for cell in header:
            cell.column += 1


def _columns(rows: list[Row]) -> tuple[list[int], list[int]]:
    """The fewest grid lines that pass through every cell, and the table's column for each."""
    lines: list[int] = []
    for end, start in sorted({(cell.end, cell.column) for row in rows for cell in row}):
        if not lines or lines[-1] < start:
            lines.append(end - 1)
    neighbours = {(left.end, right.column) for row in rows for left, right in pairwise(row)}
    apart = {
        bisect_left(lines, end) for end, start in neighbours if bisect_left(lines, end) == bisect_left(lines, start)
    }
    bridged = {
        bisect_left(lines, cell.column) + 1
        for row in rows
        for cell in row
        if cell.column_span > 1
        and bisect_left(lines, cell.end) - bisect_left(lines, cell.column) == 2
        and is_figure(cell.text)
    }
    first_value = min((row[1].column for row in rows if len(row) > 1), default=0)
    columns = [0]
    for index, line in enumerate(lines[1:], 1):
        holds_labels = line < first_value and _only_words(rows, line)
        columns.append(columns[-1] + (index in apart or not (index in bridged or holds_labels)))
    return lines, columns


def _only_words(rows: list[Row], line: int) -> bool:
    """Whether a column holds nothing but labels, set in by an empty cell."""
    labels = [row[0].text for row in rows[1:] if row[0].column <= line < row[0].end]
    return bool(labels) and not any(map(is_figure, labels))


def _cells(rows: list[Row], grid: tuple[list[int], list[int]]) -> tuple[Cell, ...]:
    lines, columns = grid
    numbers = [row[0].row for row in rows]
    margin = min(row[0].column for row in rows)
    cells = []
    for number, row in enumerate(rows):
        for cell in row:
            first, last = columns[bisect_left(lines, cell.column)], columns[bisect_left(lines, cell.end) - 1]
            row_span = bisect_left(numbers, cell.row + cell.row_span) - number if cell.row_span > 1 else 1
            indent = cell.indent + (_POINTS_A_COLUMN * (cell.column - margin) if first == 0 else 0)
            text = cell.text.replace("\n", " ")
            cells.append(Cell(text, number, first, row_span, last - first + 1, indent, tag=cell.tag))
    return tuple(cells)
