"""Works out a measure for one company: its operations over time, bases and companies, down to what a report binds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Protocol

from tieout.agents.binder.lookup import to_date
from tieout.agents.executor.figures import Figure, alike, combine, is_balance
from tieout.domain.errors import PeriodMismatch
from tieout.domain.period import Period
from tieout.domain.plan import Note, NoteKind, Program
from tieout.domain.quantity import PERCENT
from tieout.domain.query import AGGREGATES, ARITHMETIC, BASES, MOVEMENTS, Measure
from tieout.finance import programs
from tieout.finance.queries.periods import listed
from tieout.finance.queries.validation import is_percentage

WORDS = "words"
"""The operation that stands for a query's line until its words are read."""
_WITHIN_REPORT = (
    *(None, "constant", "days", "last", "add", "subtract", "multiply", "divide", "percent"),
    *("average", "change", "prior", "optional", "either"),
)
_OPERATORS = {"sum": "add", "mean": "average"}


@dataclass(frozen=True, slots=True)
class View:
    """Whose figures are meant, and on which of `BASES`, each with the name that it takes."""

    company: str | None
    bases: tuple[tuple[str, str], ...] = ()


class Source(Protocol):
    def series(self, measure: Measure, view: View, periods: Sequence[Period | None]) -> list[Figure]:
        """A figure for each period, all found the same way; or none."""

    def printed_change(self, measure: Measure, view: View, period: Period) -> Figure | None:
        """Reports often give a segment's growth on the year, and not last year's figure."""

    def dated(self, period: Period, view: View) -> Period:
        """A day, as the company's fiscal calendar names it."""


@dataclass(frozen=True)
class Evaluator:
    source: Source
    view: View

    def figure(self, measure: Measure, period: Period | None) -> Figure | None:
        """Raises `Unsettled` where sources disagree, and `CalculationError` where the measure cannot be."""
        return next(iter(self.series(measure, [period])), None)

    def series(self, measure: Measure, periods: Sequence[Period | None]) -> list[Figure]:
        """All or none. Where it can, it takes all the periods from one report, so that they are alike."""
        periods = [period and self.source.dated(period, self.view) for period in periods]
        if self._is_bound_whole(measure):
            return self.source.series(measure, self.view, periods)
        if measure.op in BASES:
            view = View(self.view.company, (*self.view.bases, (measure.op, measure.text)))
            return replace(self, view=view).series(measure.args[0], periods)
        if measure.op == "of":
            return replace(self, view=View(measure.text, self.view.bases)).series(measure.args[0], periods)
        if measure.op in ("label", "either", "optional"):
            return next(filter(None, (self.series(arg, periods) for arg in measure.args)), [])
        return _all(self._operate(measure, period) for period in periods)

    def _is_bound_whole(self, measure: Measure) -> bool:
        if measure.op in (None, WORDS, "cell", "days", "last"):
            return True
        is_plain = all(node.op in _WITHIN_REPORT for node in measure.nodes)
        is_named = any(node.op in (None, "last") for node in measure.nodes)
        return is_plain and is_named and not self.view.bases

    def _operate(self, measure: Measure, period: Period | None) -> Figure | None:
        op, own = measure.op, list(dict.fromkeys(each for periods in measure.periods for each in listed(periods)))
        if op == "constant":
            return Figure(programs.constant(measure.value or 0, measure.unit))
        if op in ARITHMETIC or measure.args[1:]:
            return self._arithmetic(measure, period)
        (inner,) = measure.args
        if op in ("lower", "upper"):
            figure = self.figure(inner, period)
            return figure and replace(figure, program=programs.end_of(op, figure.program))
        if op == "at":
            return self.figure(inner, own[0]) if own else None
        if op in AGGREGATES:
            figures = self.series(inner, own) if own else []
            are_ratios = bool(figures) and figures[0].program.op in ("divide", "percent")
            return pooled(op, figures, inner) if figures and not (op == "sum" and are_ratios) else None
        return self._over_time(measure, period, own) if period and bool(own) == bool(measure.periods) else None

    def _over_time(self, measure: Measure, period: Period, own: Sequence[Period]) -> Figure | None:
        op, inner = measure.op, measure.args[0]
        if op in ("prior", "ttm"):
            return self.figure(inner, period.shifted(-12) if op == "prior" else replace(period, months=12))
        earlier = self.source.dated(own[0], self.view) if own else period.shifted(-12 * int(measure.value or 1))
        if op == "qoq":
            if to_date(period).months != 3 and not is_balance(inner):
                raise PeriodMismatch("qoq() is of a single quarter. Ask for one, such as 2025Q3.")
            earlier = period.shifted(-3)
        elif op not in MOVEMENTS and is_balance(inner):
            earlier = to_date(period).at_start()
        are_days = is_balance(inner) or (earlier.is_instant and period.is_instant)
        if not are_days and to_date(earlier).months != to_date(period).months:
            raise PeriodMismatch("A change is measured between like periods. Choose periods of the same length.")
        if earlier.closes > period.closes:
            raise PeriodMismatch("A change is measured from an earlier period. Name one before the column's.")
        if not (ends := self.series(inner, [earlier, period])):
            is_rate = op == "growth" or (op == "difference" and is_percentage(inner))
            is_printable = is_rate and inner.op in (None, WORDS) and period.closes - earlier.closes == 12
            return self.source.printed_change(inner, self.view, period) if is_printable else None
        old, new = alike(ends, inner)
        moved = combine("average" if op == "average" else "subtract", new, old)
        if op == "cagr":
            moved = combine(op, *ends[::-1], Figure(programs.constant(Decimal(period.closes - earlier.closes) / 12)))
        elif op in ("growth", "qoq") and not _is_in_points(moved):  # A margin moves by points.
            moved = combine("growth", new, old)
            if (base := old.value()) and base.amount < 0:
                moved = replace(moved, notes=(*moved.notes, Note(NoteKind.NEGATIVE_BASE)))
        return replace(moved, measure=new.measure)

    def _arithmetic(self, measure: Measure, period: Period | None) -> Figure | None:
        op = measure.op or ""
        if one := self._in_two_periods(measure, period):
            inner, periods = one
            in_time = sorted(periods, key=lambda each: (each.closes, each.months) if each else (0, 0))
            operands = self.series(inner, in_time)[:: 1 if in_time == periods else -1]
        else:
            found = ((arg, self.figure(arg, period)) for arg in measure.args)
            operands = _all(each for arg, each in found if each or arg not in measure.optional_terms)
        if not operands:
            return None
        if op == "negate":
            return negated(operands[0])
        if len(operands) == 1 < len(measure.args):
            return operands[0]
        if op == "median":
            return pooled(op, operands, measure)
        figure = combine(op := _OPERATORS.get(op, op), *operands)
        is_placed = any(node.op in ("at", "of", "prior") for node in measure.nodes)
        if is_placed and figure.value() is None:  # The query itself says that they belong together.
            figure = combine(op, *_named(operands, measure.args[0]))
        return replace(figure, measure=operands[0].measure) if one else figure

    def _in_two_periods(self, measure: Measure, period: Period | None) -> tuple[Measure, list[Period | None]] | None:
        """One measure held against itself is found the same way both times."""
        placed = [(arg.args[0], arg.periods[0].first) if arg.op == "at" else (arg, period) for arg in measure.args]
        if len(placed) != 2 or placed[0][0] != placed[1][0] or placed[0][1] == placed[1][1]:
            return None
        return placed[0][0], [when for _, when in placed]


