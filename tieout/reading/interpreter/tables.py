"""A laid-out table's figures, each with its period, unit, metric and basis."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from tieout.domain.blocks import Cell
from tieout.domain.document import Profile
from tieout.domain.fact import Aspect, Basis, Consolidation, Statement
from tieout.domain.period import Period
from tieout.domain.quantity import PERCENT, Quantity
from tieout.finance import metrics
from tieout.finance.periods import Clue, resolve
from tieout.finance.vocabulary import load
from tieout.reading.interpreter.cells import DASH
from tieout.reading.interpreter.cues import BASIS, COLUMN, MEASURE, ROW, SCOPE, residue
from tieout.reading.interpreter.dating import Dating, row_clue
from tieout.reading.interpreter.figure import Figure
from tieout.reading.interpreter.grid import Band, Row
from tieout.reading.interpreter.measures import NONE, is_unit, stated
from tieout.reading.interpreter.outline import Setting, caption
from tieout.reading.interpreter.quantities import Hint, dollar_of, hint, measured, unit_fits
from tieout.reading.interpreter.statements import PRIMARY, Role

_BY_PART = frozenset(load("tables")["by_part"])
_NO_PART = frozenset({"total", "less", "plus", "cost", "difference"})


class Column(NamedTuple):
    headers: tuple[str, ...]
    aspect: Aspect
    hint: Hint
    cues: frozenset[str]
    metric: str | None
    """Where the header names the measure, and each row a part of the company or a period."""
    narrows: str
    """The headers that say more than period, unit and basis."""
    part: str | None
    """Those of them above the one that names the metric."""


class Line(NamedTuple):
    """What holds for all the figures of a row."""

    row: Row
    metric: str | None
    hint: Hint
    clue: Clue
    aspect: Aspect
    cues: frozenset[str]
    sign: str | None
    part: str | None


class BandReader:
    def __init__(self, band: Band, block: int, setting: Setting, role: Role, profile: Profile) -> None:
        self._band, self._block, self._role, self._profile = band, block, role, profile
        title = role.title or caption(setting.lead)
        self._caption = f"{title} {band.stub}".strip() if residue(band.stub) and band.stub not in title else title
        scales = {
            stated(text)
            for headers in band.headers.values()
            for text in headers
            if is_unit(text) and "in" in text.lower()
        }
        self._measure = stated(band.stub).over(scales.pop() if len(scales) == 1 else NONE).over(setting.measure)
        self._columns = {column: _column(headers) for column, headers in band.headers.items()}
        if role.statement in PRIMARY and len({column.narrows for column in self._columns.values()}) == 1:
            # Words over all of a statement's columns are its title.
            self._columns = {
                number: _column(tuple(text for text in column.headers if not residue(text)))._replace(
                    headers=column.headers
                )
                for number, column in self._columns.items()
            }
        aspects = {number: column.aspect for number, column in self._columns.items()}
        self._dating = Dating(band, aspects, setting.lead, profile)
        self._cues = BASIS(self._caption) & {"guidance", "adjusted", "restated", "original"}
        if len(self._caption) > 60 or role.statement or "reconcil" in self._caption.lower():
            self._cues &= {"guidance"} if len(self._caption) <= 60 else set()
        self._cues |= {True: {"restated"}, False: {"original"}, None: set()}[setting.restated]
        self._kind = kind if (kind := hint((band.stub,)).kind) in ("shares", "percent") else None
        self._signs = {
            cell.column: quantity.unit for row in band.rows for cell, quantity in row.values if quantity.is_money
        }
        self._percent_columns: dict[int, bool] = {}
        self._context = role.statement if role.statement is not Statement.HIGHLIGHTS else None

    def read(self) -> list[tuple[Row, dict[int, Figure]]]:
        """Each row, with its figures by the place of their column."""
        places = {column: place for place, column in enumerate(self._columns)}
        read = []
        for row in self._band.rows:
            if not row.values:
                self._percent_columns.clear()
            line = self._line(row)
            figures = ((cell, self._figure(line, cell, printed)) for cell, printed in row.values)
            read.append((row, {places[cell.column]: figure for cell, figure in figures if figure}))
        return read

    def _line(self, row: Row) -> Line:
        context = self._context
        if context is None and any("movements" in ROW(parent) for parent in row.parents):
            context = Statement.CASH_FLOW
        metric = metrics.identify(row.label, row.parents, context) if row.values else None
        texts = (row.label, *reversed(row.parents))
        told = hint((row.unit, *texts) if row.unit else texts)
        if (
            metric is None
            and self._role.statement in (Statement.BALANCE, Statement.CASH_FLOW)
            and told.kind != "percent"
        ):
            told = told if told.kind == "per_share" and len(row.label) < 50 else told._replace(kind="money")
        part = None
        if metric is None and row.values and (metric := _heading_metric(row, context)):
            part = row.label
        if metric and told.kind != "percent":
            told = told._replace(kind=metrics.METRICS[metric].unit)
        sign = next((quantity.unit for _, quantity in row.values if quantity.is_money), None)
        if told.kind == "ratio" and (sign or any(abs(quantity.amount) >= 1000 for _, quantity in row.values)):
            told = told._replace(kind=None)  # "Interest rate" can name a class of contracts.
        cues = frozenset(cue for text in texts for cue in BASIS(text)) - {"parent", "consolidated"}
        return Line(row, metric, told, row_clue(row), _row_aspect(row, metric), cues, sign, part)

    def _figure(self, line: Line, cell: Cell, printed: Quantity) -> Figure | None:
        row, column = line.row, self._columns[cell.column]
        aspect = line.aspect if column.aspect is Aspect.LEVEL else column.aspect
        metric, segment = self._subject(line, column)
        if cell.tag:
            # The sign stays as printed, since it goes with the printed label.
            quantity = replace(cell.tag.quantity, amount=cell.tag.quantity.amount.copy_sign(printed.amount))
            period = self._tagged_period(cell.tag.period)
            metric = metrics.from_concept(cell.tag.concept) or metric
            segment = ", ".join(cell.tag.members) or None
        else:
            quantity = self._quantity(line, column, cell, printed, metric, aspect)
            if printed is DASH and not _dash_is_zero(quantity, aspect, line):
                return None
            period = self._dating.period(row, line.clue, cell.column)
            if metric and not self._role.statement and _is_flow_of_a_balance(metric, period, line, column):
                metric = segment = None
            period = self._fitted(period, metric, line, cell.column)
        if metric and aspect is Aspect.LEVEL and not unit_fits(quantity, metric):
            aspect = Aspect.SHARE if quantity.unit == PERCENT and metrics.METRICS[metric].unit == "money" else aspect
            metric = None
        basis = _basis(self._role.consolidation, self._cues | line.cues | column.cues, segment)
        quote = " | ".join(part for part in (row.label, " ".join(column.headers), cell.text) if part)
        return Figure(
            row.label,
            quantity,
            period,
            metric,
            aspect,
            basis,
            quote,
            cell.page,
            cell.box,
            self._block,
            row.number,
            cell.column,
            row.parents,
            column.headers,
            self._caption,
            self._role.statement,
        )

    def _subject(self, line: Line, column: Column) -> tuple[str | None, str | None]:
        """The metric, and the part of the company that it is of."""
        row = line.row
        if self._role.statement is Statement.EQUITY:
            return None, None
        if line.metric and not column.metric:
            if not column.narrows:
                return line.metric, line.part
            if line.part:
                return None, None
            is_result = metrics.METRICS[line.metric].statement is Statement.INCOME
            return (line.metric, column.narrows) if is_result or "part" in SCOPE(self._caption) else (None, None)
        if column.metric and not line.metric:
            named = [text for text in (*row.parents[-1:], row.label) if residue(text)]
            return column.metric, named[-1] if named else column.part
        return None, None

    def _quantity(
        self, line: Line, column: Column, cell: Cell, printed: Quantity, metric: str | None, aspect: Aspect
    ) -> Quantity:
        kind = column.hint.kind if column.hint.kind not in (None, "money") else line.hint.kind or column.hint.kind
        kind = kind or self._kind
        if line.hint.kind == "money" and not line.metric and line.hint.measure.scale and kind != "percent":
            kind = "money"
        if printed.unit:
            self._percent_columns[cell.column] = printed.unit == PERCENT and self._percent_columns.get(
                cell.column, True
            )
        elif not self._percent_columns.setdefault(cell.column, False):
            pass
        elif (
            "," not in cell.text and not line.sign and column.headers and kind not in ("count", "duration", "per_share")
        ):  # A column of percentages prints the sign on its first row only.
            kind = "percent"
        if column.aspect is Aspect.SHARE and not printed.is_money and kind in (None, "ratio", "money"):
            kind = "percent"
        near = line.hint.measure.over(column.hint.measure)
        if column.hint.kind not in (None, "money"):
            near = column.hint.measure
        currency = line.sign or self._signs.get(cell.column)
        if currency is None and not column.narrows:
            currency = next(iter(self._signs.values()), None)
        if kind in ("money", "per_share") or near.scale or self._measure.scale or currency:
            currency = dollar_of(currency, self._profile.currency) or self._profile.currency
        return measured(
            printed, kind, near, NONE if metric and kind in ("count", "people") else self._measure, currency
        )

    def _fitted(self, period: Period | None, metric: str | None, line: Line, column: int) -> Period | None:
        """A balance is an instant even under a bare year, and a flow a span even under a bare date."""
        statement = self._role.statement
        if period is None or (metric is None and statement not in PRIMARY):
            return period
        if metrics.METRICS[metric].instant if metric else statement is Statement.BALANCE:
            return period.at_end()
        if line.clue.edge and metric:
            period = self._dating.period(line.row, Clue(), column) or period
        elif line.clue.edge:
            return period
        if period.is_instant and (period.month == 12 or (self._profile.language == "zh" and period.month % 3 == 0)):
            return replace(period, months=period.month)
        return period

    def _tagged_period(self, period: Period) -> Period | None:
        end = period.end
        if end is None:
            return period
        return resolve(Clue(end.year, end.month, end.day, months=period.months), self._profile.calendar)


@lru_cache(maxsize=20_000)
def _column(headers: tuple[str, ...]) -> Column:
    joined = " ".join(headers)
    cues = COLUMN(joined).union(*map(COLUMN, headers))
    aspect = Aspect.CHANGE if "change" in cues else Aspect.SHARE if "share" in cues else Aspect.LEVEL
    worded = [header for header in headers if residue(header)]
    metric = part = None
    if worded and aspect is not Aspect.SHARE:
        name = " ".join(worded)
        metric = metrics.identify(name) or (metrics.identify(residue(name)) if aspect is Aspect.CHANGE else None)
        if metric is None and (metric := metrics.identify(worded[-1])):
            part = " ".join(worded[:-1])
    told = hint(headers[::-1])
    if told.kind is None and len(headers) > 1:
        told = told._replace(kind=hint((joined,)).kind)
    if metric and told.kind is None:
        told = told._replace(kind=metrics.METRICS[metric].unit)
    basis = frozenset(cue for header in (*headers, joined) for cue in BASIS(header))
    return Column(headers, aspect, told, basis, metric, " ".join(worded), part)


def _is_flow_of_a_balance(metric: str, period: Period | None, line: Line, column: Column) -> bool:
    """ "Equity" under "Three months ended" is a kind of fee or trade, and not the balance."""
    if not (period and period.end and period.months and metrics.METRICS[metric].instant):
        return False
    is_balance = (
        line.clue.edge or "total" in ROW(line.row.label) or any("balance" in ROW(text) for text in column.headers)
    )
    return not is_balance and metrics.METRICS[metric].unit == "money"


def _heading_metric(row: Row, statement: Statement | None) -> str | None:
    """That of the heading, where the row names a part of the company: "Revenue" over "Europe"."""
    if (
        not row.parents
        or not residue(row.label)
        or ROW(row.label) & _NO_PART
        or COLUMN(row.label)
        or MEASURE(row.label)
    ):
        return None
    metric = metrics.identify(row.parents[-1], (), statement)
    return metric if metric in _BY_PART and row.label.isascii() else None


def _row_aspect(row: Row, metric: str | None) -> Aspect:
    if metric:
        return Aspect.LEVEL
    rates = any(quantity.unit == PERCENT for _, quantity in row.values) or "percent" in MEASURE(row.label)
    cues = COLUMN(row.label) if rates else frozenset()
    return Aspect.CHANGE if "change" in cues else Aspect.SHARE if "share" in cues else Aspect.LEVEL


def _dash_is_zero(quantity: Quantity, aspect: Aspect, line: Line) -> bool:
    """Among amounts a dash is nil. In place of a rate, a change or a day's quote it means that there is none."""
    is_quote = line.clue.day is not None and not residue(line.row.label)
    if not line.row.label and all(printed is DASH for _, printed in line.row.values):
        return False
    return aspect is not Aspect.CHANGE and not quantity.per and not is_quote and line.hint.kind != "ratio"


@lru_cache(maxsize=4096)
def _basis(consolidation: Consolidation | None, cues: frozenset[str], segment: str | None) -> Basis:
    consolidation = next((each for each in Consolidation if each.value in cues), consolidation)
    restated = True if "restated" in cues else False if "original" in cues else None
    return Basis(consolidation, restated, "adjusted" in cues, "guidance" in cues, segment)
