"""One figure of many companies: their count, sum, mean, median, least or greatest."""

from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np

from tieout.agents.executor.columns import Columns, Mask
from tieout.agents.executor.measures import middle, pooled
from tieout.domain.period import Period
from tieout.domain.plan import Gap, Outcome, Reason, Task
from tieout.domain.quantity import Quantity
from tieout.domain.query import Measure
from tieout.domain.selection import Aggregate, Heading


@dataclass(frozen=True)
class Aggregates:
    columns: Columns
    among: Mask
    used: dict[Heading, Aggregate] = field(default_factory=dict)

    def of(self, measure: Measure, period: Period | None) -> Aggregate:
        if (heading := Heading(measure, period)) not in self.used:
            self.used[heading] = self._work_out(heading)
        return self.used[heading]

    def within(self, measure: Measure, period: Period | None) -> Measure | None:
        """The measure with each aggregate's value in its place; None if one has none."""
        if measure.is_aggregate:
            if (value := self.of(measure, period).outcome.quantity) is None:
                return None
            unit = "/".join(filter(None, (value.unit, value.per))) if value.unit else None
            return Measure(op="constant", value=value.amount, unit=unit)
        args = [self.within(arg, _period_within(measure, period)) for arg in measure.args]
        return replace(measure, args=tuple(filter(None, args))) if all(args) else None

    def all_in(self, measure: Measure, period: Period | None) -> list[Aggregate]:
        if measure.is_aggregate:
            return [self.of(measure, period)]
        return [each for arg in measure.args for each in self.all_in(arg, _period_within(measure, period))]

    def _work_out(self, heading: Heading) -> Aggregate:
        measure, period, columns = heading.measure, heading.period, self.columns
        if not measure.args:
            return Aggregate(heading, Outcome(Task(""), Quantity(Decimal(count := int(self.among.sum())))), count)
        inner = Heading(measure.args[0], period)
        values = columns.values(inner.measure, period)
        units = values.commonest_units(self.among)
        taken = self.among & (values.units[units[0]] if units and measure.op != "count" else values.known)
        without, count = columns.lacking(inner, values, units[:1], self.among & ~taken), int(taken.sum())
        if measure.op == "count":
            return Aggregate(heading, Outcome(Task(""), Quantity(Decimal(count))), count, without)
        order = np.flatnonzero(taken)
        order = order[np.argsort(values.amounts[order], kind="stable")].tolist()
        cited = {"median": middle(order), "min": order[:1], "max": order[-1:]}.get(measure.op or "", sorted(order))
        worked = [columns.cells.worked(inner.measure, columns.companies[at], period) for at in cited]
        figures = [figure for outcome, figure in worked if figure and outcome.quantity]
        if not figures or len(figures) < len(cited):
            return Aggregate(heading, Outcome(Task(""), gap=Gap(Reason.NOT_FOUND)), 0, without)
        figure = pooled(measure.op or "", figures, inner.measure)
        return Aggregate(heading, columns.cells.of_figure(figure, Task("")), count, without)


def _period_within(measure: Measure, period: Period | None) -> Period | None:
    return measure.periods[0].first if measure.op == "at" else period
