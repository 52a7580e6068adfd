"""Long, regular tables (NAVs, prices, positions) as typed records."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import groupby

import polars as pl

from tieout.domain.blocks import Cell, Omitted, Table
from tieout.domain.dataset import Column, Dataset
from tieout.domain.period import FiscalCalendar, Period
from tieout.domain.quantity import PERCENT, Quantity
from tieout.finance import frames, numbers
from tieout.finance.periods import find_periods
from tieout.finance.spelling import aligned, key
from tieout.reading.readers.common import names
from tieout.reading.readers.common.grid import is_figure

_FEWEST_RECORDS = 3
_MOST_HEADER_ROWS = 3
_TYPED_SHARE = 0.6
_ANY_YEAR = Period(2000)
_ISO_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T][\d:. APMZ+]+)?")
_DIGITS = r"(?:0|[1-9][0-9]{0,17}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,5})(?:\.[0-9]{1,12})?"
_SIGNS = "-+()%$€£¥ "
_BRACKETS = re.compile(r"[(（\[]([^()（）\[\]]*)[)）\]]$")
_SCALE = re.compile(numbers.pattern("scales"))
_UNIT = re.compile(numbers.pattern("currencies", "units"))


def as_dataset(table: Table, name: str, unit_line: str = "") -> Dataset | None:
    """None unless each row is a record and each column one kind of value. `unit_line` is like "单位：万元"."""
    rows = [list(row) for _, row in groupby(table.cells, lambda cell: cell.row)]
    rows[1:] = [row for row in rows[1:] if not _opens_asset_class(row)]
    width = max((row[-1].column + row[-1].column_span for row in rows), default=0)
    depth = next((at for at, row in enumerate(rows[: _MOST_HEADER_ROWS + 1]) if _is_record(row)), 0)
    body = [row for row in rows[depth:] if not _is_total(row, width) and not _repeats(row, rows[0])]
    if not depth or len(body) < _FEWEST_RECORDS or any(cell.tag for row in body for cell in row):
        return None
    omitted = [_without_summaries(each, rows[0], width) for each in table.omitted]
    printed = _by_column(body, omitted, width)
    typed = [(*_typed(_title(rows[:depth], at), texts, unit_line), texts) for at, texts in enumerate(printed)]
    typed = [each for each in typed if each[0].name or not each[1].str.contains(r"^\d+$").all()]  # Row numbers.
    columns = [column for column, *_ in typed]
    starts_unnamed = all(values[0] is None for column, values, _ in typed if column.type != "number")
    lines = [row for each in omitted for _, row in _rows(each.cells, frames.filled(each.cells) == 1)]
    if starts_unnamed or not _is_regular(columns, [*body, *lines]):
        return None
    data = {str(at): values for at, (_, values, _) in enumerate(typed)}
    if omitted:  # No passage holds their rows.
        data |= {f"printed {at}": texts for at, (_, values, texts) in enumerate(typed) if not texts.equals(values)}
    return Dataset(name, _named_apart(columns), frames.pack(pl.DataFrame(data)), table.page, tab=table.caption)


def in_full(table: Table) -> Table:
    """A long table with all its rows as cells."""
    rows = [(number, list(row)) for number, row in groupby(table.cells, lambda cell: cell.row)]
    rows += [(each.after, row) for each in table.omitted for _, row in _rows(each.cells)]
    rows.sort(key=lambda each: each[0])
    cells = (replace(cell, row=number) for number, (_, row) in enumerate(rows) for cell in row)
    return replace(table, cells=tuple(cells), omitted=())


def _rows(cells: pl.DataFrame, marked: pl.Series | None = None) -> Iterator[tuple[int, list[Cell]]]:
    places, numbered = list(map(int, cells.columns)), cells.with_row_index()
    for number, *texts in (numbered if marked is None else numbered.filter(marked)).iter_rows():
        yield number, [Cell(text, 1, at) for at, text in zip(places, texts, strict=True) if text]


def _without_summaries(omitted: Omitted, header: list[Cell], width: int) -> Omitted:
    """Only rows that may be no records are looked at one by one."""
    cells = omitted.cells
    marked = frames.filled(cells) == 1
    for column in cells:
        marked |= frames.holding(column, names.listed("totals")) | (column == header[0].text)
    rows = _rows(cells, marked)
    dropped = [at for at, row in rows if _opens_asset_class(row) or _is_total(row, width) or _repeats(row, header)]
    return omitted._replace(cells=cells.filter(~pl.int_range(pl.len()).is_in(dropped))) if dropped else omitted


def _opens_asset_class(row: list[Cell]) -> bool:
    """Other sections may change what the figures mean, as "Short" and "Liabilities" do."""
    return len(row) == 1 and row[0].column == 0 and names.is_one_of("asset_classes", row[0].text)


def _is_record(row: list[Cell]) -> bool:
    """Beside "Date", digits are the codes of funds. A record's values may all be missing."""
    has_values = any(numbers.parse_number(cell.text) or _date(cell.text) for cell in row if not _is_measure(cell.text))
    has_gaps = 2 * sum(names.is_gap(cell.text) for cell in row[1:]) >= len(row) - 1 > 0 and row[0].row > 0
    is_named = row[0].column == 0 and not names.is_gap(row[0].text) and not any(_is_measure(cell.text) for cell in row)
    return (has_values or (has_gaps and is_named)) and not names.is_date(row[0].text)


