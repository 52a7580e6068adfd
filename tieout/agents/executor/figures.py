"""Turns a measure into a program over facts: by look-up, by formula, or from other periods."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import product

from tieout.agents.binder import sums, verbatim
from tieout.agents.binder.authority import table_of
from tieout.agents.binder.labels import is_expense, part_name
from tieout.agents.binder.lookup import Library, to_date
from tieout.agents.binder.misfits import is_common
from tieout.domain.errors import CalculationError
from tieout.domain.fact import Aspect, Fact, Statement
from tieout.domain.period import Period
from tieout.domain.plan import Note, NoteKind, Program
from tieout.domain.quantity import PERCENT, Quantity
from tieout.domain.query import Measure
from tieout.domain.question import Operation
from tieout.finance import programs
from tieout.finance.formulas import AROUND_TAX, FORMULAS
from tieout.finance.metrics import METRICS
from tieout.finance.synonyms import widen
from tieout.finance.vocabulary import load

_DAYS_IN_YEAR = Decimal(365)
_REPORTS_TRIED = 4
_NOT_ADDITIVE = ("opening_cash", "closing_cash")


@dataclass(frozen=True, slots=True)
class Figure:
    program: Program
    facts: tuple[Fact, ...] = ()
    notes: tuple[Note, ...] = ()
    measure: Measure | None = None
    """What was in fact found, which may be a stand-in for what was asked."""

    def value(self) -> Quantity | None:
        try:
            return programs.evaluate(self.program, {fact.id: fact for fact in self.facts})
        except CalculationError:
            return None


def combine(op: str, *figures: Figure) -> Figure:
    return Figure(
        programs.call(op, *(figure.program for figure in figures)),
        tuple({fact.id: fact for figure in figures for fact in figure.facts}.values()),
        tuple(dict.fromkeys(note for figure in figures for note in figure.notes)),
    )


def alike(figures: Sequence[Figure], measure: Measure) -> list[Figure]:
    """Reports label one figure differently, and it may be held against itself all the same."""
    if combine("subtract", *figures).value() is not None:
        return list(figures)
    return [replace(each, program=programs.formula(measure.metric or measure.text, each.program)) for each in figures]


def series(
    library: Library, measure: Measure, periods: Sequence[Period | None], given: tuple[Figure, ...] = ()
) -> list[Figure]:
    """The measure in each period, all found the same way, and in one report if one prints them all."""
    reports = [report.id for report in library.reports(periods[-1])[:_REPORTS_TRIED]]
    scopes = [*reports, None] if len(reports) > 1 else [None]
    for way, derives, scope in product(Finder(library).ways(measure), (False, True), scopes):
        finder = Finder(library, scope, derives, given)
        if figures := _all(finder.by_way(measure, way, period) for period in periods):
            return figures
    return []


def is_balance(measure: Measure) -> bool:
    key = next((leaf.metric for leaf in measure.leaves if leaf.metric), "")
    if key in METRICS:
        return METRICS[key].instant
    return key in FORMULAS and is_balance(FORMULAS[key].ways[0])


@dataclass(frozen=True)
class Finder:
    library: Library
    scope: str | None = None
    derives: bool = False
    """Whether a period may be worked out from others."""
    given: tuple[Figure, ...] = ()
    within: frozenset[str] = frozenset()
    """The formulas being expanded, which may not be used again inside themselves."""

    def find(self, measure: Measure, period: Period | None) -> Figure | None:
        return next(filter(None, (self.by_way(measure, way, period) for way in self.ways(measure))), None)

    def ways(self, measure: Measure) -> Sequence[Measure | None]:
        """The best first. None stands for the figure as printed."""
        key = measure.metric or measure.text
        if key in self.within:
            return [measure if measure.op else None]
        for definition in reversed(self.library.question.definitions):
            if (definition.metric or definition.text) in (key, measure.text):
                return [_qualified(definition.args[0], measure) if definition.metric else definition.args[0]]
        if measure.op == "either":
            return measure.args
        if measure.op:
            may_be_printed = measure.op == "percent" and any(leaf.qualifiers for leaf in measure.leaves)
            may_be_printed = may_be_printed and measure.args[0].op in (None, "either")
            return [None, measure] if may_be_printed else [measure]
        if rest := _rest_of_revenue(measure):
            return [None, rest]
        formula = FORMULAS.get(measure.metric or "")
        if formula is None or any(map(self.library.prints, formula.unless)):
            return [None]
        # How a company adjusts a figure is its own affair, so an adjusted one must be printed.
        is_adjusted = measure.qualifiers and "adjusted" in (*map(str.lower, measure.qualifiers), *widen(measure.text))
        worked = [_qualified(way, measure) for way in formula.ways if not (is_adjusted and way.op)]
        is_worked_first = (formula.computed or key not in METRICS) and not measure.qualifiers
        return [*worked, None] if is_worked_first else [None, *worked]

    def by_way(self, measure: Measure, way: Measure | None, period: Period | None) -> Figure | None:
        if way is None:
            printed = self._verbatim(measure, period) or self._printed(measure, period)
            return printed or self._summed(measure, period) or self._derived(measure, period)
        if way is measure:
            figure = self._operate(measure, period)
            return figure and replace(figure, program=self._in_unit(measure, way, figure.program), measure=measure)
        if measure.op == "either":
            return self.find(way, period)
        figure = replace(self, within=self.within | {measure.metric or measure.text}).find(way, period)
        if figure is None or not way.op:
            return figure
        if measure.qualifiers and len({part_name(fact) for fact in figure.facts if fact.basis.segment}) > 1:
            return None  # The same word found two different parts of the company.
        program = self._in_unit(measure, way, figure.program)
        return replace(figure, program=programs.formula(measure.metric or measure.text, program), measure=measure)

    def _in_unit(self, measure: Measure, way: Measure, program: Program) -> Program:
        """A quotient is a percentage if its formula or the asker says so."""
        question = self.library.question
        unit = FORMULAS[measure.metric].unit if measure.metric in FORMULAS else None
        if unit not in (None, PERCENT):
            return programs.in_unit(unit or "", program)
        wanted = question.unit if measure in question.measures else None
        is_percent = wanted == "percent" and question.operation is not Operation.GROWTH
        is_percent = is_percent or (unit == PERCENT and wanted != "ratio")
        is_quotient = way.op == "divide" or (unit == PERCENT and way.op != "percent")
        return programs.call("as_percent", program) if is_percent and is_quotient else program

    def _verbatim(self, measure: Measure, period: Period | None) -> Figure | None:
        is_asked = not measure.op and measure in self.library.question.measures
        rows = verbatim.rows(measure, self.library, period, self.scope) if is_asked else []
        if len(rows) == 1:
            fact, notes = verbatim.as_corrected(rows[0], self.library)
            return Figure(self._signed(fact, measure), (fact,), notes, measure)
        parts = [Figure(programs.fact(row), (row,)) for row in rows]
        return replace(combine("add", *parts), measure=measure) if parts else None

    def _printed(self, measure: Measure, period: Period | None) -> Figure | None:
        if measure.op:
            words = tuple(dict.fromkeys(word for leaf in measure.leaves for word in leaf.qualifiers))
            share = Measure(measure.text, measure.args[0].metric, words)
            found = self.library.phrase(share, period, self.scope, Aspect.SHARE)
            if found and found.fact.aspect is not Aspect.SHARE and self._operate(measure, period):
                return None  # A percentage that does not say what it is a share of gives way to the quotient.
        elif measure.metric in METRICS and not measure.qualifiers:
            found = self.library.metric(measure, period, self.scope)
        else:
            found = self.library.phrase(measure, period, self.scope) if measure.metric or measure.qualifiers else None
        return found and Figure(self._signed(found.fact, measure), (found.fact,), found.notes, measure)

    def _summed(self, measure: Measure, period: Period | None) -> Figure | None:
        rows = [] if measure.op else sums.rows_of(measure, self.library, period, self.scope)
        parts = [Figure(programs.fact(row), (row,)) for row in rows]
        return replace(combine("add", *parts) if parts[1:] else parts[0], measure=measure) if parts else None

    def _signed(self, fact: Fact, measure: Measure) -> Program:
        """Costs are positive, however a report prints them."""
        program, amount = programs.fact(fact), fact.quantity.amount
        if amount < 0 and not fact.metric and is_expense(fact) and not self._is_credit(fact):
            return programs.call("abs", program)
        if fact.metric not in METRICS or (fact.metric != measure.metric and (measure.metric or not fact.statement)):
            return program
        if METRICS[fact.metric].cost and amount < 0 and not self._is_credit(fact):
            return programs.call("abs", program)
        if measure.metric == "income_tax" and not measure.qualifiers:
            around = (
                self.library.metric(Measure(metric=key), fact.period, fact.source.document_id) for key in AROUND_TAX
            )
            before, *afters = (found and found.fact.quantity.amount for found in around)
            after = next(filter(None, afters), None)
            if before and after and (after - before) * amount > 0:
                return programs.call("negate", program)
        return program

    def _is_credit(self, fact: Fact) -> bool:
        """A minus in a row of the income statement that is a plain cost in another year."""
        place = fact.source.document_id, fact.source.block, fact.source.row
        row = (each for each in self.library.facts if (*table_of(each), each.source.row) == place)
        is_mixed = any(each.quantity.amount > 0 and each.aspect is Aspect.LEVEL for each in row)
        return fact.statement is Statement.INCOME and is_mixed

    def _derived(self, measure: Measure, period: Period | None) -> Figure | None:
        """A quarter, a half or twelve months from other periods. Only flows of money add up over time."""
        metric = METRICS.get(measure.metric or "")
        adds_up = metric and metric.unit == "money" and not metric.instant and metric.id not in _NOT_ADDITIVE
        if not (self.derives and period and adds_up):
            return None
        for added, taken in compositions(to_date(period)):
            parts = _all(self._printed(measure, each) for each in (*added, *taken))
            if parts and all(fact.period and fact.period.months for part in parts for fact in part.facts):
                figure = combine("add", *parts[: len(added)]) if len(added) > 1 else parts[0]
                figure = combine("subtract", figure, parts[-1]) if taken else figure
                return replace(figure, notes=(*figure.notes, Note(NoteKind.DERIVED)), measure=measure)
        return None

    def _operate(self, measure: Measure, period: Period | None) -> Figure | None:
        match measure.op:
            case "constant":
                return Figure(programs.constant(measure.value or 0))
            case "days":
                return Figure(programs.constant(_DAYS_IN_YEAR * to_date(period).months / 12)) if period else None
            case "last":
                return next(iter(self.given[int(measure.value or 0) :]), None)
            case "prior":
                return self.find(measure.args[0], period.shifted(-12)) if period else None
            case "optional":  # A figure in the notes may be part of a line that is already counted.
                figure = self.find(measure.args[0], period)
                return figure if figure and all(fact.statement for fact in figure.facts) else None
            case "average" | "change":
                return self._over_period(measure, period) if period else None
        present = [arg for arg in measure.args if arg.op != "optional" or self.find(arg, period)]
        operands = _all(self.find(arg, period) for arg in present)
        if len({operand.program for operand in operands}) < len(present):  # Two loose names found the same cell.
            return None
        if measure.op == "percent" and operands and sums.is_band_of(*present):
            total = sums.total_of(operands[0].facts, self.library)
            operands = [operands[0], Figure(programs.fact(total), (total,))] if total else operands
        if measure.op == "percent" and operands and _is_whole_over_part(present[0], present[1], operands[1]):
            part = replace(present[1], metric=present[0].metric, text=f"{present[0].text} {present[1].text}")
            within = self.find(part, period)
            operands = [within, operands[1]] if within else []
        if (
            measure.op == "percent"
            and operands
            and present[0].op == "either"
            and operands[0].value() == operands[1].value()
        ):
            return None  # A loose name found another print of the whole.
        if measure.op == "add" and (_are_of_several_tables(present, operands) or _are_unlike(operands)):
            return None
        operands = _in_points(operands) if measure.op in ("add", "subtract") else operands
        return combine(measure.op or "", *operands) if len(operands) > 1 else next(iter(operands), None)

    def _over_period(self, measure: Measure, period: Period) -> Figure | None:
        (inner,) = measure.args
        earlier = to_date(period).at_start() if is_balance(inner) else period.shifted(-12)
        ends = _all(self.find(inner, each) for each in (period, earlier))
        return combine("average" if measure.op == "average" else "subtract", *ends) if ends else None


def _all(figures: Iterator[Figure | None]) -> list[Figure]:
    """All of them or none, stopping at the first that is missing."""
    found = []
    for figure in figures:
        if figure is None:
            return []
        found.append(figure)
    return found


def _are_of_several_tables(parts: Sequence[Measure], found: Sequence[Figure]) -> bool:
    """Parts of one line that come from different tables may overlap."""
    are_parts = all(part.metric and part.qualifiers and part.metric == parts[0].metric for part in parts)
    return are_parts and len({table_of(fact) for figure in found for fact in figure.facts}) > 1


def _is_whole_over_part(share: Measure, of: Measure, found: Figure) -> bool:
    """The share of a segment's revenue that was interest is that segment's interest, and not the company's."""
    names_part = of.metric == "revenue" and not all(map(is_common, of.qualifiers))
    is_part = names_part or any(fact.basis.segment for fact in found.facts)
    return bool(share.metric and not share.qualifiers and of.qualifiers and is_part)


