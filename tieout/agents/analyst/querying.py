"""Turns a question about a table of records into queries, and their results into the totals that an answer words."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import polars as pl

from tieout.agents.analyst.records import Table
from tieout.agents.analyst.tally import Tally
from tieout.agents.executor import dataset_names, datasets
from tieout.domain.analysis import Analysis, Extract, Omission, Totals
from tieout.domain.errors import InvalidQuery
from tieout.domain.period import FiscalCalendar
from tieout.domain.query import Comparison, Condition, Logic, Measure, Order, Periods, Query
from tieout.domain.series import Window
from tieout.finance.queries.parsing import line
from tieout.finance.queries.printing import as_spec
from tieout.finance.series import Uncovered
from tieout.finance.words import fold
from tieout.store import Shelf


def answer(tallies: Sequence[Tally], shelf: Shelf) -> Analysis:
    """A table that has no rows for the window goes unmentioned if another has."""
    found, declined = [], []
    for tally in (each for whole in tallies for owned in _by_owner(whole) for each in _by_side(owned)):
        try:
            found.append(_totals(tally, shelf))
        except (Uncovered, InvalidQuery) as error:
            why = error.why if isinstance(error, Uncovered) else "too_many"
            covered = _ends(_days(tally)) if why == "window" else ()
            declined.append(Omission(why, _subject(tally) or tally.table.document.filename, covered))
    declined = [each for each in declined if not found or each.why not in ("window", "no_rows")]
    first = next(iter(found), None)
    return Analysis(totals=first, further=tuple(found[1:]), declined=tuple(declined), asks=tallies[0].asks)


def filled(totals: Totals, extract: Extract) -> Totals:
    """Its last column has the figures, and those before name the groups. Two of one name are told apart."""
    named = [([cell.text for cell in row.cells[:-1] if cell.text], row) for row in extract.rows]
    amounts: dict[str, Decimal] = {}
    cited = []
    for words, row in named:
        if (value := row.cells[-1].value) and (words or not extract.query.group_by):
            group = name = " ".join(dict.fromkeys(words))
            while group in amounts:
                group = f"{name} ({sum(each.startswith(name) for each in amounts) + 1})"
            amounts[group] = Decimal(value.amount)
            cited += [(group, source) for source in row.sources]
    return replace(totals, totals=tuple(amounts.items()), cited=tuple(cited), extract=extract)


def _by_owner(tally: Tally) -> list[Tally]:
    """Weights in different portfolios do not add up, and portfolios that are named are kept apart."""
    owner, sheet = tally.table.owner, tally.table.sheet
    is_weighed = tally.kind == "share" or (tally.column is not None and tally.column == sheet.columns.get("weight"))
    if owner is None or tally.by == owner or not (is_weighed or owner in tally.where):
        return [tally]
    owners = tally.where.get(owner) or {(owner, cell) for cell in tally.table.words(owner)}
    return [replace(tally, where=tally.where | {owner: {each}}) for each in sorted(owners)]


def _by_side(tally: Tally) -> list[Tally]:
    """Purchases and sales, or money in and out, do not add up unless one kind is negative."""
    table, side, column = tally.table, tally.table.sheet.direction, tally.column
    is_summed = tally.kind in ("total", "groups") and (tally.by is not None or not tally.top)
    if side is None or column is None or not is_summed or table.is_balance(column) or side in (tally.by, *tally.where):
        return [tally]
    rows = table.matching(tally.where)
    sides = {fold(cell): cell for cell in rows[:, side].drop_nulls().unique(maintain_order=True)}
    if len(sides) < 2 or rows[:, column].drop_nulls().str.starts_with("-").n_unique() > 1:
        return [tally]
    cells = [""] * rows[:, side].has_nulls() + [sides[each] for each in sorted(sides)]
    return [replace(tally, where=tally.where | {side: {(side, cell)}}) for cell in cells]


def _subject(tally: Tally, but: int | None = None) -> str:
    kept = sorted((at for at in tally.where if at != but), key=lambda at: at != tally.table.owner)
    filters = (" / ".join(sorted({cell for _, cell in tally.where[at]})) for at in kept)
    return ", ".join(filter(None, (tally.table.name, *filters)))


def _totals(tally: Tally, shelf: Shelf) -> Totals:
    table, column = tally.table, tally.column
    is_counted = tally.kind in ("count", "values")
    if column is None and not is_counted:
        raise Uncovered("unvalued")
    if column is not None and not is_counted and table.columns[column].type != "number":
        raise Uncovered("not_figures")
    query = _query(tally, dataset_names.name_of(table.sheet, shelf))
    extract = datasets.run(as_spec(query), table.sheet, shelf)
    if tally.top and extract.tied:  # A tie for the last place is kept whole.
        limit = min(tally.top + extract.tied, max(tally.top, datasets.MOST_GROUPS))
        extract = datasets.run(as_spec(replace(query, limit=limit)), table.sheet, shelf)
    is_apart = tally.by in table.sheet.currencies and not tally.asks
    if extract.currencies[1:] and not is_apart:
        raise Uncovered("currencies")
    if (
        column is not None
        and not is_counted
        and extract.has_sums
        and (tally.kind == "cell" or not table.adds_up(column))
    ):
        raise Uncovered("several")
    when = _when(tally)
    days = (
        table.days
        if when is None
        else [d for name, *ends in extract.dates for d in ends if name == table.columns[when].name]
    )
    ungrouped = sum(row.count for row in extract.rows if query.group_by and row.cells[0].missing)
    has_cash = tally.without_cash and table.matching(tally.where).filter(table.sheet.is_cash).height > 0
    blank = Totals(
        "" if column is None else table.title(column),
        "" if tally.by is None else table.columns[tally.by].name,
        extract.columns[-1].unit,
        (),
        (),
        extract.source,
        _ends(days),
        0 if is_counted else extract.blanks + ungrouped,
        kind="cell" if tally.kind == "groups" and not extract.has_sums else tally.kind,
        table=_subject(tally, but=tally.by),
        top=tally.top,
        undated=extract.unjudged,
        without_cash=has_cash and tally.kind != "share",
    )
    if not (totals := filled(blank, extract)).totals or not any(row.count for row in extract.rows):
        raise Uncovered("no_rows")
    return totals


def _query(tally: Tally, dataset: str) -> Query:
    table, figure = tally.table, _figure(tally)
    conditions = [
        _any(_is(table, at, cell) for at, cell in sorted(tally.where[column])) for column in sorted(tally.where)
    ]
    if tally.without_cash and table.sheet.cash:
        cash = (_is(table, at, word) for at, words in table.sheet.cash.items() for word in words)
        conditions.append(Logic("not", (_any(cash),)))
    conditions += _dated(tally)
    where = Logic("and", tuple(conditions)) if conditions[1:] else next(iter(conditions), None)
    order = (Order(figure, descending="smallest" not in tally.asks),)
    if tally.by is None and tally.top:
        words = (_column(table, at) for at in (*table.of_type("date"), *table.of_type("text")))
        return Query((*words, figure), where=where, order_by=order, limit=tally.top, dataset=dataset)
    if tally.by is None:
        return Query((figure,), where=where, dataset=dataset)
    is_long = table.matching(tally.where)[:, tally.by].n_unique() > datasets.MOST_GROUPS
    limit = tally.top or (datasets.MOST_GROUPS if is_long else None)
    return Query((figure,), where=where, order_by=order, limit=limit, dataset=dataset, group_by=_keys(tally, tally.by))


def _figure(tally: Tally) -> Measure:
    table, column = tally.table, tally.column
    if column is None or tally.kind == "values":
        return Measure(op="count")
    if tally.kind == "count":
        keys = _keys(tally, column)
        return Measure(op="distinct", args=(Measure(op="either", args=keys[::-1]) if keys[1:] else keys[0],))
    figure = _column(table, column)
    if tally.top and table.sheet.columns.get("side") in tally.where:  # The largest short is the most negative.
        figure = Measure(op="abs", args=(figure,))
    if tally.kind == "share":
        return Measure(op="weight", args=(figure,))
    return figure if tally.by is None and tally.top else Measure(op="sum", args=(figure,))


def _keys(tally: Tally, at: int) -> tuple[Measure, ...]:
    """A holding goes by its name, or else its code; and by both where two have one name."""
    table, code = tally.table, tally.table.sheet.columns.get("code")
    if at != table.label or code is None or code == at:
        return (_column(table, at),)
    name = _column(table, at)
    if table.sheet.values(at).has_nulls():
        name = Measure(op="either", args=(name, _column(table, code)))
    has_namesakes = table.namesakes and not table.namesakes.isdisjoint(table.matching(tally.where)[:, at])
    return (name, _column(table, code)) if has_namesakes else (name,)


def _column(table: Table, at: int) -> Measure:
    return line(table.columns[at].name)


def _is(table: Table, at: int, cell: str) -> Condition:
    if not cell:
        return Logic("not", (_any(_is(table, at, word) for word in table.words(at)),))
    return Comparison(_column(table, at), "=", line(cell))


def _any(conditions: Iterable[Condition]) -> Condition:
    parts = tuple(conditions)
    return Logic("or", parts) if parts[1:] else parts[0]


def _when(tally: Tally) -> int | None:
    """The column that dates the figures."""
    table = tally.table
    if table.is_balance(tally.column) and table.dates_balances is None:
        raise Uncovered("unclear_dates")
    return None if table.is_balance(tally.column) and not table.dates_balances else table.when


def _days(tally: Tally) -> list[str]:
    when = _when(tally)
    return tally.table.days if when is None else sorted(tally.table.words(when))


def _ends(days: Sequence[str]) -> tuple[date, ...]:
    try:
        return tuple(map(date.fromisoformat, (*days[:1], *days[-1:])))
    except ValueError:
        raise Uncovered("no_such_day") from None


def _dated(tally: Tally) -> list[Condition]:
    """The window; and for a balance, each portfolio's last day in it."""
    table, window, when = tally.table, tally.window or Window(), _when(tally)
    first = window.start and window.start + timedelta(not window.inclusive)
    chosen = [day for day in _days(tally) if str(first or "") <= day <= str(window.end or date.max)]
    if tally.window and not chosen:
        raise Uncovered("window")
    if when is None:
        return []

    def on(sign: str, day: date) -> Comparison:
        instant = Periods.of(FiscalCalendar().period(day, 0))
        return Comparison(_column(table, when), sign, Measure(op="period", periods=(instant,)))

    if not (table.is_balance(tally.column) or (tally.kind == "cell" and tally.says("latest"))):
        return [on(sign, day) for sign, day in ((">=", first), ("<=", window.end)) if day]
    owner, days = table.owner, pl.col(str(when))
    rows = table.matching({at: cells for at, cells in tally.where.items() if at == owner})
    owners = pl.lit("") if owner is None else pl.col(str(owner)).fill_null("")
    last = rows.filter(days.is_in(chosen)).group_by(owners.alias("owner"), maintain_order=True).agg(days.max()).rows()
    if not last:
        raise Uncovered("no_rows")
    if not tally.window and rows.select(owners.alias("owner"), days).drop_nulls().n_unique() == len(last):
        return []  # A row with no date belongs to no day, but to a total over all of them.
    # The commonest day needs no list of its portfolios, which may be thousands.
    usual = max(sorted({day for _, day in last}), key=[day for _, day in last].count)
    others = [
        (_is(table, owner, name), on("=", *_ends([day])[:1]))
        for name, day in last
        if day != usual and owner is not None
    ]
    rest: Condition = on("=", *_ends([usual])[:1])
    if others:
        rest = Logic("and", (rest, Logic("not", (_any(name for name, _ in others),))))
    return [_any([*(Logic("and", each) for each in others), rest])]
