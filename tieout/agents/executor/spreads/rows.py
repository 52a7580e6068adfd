"""A report's tables as rows, each with its figures by period."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import groupby

from tieout.agents.binder.authority import same_size
from tieout.agents.binder.labels import is_total, telling
from tieout.domain.document import Document
from tieout.domain.fact import Fact
from tieout.domain.period import Period
from tieout.finance import periods
from tieout.finance.metrics import METRICS, Words, label_words
from tieout.finance.spelling import any_of
from tieout.finance.vocabulary import load
from tieout.finance.words import fold

_MOST_PARTS = 40
_AMOUNT = re.compile(r"\d[\d,]*\.\d+|\d+(?:,\d{3})+")
_DATE = re.compile(r"[\d〇零]")
_NO_NAME = re.compile(any_of(load("spreads")["column_fillers"]))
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
        """A balance's label is without its date, so that it holds for every period."""
        label = self.first.label
        has_date = any(_DATE.search(label[start:end]) for start, end, _ in periods.spellings(label))
        return (undated(label) or label) if has_date and self.timing is not Timing.OVER else label

    @cached_property
    def parents(self) -> tuple[str, ...]:
        return tuple(each for each in self.first.parents if telling(each)[1] or not periods.spellings(each))

    @cached_property
    def kind(self) -> object:
        """Rows of different kinds are never one line."""
        quantity = self.first.quantity
        return self.timing, quantity.per, None if quantity.is_money else quantity.unit, words(self.column)

    @cached_property
    def is_total(self) -> bool:
        own = self.first
        is_known = own.metric in _SUMS and METRICS[own.metric or ""].statement is own.statement
        return self.is_sum or is_total(own) or self.timing is Timing.CLOSING or (is_known and not own.basis.segment)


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
    return replace(period, end=None)


@lru_cache(maxsize=20_000)
def undated(text: str) -> str:
    for start, end, _ in reversed(periods.spellings(text)):
        text = f"{text[:start]} {text[end:]}"
    return " ".join(text.split()).strip(" ,:：") if label_words(text) else ""


@lru_cache(maxsize=20_000)
def words(text: str) -> Words:
    """What stays the same in a label from one report to the next."""
    return label_words(_AMOUNT.sub(" ", undated(text) or text))


def by_table(facts: Iterable[Fact]) -> list[list[Fact]]:
    ordered = sorted(facts, key=_place)
    return [list(table) for _, table in groupby(ordered, lambda fact: fact.source.block)]


def of_statement(table: Sequence[Fact]) -> list[Row]:
    """One row for each that is printed. Of several columns for a period, it takes the total."""
    return _with_sums([of_cells(list(cells)) for _, cells in groupby(table, lambda fact: fact.source.row)])


def of_cells(cells: Sequence[Fact], label: str = "") -> Row:
    facts = {period: _one_of(alike) for period, alike in _by_period(cells).items()}
    return Row(replace(cells[0], label=label or cells[0].label), _timing(cells[0]), facts=facts)


def of_grid(table: Sequence[Fact], title: str = "") -> list[Row]:
    """A table whose columns are more than periods, column after column."""
    columns: dict[str, list[Fact]] = defaultdict(list)
    for fact in sorted(table, key=lambda fact: (fact.source.column, fact.source.row)):
        if fact.basis.restated is not False:
            columns[_column_name(fact.headers)].append(fact)
    return [
        replace(row, table=title, column=name if len(columns) > 1 else "")
        for name, column in columns.items()
        for row in _with_sums(list(_of_column(sorted(column, key=_place))))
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


def _of_column(column: Sequence[Fact]) -> Iterator[Row]:
    """In a table of movements, a balance opens the period below it and closes the one above."""
    flows = [(fact.source.row, plain(fact.period)) for fact in column if fact.period and fact.period.months]
    for number, cells in groupby(column, lambda fact: fact.source.row):
        rows: dict[Timing, Row] = {}
        for period, alike in _by_period(list(cells)).items():
            closed = {span for at, span in flows if at < number and span.closes == period.closes}
            opened = {span for at, span in flows if at > number and span.opens == period.closes}
            places = [(Timing.CLOSING, span) for span in closed] + [(Timing.OPENING, span) for span in opened]
            for timing, span in (period.is_instant and places) or [(_timing(alike[0]), period)]:
                rows.setdefault(timing, Row(alike[0], timing)).facts[span] = _one_of(alike)
        yield from rows.values()


def _with_sums(rows: list[Row]) -> list[Row]:
    for at, row in enumerate(rows):
        left = {period: fact.quantity.amount for period, fact in row.facts.items() if fact}
        parts = 0
        for above in reversed(rows[max(at - _MOST_PARTS, 0) : at] if any(left.values()) else ()):
            amounts = {period: fact.quantity.amount for period, fact in above.facts.items() if fact}
            left = {period: amount - amounts.get(period, 0) for period, amount in left.items()}
            parts += any(amounts.values())
            row.is_sum = parts > 1 and not any(left.values())
            if row.is_sum or above.is_total:
                break
    return rows


def _place(fact: Fact) -> tuple[int, int, int]:
    return fact.source.block, fact.source.row, fact.source.column or 0


def _by_period(facts: Sequence[Fact]) -> dict[Period, list[Fact]]:
    found = defaultdict(list)
    for fact in facts:
        if fact.period:
            found[plain(fact.period)].append(fact)
    return found


def _timing(fact: Fact) -> Timing:
    if fact.period and fact.period.is_instant:
        return Timing.AT
    return {"opening_cash": Timing.OPENING, "closing_cash": Timing.CLOSING}.get(fact.metric or "", Timing.OVER)


def _one_of(facts: list[Fact]) -> Fact | None:
    facts = [fact for fact in facts if fact.basis.restated is not False] or facts
    facts = [fact for fact in facts if fact.basis.restated] or facts
    facts = [fact for fact in facts if fact.headers and is_total(replace(fact, label=fact.headers[-1]))] or facts
    return facts[0] if all(same_size(fact, facts[0]) for fact in facts) else None


@lru_cache(maxsize=20_000)
def _column_name(headers: tuple[str, ...]) -> str:
    names = (undated(header) for header in headers)
    return " ".join(name for name in names if telling(_NO_NAME.sub(" ", fold(name)))[1] or _is_sum(name))


def _is_sum(name: str) -> bool:
    return any(word in fold(name) for word in load("matching")["totals"])
