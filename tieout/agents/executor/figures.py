"""Turns a measure into a program over facts: by look-up, by formula, or from other periods."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from itertools import product

from tieout.agents.binder import bands, profits, sums, verbatim
from tieout.agents.binder.authority import Unsettled, table_of
from tieout.agents.binder.labels import part_name
from tieout.agents.binder.lookup import Found, Library, to_date
from tieout.agents.binder.misfits import is_common
from tieout.agents.executor.composites import LEEWAY, Composite, with_origin
from tieout.agents.executor.figure import Figure, combine
from tieout.agents.executor.namesakes import is_misdated, is_namesake
from tieout.agents.executor.quarters import derived
from tieout.domain.errors import Declined
from tieout.domain.fact import Aspect, Fact
from tieout.domain.period import Period
from tieout.domain.plan import Note, NoteKind, Program
from tieout.domain.quantity import PERCENT
from tieout.domain.query import Measure
from tieout.domain.question import Operation
from tieout.finance import programs
from tieout.finance.formulas import FORMULAS
from tieout.finance.metrics import METRICS
from tieout.finance.plausibility import flaw_in
from tieout.finance.reasons import declined
from tieout.finance.sums import SUMS
from tieout.finance.synonyms import widen
from tieout.finance.vocabulary import load

__all__ = ["Figure", "Finder", "alike", "combine", "is_balance", "series"]

_DAYS_IN_YEAR = Decimal(365)
_REPORTS_TRIED = 4


def alike(figures: Sequence[Figure], measure: Measure) -> list[Figure]:
    """Reports label one figure differently, and it may be held against itself all the same."""
    if combine("subtract", *figures).value() is not None:
        return list(figures)
    return [replace(each, program=programs.formula(measure.metric or measure.text, each.program)) for each in figures]


def series(
    library: Library, measure: Measure, periods: Sequence[Period | None], given: tuple[Figure, ...] = ()
) -> list[Figure]:
    """The measure in each period, all found the same way, and in one report if one prints them all.

    Raises `Declined` if the only figures to be had might be wrong.
    """
    reports = [report.id for report in library.reports(periods[-1])[:_REPORTS_TRIED]]
    scopes = [*reports, None] if len(reports) > 1 else [None]
    reasons = []
    for way, derives, scope in product(Finder(library).ways(measure), (False, True), scopes):
        finder = Finder(library, scope, derives, given)
        try:
            if figures := _all(finder.by_way(measure, way, period) for period in periods):
                return [with_origin(_plausible(figure, library), measure) for figure in figures]
        except Declined as reason:
            reasons.append(reason)
    if reasons:
        raise reasons[0]
    return []


def _plausible(figure: Figure, library: Library) -> Figure:
    if flaw := flaw_in(figure.program, {fact.id: fact for fact in figure.facts}):
        raise declined(flaw.reason, library.question.language, flaw.key)
    return figure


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
        is_sum = key in SUMS and key in METRICS and not measure.qualifiers
        if formula is None or is_sum or any(map(self.library.prints, formula.unless)):
            return [None]
        if formula.differs and not (measure.text or self.within):  # A column has one name for all its figures.
            return [None]
        # How a company adjusts a figure is its own affair, so an adjusted one must be printed.
        is_adjusted = measure.qualifiers and "adjusted" in (*map(str.lower, measure.qualifiers), *widen(measure.text))
        worked = [_qualified(way, measure) for way in formula.ways if not (is_adjusted and way.op)]
        is_worked_first = (formula.computed or key not in METRICS) and not measure.qualifiers
        return [*worked, None] if is_worked_first else [None, *worked]

    def by_way(self, measure: Measure, way: Measure | None, period: Period | None) -> Figure | None:
        if way is None:
            if (printed := self._from_rows(measure, period)) or not (self.derives and period):
                return printed
            return derived(measure, period, self.library, partial(self._from_rows, measure))
        if way is measure:
            figure = self._operate(measure, period)
            return figure and replace(figure, program=self._in_unit(measure, way, figure.program), measure=measure)
        if measure.op == "either":
            return self.find(way, period)
        formula = FORMULAS.get(measure.metric or "")
        if formula and formula.yearly and way in formula.ways and period and to_date(period).months < 12:
            raise declined("yearly", self.library.question.language, formula.id)
        figure = replace(self, within=self.within | {measure.metric or measure.text}).find(way, period)
        if figure is None:
            return None
        if not way.op:
            return self._as_stand_in(figure, measure) if formula and way in formula.ways else figure
        if measure.qualifiers and len({part_name(fact) for fact in figure.facts if fact.basis.segment}) > 1:
            return None  # The same word found two different parts of the company.
        program = self._in_unit(measure, way, figure.program)
        return replace(figure, program=programs.formula(measure.metric or measure.text, program), measure=measure)

    def _as_stand_in(self, figure: Figure, asked: Measure) -> Figure:
        """An answer in words goes by the name of what was found. A column, or a formula's result, does not."""
        is_named = asked.text and not self.within
        found = figure.facts[0].metric or "" if figure.facts else ""
        if is_named or not found.endswith("_parent"):  # Only these leave something out: the minorities' share.
            return figure
        return replace(figure, notes=(*figure.notes, Note(NoteKind.STAND_IN, (figure.facts[0].id,))))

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

    def _from_rows(self, measure: Measure, period: Period | None) -> Figure | None:
        if measure.op:
            return self._printed(measure, period)
        composite = Composite(measure, period, self.library, self.scope)
        if not self.within and (both := sums.halves(measure, self.library, period, self.scope)):
            return composite.added(both)
        is_sum = measure.metric in SUMS and not measure.qualifiers
        try:
            printed = self._verbatim(composite) or self._printed(measure, period)
        except Unsettled as conflict:
            if len(set(map(table_of, conflict.facts))) > 1:
                raise
            if self.within and (current := sums.current_of(conflict.facts)):
                return composite.added([current])
            if is_sum and (figure := composite.of_section()):
                return figure
            raise
        if printed and measure.metric == "payables" and self.within and not self.library.question.definitions:
            return composite.owed_to_suppliers(printed)
        if is_sum:
            return composite.printed_or_added(printed, self.within)
        return printed or composite.added(bands.rows_of(measure, self.library, period, self.scope))

    def _verbatim(self, composite: Composite) -> Figure | None:
        is_asked = composite.measure in self.library.question.measures
        rows = verbatim.rows(composite.measure, self.library, composite.period, self.scope) if is_asked else []
        if len(rows) == 1:
            return composite.of(Found(*verbatim.as_corrected(rows[0], self.library)))
        return composite.added(rows)

    def _printed(self, measure: Measure, period: Period | None) -> Figure | None:
        if measure.op:
            words = tuple(dict.fromkeys(word for leaf in measure.leaves for word in leaf.qualifiers))
            share = Measure(measure.text, measure.args[0].metric, words)
            found = self.library.phrase(share, period, self.scope, Aspect.SHARE)
            if found and found.fact.aspect is not Aspect.SHARE and self._operate(measure, period):
                return None  # A percentage that does not say what it is a share of gives way to the quotient.
        elif measure.metric in METRICS and not measure.qualifiers:
            found = self.library.metric(measure, period, self.scope)
            if not found and period and measure.metric == "closing_cash":  # It is that of the year to date.
                found = self.library.metric(measure, replace(period, months=period.month), self.scope)
            found = found or profits.under_plain_name(measure.metric, self.library, period, self.scope)
            if found and (is_namesake(found.fact, self.library) or self._belies_statements(found.fact, period)):
                return None
        else:
            found = self.library.phrase(measure, period, self.scope) if measure.metric or measure.qualifiers else None
            if found and is_misdated(found.fact, self.library):
                return None
        return found and Composite(measure, period, self.library, self.scope).of(found)

    def _belies_statements(self, fact: Fact, period: Period | None) -> bool:
        """A note's "Total liabilities" may be anyone's. The company's own follow from its balance sheet."""
        key = fact.metric or ""
        if self.library.authority.is_formal(fact) or key not in load("matching")["always_stated"]:
            return False
        inside = replace(self, within=self.within | {key})
        for way in (way for way in FORMULAS[key].ways if way.op and key not in self.within):
            figure = inside.find(way, period)
            if figure and all(each.statement for each in figure.facts) and (value := figure.value()):
                return abs(value.amount - abs(fact.quantity.amount)) > abs(value.amount) * LEEWAY
        return False

    def _operate(self, measure: Measure, period: Period | None) -> Figure | None:
        match measure.op:
            case "constant":
                return Figure(programs.constant(measure.value or 0, measure.unit))
            case "days":
                return Figure(programs.constant(_DAYS_IN_YEAR * to_date(period).months / 12)) if period else None
            case "last":
                return next(iter(self.given[int(measure.value or 0) :]), None)
            case "prior":
                return self.find(measure.args[0], period.shifted(-12)) if period else None
            case "optional":
                return self._optional(measure.args[0], period)
            case "average" | "change":
                return self._over_period(measure, period) if period else None
        present = [arg for arg in measure.args if arg not in measure.optional_terms or self.find(arg, period)]
        operands = _all(self.find(arg, period) for arg in present)
        names = present if any(arg.text for arg in present) else set(present)
        if len({operand.program for operand in operands}) < len(names):  # Two loose names found the same cell.
            return None
        if measure.op == "percent" and operands and bands.is_band_of(*present):
            total = bands.total_of(operands[0].facts, self.library)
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

    def _optional(self, measure: Measure, period: Period | None) -> Figure | None:
        """None only if the statement has no such row. A figure in the notes may be part of a row already counted."""
        figure = self.find(measure, period)
        if figure and all(fact.statement for fact in figure.facts):
            return figure
        if measure.metric in SUMS:
            return Composite(measure, period, self.library, self.scope).of_section()
        if measure.metric in METRICS:
            sums.check_absent(measure.metric, self.library, period, self.scope)
        return None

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