def negated(figure: Figure) -> Figure:
    if figure.program.op == "subtract":
        return replace(figure, program=programs.call("subtract", *figure.program.args[::-1]))
    return replace(figure, program=programs.call("negate", figure.program))


def pooled(op: str, figures: Sequence[Figure], measure: Measure) -> Figure:
    """One of `AGGREGATES`. A median is its middle figures, which are then all that it cites."""
    if op == "median":
        values = [figure.value() for figure in figures]
        order = sorted(range(len(figures)), key=lambda at: value.amount if (value := values[at]) else 0)
        if all(values) and pooled("max", figures, measure).value():
            figures = [figures[at] for at in middle(order)]
        op = "mean"
    if len(figures) == 1:
        return figures[0]
    figure = combine(_OPERATORS.get(op, op), *figures)
    figure = figure if figure.value() else combine(_OPERATORS.get(op, op), *_named(figures, measure))
    return replace(figure, measure=figures[-1].measure)


def middle(ordered: Sequence[int]) -> Sequence[int]:
    return ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1]


def _named(figures: Sequence[Figure], measure: Measure) -> list[Figure]:
    """Under one name they count as one measure, which may be of several periods and companies."""
    name = measure.metric or measure.text or "figure"
    return [replace(each, program=_under(name, each.program)) for each in figures]


def _under(name: str, program: Program) -> Program:
    return programs.formula(name, program) if program.handles else program


def _is_in_points(figure: Figure) -> bool:
    value = figure.value()
    return value is not None and value.unit == PERCENT


def _all(figures: Iterable[Figure | None]) -> list[Figure]:
    found = []
    for figure in figures:
        if figure is None:
            return []
        found.append(figure)
    return found
