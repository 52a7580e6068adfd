"""A spreadsheet's cells as titles, tables and notes: nothing in a sheet says where one ends and the next begins."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise

from tieout.domain.blocks import Block, Text
from tieout.reading.readers import records
from tieout.reading.readers.common import grid, names
from tieout.reading.readers.common.grid import Draft, Row, is_figure, is_period
from tieout.reading.readers.common.runs import RecordRun, check_placed, put_back

_DETAIL = re.compile(r"[^\W\d] ?[:：]")
_MEASURE = re.compile(r"(?![QH]\d)\D{0,8}\d")
_TITLE_ROWS = 20
_TITLE_LEVEL = 4
_YEAR = re.compile(r"(?:19|20)\d\d|FY ?\d\d")


def to_blocks(rows: list[Row], name: str = "", runs: Sequence[RecordRun] = ()) -> list[Block]:
    blocks: list[Block] = []
    for part in _stacked(rows):
        start = _header_start(part)
        stop = max((index + 1 for index, row in enumerate(part) if not _is_line(row)), default=start)
        blocks += titles(part[:start])
        if pairs := records.from_rows(part[start:]):
            blocks += pairs
            continue
        within = [run for run in runs if start < stop and part[start][0].row < run.start < part[stop - 1][0].row]
        for table in _side_by_side(part[start:stop]):
            blocks += put_back(within, table, grid.to_blocks(table, name))
        blocks += _texts(part[max(start, stop) :])
    check_placed(runs)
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
    """Whether it can name columns. Bare years do only if they follow one another: rent may be 2000."""
    values = row[1:] or row
    if any(is_figure(cell.text) for cell in row) or all(names.is_gap(cell.text) for cell in values):
        return False
    years = sorted({int(cell.text) for cell in values if _is_bare_year(cell)})
    if len(years) == 1 and len(values) > 1 and all(map(_is_bare_year, values)):
        return False
    return all(later - year == 1 for year, later in pairwise(years))


def _is_bare_year(cell: Draft) -> bool:
    return len(cell.text) == 4 and cell.text.isdecimal()


def _is_line(row: Row) -> bool:
    return len(row) == 1 and not is_figure(row[0].text)


def _texts(rows: list[Row]) -> Iterator[Text]:
    for row in rows:
        if any(_DETAIL.search(cell.text[:-1]) for cell in row):
            yield from map(Text, grid.lines_of([[cell] for cell in row]))
        elif len(row) == 2:
            yield Text(f"{row[0].text.rstrip(':：')}: {row[1].text}")
        else:
            yield from map(Text, grid.lines_of([row]))


def _stacked(rows: list[Row]) -> Iterator[list[Row]]:
    """A table ends where, after a gap or a title, words stand over its figures. An empty row alone ends nothing."""
    start, last = 0, -1
    corner = next((row[0].text for row in rows if not _is_line(row)), "")
    figures: set[int] = set()
    for index, row in enumerate(rows):
        if _is_line(row):
            continue
        skipped = row[0].row - rows[last][0].row - 1
        if figures and skipped and _opens_table(row, corner, figures, after_gap=skipped >= index - last):
            # Notes stay with the table that they touch; the lines after the first gap are the next one's titles.
            gaps = (at for at in range(last + 1, index) if rows[at][0].row > rows[at - 1][0].row + 1)
            cut = next(gaps, last + 1)
            yield rows[start:cut]
            start, figures = cut, set()
        figures.update(cell.column for cell in row if cell.column not in figures and is_figure(cell.text))
        last = index
    yield rows[start:]


def _opens_table(row: Row, corner: str, figures: set[int], after_gap: bool) -> bool:
    values = [cell for cell in row if cell.column in figures] or row[1:] or row
    is_record = is_period(row[0].text) and not _is_bare_year(row[0]) and any(map(_is_bare_year, values))
    if is_record or not (is_header(row) and is_header([row[0], *values])):
        return False
    if len(row) == 2 and _is_bare_year(row[1]) and not _is_bare_year(row[0]):
        return row[0].text == corner or names.is_one_of("corners", row[0].text)
    has_periods = all(_YEAR.search(cell.text) for cell in values[:2])
    return has_periods or (after_gap and not any(_MEASURE.match(cell.text) for cell in values))


def _header_start(rows: list[Row]) -> int:
    """Skips titles, unit lines and export details."""
    margin = min((row[0].column for row in rows), default=0)
    filled = (at for at, row in enumerate(rows) if not _is_line(row))
    start = first = next(filled, len(rows))
    others = list(islice(filled, _TITLE_ROWS))
    for count, index in enumerate(others):
        row, after_gap = rows[index], rows[index][0].row > rows[index - 1][0].row + 1
        has_body = any(len(below) > 1 and not is_header(below) for below in rows[index + 1 : index + _TITLE_ROWS])
        details = (_is_detail(rows[at], row, margin, after_gap) for at in [first, *others[:count]] if at >= start)
        if len(row) > 1 and has_body and is_header(row) and all(details):
            start = index
    while 0 < start < len(rows) and _is_group_name(rows[start - 1], rows[start], margin):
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
    if len(header) == 2:
        return is_pair and after_gap and not (_is_bare_year(row[1]) or is_period(header[0].text))
    return is_pair and (after_gap or header[0].column == margin)


def _is_group_name(row: Row, below: Row, margin: int) -> bool:
    """Like "Year ended 31 December", alone over the columns of figures."""
    cell = row[0]
    return len(row) == 1 and cell.column > margin and cell.row + 1 == below[0].row and not _DETAIL.search(cell.text)


def _side_by_side(rows: list[Row]) -> list[list[Row]]:
    """Cuts at an empty column that has figures on its left, and on its right labels with figures of their own."""
    starts: list[int] = []
    reach = -1
    for start, end in sorted({(cell.column, cell.end) for row in rows for cell in row}):
        starts += [start] * (start > reach)
        reach = max(reach, end)
    if len(starts) < 2:
        return [rows]
    bands = _cut(rows, starts)
    tables = [start for start, band in zip(starts, bands, strict=True) if _stands_alone(band, start)]
    if tables and any(is_figure(cell.text) for row in rows for cell in row if cell.column < tables[0]):
        return _cut(rows, starts[:1] + tables)
    return _cut(rows, starts[:1] + tables[1:])


def _cut(rows: list[Row], starts: list[int]) -> list[list[Row]]:
    bands: list[list[Row]] = [[] for _ in starts]
    for row in rows:
        for band, cells in groupby(row, lambda cell: bisect_right(starts, cell.column) - 1):
            bands[band].append(list(cells))
    return bands


def _stands_alone(band: list[Row], margin: int) -> bool:
    labelled = [row for row in band if row[0].column == margin and not names.is_gap(row[0].text)]
    if any(is_figure(row[0].text) or row[0].text in "$€£¥" for row in labelled):
        return False
    return any(is_figure(cell.text) for row in labelled for cell in row[1:])
