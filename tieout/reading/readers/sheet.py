"""A spreadsheet's cells as titles, tables and notes: nothing in a sheet says where one ends and the next begins."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from tieout.domain.blocks import Block, Text
from tieout.reading.readers import grid, names, records
from tieout.reading.readers.grid import Draft, Row, is_figure, is_period

_DETAIL = re.compile(r"[^\W\d] ?[:：]")
_TITLE_ROWS = 20
_TITLE_LEVEL = 4
_YEAR = re.compile(r"(?:19|20)\d\d|FY ?\d\d")


def to_blocks(rows: list[Row], name: str = "") -> list[Block]:
    blocks: list[Block] = []
    for part in _stacked(rows):
        start = _header_start(part)
        stop = max((index + 1 for index, row in enumerate(part) if not _is_line(row)), default=start)
        blocks += titles(part[:start])
        if pairs := records.from_rows(part[start:]):
            blocks += pairs
            continue
        for table in _side_by_side(part[start:stop]):
            blocks += grid.to_blocks(_labels_first(table), name)
        blocks += _texts(part[max(start, stop) :])
    return blocks


def titles(rows: list[Row]) -> list[Text]:
    """The lines above a header. Those that are no unit line, date or detail are headings."""
    return [Text(line.text, heading=_TITLE_LEVEL if _is_title(line.text) else None) for line in _texts(rows)]


def _is_title(text: str) -> bool:
    return (
        len(text) < 100
        and not text.startswith(("(", "（"))
        and not re.search(r"[:：。]|\.$", text)
        and not text[-1].isdigit()
    )


def is_header(row: Row) -> bool:
    """Whether it names columns. Years count as names only if they follow one another."""
    if any(is_figure(cell.text) for cell in row):
        return False
    values = row[1:] or row
    years = [int(cell.text) for cell in values if len(cell.text) == 4 and cell.text.isdecimal()]
    is_blank = all(names.is_one_of("gaps", cell.text) or cell.text.startswith("#") for cell in values)
    return not is_blank and all(abs(one - other) <= 1 for one, other in pairwise(years))


def _is_line(row: Row) -> bool:
    return len(row) == 1 and not is_figure(row[0].text)


def _texts(rows: list[Row]) -> Iterator[Text]:
    for row in rows:
        separate = len(row) > 1 and any(_DETAIL.search(cell.text[:-1]) for cell in row)
        yield from map(Text, grid.lines_of([[cell] for cell in row] if separate else [row]))


def _stacked(rows: list[Row]) -> Iterator[list[Row]]:
    """A table ends where, after a gap or a title, words stand over its figures. An empty row alone ends nothing."""
    start, last = 0, -1
    figures: set[int] = set()
    for index, row in enumerate(rows):
        if _is_line(row):
            continue
        skipped = row[0].row - rows[last][0].row - 1
        if figures and skipped and _opens_table(row, figures, after_gap=skipped >= index - last):
            # Notes stay with the table that they touch; the lines after the first gap are the next one's titles.
            gaps = (at for at in range(last + 1, index) if rows[at][0].row > rows[at - 1][0].row + 1)
            cut = next(gaps, last + 1)
            yield rows[start:cut]
            start, figures = cut, set()
        figures.update(cell.column for cell in row if cell.column not in figures and is_figure(cell.text))
        last = index
    yield rows[start:]


def _opens_table(row: Row, figures: set[int], after_gap: bool) -> bool:
    if not is_header(row) or (is_period(row[0].text) and not is_period(row[-1].text)):
        return False
    over_figures = [cell for cell in row if cell.column in figures] or row[1:]
    has_periods = all(_YEAR.search(cell.text) for cell in over_figures[:2])
    has_names = not any(re.match(r"\D{0,8}\d", cell.text) for cell in over_figures) or re.match(r"[QH]\d", row[-1].text)
    return is_header([row[0], *over_figures]) and (has_periods or (after_gap and bool(has_names)))


def _header_start(rows: list[Row]) -> int:
    """Skips titles, unit lines and export details."""
    margin = min((row[0].column for row in rows), default=0)
    start = next((index for index, row in enumerate(rows) if not _is_line(row)), len(rows))
    for index in range(start + 1, min(len(rows), _TITLE_ROWS)):
        above, row = [row for row in rows[start:index] if not _is_line(row)], rows[index]
        after_gap = row[0].row > rows[index - 1][0].row + 1
        has_body = any(len(below) > 1 and not is_header(below) for below in rows[index + 1 : index + _TITLE_ROWS])
        if (
            len(row) > 1
            and has_body
            and is_header(row)
            and all(_is_detail(detail, row, margin, after_gap) for detail in above)
        ):
            start = index
    while 0 < start < len(rows) and _is_group_name(rows[start - 1][0], rows[start], margin):
        if len(rows[start - 1]) > 1:
            break
        start -= 1
    return start


def _is_detail(row: Row, header: Row, margin: int, after_gap: bool) -> bool:
    """Like "编制单位：… | 单位：元" or "Account | 1207", above a header."""
    if any(cell.row_span > 1 for cell in row):
        return False
    periods = sum(bool(_YEAR.search(cell.text)) and not _DETAIL.search(cell.text) for cell in row)
    if any(_DETAIL.search(cell.text) for cell in row) and periods < 2:
        return len(header) >= len(row) and (after_gap or header[0].column == margin or len(header) > len(row))
    is_pair = len(row) == 2 and row[0].column == margin and row[1].end == margin + 2
    return is_pair and (after_gap or (len(header) > 2 and header[0].column == margin))


def _is_group_name(cell: Draft, below: Row, margin: int) -> bool:
    """Like "Year ended 31 December", alone over the columns of figures."""
    return cell.column > margin and cell.row + 1 == below[0].row and not _DETAIL.search(cell.text)


def _side_by_side(rows: list[Row]) -> Iterator[list[Row]]:
    """Cuts at an empty column that has figures on its left, and on its right labels with figures of their own."""
    spans = {(cell.column, cell.end) for row in rows for cell in row}
    starts, ends = {start for start, _ in spans}, {end for _, end in spans}
    for cut in sorted(starts - ends)[1:]:
        if any(start < cut < end for start, end in spans):
            continue
        left = [part for row in rows if (part := [cell for cell in row if cell.column < cut])]
        right = [part for row in rows if (part := [cell for cell in row if cell.column >= cut])]
        labelled = not any(row[0].column == cut and is_figure(row[0].text) for row in right)
        if labelled and _has_figures(left) and _has_figures([row for row in right if row[0].column == cut]):
            yield left
            yield from _side_by_side(right)
            return
    yield rows


def _labels_first(rows: list[Row]) -> list[Row]:
    """A table with nothing but figures before its one column of labels is read as if that came first."""
    body = [row for row in rows[1:] if len(row) > 1]
    if not body or not _YEAR.search(rows[0][0].text) or len({row[-1].column for row in rows}) > 1:
        return rows
    if any(re.match(r"\W*\d", row[-1].text) or not all(is_figure(cell.text) for cell in row[:-1]) for row in body):
        return rows
    margin = min(row[0].column for row in rows)
    return [[replace(row[-1], column=margin - 1, column_span=1), *row[:-1]] for row in rows]


def _has_figures(rows: list[Row]) -> bool:
    return any(is_figure(cell.text) for row in rows if not names.is_one_of("gaps", row[0].text) for cell in row[1:])
