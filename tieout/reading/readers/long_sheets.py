"""A sheet of a large XLSX workbook, as columns of text. Calamine gives its values, and its XML their formats."""

import gc
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import islice
from string import ascii_uppercase, digits
from typing import Any

import polars as pl
from openpyxl.utils import column_index_from_string, get_column_letter
from python_calamine import CalamineSheet, CalamineWorkbook

from tieout.finance import frames
from tieout.reading.readers.common import runs
from tieout.reading.readers.common.grid import Draft, check_cells
from tieout.reading.readers.number_formats import Style, parse, show

_ROWS_AT_ONCE = 10_000
_STYLED = rb'c r="([A-Z]+\d+)"(?: t="\w+")? s="%s"'
_NOISY = r"e|\.[0-9]{13}|[0-9.]{17}|^-0$|^-?[0-9]{16}"
"""A float that is printed with more than a spreadsheet keeps."""
_PROBES = (-1234.5, 7, datetime(2024, 3, 5))


def read(
    book: CalamineWorkbook,
    name: str,
    source: bytes,
    styles: Sequence[Style],
    unsaved: Callable[[pl.Series], pl.Series],
    formulas: Collection[str],
    merged: Iterable[int],
) -> tuple[list[Draft], list[runs.RecordRun]]:
    """Its long runs of records, and its other cells. `unsaved` rewrites the values of the `formulas`.

    `merged` are the rows that have a merged cell.
    """
    stored, typed = _columns(book.get_sheet_by_name(name, load_merged_cells=False))
    for (column,), rows in _places([place.encode() for place in formulas]).group_by("column"):
        if column in stored and len(places := rows["row"].filter(rows["row"] < len(stored[column]))):
            stored[column].scatter(places, unsaved(stored[column].gather(places)))
    texts = {
        column: cells.clone()
        if column in typed and typed[column].all() and not formulas
        else runs.tidied(cells).clone()
        for column, cells in stored.items()
    }
    for style in (at for at, each in enumerate(styles) if _is_telling(each)):
        for (column,), rows in _places(re.findall(_STYLED % b"%d" % style, source)).group_by("column"):
            if column in typed:
                places = rows["row"].filter(rows["row"] < len(typed[column]))
                places = places.filter(typed[column].gather(places))
                texts[column].scatter(places, _shown(texts[column].gather(places), styles[style]))
    grid = pl.DataFrame(texts)
    check_cells(sum(column.count() for column in grid))
    found = runs.find_runs(grid, (at for at in merged if at < grid.height)) if runs.is_long(*grid.shape) else []
    if not (left := runs.others(grid.height, found)):
        return [], []
    style_of = _styles_in(source, [row for row, count in zip(left, frames.filled(grid[left]), strict=True) if count])
    cells = []
    for column, values in stored.items():
        are_typed = typed[column].gather(left).to_list() if column in typed else [False] * len(left)
        for row, text, is_typed in zip(left, values.gather(left).to_list(), are_typed, strict=True):
            if text:
                own, at = styles[style_of.get(f"{get_column_letter(int(column) + 1)}{row + 1}", 0)], int(column)
                cells.append(own.draft(_value(text) if is_typed else text, row, at))
    parts = [slice(each.start, each.stop) for each in found]
    aside = [
        runs.RecordRun(rows.start, grid[rows], {name: marks[rows] for name, marks in typed.items()}) for rows in parts
    ]
    return sorted(cells, key=lambda cell: (cell.row, cell.column)), aside


def _columns(sheet: CalamineSheet) -> tuple[dict[str, pl.Series], dict[str, pl.Series]]:
    """Each column as text; and, of those that have any, the cells that hold a number or a date."""
    if sheet.start is None:
        return {}, {}
    rows, parts = sheet.iter_rows(), []
    gc.disable()  # Its passes over all these lists would double the time.
    try:
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            parts.append([_as_text(values) for values in zip(*batch, strict=True)])
    finally:
        gc.enable()
    whole = (pl.concat(pieces, rechunk=True) for pieces in zip(*parts, strict=True))
    columns = {str(at): column for at, column in enumerate(whole, sheet.start[1])}
    typed = {name: column["typed"] for name, column in columns.items() if column["typed"].any()}
    return {name: column["text"].alias(name) for name, column in columns.items()}, typed


