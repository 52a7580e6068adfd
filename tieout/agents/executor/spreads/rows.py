"""A report's tables as rows, each with its figures by period."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import Enum, auto
from functools import cached_property
from itertools import groupby

from tieout.agents.binder.authority import same_size
from tieout.agents.executor.spreads import labels
from tieout.agents.executor.spreads.labels import words
from tieout.domain.document import Document
from tieout.domain.fact import Fact, Statement
from tieout.domain.period import Period
from tieout.domain.quantity import PERCENT
from tieout.finance.metrics import METRICS
from tieout.finance.numbers import parse_number
from tieout.finance.vocabulary import load

_MOST_PARTS = 40
# Figures with fewer digits than this between them may add up by chance.
_UNLIKELY_DIGITS = 4
_RESULTS = load("signs")["metrics"]["profit"]
_SUMS = {*load("spreads")["sums"], *(metric for listed in load("tables")["sums"].values() for metric in listed)}


class Timing(Enum):
    """When in a period a row's figure stands."""

    OVER = auto()
    AT = auto()
    """A balance under its own date."""
    OPENING = auto()
    CLOSING = auto()
    """Balances among the movements of a period, such as cash at its start and end."""


@dataclass(eq=False)
class Row:
    first: Fact
    timing: Timing
    table: str = ""
    column: str = ""
    """What tells it from the others, where there are several tables, or several columns for one period."""
    facts: dict[Period, Fact | None] = field(default_factory=dict)
    """None where it prints rival figures for the period."""
    is_sum: bool = False
    """Whether it adds up the rows above it, whatever its label says."""

    @cached_property
    def label(self) -> str:
        """Empty for a row with none of its own, and for a balance that is known by its date."""
        label = self.first.label
        if self.timing in (Timing.OPENING, Timing.CLOSING) and labels.has_date(label):
            return "" if labels.is_period(label) else labels.undated(label)
        return "" if self.is_sum and words(label) and label.rstrip(":：") in self.first.caption else label

    @cached_property
    def parents(self) -> tuple[str, ...]:
        return tuple(each for each in self.first.parents if not labels.is_period(each))

    @cached_property
    def kind(self) -> object:
        """Rows of different kinds are never one line."""
        quantity = self.first.quantity
        return self.timing, quantity.per, None if quantity.is_money else quantity.unit, words(self.column)

    @property
    def is_total(self) -> bool:
        return self.is_sum or self._is_named_total

    @cached_property
    def _is_named_total(self) -> bool:
        own = self.first
        is_known = own.metric in _SUMS and METRICS[own.metric or ""].statement is own.statement
        return labels.says_total(own.label) or self.timing is Timing.CLOSING or (is_known and not own.basis.segment)


@dataclass(eq=False)
class Printing:
    """The statement or note as one report prints it."""

    document: Document
    rows: list[Row]

    @cached_property
    def periods(self) -> frozenset[Period]:
        return frozenset(period for row in self.rows for period in row.facts)


def plain(period: Period) -> Period:
    """Without its day, which reports of one period need not all give."""
    return Period(period.year, period.month, period.months)


def digits(fact: Fact) -> int:
    return len(f"{abs(fact.quantity.printed):f}".replace(".", "").strip("0"))


def is_turned(fact: Fact) -> bool:
    """A loss that is printed without its minus is not turned back: it may share its line with a profit."""
    shown = parse_number(fact.source.quote.rpartition(" | ")[2])
    if shown is None or shown.amount * fact.quantity.amount >= 0:
        return False
    return shown.amount < 0 or (fact.statement is Statement.INCOME and fact.metric not in _RESULTS)


def as_printed(fact: Fact) -> Decimal:
    return -fact.quantity.amount if is_turned(fact) else fact.quantity.amount


def by_table(facts: Iterable[Fact]) -> list[list[Fact]]:
    return [list(table) for _, table in groupby(sorted(facts, key=_place), lambda fact: fact.source.block)]


def of_statement(table: Sequence[Fact]) -> list[Row]:
    """One row for each that is printed. Of several columns for a period, it takes the total."""
    spans = {_place(fact)[::2]: fact.period for fact in reversed(table) if fact.period and fact.period.months}
    rows: list[Row] = []
    for _, group in groupby(table, lambda fact: (fact.source.block, fact.source.row)):
        cells = list(group)
        if timing := _as_cash_balance(cells[0], rows):
            rows.append(Row(cells[0], timing, facts=_by_period(cells, [spans.get(_place(f)[::2]) for f in cells])))
        else:
            rows.append(of_cells(cells))
    return _with_sums(rows)