def _is_total(row: list[Cell], width: int) -> bool:
    """A "Total Return Fund" fills every column, as "Total equities" does not."""
    label = next((cell.text for cell in row if not is_figure(cell.text)), "")
    return names.ends_with("totals", label) or (len(row) < width and names.is_one_of("totals", label.partition(" ")[0]))


def _repeats(row: list[Cell], header: list[Cell]) -> bool:
    return len(row) == len(header) and all(cell.text == title.text for cell, title in zip(row, header, strict=True))


def _is_regular(columns: list[Column], body: list[list[Cell]]) -> bool:
    """A statement is not: it has periods across the top, or section titles among its rows."""
    kinds = Counter(column.type for column in columns)
    if not kinds["number"] or any(not column.name for column in columns if column.type == "number"):
        return False
    if kinds["date"]:
        return True
    periods = sum(bool(find_periods(column.name, anchor=_ANY_YEAR)) for column in columns if column.type == "number")
    under_years = not any(is_figure(cell.text) or names.is_gap(cell.text) for cell in body[0])
    has_titles = any(len(row) == 1 and not is_figure(row[0].text) for row in body)
    return periods < min(kinds["number"], 2) and not under_years and not has_titles


def _title(header: list[list[Cell]], column: int) -> str:
    """A row of units joins the names in brackets."""
    texts = [cell.text for row in header for cell in row if cell.column <= column < cell.column + cell.column_span]
    texts = [text for text in texts if not names.is_gap(text)]
    if len(texts) > 1 and not _BRACKETS.search(texts[-1]) and _is_measure(texts[-1]):
        texts[-1] = f"({texts[-1]})"
    return " ".join(texts)


def _by_column(body: list[list[Cell]], omitted: Sequence[Omitted], width: int) -> pl.DataFrame:
    """A merged cell's text holds for every row that it spans."""
    columns: list[list[str | None]] = [[None] * len(body) for _ in range(width)]
    for number, row in enumerate(body):
        for cell in row:
            for at in range(number, min(number + cell.row_span, len(body))):
                columns[cell.column][at] = _unless_gap(cell.text)
    left, parts, start = frames.of_columns(columns), [], 0
    for after, cells in omitted:
        stop = sum(row[0].row <= after for row in body)
        parts += [left[start:stop], pl.DataFrame(list(map(_without_gaps, cells)))]
        start = stop
    return pl.concat([*parts, left[start:]], how="diagonal").rechunk() if parts else left


def _unless_gap(text: str) -> str | None:
    return text if text[0].isdigit() or not names.is_gap(text) else None


def _without_gaps(column: pl.Series) -> pl.Series:
    words = column.filter(column.str.contains(r"^(?:#|[^0-9]+$)")).unique()
    return frames.replaced(column, {word: None for word in words if _unless_gap(word) is None})


