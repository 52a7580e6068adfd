"""The rivals in "which segment grew fastest?" and 哪个产品毛利率最高: the rows of one breakdown."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from tieout.agents.binder.authority import table_of
from tieout.agents.binder.labels import headings, is_cell, is_total, mentions, printed
from tieout.agents.binder.lookup import Library, covers
from tieout.domain.fact import Aspect, Fact
from tieout.domain.period import Period
from tieout.domain.quantity import PERCENT
from tieout.domain.query import Measure
from tieout.domain.question import ITEMS
from tieout.finance.formulas import inputs
from tieout.finance.metrics import bare, identify, name
from tieout.finance.vocabulary import load

_LEAST_OF_WHOLE, _MOST_OF_WHOLE = Decimal("0.75"), Decimal("1.4")
_FEWEST_LISTED = 5
_ROUNDING = Decimal("0.001")


def rivals(among: str, library: Library, measure: Measure, period: Period | None) -> list[Measure]:
    """The measure for each row of the breakdown that is of the kind asked about; none if that is in doubt."""
    if not measure.metric or measure.qualifiers:
        return []
    if among == ITEMS:
        return _items(library, measure.metric, period)
    wanted, kinds = inputs(measure.metric), _kinds(among)
    tables: dict[tuple[object, ...], dict[str, Fact]] = defaultdict(dict)
    for fact in library.facts:
        is_dated = period is None or (fact.period and fact.period.closes == period.closes)
        if is_dated and fact.metric in wanted and fact.basis.segment and _is_rival(fact, kinds):
            key = fact.source.document_id, fact.metric, fact.source.block, fact.parents, fact.period
            tables[key][fact.basis.segment] = fact
    for report in library.reports(period):
        own = {key: rows for key, rows in tables.items() if key[0] == report.id and len(rows) > 1}
        if fitting := [key for key, rows in own.items() if not _misses_whole(rows, library)]:
            best = max(fitting, key=lambda key: (key[1] == measure.metric, len(own[key])))
            return [Measure(row, measure.metric, (row,)) for row in own[best]]
    return []


def with_rank_named(measure: Measure, library: Library, periods: Sequence[Period]) -> Measure:
    """第一大股东 is a row of the table of holders, which goes by the holder's name."""
    words = {word for leaf in measure.leaves for word in leaf.qualifiers}
    for kind, captions in load("matching")["largest"].items():
        for place, ranks in enumerate(load("matching")["ranks"]):
            title = next((rank + kind for rank in ranks if rank + kind in words), None)
            if title and len(periods) < 2 and (rows := _largest(captions, library, next(iter(periods), None))[place:]):
                return _renamed(measure, title, rows[0])
    return measure


def _largest(captions: Sequence[str], library: Library, period: Period | None) -> list[str]:
    """The rows of the first such table in the best report, by their share."""
    shares = [
        fact
        for fact in library.facts
        if fact.quantity.unit == PERCENT
        and not is_total(fact)
        and fact.aspect is not Aspect.CHANGE
        and any(printed(caption) in printed(fact.caption) for caption in captions)
        and (period is None or (fact.period and fact.period.closes == period.closes))
    ]
    for report in library.reports(period):
        if own := [fact for fact in shares if fact.source.document_id == report.id]:
            first = min(own, key=lambda fact: (fact.source.block, fact.source.column or 0))
            column = [f for f in own if (table_of(f), f.source.column) == (table_of(first), first.source.column)]
            is_whole = len(column) >= _FEWEST_LISTED
            return [fact.label for fact in sorted(column, key=lambda fact: -fact.quantity.amount) if is_whole]
    return []


def _renamed(measure: Measure, old: str, new: str) -> Measure:
    return replace(
        measure,
        text=measure.text.replace(old, new),
        qualifiers=tuple(new if word == old else word for word in measure.qualifiers),
        args=tuple(_renamed(arg, old, new) for arg in measure.args),
    )


def _items(library: Library, metric: str, period: Period | None) -> list[Measure]:
    """The rows of the note on a line, if they add up to that line."""
    columns: dict[tuple[object, ...], list[Fact]] = defaultdict(list)
    for fact in library.facts:
        is_item = is_cell(fact) and fact.aspect is Aspect.LEVEL and not is_total(fact) and not fact.parents
        if is_item and covers(fact.period, period, None) and metric in map(identify, headings(fact)):
            columns[*table_of(fact), fact.source.column].append(fact)
    wholes = [fact.quantity for fact in library.prints(metric) if covers(fact.period, period, None)]
    for rows in columns.values():
        total = sum(row.quantity.amount for row in rows)
        if len(rows) > 1 and any(abs(total - whole.amount) <= abs(whole.amount) * _ROUNDING for whole in wholes):
            table = name(metric, library.question.language)
            return [Measure(f"{table} {bare(row.label)}", qualifiers=(table, bare(row.label))) for row in rows]
    return []


def _is_rival(fact: Fact, kinds: set[str]) -> bool:
    row = fact.basis.segment or ""
    if fact.aspect is not Aspect.LEVEL or not is_cell(fact) or mentions(printed(row), "not_ranked"):
        return False
    return bool(kinds & _kind_of_row(fact)) and ("region" in kinds or _kinds(row) != {"region"})


def _kinds(text: str) -> set[str]:
    return {
        kind
        for kind, words in load("matching")["kinds"].items()
        if any(printed(word) in printed(text) for word in words)
    }


def _kind_of_row(fact: Fact) -> set[str]:
    """The nearest heading that names one kind decides. Under one that names several, the row's own name must."""
    for heading in (*reversed(fact.parents), *fact.headers, *headings(fact)):
        if kinds := _kinds(heading):
            is_mixed = "region" in kinds and len(kinds) > 1
            return _kinds(fact.basis.segment or "") if is_mixed else kinds
    return set()


def _misses_whole(rows: dict[str, Fact], library: Library) -> bool:
    """Rows that come to much more than the whole include subtotals; to much less, the winner may be missing."""
    first = next(iter(rows.values()))
    wholes = [fact for fact in library.prints(first.metric or "") if fact.period == first.period]
    if first.quantity.unit == PERCENT or not wholes or not wholes[0].quantity.amount:
        return False
    share = sum(fact.quantity.amount for fact in rows.values()) / wholes[0].quantity.amount
    return share < _LEAST_OF_WHOLE or (first.metric == "revenue" and share > _MOST_OF_WHOLE)
