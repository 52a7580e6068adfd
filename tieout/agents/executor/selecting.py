"""Which companies and periods a query's table has."""

from dataclasses import replace
from functools import partial
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from tieout.agents.executor.aggregates import Aggregates
from tieout.agents.executor.cells import Cells
from tieout.agents.executor.columns import Columns, Mask
from tieout.agents.executor.reported import calendar_of
from tieout.agents.executor.resolving import Resolved
from tieout.agents.executor.screen import Screen
from tieout.domain.period import Period
from tieout.domain.query import EXPANSIONS
from tieout.domain.selection import Selection
from tieout.store import Shelf

_FEW_COMPANIES = 20
_QUARTERS_TRIED = 4


def select(resolved: Resolved, columns: Columns) -> Selection:
    query, companies = resolved.query, resolved.companies
    periods = resolved.periods if query.periods else _latest_with_figure(resolved, columns.cells)
    last = max(periods, key=lambda period: (period.closes, period.months) if period else (0, 0))
    among, left_out = np.ones(len(companies), bool), list(resolved.unknown)
    screen, judged = Screen(columns, Aggregates(columns, among)), among
    if query.where and companies:
        truth = screen.judge(query.where, last)
        among, judged = truth.holds, truth.holds | truth.fails
        left_out += truth.unjudged()
    order = passed = np.flatnonzero(among).tolist()
    selection = Selection(periods=periods, asked=len(companies), matched=len(passed))
    if query.order_by and passed:
        ranked, others, why, level = screen.rank(query.order_by, last, among)
        if query.limit is None:
            order, selection = ranked + others, replace(selection, unranked=why)
        else:
            tied = takewhile(partial(level, ranked[: query.limit][-1]), ranked[query.limit :]) if ranked else ()
            order, left_out = ranked, [*left_out, *why]
            selection = replace(selection, matched=len(ranked), tied=tuple(companies[at] or "" for at in tied))
    is_pooled = any(node.is_aggregate or node.op == "rank" for measure in query.measures for node in measure.nodes)
    if not (is_pooled or screen.aggregates.used):  # Then only the rows, and their rivals for a place, are compared.
        judged = np.zeros(len(companies), bool)
        judged[order if query.order_by else order[: query.limit]] = True
    return replace(
        selection,
        companies=tuple(companies[at] for at in order[: query.limit]),
        passed=tuple(companies[at] for at in passed) if is_pooled else (),
        left_out=tuple(left_out),
        aggregates=tuple(screen.aggregates.used.values()),
        year_ends=_year_ends(companies, judged, columns.cells.source.shelf),
    )


def _latest_with_figure(resolved: Resolved, cells: Cells) -> tuple[Period | None, ...]:
    """A quarter's report prints no headcount, so for a few companies the latest may be an earlier period."""
    (latest,), measures = resolved.periods, resolved.query.measures
    plain = [each for each in measures if not any(n.is_aggregate or n.op in ("rank", *EXPANSIONS) for n in each.nodes)]
    if latest is None or latest.month == 12 or not plain or len(resolved.companies) > _FEW_COMPANIES:
        return resolved.periods
    ends = (latest.closes - 3 * back for back in range(_QUARTERS_TRIED))
    for period in (Period.closing(closes, closes % 12 or 12) for closes in ends):
        if any(not cells.outcome(each, company, period).gap for each in plain for company in resolved.companies):
            return (period,)
    return resolved.periods


def _year_ends(companies: tuple[str | None, ...], among: Mask, shelf: Shelf) -> tuple[tuple[int, tuple[str, ...]], ...]:
    def months() -> NDArray[np.int_]:
        """From the start of the year that a fiscal year is named for."""
        calendars = (calendar_of(company, shelf) for company in companies)
        return np.array([each.end_month + 12 * each.lag for each in calendars], int)

    ends = shelf.documents.derived((_year_ends, companies), months)
    found, counts = np.unique(ends[among], return_counts=True)
    others = found[np.lexsort((found != 12, -counts))][1:].tolist()
    return tuple(
        ((end - 1) % 12 + 1, tuple(companies[at] or "" for at in np.flatnonzero(among & (ends == end))))
        for end in others
    )
