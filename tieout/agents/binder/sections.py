"""A statement's sections, each with all of its rows. A section is known to be whole because it adds up."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, groupby, takewhile

from tieout.agents.binder.authority import table_of
from tieout.agents.binder.labels import is_cell, is_total
from tieout.domain.fact import Aspect, Fact, Statement
from tieout.finance.sums import Section, plain, row_pattern

_ASSETS = ("current_assets", "noncurrent_assets", "total_assets")
_LIABILITIES = ("current_liabilities", "noncurrent_liabilities", "total_liabilities")
_EQUITY = ("equity_parent", "total_equity")
_CAPITAL = ("share_capital", "preferred_stock", "capital_reserve", "retained_earnings", *_EQUITY)
_FLOWS = ("operating_cash_flow", "investing_cash_flow", "financing_cash_flow")
TOTALS = frozenset((*_ASSETS, *_LIABILITIES, *_EQUITY, *_FLOWS, "liabilities_and_equity"))


@dataclass(frozen=True, slots=True)
class Row:
    fact: Fact
    parts: tuple["Row", ...] = ()
    """The rows that it is the total of."""

    def walk(self) -> Iterator["Row"]:
        yield self
        for part in self.parts:
            yield from part.walk()


def column_of(cell: Fact, facts: Iterable[Fact]) -> list[Fact]:
    """Its column from top to bottom, with that of a table before or after where the statement runs over a page."""
    alike = sorted(
        (fact for fact in facts if _is_alike(fact, cell)),
        key=lambda fact: (fact.source.block, fact.source.row, fact.source.column != cell.source.column),
    )
    once = [next(row) for _, row in groupby(alike, lambda fact: (fact.source.block, fact.source.row))]
    tables = [list(table) for _, table in groupby(once, table_of)]
    at = next((at for at, table in enumerate(tables) if table_of(table[0]) == table_of(cell)), None)
    if at is None:
        return []
    column = tables[at]
    for table in reversed(tables[:at] if cell.statement else []):
        column = table + column if _runs_on(table, column) else column
    for table in tables[at + 1 :] if cell.statement else []:
        column = column + table if _runs_on(column, table) else column
    return column


def _is_alike(fact: Fact, cell: Fact) -> bool:
    return (
        fact.source.document_id == cell.source.document_id
        and fact.statement is cell.statement
        and bool(fact.period and cell.period and fact.period.same_as(cell.period))
        and (fact.basis.consolidation, fact.basis.restated) == (cell.basis.consolidation, cell.basis.restated)
        and (fact.quantity.unit, fact.quantity.per) == (cell.quantity.unit, None)
        and fact.aspect is Aspect.LEVEL
        and is_cell(fact)
    )


def _runs_on(first: Sequence[Fact], second: Sequence[Fact]) -> bool:
    repeated = TOTALS.difference(_EQUITY) & {fact.metric for fact in first} & {fact.metric for fact in second}
    return not repeated and (second[0].source.page or 0) - (first[-1].source.page or 0) <= 1


def rows_of(section: Section, column: Sequence[Fact]) -> list[Row] | None:
    """None if some of its rows may be missing."""
    column = [fact for fact in column if not row_pattern("of_which").search(fact.label.strip().lower())]
    if section is Section.INCOME:
        return _nested(list(takewhile(lambda fact: fact.metric not in section.totals, column)))
    if section.statement is Statement.CASH_FLOW:
        return _flows(section, column)
    without = [fact for fact in column if not row_pattern("often_of_which").search(plain(fact.label))]
    find = _liabilities if section is Section.LIABILITIES else _current_assets
    return find(without) or find(column)


def _current_assets(column: Sequence[Fact]) -> list[Row] | None:
    total = _total("current_assets", _nested(column))
    return [total] if total else None


def _liabilities(column: Sequence[Fact]) -> list[Row] | None:
    rows = _nested(column)
    current, noncurrent, whole = (_total(key, rows) for key in _LIABILITIES)
    if found := [whole] if whole else [current, noncurrent] if current and noncurrent else _all_but_equity(column):
        leaves = (each.fact for row in found for each in row.walk() if not each.parts)
        return None if any(leaf.metric in _LIABILITIES and leaf.quantity.amount for leaf in leaves) else found
    return None


def _all_but_equity(column: Sequence[Fact]) -> list[Row] | None:
    """Where no total of liabilities is printed, they are what makes up the assets together with equity."""
    amounts = {fact.metric: fact.quantity.amount for fact in column}
    halves = amounts.get("current_assets", Decimal(0)) + amounts.get("noncurrent_assets", Decimal(0))
    assets = amounts.get("total_assets", amounts.get("liabilities_and_equity", halves))
    last_asset = max((at for at, fact in enumerate(column) if fact.metric in _ASSETS), default=-1)
    rest = column[last_asset + 1 :]
    capital = [at for at, fact in enumerate(rest) if _is_equity(fact) and not _is_balancing(fact)]
    totals = [at for at in capital if rest[at].metric in _EQUITY]
    if not totals:
        return None
    outside = (*rest[: capital[0]], *rest[totals[-1] + 1 :])
    rows = _nested([fact for fact in outside if not _is_balancing(fact) and fact.quantity.amount != assets])
    found = sum(abs(row.fact.quantity.amount) for row in rows) + rest[totals[-1]].quantity.amount
    return rows if abs(found - assets) <= _rounding(rest[0], len(rows) + 1) else None


def _is_equity(fact: Fact) -> bool:
    return fact.metric in _CAPITAL or any(row_pattern("equity_headings").search(plain(each)) for each in fact.parents)


def _is_balancing(fact: Fact) -> bool:
    return bool(row_pattern("balancing").search(plain(fact.label)))


def _flows(section: Section, column: Sequence[Fact]) -> list[Row] | None:
    """From the section's total up to the one before. A note is not footed when it is read, so it must add up here."""
    ends = [at for at, fact in enumerate(column) if fact.metric in _FLOWS]
    end = next((at for at in ends if column[at].metric in section.totals), None)
    if end is None:
        return None
    start = max((at + 1 for at in ends if at < end), default=0)
    rows = _nested(column[start : end + 1])
    return rows if column[end].statement or rows[-1].parts else None


def _total(key: str, rows: Sequence[Row]) -> Row | None:
    return next((each for row in rows for each in row.walk() if each.fact.metric == key and each.parts), None)


def _nested(column: Sequence[Fact]) -> list[Row]:
    """Each total takes in the rows above it that add up to it."""
    rows: list[Row] = []
    for fact in column:
        if fact.parents and rows and not rows[-1].parts and plain(fact.parents[-1]) == plain(rows[-1].fact.label):
            continue  # It is printed under a row that already counts it.
        count = _rows_added(fact, rows)
        rows[len(rows) - count :] = [Row(fact, tuple(rows[len(rows) - count :]))]
    return rows


def _rows_added(fact: Fact, above: Sequence[Row]) -> int:
    is_named = fact.metric in TOTALS or is_total(fact) or not plain(fact.label)
    if not fact.quantity.amount or not (is_named or plain(fact.label).endswith("net")):
        return 0
    sums = accumulate(row.fact.quantity.amount for row in reversed(above))
    gaps = [(abs(abs(each) - abs(fact.quantity.amount)), count) for count, each in enumerate(sums, 1)]
    fitting = [(gap, n) for gap, n in gaps if (gap <= _rounding(fact, n) if is_named else not gap and n > 1)]
    return min(fitting, default=(0, 0))[1]


def _rounding(total: Fact, rows: int) -> Decimal:
    return total.quantity.resolution * (rows + 1) / 2
