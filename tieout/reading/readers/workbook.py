"""Excel workbooks, XLSX and XLS. Hidden sheets are left out."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from zipfile import ZipFile

import openpyxl
import polars as pl
import xlrd
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.utils.datetime import from_excel
from python_calamine import CalamineWorkbook

from tieout.domain import limits
from tieout.domain.blocks import Block, Text
from tieout.reading.readers import edgar, long_sheets
from tieout.reading.readers.common import grid, runs, sheet, spelling
from tieout.reading.readers.common.decoding import clean
from tieout.reading.readers.common.grid import Draft
from tieout.reading.readers.number_formats import Style

NOT_CALCULATED = "#formula with no saved value"

_DEFAULT_NAME = re.compile(r"(?:sheet|工作表|tabelle|feuil) ?\d*", re.IGNORECASE)
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(rb'c r="([A-Z]+\d+)"([^<>]*)><(?:\w+:)?f[ >/]')
# Dates in the built-in formats of Chinese Excel, which files name by number alone.
_CHINESE_DATES = dict.fromkeys((28, 29, 30, 31, 51, 53, 54, 58), "ymd") | dict.fromkeys((27, 36, 50, 52, 57), "ym")
_LONG_BYTES = 1_000_000
_UNPLACED = re.compile(rb'[<:]c(?! r=")[ >]')


class _Sheet(NamedTuple):
    name: str
    cells: list[Draft]
    merged: list[tuple[int, int, int, int]]
    """Row and column of the first cell, then how many rows and columns."""
    aside: Sequence[runs.RecordRun] = ()


class _Outline(ExcelReader):
    """Opens the sheets and styles, and spares the time that the texts would take."""

    def read_strings(self) -> None:
        pass


def read_xlsx(path: Path) -> list[Block]:
    with path.open("rb") as file, ZipFile(path) as package, warnings.catch_warnings(action="ignore"):
        # Programs that cannot calculate save 0 for every formula, and ask Excel to calculate on opening.
        stale = re.search(rb'fullCalcOnLoad="(?:1|true)"', package.read("xl/workbook.xml")) is not None
        if any(each.file_size > _LONG_BYTES and "worksheets/" in each.filename for each in package.infolist()):
            with suppress(runs.NoRecords), path.open("rb") as again:
                return _blocks(list(_long_sheets(file, CalamineWorkbook.from_filelike(again), package, stale)))
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        return _blocks([_xlsx_sheet(page, package, stale) for page in book.worksheets if page.sheet_state == "visible"])


def read_xls(path: Path) -> list[Block]:
    with xlrd.open_workbook(str(path), formatting_info=True, ragged_rows=True, logfile=io.StringIO()) as book:
        return _blocks([_xls_sheet(page, book) for page in book.sheets() if not page.visibility])


def _marks(source: bytes) -> tuple[set[str], list[tuple[int, int, int, int]]]:
    """The cells with formulas, and the merged ranges. Read as a stream, openpyxl gives neither."""
    found = _FORMULA.findall(source) if re.search(rb"f(?<=[<:]f)[ >/]", source) else []
    formulas = {place.decode() for place, attributes in found if b't="str"' not in attributes}
    places = _MERGED.findall(source, max(source.rfind(b"sheetData"), 0))
    ranges: list[Any] = [range_boundaries(place.decode()) for place in places]
    return formulas, [(top - 1, left - 1, bottom - top + 1, right - left + 1) for left, top, right, bottom in ranges]


def _style(cell: Any) -> Style:
    if (code := cell.style_array.numFmtId) in _CHINESE_DATES:
        return Style(_CHINESE_DATES[code], cell.alignment.indent, cell.parent.parent.epoch)
    return Style(cell.number_format, cell.alignment.indent)


def _xlsx_sheet(page: Any, package: ZipFile, stale: bool) -> _Sheet:
    formulas, merged = _marks(package.read(page._worksheet_path))
    page.reset_dimensions()
    return _Sheet(page.title, list(_xlsx_cells(page, formulas, stale)), merged)


def _xlsx_cells(page: Any, formulas: set[str], stale: bool) -> Iterator[Draft]:
    styles: dict[int, Style] = {}
    for row in page.iter_rows():
        for cell in row:
            value = cell.value
            if formulas and (value is None or (stale and value == 0)) and getattr(cell, "coordinate", "") in formulas:
                value = NOT_CALCULATED
            if value is not None:
                style = styles.get(cell._style_id) or styles.setdefault(cell._style_id, _style(cell))
                yield style.draft(value, cell.row - 1, cell.column - 1)


def _long_sheets(file: BinaryIO, values: CalamineWorkbook, package: ZipFile, stale: bool) -> Iterator[_Sheet]:
    def unsaved(texts: pl.Series) -> pl.Series:
        return texts.replace(["", "0"] if stale else [""], NOT_CALCULATED)

    outline: Any = _Outline(file, read_only=True, keep_links=False)
    outline.read()
    for page in (page for page in outline.wb.worksheets if page.sheet_state == "visible"):
        source = package.read(page._worksheet_path)
        if (page.max_row or 0) * (page.max_column or 0) > 4 * limits.CELLS or _UNPLACED.search(source, 0, _LONG_BYTES):
            raise runs.NoRecords
        styles = [_style(ReadOnlyCell(page, 1, 1, None, style_id=at)) for at in range(len(outline.wb._cell_styles))]
        formulas, merged = _marks(source)
        joined = (row for top, _, count, _ in merged for row in range(top, top + count))
        cells, aside = long_sheets.read(values, page.title, source, styles, unsaved, formulas, joined)
        yield _Sheet(page.title, cells, merged, aside)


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
            cells.append(Style(number_format, style.alignment.indent_level).draft(value, row, column))
    return _Sheet(
        page.name, cells, [(top, left, bottom - top, right - left) for top, bottom, left, right in page.merged_cells]
    )


def _blocks(sheets: list[_Sheet]) -> list[Block]:
    sheets = [page._replace(cells=cells) for page in sheets if (cells := _merge(page))]
    spelled = [(page.name, cell) for page in sheets for cell in runs.with_spellings(page.cells, page.aside)]
    owners = {id(cell): name for name, cell in spelled}
    grid.check_cells(len(owners))
    spelling.settle(
        [cell for _, cell in spelled],
        lambda cell: f'Sheet "{owners[id(cell)]}", cell {get_column_letter(cell.column + 1)}{cell.row + 1}',
        [run for page in sheets for run in page.aside],
    )
    grids = [grid.rows_of(page.cells) for page in sheets]
    is_filing = edgar.is_filing(grids)
    blocks: list[Block] = []
    for page, rows in zip(sheets, grids, strict=True):
        name = clean(page.name)
        if is_filing:
            runs.check_placed(page.aside)
            titles, table = edgar.unpack(rows)
            blocks += [*titles, *grid.to_blocks(table)]
        else:
            blocks += [Text(name, heading=1)] if name and len(sheets) > 1 else []
            blocks += sheet.to_blocks(rows, "" if _DEFAULT_NAME.fullmatch(name) else name, page.aside)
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
