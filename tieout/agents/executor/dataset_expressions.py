"""A query's measures and conditions as polars expressions over a dataset's records, in exact decimals."""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from functools import reduce

import polars as pl

from tieout.agents.risk.sheets import Sheet
from tieout.domain.errors import CalculationError, Fault
from tieout.domain.period import FiscalCalendar, Period
from tieout.domain.quantity import PERCENT, Quantity
from tieout.domain.query import AGGREGATES, ARITHMETIC, Comparison, Condition, Measure, Periods
from tieout.finance import arithmetic, frames
from tieout.finance.arithmetic import Number
from tieout.finance.queries import names, periods
from tieout.finance.queries.printing import spell
from tieout.finance.words import fold

OF_ROW = "XXX"
"""Stands for the currency that each record names."""
CURRENCY = "currency"
"""The column, beside the records, that has its code."""
SHARES = ("share", "weight")
REDUCING = (*AGGREGATES, "distinct", *SHARES)
_DIGITS, _QUOTIENT_PLACES, _MOST_PLACES = 38, 18, 22
_ONE = Decimal(1)
_STOPS = ".。"
_SIGNS: dict[str, Callable[[pl.Expr, pl.Expr], pl.Expr]] = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt,
}  # fmt: skip
_MIRRORED = {"<": ">", "<=": ">=", ">=": "<=", ">": "<"}
_CALENDAR = {"year": "%Y", "quarter": "%YQ%q", "month": "%Y-%m", "week": "%G-W%V"}


class _Unfit(Exception):
    """Its arguments are a fault's message and nearest names."""


@dataclass(frozen=True)
class ColumnTerm:
    value: pl.Expr
    """Words are folded, so that they compare and group however they are spelled."""
    type: str = "number"
    unit: Number = _ONE
    """One of its unit."""
    places: int = 0
    shown: pl.Expr | None = None
    """As the table has it."""
    is_exact: bool = True
    is_priced: bool = False
    """Whether it may be in the currency that each record names."""

    def to(self, places: int) -> pl.Expr:
        return self.value.cast(pl.Decimal(_DIGITS, places))


_FAULTY = ColumnTerm(pl.lit(None, pl.Decimal(_DIGITS, 0)), "faulty")