def _typed(title: str, texts: pl.Series, unit_line: str) -> tuple[Column, pl.Series]:
    filled = texts.drop_nulls()
    sample = filled.gather_every(len(filled) // 50 + 1).to_list()
    enough = _TYPED_SHARE * len(sample)
    if sum(_date(text) is not None for text in sample) > enough:
        days = texts.str.head(10).zip_with(texts.str.contains(f"^{_ISO_DATE.pattern}$").fill_null(False), texts)
        return Column(title, "date"), frames.by_value(days, _date)
    is_name = names.is_identifier(title) or any(re.fullmatch(r"0\d+", text) for text in sample)
    if not is_name and sum(numbers.parse_number(text) is not None for text in sample) > enough:
        plain, rest, units = _plain_figures(texts) if len(texts) >= frames.FEW else (None, texts, set())
        figures = {text: numbers.parse_number(text) for text in set(rest.drop_nulls().to_list())}
        units |= {figure.unit for figure in figures.values() if figure and figure.unit}
        if len(units) < 2:
            stated = _stated(title, unit_line)
            unit = units.pop() if units else stated.unit
            power = 0 if unit == PERCENT or stated.unit not in (None, unit) else stated.scale or 0
            amounts = frames.by_value(rest, lambda text: _amount(figures[text], power))
            if plain is not None:
                scaled = frames.by_value(plain, lambda text: f"{Decimal(text).scaleb(power):f}") if power else plain
                amounts = amounts.fill_null(scaled)
            return Column(title, "number", unit), amounts
    if len(texts) < frames.FEW:
        return Column(title, "text"), frames.by_value(texts, lambda text: text.removeprefix("'"))
    return Column(title, "text"), texts.str.strip_prefix("'")


def _plain_figures(texts: pl.Series) -> tuple[pl.Series, pl.Series, set[str]]:
    """The amounts of the cells whose digits can be copied; the other cells; and the units of the first.

    What signs around the digits mean is asked once for each way of placing them, as of "($7)".
    """
    is_plain = texts.str.contains(f"^-?{_DIGITS}$").fill_null(False)
    plain, units = texts.set(~is_plain, None), set()
    if is_plain.sum() < texts.count():
        rest = texts.set(is_plain, None)
        digits = rest.str.strip_chars(_SIGNS)
        fits = digits.str.contains(f"^{_DIGITS}$") & digits.str.contains("[1-9]") & ~rest.str.ends_with("-")
        shapes = rest.set(~fits.fill_null(False), None).str.replace("[0-9][0-9,.]*", "7")
        read = {shape: figure for shape in shapes.drop_nulls().unique() if (figure := numbers.parse_number(shape))}
        read = {shape: figure for shape, figure in read.items() if figure.scale is None or figure.unit == PERCENT}
        signs = frames.by_value(shapes, lambda shape: "-" * (read[shape].amount < 0) if shape in read else None)
        plain, units = plain.fill_null(signs + digits), {figure.unit for figure in read.values() if figure.unit}
    return plain.str.replace_all(",", "", literal=True), texts.set(plain.is_not_null(), None), units


def _amount(figure: Quantity | None, power: int) -> str | None:
    if figure is None or figure.upper is not None:
        return None
    return f"{figure.amount.scaleb(power) if power and figure.scale is None else figure.amount:f}"


def _stated(title: str, unit_line: str) -> Quantity:
    """The unit and scale in a column's name, as in "市值(万元)", "Value USD millions" and "权重%"."""
    if brackets := _BRACKETS.search(title):
        measure = _measure(brackets[1])
    else:
        endings = (title[gap.end() :] for gap in re.finditer(r"[ /_,]|(?=[%％]|[万亿]元)", title))
        measure = _measure(next(filter(_is_measure, endings), "%" * title.startswith("%")))
    if measure.unit or measure.scale or not names.ends_with("amounts", title):
        return measure
    return _measure(unit_line)


def _measure(text: str) -> Quantity:
    folded = aligned(text)
    unit, scale = _UNIT.search(folded), _SCALE.search(folded)
    short = re.fullmatch(rf"(.+?) ?({numbers.pattern('short_scales')}|(?<=[$€£¥])[a-z]{{1,2}})", folded)
    word = scale[0] if scale else short[2] if short and unit else ""
    return Quantity(Decimal(1), numbers.UNITS[key(unit[0])] if unit else None, numbers.SCALES.get(key(word)))


def _is_measure(text: str) -> bool:
    return not _UNIT.sub("", _SCALE.sub("", aligned(text))).strip(" '0mkbn") and bool(
        _measure(text).unit or _measure(text).scale
    )


def _date(text: str) -> str | None:
    """A month stands for its last day."""
    if iso := _ISO_DATE.fullmatch(text):
        return iso[1]
    found = find_periods(text) if len(text) < 30 and not text.replace(".", "", 1).isdigit() else []
    if len(found) == 1 and found[0].end - found[0].start == len(text) and found[0].period.months <= 1:
        return str(FiscalCalendar().end_of(found[0].period))
    return None


def _named_apart(columns: list[Column]) -> tuple[Column, ...]:
    seen: Counter[str] = Counter()
    named = []
    for column in columns:
        name = column.name or column.type
        seen[name] += 1
        named.append(Column(name if seen[name] == 1 else f"{name} {seen[name]}", column.type, column.unit))
    return tuple(named)
