"""Turns a measure into a program over facts: by look-up, by formula, or from other periods."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from tieout.agents.planner.lookup import Found, Library
from tieout.domain.fact import Aspect, Fact
from tieout.domain.period import Period
from tieout.domain.plan import Note, NoteKind, Program
from tieout.domain.quantity import PERCENT
from tieout.domain.query import Measure
from tieout.finance import programs
from tieout.finance.formulas import AROUND_TAX, FORMULAS
from tieout.finance.metrics import METRICS

_DAYS_IN_YEAR = Decimal(365)
_REPORTS_TRIED = 4


@dataclass(frozen=True, slots=True)
class Figure:
    program: Program
    facts: tuple[Fact, ...] = ()
    notes: tuple[Note, ...] = ()
    measure: Measure | None = None
    """What was in fact found, which may be a stand-in for what was asked."""


def combine(op: str, *figures: Figure) -> Figure:
    return Figure(
        programs.call(op, *(figure.program for figure in figures)),
        tuple(dict.fromkeys(fact for figure in figures for fact in figure.facts)),
        tuple(dict.fromkeys(note for figure in figures for note in figure.notes)),
    )


def series(
    library: Library, measure: Measure, periods: Sequence[Period | None], last: tuple[Figure, ...] = ()
) -> list[Figure]:
    """The measure in each period, all found the same way, and in one report if one prints them all."""
    reports = [report.id for report in library.reports(periods[-1])[:_REPORTS_TRIED]]
    scopes: list[str | None] = [*reports, None] if len(reports) > 1 else [None]
    for way in Finder(library).ways(measure):
        for derives in (False, True):
            for scope in scopes:
                finder = Finder(library, scope, derives, last)
                figures = []
                for period in periods:
                    if (figure := finder.by_way(measure, way, period)) is None:
                        break
                    figures.append(figure)
                else:
                    return figures
    return []


@dataclass(frozen=True)
class Finder:
    library: Library
    scope: str | None = None
    derives: bool = False
    """Whether a period may be worked out from others."""
    last: tuple[Figure, ...] = ()
    within: frozenset[str] = frozenset()
    """The formulas being expanded, which may not be used again inside themselves."""

    def find(self, measure: Measure, period: Period | None) -> Figure | None:
        found = (self.by_way(measure, way, period) for way in self.ways(measure))
        return next(filter(None, found), None)

    def ways(self, measure: Measure) -> Iterator[Measure | None]:
        """None stands for the figure as printed."""
        key = measure.metric or measure.text
        spelled = [each for each in self.library.query.definitions if (each.metric or each.text) in (key, measure.text)]
        if spelled and key not in self.within:
            yield _qualified(spelled[-1].args[0], measure) if spelled[-1].metric else spelled[-1].args[0]
        elif measure.op == "either":
            yield from measure.args
        elif measure.op:
            yield from (
                (None, measure)
                if measure.op == "percent" and any(leaf.qualifiers for leaf in measure.leaves)
                else (measure,)
            )
        elif (formula := FORMULAS.get(key)) and key not in self.within:
            ruled_out = formula.unless and self.library.prints(formula.unless)
            worked = [_qualified(way, measure) for way in formula.ways if not ruled_out]
            computed_first = (formula.computed or key not in METRICS) and not measure.qualifiers
            yield from (*worked, None) if computed_first else (None, *worked)
        else:
            yield None

    def by_way(self, measure: Measure, way: Measure | None, period: Period | None) -> Figure | None:
        if way is None:
            return self._printed(measure, period) or self._derived(measure, period)
        if way is measure:
            return self._operate(measure, period)
        figure = (
            replace(self, within=self.within | {measure.metric or measure.text}).find(way, period)
            if measure.op != "either"
            else self.find(way, period)
        )
        if figure is None or measure.op == "either" or not way.op:
            return figure
        return replace(figure, program=self._named(measure, way, figure.program), measure=measure)

    def _named(self, measure: Measure, way: Measure, program: Program) -> Program:
        key, wanted = measure.metric or "", self.library.query.unit
        unit = FORMULAS[key].unit if key in FORMULAS else None
        is_asked = not self.within
        if way.op == "percent" or unit == "days":
            program = programs.in_unit(unit, program) if unit == "days" else program
        elif (unit == PERCENT and not (is_asked and wanted == "ratio")) or (
            is_asked
            and wanted == "percent"
            and way.op == "divide"
            and self.library.query.operation in ("value", "average", "trend")
        ):
            program = programs.call("as_percent", program)
        return programs.formula(key, program) if key else program

    def _printed(self, measure: Measure, period: Period | None) -> Figure | None:
        found: Found | None
        if measure.op:
            words = tuple(word for leaf in measure.args[0].leaves for word in leaf.qualifiers)
            found = self.library.phrase(
                Measure(measure.text, measure.args[0].metric, words), period, self.scope, aspect=Aspect.SHARE
            )
        elif measure.metric in METRICS and not measure.qualifiers:
            found = self.library.metric(measure, period, self.scope)
        elif measure.metric or measure.qualifiers:
            found = self.library.phrase(measure, period, self.scope)
        else:
            return None
        return found and Figure(self._signed(found.fact, measure, period), (found.fact,), found.notes, measure)

    def _signed(self, fact: Fact, measure: Measure, period: Period | None) -> Program:
        """Costs are positive, however a report prints them."""
        program, metric = programs.fact(fact), METRICS.get(measure.metric or "")
        if metric and metric.cost and fact.quantity.amount < 0:
            return programs.call("abs", program)
        if measure.metric == "income_tax" and not measure.qualifiers:
            around = [self.library.metric(Measure(metric=key), period, fact.source.document_id) for key in AROUND_TAX]
            before, after = around[0], around[1] or around[2]
            if (
                before
                and after
                and (after.fact.quantity.amount - before.fact.quantity.amount) * fact.quantity.amount > 0
            ):
                return programs.call("negate", program)
        return program

    def _derived(self, measure: Measure, period: Period | None) -> Figure | None:
        """A quarter, a half or twelve months from other periods. Only flows of money add up over time."""
        metric = METRICS.get(measure.metric or "")
        if (
            not self.derives
            or not period
            or not metric
            or metric.instant
            or metric.unit != "money"
            or metric.id.endswith("ing_cash")
        ):
            return None
        for added, taken in _compositions(Period(period.year, period.month, period.months or period.month)):
            parts = [self._printed(measure, each) for each in (*added, *taken)]
            if found := [part for part in parts if part and all(parts) and not part.facts[0].period.is_instant]:  # type: ignore[union-attr]
                if len(found) < len(parts):
                    continue
                figure = combine("add", *found[: len(added)]) if len(added) > 1 else found[0]
                figure = combine("subtract", figure, found[-1]) if taken else figure
                return replace(figure, notes=(*figure.notes, Note(NoteKind.DERIVED)), measure=measure)
        return None

    def _operate(self, measure: Measure, period: Period | None) -> Figure | None:
        span = period and Period(period.year, period.month, period.months or period.month)
        match measure.op:
            case "constant":
                return Figure(programs.constant(measure.value or 0))
            case "days":
                return span and Figure(programs.constant(_DAYS_IN_YEAR * span.months / 12))
            case "last":
                return next(iter(self.last[int(measure.value or 0) :]), None)
            case "prior":
                return period and self.find(measure.args[0], period.shifted(-12))
            case "optional":
                return self.find(measure.args[0], period)
            case "average" | "change":
                if span is None:
                    return None
                earlier = span.at_start() if _is_balance(measure.args[0]) else span.shifted(-12)
                ends = self._all([(measure.args[0], period), (measure.args[0], earlier)])
                figure = combine("average" if measure.op == "average" else "subtract", *ends) if ends else None
            case _:
                present = [arg for arg in measure.args if arg.op != "optional" or self.find(arg, period)]
                operands = self._all([(arg, period) for arg in present])
                op = (
                    "percent"
                    if measure.op == "divide" and not self.within and self.library.query.unit == "percent"
                    else measure.op
                )
                figure = combine(op or "", *operands) if len(operands) > 1 else next(iter(operands), None)
        return figure and replace(figure, measure=measure)

    def _all(self, wanted: Sequence[tuple[Measure, Period | None]]) -> list[Figure]:
        figures = []
        for measure, period in wanted:
            if (figure := self.find(measure, period)) is None:
                return []
            figures.append(figure)
        return figures


def _compositions(period: Period) -> Iterator[tuple[list[Period], list[Period]]]:
    """Periods to add, and one to take away, that come to this one."""
    year, month, months = period.year, period.month, period.months
    if months < month:
        yield [Period(year, month, month)], [Period(year, month - months, month - months)]
    if months == 12 and month < 12:
        yield [Period(year - 1), Period(year, month, month)], [Period(year - 1, month, month)]
    if months > 3 and months % 3 == 0:
        yield [Period.closing(closes, 3) for closes in range(period.opens + 3, period.closes + 1, 3)], []
        yield [Period.closing(period.closes - 3, months - 3), Period(year, month, 3)], []
    if months == month <= 9:
        yield [Period(year, month + 3, month + 3)], [Period(year, month + 3, 3)]


def _is_balance(measure: Measure) -> bool:
    key = measure.leaves[0].metric or ""
    if key in METRICS:
        return METRICS[key].instant
    return key not in FORMULAS or _is_balance(FORMULAS[key].ways[0])


def _qualified(way: Measure, asked: Measure) -> Measure:
    """A segment's margin is worked out from that segment's figures."""
    if not asked.qualifiers:
        return way
    if way.op:
        return replace(way, args=tuple(_qualified(arg, asked) for arg in way.args))
    return Measure(" ".join(asked.qualifiers), way.metric, asked.qualifiers)