def _are_unlike(found: Sequence[Figure]) -> bool:
    """Loose names that found a balance and a flow have not both found what was meant."""
    facts = [fact for figure in found for fact in figure.facts if not fact.metric and fact.quantity.is_money]
    return len({fact.period.is_instant for fact in facts if fact.period}) > 1


def _in_points(terms: list[Figure]) -> list[Figure]:
    """A quotient that is added to a percentage is one too: growth of 0.115 plus a margin of 42% is 53.5%."""
    units = [value and value.unit for value in (term.value() for term in terms if term.facts)]
    if PERCENT not in units or None not in units:
        return terms
    return [combine("as_percent", term) if _is_fraction(term) else term for term in terms]


def _is_fraction(term: Figure) -> bool:
    value = term.value() if len(term.facts) > 1 else None
    return value is not None and value.unit is None


def compositions(period: Period) -> Iterator[tuple[list[Period], list[Period]]]:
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


def _rest_of_revenue(measure: Measure) -> Measure | None:
    """Revenue outside a country is the whole less that country's."""
    place = tuple(word for word in measure.qualifiers if word.lower() not in load("matching")["complements"])
    if measure.metric != "revenue" or len(place) != 1 or place == measure.qualifiers:
        return None
    return Measure(measure.text, op="subtract", args=(Measure(metric="revenue"), Measure(*place, "revenue", place)))


def _qualified(way: Measure, asked: Measure) -> Measure:
    """A segment's margin is worked out from that segment's figures."""
    if not asked.qualifiers:
        return way
    if way.op:
        return replace(way, args=tuple(_qualified(arg, asked) for arg in way.args))
    return Measure(
        "".join(asked.qualifiers) if not asked.text.isascii() else " ".join(asked.qualifiers),
        way.metric,
        asked.qualifiers,
    )