def _as_text(values: Sequence[Any]) -> pl.DataFrame:
    kinds = set(map(type, values))
    if kinds == {str}:
        return pl.DataFrame({"text": pl.Series(values, dtype=pl.String)}).with_columns(typed=False)
    if kinds == {date}:
        return pl.DataFrame({"text": pl.Series(values, dtype=pl.Date).cast(pl.String)}).with_columns(typed=True)
    floats = values if kinds == {float} else [each if type(each) is float else None for each in values]
    text = pl.Series(floats, dtype=pl.Float64).cast(pl.String).str.strip_suffix(".0")
    text = frames.by_value(text, lambda number: show(float(number), ""), text.str.contains(_NOISY))
    if kinds == {float}:
        return pl.DataFrame({"text": text}).with_columns(typed=True)
    shown = {each: show(each, "ymdh") for each in {each for each in values if type(each) not in (str, float)}}
    rest = [each if type(each) is str else None if type(each) is float else shown[each] for each in values]
    typed = [type(each) is not str for each in values]
    return pl.DataFrame({"text": text.fill_null(pl.Series(rest, dtype=pl.String)), "typed": typed})


def _value(text: str) -> object:
    """What `_as_text` wrote as this."""
    if re.match(r"\d{4}-", text):
        return datetime.fromisoformat(text)
    return float(text) if re.fullmatch(r"-?[\d.]+", text) else text


def _shown(texts: pl.Series, style: Style) -> pl.Series:
    """Where a format only shifts the point and adds a unit, all its figures are written at once, ungrouped."""
    form, amounts = parse(style.number_format), texts.cast(pl.Decimal(38, 21), strict=False)
    is_simple = not style.epoch and form.width < 2 and -9 <= form.shift <= 2 and len(texts) >= frames.FEW
    if not is_simple or amounts.has_nulls() or (amounts.abs() >= 10**14).any():
        return frames.by_value(texts, lambda text: style.draft(_value(text), 0, 0).text)
    digits = (amounts.abs() * Decimal(10) ** form.shift).cast(pl.String).str.strip_chars_end("0").str.strip_suffix(".")
    sign = (amounts < 0).replace_strict({True: "-", False: ""})
    return sign + form.before + digits + form.after


def _places(references: list[bytes]) -> pl.DataFrame:
    """Each of them, such as B7, as its column's name and its row's number."""
    places = pl.Series(references, dtype=pl.Binary).cast(pl.String)
    letters, rows = places.str.strip_chars_end(digits), places.str.strip_chars_start(ascii_uppercase)
    columns = frames.by_value(letters, lambda name: str(column_index_from_string(name) - 1))
    return pl.DataFrame({"column": columns, "row": rows.cast(pl.Int64) - 1})


def _is_telling(style: Style) -> bool:
    """A unit, a scale, leading zeros or a month's name is; grouping and trailing zeros are not."""
    if style.epoch:
        return True
    shown = [show(probe, style.number_format) for probe in _PROBES]
    is_date = re.search("[ydh]", re.sub(r'"[^"]*"|\[[^\]]*\]', "", style.number_format.lower()))
    if is_date:
        return shown[2] != "2024-03-05"
    return [re.sub(r",|\.0+$|(?<=\.5)0+$", "", each) for each in shown[:2]] != ["-1234.5", "7"]


def _styles_in(source: bytes, rows: Sequence[int]) -> dict[str, int]:
    """The style of each cell of these rows, by its reference."""
    found: dict[str, int] = {}
    start, cells = 0, re.compile(_STYLED % rb"(\d+)")
    for row in rows:
        if (at := source.find(b'row r="%d"' % (row + 1), start)) >= 0:
            start, end = at, source.find(b"row>", at)
            found |= {place.decode(): int(style) for place, style in cells.findall(source, start, end)}
    return found