class Compiler:
    """Gathers every fault, and the columns that the expressions need beside the records."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.titles = sheet, [column.name for column in sheet.dataset.columns]
        self.faults: list[Fault] = []
        self.needed: dict[str, pl.Series] = {}
        self.wholes: dict[str, tuple[str, ColumnTerm]] = {}
        """By the name that it goes by, each sum that a share or a weight is of."""
        self.field = ""
        """The part of the query that faults are put down to."""

    def place(self, measure: Measure) -> int | None:
        """By its title, in any case; or by the title less its unit, if no other has that."""
        name = measure.text if measure.op in (None, "attribute", "days") else ""
        name = name or (measure.metric or "").replace("_", " ")
        if name in self.titles:
            return self.titles.index(name)
        folded = [fold(title).replace("_", " ") for title in self.titles]
        for titles in (folded, [title.partition("(")[0].strip() for title in folded]):
            if name and titles.count(key := fold(name).replace("_", " ").strip()) == 1:
                return titles.index(key)
        return None

    def places(self, measure: Measure) -> list[int]:
        return [at for leaf in measure.nodes if (at := self.place(leaf)) is not None]

    def term(self, measure: Measure) -> ColumnTerm:
        parts = list(map(self.term, measure.args))
        try:
            return _FAULTY if any(part is _FAULTY for part in parts) else self._term(measure, parts)
        except (_Unfit, CalculationError) as unfit:
            self.faults.append(Fault(self.field, *unfit.args))
            return _FAULTY

    def _term(self, measure: Measure, parts: list[ColumnTerm]) -> ColumnTerm:
        op = measure.op
        if op in (None, "attribute", "days"):
            return self._column(measure)
        if op == "constant" and measure.value is not None:
            return _constant(measure.value, Quantity(_ONE, measure.unit) if measure.unit else _ONE)
        if op == "label":
            return parts[0]
        if op in _CALENDAR:
            _require(measure, parts, "date")
            label = parts[0].value.str.to_date("%Y-%m-%d", strict=False).dt.strftime(_CALENDAR[op])
            return ColumnTerm(label, "text", shown=label)
        if op == "either":
            return _either(measure, _in_one_currency(measure.args, parts))
        if op == "optional":
            _require(measure, parts, "number")
            return replace(parts[0], value=parts[0].value.fill_null(0), shown=None)
        if op in REDUCING and not measure.periods and not parts[1:]:
            if any(node.op in REDUCING for node in measure.nodes[1:]):
                raise _Unfit(f"{spell(measure)} has one aggregate within another. Take one away.")
            return self._aggregate(measure, parts)
        if op in ARITHMETIC:
            _require(measure, parts, "number")
            return _calculated(op, parts if op == "multiply" else _in_one_currency(measure.args, parts))
        raise _Unfit(
            f"{spell(measure)} is not for a dataset. Use its columns in quotes, arithmetic and aggregates, "
            'and choose dates in `where`: "Date" = 2025Q1.'
        )

    def _column(self, measure: Measure) -> ColumnTerm:
        if (at := self.place(measure)) is None:
            name, listed = measure.text or measure.metric or "", ", ".join(self.titles[:20])
            message = f"“{name}” is not a column. Name one of {listed}{', …' * bool(self.titles[20:])}."
            raise _Unfit(message, names.nearest(name, self.titles))
        sheet, column, shown = self.sheet, self.sheet.dataset.columns[at], pl.col(str(at))
        if column.type == "date":
            return ColumnTerm(shown, "date", shown=shown)
        if (name := f"value {at}") not in self.needed:
            self.needed[name] = (_keys if column.type == "text" else _decimals)(sheet.values(at))
        if not isinstance(kind := self.needed[name].dtype, pl.Decimal):
            return ColumnTerm(pl.col(name), "text", shown=shown)
        is_counted = at in map(sheet.columns.get, ("quantity", "weight"))
        is_priced = not (column.unit or is_counted) and bool(sheet.currencies)
        unit = OF_ROW if is_priced and at == sheet.columns.get("value") else column.unit
        return ColumnTerm(pl.col(name), "number", Quantity(_ONE, unit), kind.scale, shown, is_priced=is_priced)

    def _aggregate(self, measure: Measure, parts: list[ColumnTerm]) -> ColumnTerm:
        op = measure.op
        if op in ("count", "distinct"):
            present = parts[0].value.drop_nulls() if parts else pl.col(frames.ROW)
            return ColumnTerm((present.len() if op == "count" else present.n_unique()).cast(pl.Decimal(_DIGITS, 0)))
        (part,), count = parts, parts[0].value.count()
        if not self.places(measure):
            raise _Unfit(f"{spell(measure)} names no column. To count rows, write count().")
        if op in ("min", "max") and part.type != "text":
            end = part.value.min() if op == "min" else part.value.max()
            return replace(part, value=end, shown=end if part.type == "date" else None)
        _require(measure, parts, "number")
        # A grouped sum that overflows wraps round, whereas this product raises.
        total = pl.when(count > 0).then(part.value.sum() + part.value.abs().max() * count * 0)
        whole = replace(part, value=total, shown=None)
        if op == "sum":
            return whole
        if op == "mean":
            return _calculated("divide", [whole, ColumnTerm(count.cast(pl.Decimal(_DIGITS, 0)))])
        if op == "median":
            ordered, places = part.value.drop_nulls().sort(), min(part.places + 1, _MOST_PLACES)
            low, high = (ordered.get(at, null_on_oob=True) for at in ((count.cast(pl.Int64) - 1) // 2, count // 2))
            return replace(whole, value=(low + high).cast(pl.Decimal(_DIGITS, places)) / 2, places=places)
        self.wholes[name := f"whole {len(self.wholes)}"] = op or "", whole
        of_all = replace(whole, value=pl.when(pl.col(name).first() > 0).then(pl.col(name).first()))
        return _calculated("percent", [whole, of_all])

    def test(self, condition: Condition) -> pl.Expr:
        """Null for a record that lacks the figure or the date."""
        try:
            if isinstance(condition, Comparison):
                return self._comparison(condition)
            if condition.op not in ("and", "or", "not"):
                raise _Unfit(f'{condition.op}() is not for a dataset. Choose dates thus: "Date" = 2025Q1.')
        except (_Unfit, CalculationError) as unfit:
            self.faults.append(Fault(self.field, *unfit.args))
            return pl.lit(False)
        parts = list(map(self.test, condition.parts))
        return ~parts[0] if condition.op == "not" else reduce(getattr(operator, f"{condition.op}_"), parts)

    def _comparison(self, comparison: Comparison) -> pl.Expr:
        left, sign, right = comparison.left, comparison.sign, comparison.right
        if left.op in ("period", "constant") and right.op not in ("period", "constant"):
            left, sign, right = right, _MIRRORED.get(sign, sign), left
        is_calendar = left.op in _CALENDAR and bool(left.args)
        if (one := self.term(left)) is _FAULTY:
            return pl.lit(False)
        words = self._words(one, left, right)
        if one.type == "date" or is_calendar:
            if when := _periods(right, words):
                return _during(self.term(left.args[0]).value if is_calendar else one.value, sign, when)
            if right.op == "constant" and not is_calendar:
                raise _Unfit(f"{spell(left)} holds dates. Compare it with one, or with a period: 2025-03-31, 2025Q1.")
            if right.op == "constant":
                raise _Unfit(f"Compare {spell(left)} with a period, such as 2025, 2025Q1 or 2025M3.")
        if one.type == "text" and (words is not None or right.op == "constant"):
            text = fold(words).rstrip(_STOPS) if words is not None else spell(right)
            if sign == "contains":
                return one.value.fill_null("").str.contains(text, literal=True)
            if sign not in ("=", "!="):
                raise _Unfit(f"{spell(left)} holds words or mixed currencies. Test it with =, !=, in or contains().")
            folded = one.value.str.to_lowercase() if is_calendar else one.value
            return _SIGNS[sign](folded.fill_null(""), pl.lit(text))
        if sign == "contains":
            raise _Unfit(f"{spell(left)} holds no words. Test it with <, = or >.")
        if (other := self.term(right)) is _FAULTY:
            return pl.lit(False)
        if one.type != other.type:
            raise _Unfit(f"{spell(left)} and {spell(right)} are of different kinds. Compare like with like.")
        if one.type == "number":
            one, other = _in_one_currency((left, right), [one, other])
            _check_comparable(one, other, comparison)
            return _SIGNS[sign](*(each.to(max(one.places, other.places)) for each in (one, other)))
        return _SIGNS[sign](one.value, other.value)

    def _words(self, one: ColumnTerm, left: Measure, right: Measure) -> str | None:
        """What is quoted is text, unless it names a like column and is no word of the column on the left."""
        if right.op == "text" or (right.op is None and right.text):
            at, own = self.place(right), self.place(left)
            if at is None or right.op == "text" or self.sheet.dataset.columns[at].type != one.type:
                return right.text
            if own is not None and (self.sheet.values(own) == right.text).any():
                return right.text
        return None


def _keys(texts: pl.Series) -> pl.Series:
    return frames.folded(texts).str.strip_chars_end(_STOPS)


def _decimals(texts: pl.Series) -> pl.Series:
    places = texts.str.len_bytes() - texts.str.find(".", literal=True) - 1
    return texts.cast(pl.Decimal(_DIGITS, min(places.fill_null(0).top_k(1).sum(), _MOST_PLACES)))  # type: ignore[arg-type]


def _constant(value: Decimal, unit: Number = _ONE) -> ColumnTerm:
    places = max(-int(value.normalize().as_tuple().exponent), 0)
    if places > _MOST_PLACES or value.adjusted() + places >= _DIGITS:
        raise _Unfit(f"{value} has too many digits. Round it.")
    return ColumnTerm(pl.lit(f"{value:.{places}f}").cast(pl.Decimal(_DIGITS, places)), unit=unit, places=places)


def _require(measure: Measure, parts: list[ColumnTerm], kind: str) -> None:
    for arg, part in zip(measure.args, parts, strict=True):
        if part.type != kind:
            holds = {"text": "words, or figures in several units", "date": "dates", "number": "figures"}
            raise _Unfit(f"{spell(arg)} holds {holds[part.type]}. Name a column of {holds[kind]}.")


def _in_one_currency(measures: Sequence[Measure], parts: list[ColumnTerm]) -> list[ColumnTerm]:
    """Beside an amount in a named currency, a record's own amount counts only if it is in that currency."""
    money = (unit_of(part) for part in parts if isinstance(part.unit, Quantity) and part.unit.is_money)
    if not (code := next((each for each in money if each != OF_ROW), None)):
        return parts

    def within(measure: Measure, part: ColumnTerm) -> ColumnTerm:
        if not part.is_priced or unit_of(part) not in (None, OF_ROW):
            return part
        fits = pl.col(CURRENCY).eq_missing(code)
        fits = fits.all() if any(node.op in REDUCING for node in measure.nodes) else fits
        unit = replace(part.unit, unit=code) if isinstance(part.unit, Quantity) else Quantity(_ONE, code)
        return replace(part, value=pl.when(fits).then(part.value), unit=unit)

    return list(map(within, measures, parts))


