"""Works out every cell of the rows that a query has selected."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tieout.agents.executor import spreads
from tieout.agents.executor.aggregates import Aggregates
from tieout.agents.executor.columns import Columns, is_constant
from tieout.agents.executor.measures import View
from tieout.domain import limits
from tieout.domain.errors import NotFound
from tieout.domain.period import Period
from tieout.domain.plan import Gap, Outcome, Reason, Task
from tieout.domain.quantity import Quantity
from tieout.domain.query import EXPANSIONS, Measure, Query
from tieout.domain.selection import Aggregate, Executed, Heading, Selection

_NONE = Outcome(Task(""), gap=Gap(Reason.NOT_FOUND))
_LINES_EXPECTED = 40
Column = tuple[Heading, list[Outcome]]


def fill(query: Query, selection: Selection, columns: Columns) -> Executed:
    """`columns` are of the companies that passed."""
    pooled = [each for each in query.measures if is_constant(each) and any(node.is_aggregate for node in each.nodes)]
    own = [each for each in query.measures if each not in pooled]
    lines = sum(_LINES_EXPECTED if each.unlabelled.op in EXPANSIONS else 1 for each in own)
    if (size := lines * len(selection.periods) * len(selection.companies)) > limits.CELLS_PER_TABLE:
        return Executed(too_many=size)
    filler = _Filler(selection, columns, Aggregates(columns, np.ones(len(columns.companies), bool)))
    made = [column for measure in own for column in filler.columns_of(measure)]
    if any(each.first is None and each.count is None for each in query.periods):  # "All years" are those on file.
        filled = {heading.period for heading, cells in made if any(not cell.gap for cell in cells)}
        made = [column for column in made if column[0].period in filled] or made
    totals = [filler.total(measure, period) for measure in pooled for period in selection.periods]
    parts = (each for each in filler.aggregates.used.values() if all(each.outcome is not t.outcome for t in totals))
    rows = tuple(tuple(cells[at] for _, cells in made) for at in range(len(selection.companies)))
    return Executed(tuple(heading for heading, _ in made), rows, (*totals, *parts))


@dataclass(frozen=True)
class _Filler:
    selection: Selection
    columns: Columns
    aggregates: Aggregates

    def columns_of(self, measure: Measure) -> Iterator[Column]:
        inner = measure.unlabelled
        if inner.op in EXPANSIONS:
            yield from self._spread(inner)
            return
        periods = self.selection.periods[-1:] if inner.op == "attribute" else self.selection.periods
        for period in periods:
            cells = self._ranks(inner, period) if inner.op == "rank" else self._cells(inner, period)
            yield Heading(measure, period), cells

    def total(self, measure: Measure, period: Period | None) -> Aggregate:
        inner, heading = measure.unlabelled, Heading(measure, period)
        if inner.is_aggregate:
            return replace(self.aggregates.of(inner, period), heading=heading)
        plain = self.aggregates.within(inner, period)
        parts = self.aggregates.all_in(inner, period)
        outcome = self.columns.cells.outcome(plain, None, period) if plain else _NONE
        if len({each.without and frozenset(n for w in each.without for n in w.companies) for each in parts}) > 1:
            outcome = Outcome(Task(""), gap=Gap(Reason.UNLIKE_GROUPS))
        cited = tuple(dict.fromkeys(handle for each in parts for handle in each.outcome.task.handles))
        return Aggregate(heading, replace(outcome, task=replace(outcome.task, support=cited)), parts[0].companies)

    def _cells(self, measure: Measure, period: Period | None) -> list[Outcome]:
        plain, outcome = self.aggregates.within(measure, period), self.columns.cells.outcome
        return [outcome(plain, company, period) if plain else _NONE for company in self.selection.companies]

    def _ranks(self, measure: Measure, period: Period | None) -> list[Outcome]:
        """Each cites the figure that it is the rank of."""
        ranks = dict(zip(self.columns.companies, self.columns.values(measure, period).settled, strict=True))

        def ranked(company: str | None, outcome: Outcome) -> Outcome:
            task, rank = Task("", company, outcome.task.period), ranks[company]
            if rank.amount is None:
                return Outcome(task, gap=rank.gap)
            return Outcome(replace(task, support=outcome.task.handles), Quantity(rank.amount))

        return list(map(ranked, self.selection.companies, self._cells(measure.args[0], period)))

    def _spread(self, measure: Measure) -> Iterator[Column]:
        """Several companies share a column where they print the same line, or the same metric."""
        companies, periods = self.selection.companies, sorted(filter(None, self.selection.periods), key=_in_time)
        made: dict[object, Column] = {}
        gaps = [_NONE] * len(companies)
        for at, company in enumerate(companies):
            try:
                lines = list(self._lines(measure, company, periods))
            except NotFound as error:
                gaps[at], lines = Outcome(Task("", company), gap=Gap(Reason.DECLINED, str(error))), []
            seen: Counter[object] = Counter()
            for heading, outcome in lines:
                line = heading.measure, heading.period, None if heading.measure.metric else heading.label
                seen[line] += 1
                made.setdefault((line, seen[line]), (heading, [_NONE] * len(companies)))[1][at] = outcome
        for heading, cells in made.values():
            yield heading, [gap if cell is _NONE else cell for cell, gap in zip(cells, gaps, strict=True)]
        if not made:
            yield Heading(measure, next(reversed(periods), None)), gaps

    def _lines(
        self, measure: Measure, company: str | None, periods: Sequence[Period]
    ) -> Iterator[tuple[Heading, Outcome]]:
        cells = self.columns.cells
        shelf, index = cells.source.shelf, cells.source.index
        own = [cells.source.dated(period, View(company)) for period in periods]
        for line in (
            spreads.expand(measure, company, own, shelf, index, cells.source.language) if own and company else ()
        ):
            for period, dated, figure in zip(periods, own, line.figures, strict=True):
                if isinstance(figure, Gap):
                    outcome = Outcome(Task("", company), gap=figure)
                else:  # A quarter's opening cash is printed under the period before it.
                    is_own = any(fact.period and fact.period.closes == dated.closes for fact in figure.facts)
                    outcome = cells.of_figure(figure, Task("", company, dated if is_own else None))
                yield Heading(line.measure, period, line.label, line.level, line.is_total, line.section), outcome


def _in_time(period: Period) -> tuple[int, int]:
    return period.closes, period.months
