"""Excel workbooks, XLSX and XLS. Hidden sheets are left out."""

import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import openpyxl
import xlrd
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.utils.datetime import from_excel

from tieout.domain.blocks import Block, Text
from tieout.reading.readers import edgar
from tieout.reading.readers.common import grid, sheet, spelling
from tieout.reading.readers.common.decoding import clean
from tieout.reading.readers.common.grid import Draft
from tieout.reading.readers.number_formats import show

NOT_CALCULATED = "#formula with no saved value"

_DEFAULT_NAME = re.compile(r"(?:sheet|工作表|tabelle|feuil) ?\d*", re.IGNORECASE)
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(rb'c r="([A-Z]+\d+)"([^<>]*)><(?:\w+:)?f[ >/]')
# Dates in the built-in formats of Chinese Excel, which files name by number alone.
_CHINESE_DATES = dict.fromkeys((28, 29, 30, 31, 51, 53, 54, 58), "ymd") | dict.fromkeys((27, 36, 50, 52, 57), "ym")
_POINTS_A_LEVEL = 9


class _Sheet(NamedTuple):
    name: str
    cells: list[Draft]
    merged: list[tuple[int, int, int, int]]
    """Row and column of the first cell, then how many rows and columns."""


def read_xlsx(path: Path) -> list[Block]:
    with path.open("rb") as file, ZipFile(path) as package, warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        # Programs that cannot calculate save 0 for every formula, and ask Excel to calculate on opening.
        stale = re.search(rb'fullCalcOnLoad="(?:1|true)"', package.read("xl/workbook.xml")) is not None
        return _blocks([_xlsx_sheet(page, package, stale) for page in book.worksheets if page.sheet_state == "visible"])


def read_xls(path: Path) -> list[Block]:
    with xlrd.open_workbook(str(path), formatting_info=True, ragged_rows=True, logfile=io.StringIO()) as book:
        return _blocks([_xls_sheet(page, book) for page in book.sheets() if not page.visibility])


def _xlsx_sheet(page: Any, package: ZipFile, stale: bool) -> _Sheet:
    # Read as a stream, openpyxl gives neither the merged ranges nor both a formula and its value.
    source = package.read(page._worksheet_path)
    formulas = {place.decode() for place, attributes in _FORMULA.findall(source) if b't="str"' not in attributes}
    ranges: list[Any] = [range_boundaries(place.decode()) for place in _MERGED.findall(source)]
    page.reset_dimensions()
    merged = [(top - 1, left - 1, bottom - top + 1, right - left + 1) for left, top, right, bottom in ranges]
    return _Sheet(page.title, list(_xlsx_cells(page, formulas, stale)), merged)


def _xlsx_cells(page: Any, formulas: set[str], stale: bool) -> Iterator[Draft]:
    for row in page.iter_rows():
        for cell in row:
            value = cell.value
            if formulas and (value is None or (stale and value == 0)) and getattr(cell, "coordinate", "") in formulas:
                value = NOT_CALCULATED
            if value is None:
                continue
            number_format = cell.number_format
            if isinstance(value, int | float) and cell.style_array.numFmtId in _CHINESE_DATES:
                value, number_format = from_excel(value, page.parent.epoch), _CHINESE_DATES[cell.style_array.numFmtId]
            level = cell.alignment.indent if isinstance(value, str) else 0
            yield _draft(value, number_format, cell.row - 1, cell.column - 1, level)


def _xls_sheet(page: Any, book: Any) -> _Sheet:
    cells = []
    for row in range(page.nrows):
        for column, cell in enumerate(page.row(row)):
            if cell.value == "":
                continue
            style, value = book.xf_list[cell.xf_index], cell.value
            number_format = getattr(book.format_map.get(style.format_key), "format_str", None) or ""
            if cell.ctype == xlrd.XL_CELL_DATE:
                value = xlrd.xldate_as_datetime(value, book.datemode) if value >= 1 else from_excel(value)
                number_format = _CHINESE_DATES.get(style.format_key, number_format)
            elif cell.ctype == xlrd.XL_CELL_ERROR:
                value = xlrd.error_text_from_code[value]
            elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                value = bool(value)
            cells.append(_draft(value, number_format, row, column, style.alignment.indent_level))
    return _Sheet(
        page.name, cells, [(top, left, bottom - top, right - left) for top, bottom, left, right in page.merged_cells]
    )


def _draft(value: object, number_format: str, row: int, column: int, level: float) -> Draft:
    if isinstance(value, str):
        return Draft(clean(value), row, column, indent=level * _POINTS_A_LEVEL + grid.leading_space(value))
    return Draft(show(value, number_format), row, column, typed=True)


def _blocks(sheets: list[_Sheet]) -> list[Block]:
    sheets = [page._replace(cells=cells) for page in sheets if (cells := _merge(page))]
    owners = {id(cell): page.name for page in sheets for cell in page.cells}
    grid.check_cells(len(owners))
    spelling.settle(
        [cell for page in sheets for cell in page.cells],
        lambda cell: f'Sheet "{owners[id(cell)]}", cell {get_column_letter(cell.column + 1)}{cell.row + 1}',
    )
    grids = [grid.rows_of(page.cells) for page in sheets]
    is_filing = edgar.is_filing(grids)
    blocks: list[Block] = []
    for page, rows in zip(sheets, grids, strict=True):
        name = clean(page.name)
        if is_filing:
            titles, table = edgar.unpack(rows)
            blocks += [*titles, *grid.to_blocks(table)]
        else:
            blocks += [Text(name, heading=1)] if name and len(sheets) > 1 else []
            blocks += sheet.to_blocks(rows, "" if _DEFAULT_NAME.fullmatch(name) else name)
    return blocks


def _merge(page: _Sheet) -> list[Draft]:
    """Gives merged cells their spans, and drops what they cover."""
    spans = {(row, column): (rows, columns) for row, column, rows, columns in page.merged}
    cells: list[Draft] = []
    covering: list[Draft] = []
    for cell in page.cells:
        if covering:
            covering = [over for over in covering if cell.row < over.row + over.row_span]
        if not cell.text or any(over.column <= cell.column < over.end for over in covering):
            continue
        if (span := spans.get((cell.row, cell.column), (1, 1))) != (1, 1):
            cell.row_span, cell.column_span = span
            covering.append(cell)
        cells.append(cell)
    return cells