def _either(measure: Measure, parts: list[ColumnTerm]) -> ColumnTerm:
    first = parts[0]
    _require(measure, parts, first.type)
    if first.type != "number":
        shown = pl.coalesce(part.shown for part in parts)
        return ColumnTerm(pl.coalesce(part.value for part in parts), first.type, shown=shown)
    places, unit = max(part.places for part in parts), arithmetic.common(tuple(part.unit for part in parts))
    return _joined(parts, pl.coalesce(part.to(places) for part in parts), unit, places)


def _joined(parts: list[ColumnTerm], value: pl.Expr, unit: Number, places: int, is_exact: bool = True) -> ColumnTerm:
    is_exact, is_priced = is_exact and all(part.is_exact for part in parts), any(part.is_priced for part in parts)
    return ColumnTerm(value, "number", arithmetic.with_amount(unit, _ONE), places, None, is_exact, is_priced)


def _scaled(term: ColumnTerm, factor: Decimal) -> ColumnTerm:
    if factor == 1:
        return term
    by = _constant(factor)
    places = min(term.places + by.places, _MOST_PLACES)
    return replace(term, value=term.to(places) * by.value, places=places)


def _calculated(op: str, parts: list[ColumnTerm]) -> ColumnTerm:
    """The arithmetic of single figures, run on one of each unit, says what the unit and any factor are."""
    one, other = parts[0], parts[-1]
    if op in ("negate", "abs"):
        return replace(one, value=-one.value if op == "negate" else one.value.abs(), shown=None)
    if op in ("add", "subtract"):
        unit = arithmetic.add(one.unit, arithmetic.with_amount(other.unit, Decimal(0)))
        second = arithmetic.add(arithmetic.with_amount(one.unit, Decimal(0)), other.unit)
        one, other = _scaled(one, arithmetic.amount(unit)), _scaled(other, arithmetic.amount(second))
        value = one.value + other.value if op == "add" else one.value - other.value
        return _joined(parts, value, unit, max(one.places, other.places))
    if op == "multiply":
        unit, places = arithmetic.multiply(one.unit, other.unit), min(one.places + other.places, _MOST_PLACES)
        product = _joined(parts, one.to(places) * other.value, unit, places, one.places + other.places == places)
        return _scaled(product, arithmetic.amount(unit))
    unit = arithmetic.divide(one.unit, other.unit)
    if op == "percent":
        unit = arithmetic.as_percent(unit)
    places = max(_QUOTIENT_PLACES, one.places, other.places)
    value = _scaled(one, arithmetic.amount(unit)).to(places) / pl.when(other.value != 0).then(other.value)
    return _joined(parts, value, unit, places, is_exact=False)