def of_cells(cells: Sequence[Fact], label: str = "") -> Row:
    first = next((fact for fact in cells if fact.quantity.unit != PERCENT), cells[0])
    alike = [fact for fact in cells if (fact.quantity.unit == PERCENT) == (first.quantity.unit == PERCENT)]
    timing = Timing.AT if first.period and first.period.is_instant else Timing.OVER
    return Row(replace(first, label=label or first.label), timing, facts=_by_period(alike, [f.period for f in alike]))


def of_grid(table: Sequence[Fact], title: str = "") -> list[Row]:
    """A table whose columns are more than periods, column after column."""
    columns: dict[tuple[str, ...], list[Fact]] = defaultdict(list)
    for fact in sorted(table, key=lambda fact: (fact.source.column, fact.source.row)):
        if fact.basis.restated is not False:
            columns[labels.column_names(fact.headers)].append(fact)
    lasts = Counter(names[-1:] for names in columns)
    flows = {(fact.source.row, plain(fact.period)) for fact in table if fact.period and fact.period.months}
    return [
        replace(row, table=title, column=" ".join(names if lasts[names[-1:]] > 1 else names[-1:]) * (len(columns) > 1))
        for names, column in columns.items()
        for row in _with_sums(list(_of_column(sorted(column, key=_place), flows)))
    ]


def stacked(rows: Iterable[Row]) -> list[Row]:
    """Where a table is printed once for each period, its like rows are one."""
    kept: list[Row] = []
    known: dict[object, list[Row]] = defaultdict(list)
    before = None
    for row in rows:
        alike = known[row.kind, words(row.table), words(row.label), tuple(map(words, row.parents))]
        if same := next((each for each in alike if each.facts.keys().isdisjoint(row.facts)), None):
            same.facts |= row.facts
        else:
            follows = before and (before.table, before.column) == (row.table, row.column) and before is not kept[-1]
            kept.insert(kept.index(before) + 1 if before and follows else len(kept), row)
            alike.append(row)
        before = same or row
    return kept


def _as_cash_balance(fact: Fact, above: Sequence[Row]) -> Timing | None:
    if fact.statement is not Statement.CASH_FLOW:
        return None
    is_at_foot = any(row.first.metric in ("financing_cash_flow", "net_change_in_cash") for row in above)
    for timing, name in ((Timing.OPENING, "opening"), (Timing.CLOSING, "closing")):
        if fact.metric == f"{name}_cash" or (is_at_foot and not fact.metric and labels.says(fact.label, name)):
            return timing
    return None


def _of_column(column: Sequence[Fact], flows: set[tuple[int, Period]]) -> Iterator[Row]:
    """In a table of movements, a balance opens the period below it and closes the one above."""
    for number, group in groupby(column, lambda fact: fact.source.row):
        cells = list(group)
        rows: dict[Timing, Row] = {}
        for period, fact in _by_period(cells, [each.period for each in cells]).items():
            places = [(Timing.CLOSING, span) for at, span in flows if at < number and span.closes == period.closes]
            places += [(Timing.OPENING, span) for at, span in flows if at > number and span.opens == period.closes]
            is_among_flows = period.is_instant and places and all(at != number for at, _ in flows)
            for timing, span in places if is_among_flows else [(Timing.OVER if period.months else Timing.AT, period)]:
                rows.setdefault(timing, Row(fact or cells[0], timing)).facts[span] = fact
        yield from rows.values()


def _with_sums(rows: list[Row]) -> list[Row]:
    for at, row in enumerate(rows):
        own = {period: fact for period, fact in row.facts.items() if fact and fact.quantity.unit != PERCENT}
        left, parts = {period: as_printed(fact) for period, fact in own.items()}, 0
        is_telling = sum(map(digits, own.values())) >= _UNLIKELY_DIGITS
        for above in reversed(rows[max(at - _MOST_PARTS, 0) : at] if is_telling else ()):
            amounts = {period: as_printed(fact) for period, fact in above.facts.items() if fact}
            left = {period: amount - amounts.get(period, 0) for period, amount in left.items()}
            parts += any(amounts.values())
            row.is_sum = parts > 1 and not any(left.values())
            if row.is_sum or above.is_total:
                break
    return rows


def _place(fact: Fact) -> tuple[int, int, int]:
    return fact.source.block, fact.source.row, fact.source.column or 0


def _by_period(facts: Sequence[Fact], periods: Sequence[Period | None]) -> dict[Period, Fact | None]:
    found = defaultdict(list)
    for fact, period in zip(facts, periods, strict=True):
        if period:
            found[plain(period)].append(fact)
    return {period: _one_of(alike) for period, alike in found.items()}


def _one_of(facts: list[Fact]) -> Fact | None:
    if len(facts) > 1:
        facts = [fact for fact in facts if fact.basis.restated is not False] or facts
        facts = [fact for fact in facts if fact.basis.restated] or facts
        facts = [fact for fact in facts if any(map(labels.says_total, fact.headers))] or facts
    return facts[0] if all(same_size(fact, facts[0]) for fact in facts) else None
