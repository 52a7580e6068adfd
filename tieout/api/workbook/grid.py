"""An answer's table as a grid: companies down, or for one company, lines down and periods across."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from unicodedata import east_asian_width

from tieout.agents.writer.phrases import capitalised
from tieout.api.workbook import formulas
from tieout.api.workbook.formulas import Formula
from tieout.api.workbook.sheets import HEADER, QUIET, TITLE, Sheet, Style, cell_name
from tieout.api.workbook.units import Units, is_money
from tieout.domain.table import ResultCell, ResultColumn, ResultTable, Total
from tieout.domain.value import Value

_TOP = 2
"""The row of the first header, below the title and the unit."""
_RIGHT: Style = {"align": "right"}
_LEFT: Style = {"align": "left", "indent": 1}
_TOTAL: Style = {"bold": True, "top": 1}
_RESTATED: Style = {"bg_color": "#FFF2CC"}
_AGGREGATE = re.compile(r"(sum|mean|median|min|max)\((.*)\)")
_FUNCTIONS = {"sum": "add", "mean": "average"}
_LONGEST_TITLE = 100
_WIDTH, _WIDEST = 16, 64


class Grid:
    def __init__(self, sheet: Sheet, table: ResultTable, inputs: Mapping[str, Formula]) -> None:
        self._sheet, self._table, self._inputs, self._say = sheet, table, inputs, sheet.book.say
        self._cells = [*(cell for row in table.rows for cell in row.cells), *(each.cell for each in table.totals)]
        self._units = Units(sheet.book, _values(self._cells))
        self._amounts = [value for value in _values(self._cells) if is_money(value) and not value.per]
        self._is_mixed = len({value.unit for value in _values(self._cells) if is_money(value)}) > 1
        self._reasons: dict[str, int] = {}
        self._ranges: dict[tuple[str, str | None], tuple[str, list[float]]] = {}

    def write(self, title: str) -> None:
        rows, sheet = self._table.rows, self._sheet
        is_spread = len(rows) == 1 and rows[0].company is not None
        sheet.cells.hide_gridlines(2)
        sheet.text(
            0, 0, rows[0].company if is_spread else title[:_LONGEST_TITLE] + "…" * (len(title) > _LONGEST_TITLE), TITLE
        )
        if self._amounts:
            unit = self._say("mixed" if self._is_mixed else "amounts", unit=self._units.name(self._amounts))
            sheet.text(1, 0, unit, QUIET)
        below = self._lines_down(rows[0].cells) if is_spread else self._companies_down()
        self._footnotes(self._totals(below + 1))

    def _lines_down(self, cells: Sequence[ResultCell]) -> int:
        sheet, columns = self._sheet, self._table.columns
        periods = list(dict.fromkeys(column.period for column in columns))
        lines = _lines(columns, cells)
        ends = [_joined(c.ends for of, c in zip(columns, cells, strict=True) if of.period == each) for each in periods]
        first = _TOP + 1 + any(ends)
        sheet.texts(_TOP, (None, self._say("unit"), *periods), HEADER | _RIGHT | {"bottom": int(not any(ends))})
        if any(ends):
            sheet.texts(_TOP + 1, (None, None, *ends), HEADER | _RIGHT | QUIET | {"bold": False})
        row, section = first, ""
        for column, by_period in lines:
            if column.section != section:
                row, section = row + (row > first), column.section
                sheet.texts(row, (section, *[None] * (len(periods) + 1)), HEADER)
                row += 1
            style = _TOTAL if column.is_total else {}
            sheet.text(row, 0, _label(column), style | {"indent": min(column.level, 15)})
            sheet.text(row, 1, self._units.brief(_values(by_period.values())), style | QUIET | _RIGHT | {"bold": False})
            for at, period in enumerate(periods, 2):
                self._cell(row, at, by_period.get(period, ResultCell()), style)
            row += 1
        sheet.widths((_width(column.label for column, _ in lines), *[_WIDTH] * (len(periods) + 1)))
        sheet.cells.freeze_panes(first, 1)
        sheet.cells.repeat_rows(_TOP, first - 1)
        return row

    def _companies_down(self) -> int:
        sheet, rows, first = self._sheet, self._table.rows, _TOP + 3
        left = int(any(row.company for row in rows))
        sheet.cells.set_row(_TOP, 45)
        if left:
            self._header(0, self._say("company"), None, None, {})
            for number, row in enumerate(rows, first):
                sheet.text(number, 0, row.company)
        for at, column in enumerate(self._table.columns, left):
            cells = [row.cells[at - left] for row in rows]
            values = _values(cells)
            align = _LEFT if any(cell.text for cell in cells) else _RIGHT
            self._header(at, _label(column), column.period, self._units.brief(values), align)
            for number, cell in enumerate(cells, first):
                self._cell(number, at, cell, {"bold": True} if column.is_total else {})
            numbers = [self._scaled(value) for value in values]
            span = f"{cell_name(first, at)}:{cell_name(first + len(rows) - 1, at)}"
            self._ranges[column.measure, column.period] = span, numbers
        widths = [_width(row.cells[at].text or "" for row in rows) for at in range(len(self._table.columns))]
        ends = [_joined(cell.ends for cell in row.cells) for row in rows]
        if len(set(ends) - {""}) > 1:
            self._header(left + len(widths), self._say("ends"), None, None, _RIGHT)
            for number, days in enumerate(ends, first):
                sheet.text(number, left + len(widths), days, QUIET | _RIGHT)
            widths.append(_width(ends))
        names = (*(row.company or "" for row in rows), *map(_name, self._table.totals))
        sheet.widths((*[_width(names)] * left, *widths))
        sheet.cells.freeze_panes(first, left)
        sheet.cells.repeat_rows(_TOP, first - 1)
        return first + len(rows)

    def _header(self, at: int, label: str, period: str | None, unit: str | None, align: Style) -> None:
        self._sheet.text(_TOP, at, label, HEADER | align | {"bottom": 0, "text_wrap": True})
        self._sheet.text(_TOP + 1, at, period, HEADER | align | {"bottom": 0})
        self._sheet.text(_TOP + 2, at, unit, HEADER | align | QUIET | {"bold": False})

    def _cell(self, row: int, at: int, cell: ResultCell, style: Style, formula: Formula | None = None) -> None:
        value, style = cell.value, style | (_RESTATED if cell.restated else {})
        if value and not value.upper:
            style |= {"num_format": self._units.format(value, with_currency=self._is_mixed)}
            self._sheet.number(row, at, self._scaled(value), formula or self._formula(cell, value), style)
        elif cell.missing:
            number = self._reasons.setdefault(cell.missing, len(self._reasons) + 1)
            self._sheet.text(row, at, self._say("missing", number=number), style | QUIET | _RIGHT)
        elif value:
            self._sheet.text(row, at, cell.figure or f"{value.amount} … {value.upper}", style | _RIGHT)
        else:
            self._sheet.text(row, at, cell.text, style | _LEFT)
        if cell.notes:
            self._sheet.cells.write_comment(row, at, "\n".join(cell.notes), {"x_scale": 2.5, "author": "tieout"})

    def _scaled(self, value: Value) -> float:
        return formulas.number(value) / float(10 ** self._units.scale(value))

    def _formula(self, cell: ResultCell, value: Value) -> Formula | None:
        formula, scale = formulas.of_program(cell.program, self._inputs, value), self._units.scale(value)
        return Formula(f"{formula.text}/{10**scale}", self._scaled(value)) if formula and scale else formula

    def _totals(self, row: int) -> int:
        for total in self._table.totals:
            self._sheet.text(row, 0, _name(total), _TOTAL)
            self._cell(row, 1, total.cell, _TOTAL, formula=self._over_column(total))
            over = self._say("over", count=total.companies)
            self._sheet.text(row, 2, _joined((self._units.name(_values([total.cell])), over)), QUIET)
            row += 1
        return row + bool(self._table.totals)

    def _over_column(self, total: Total) -> Formula | None:
        """Where the grid shows all that an aggregate is over, it is a function of that column."""
        found = _AGGREGATE.fullmatch(total.column.measure)
        cells, numbers = self._ranges.get((found[2] if found else "", total.column.period), ("", []))
        if not (found and total.cell.value and len(numbers) == total.companies):
            return None
        return formulas.over_range(_FUNCTIONS.get(found[1], found[1]), cells, numbers, self._scaled(total.cell.value))

    def _footnotes(self, row: int) -> None:
        table, say = self._table, self._say
        lines: list[tuple[str, Style]] = [(note, {}) for note in table.notes]
        if table.matched > len(table.rows):
            lines.append((say("limited", shown=len(table.rows), matched=table.matched), {}))
        if any(cell.restated for cell in self._cells):
            lines.append((say("restated"), _RESTATED))
        lines += [(f"{say('missing', number=number)}  {reason}", QUIET) for reason, number in self._reasons.items()]
        if table.left_out:
            lines += [("", {}), (say("left_out"), {"bold": True})]
            lines += [(say("reason", company=each.company, reason=each.reason), {}) for each in table.left_out]
        for number, (text, style) in enumerate(lines, row):
            self._sheet.text(number, 0, text, style)


def _lines(
    columns: Sequence[ResultColumn], cells: Sequence[ResultCell]
) -> list[tuple[ResultColumn, dict[str | None, ResultCell]]]:
    """Two statements may each have a line of the same name."""
    lines: dict[object, tuple[ResultColumn, dict[str | None, ResultCell]]] = {}
    seen: Counter[object] = Counter()
    for column, cell in zip(columns, cells, strict=True):
        seen[key := (column.section, column.label, column.measure, column.period)] += 1
        lines.setdefault((column.section, column.label, column.measure, seen[key]), (column, {}))[1][column.period] = (
            cell
        )
    return list(lines.values())


def _label(column: ResultColumn) -> str:
    return capitalised(column.label) or column.measure


def _name(total: Total) -> str:
    return " ".join(filter(None, (_label(total.column), total.column.period)))


def _values(cells: Iterable[ResultCell]) -> list[Value]:
    return [cell.value for cell in cells if cell.value]


def _joined(texts: Iterable[str | None]) -> str:
    return ", ".join(dict.fromkeys(filter(None, texts)))


def _width(texts: Iterable[str]) -> int:
    longest = max((sum(1 + (east_asian_width(each) in "WF") for each in text) for text in texts), default=0)
    return min(max(longest + 4, _WIDTH), _WIDEST)