def unit_of(term: ColumnTerm) -> str | None:
    return term.unit.unit if isinstance(term.unit, Quantity) else None


def _check_comparable(one: ColumnTerm, other: ColumnTerm, comparison: Comparison) -> None:
    units = {unit_of(one), unit_of(other)}
    bare = next((side for side in (comparison.left, comparison.right) if side.op == "constant" and not side.unit), None)
    if PERCENT in units and bare and bare.value:
        raise _Unfit(f"Beside a percentage, {spell(bare)} could mean two things. Write it with %.")
    if units == {PERCENT, None} and not bare:
        raise _Unfit("Only one side is a percentage. Write percent(a, b) for a ratio, or else leave out the %.")
    arithmetic.common((one.unit, other.unit))


def _periods(measure: Measure, words: str | None) -> Periods | None:
    if measure.op == "period":
        return measure.periods[0]
    with suppress(ValueError):
        return periods.parse(words or (spell(measure) if measure.op == "constant" else ""))
    return None


def _during(day: pl.Expr, sign: str, when: Periods) -> pl.Expr:
    if when.first is None or when.last is None or sign == "contains":
        raise _Unfit('Name the dates: "Date" >= 2025-01-01. For the latest, write "Date" = max("Date").')
    calendar, first = FiscalCalendar(), when.first
    start = (
        calendar.end_of(first) if first.is_instant else calendar.end_of(Period.closing(first.opens, 0)) + timedelta(1)
    )
    since, until = day >= str(start), day <= str(calendar.end_of(when.last))
    return {"=": since & until, "!=": ~(since & until), ">=": since, "<": ~since, "<=": until, ">": ~until}[sign]
