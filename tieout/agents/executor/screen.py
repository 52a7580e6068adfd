"""Filters and orders companies by their columns. A condition holds, fails, or cannot be judged."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial, reduce
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from tieout.agents.executor.aggregates import Aggregates
from tieout.agents.executor.columns import Columns, Mask, Values
from tieout.domain.period import Period
from tieout.domain.plan import Gap, Reason
from tieout.domain.quantity import PERCENT, Quantity
from tieout.domain.query import Comparison, Condition, Measure, Order
from tieout.domain.selection import Heading, Unjudged
from tieout.finance.queries.periods import listed
from tieout.finance.words import fold
from tieout.store.figures import Settled

_SIGNS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
    "contains": operator.contains,
}


class Unknown(NamedTuple):
    companies: Mask
    explain: Callable[[Mask], Sequence[Unjudged]]


class Truth(NamedTuple):
    holds: Mask
    fails: Mask
    unknowns: tuple[Unknown, ...] = ()

    def negated(self) -> "Truth":
        return Truth(self.fails, self.holds, self.unknowns)

    def both(self, other: "Truth") -> "Truth":
        holds, fails = self.holds & other.holds, self.fails | other.fails
        unknowns = (*self.unknowns, *other.unknowns)
        return Truth(holds, fails, tuple(Unknown(each.companies & ~fails, each.explain) for each in unknowns))

    def unjudged(self) -> Iterator[Unjudged]:
        """Each under the first reason that keeps it from being judged."""
        left = ~(self.holds | self.fails)
        for unknown in self.unknowns:
            yield from unknown.explain(left & unknown.companies)
            left = left & ~unknown.companies


class Ranking(NamedTuple):
    ranked: list[int]
    others: list[int]
    """With no figure, or one in another currency."""
    why: tuple[Unjudged, ...]
    level: Callable[[int, int], bool]


@dataclass(frozen=True)
class Screen:
    columns: Columns
    aggregates: Aggregates

    def judge(self, condition: Condition, period: Period | None) -> Truth:
        if isinstance(condition, Comparison):
            compare = self._compare_words if condition.right.op == "text" else self._compare
            return compare(condition, period)
        periods = [each for own in condition.periods for each in listed(own)] if condition.periods else [period]
        parts = [self.judge(part, each) for part in condition.parts for each in periods or [None]]
        if condition.op in ("and", "every"):
            return reduce(Truth.both, parts)
        neither = reduce(Truth.both, (part.negated() for part in parts))
        return neither if condition.op == "not" else neither.negated()

    def rank(self, orders: Sequence[Order], period: Period | None, among: Mask) -> Ranking:
        """By the first measure's commonest unit. A later measure only settles ties."""
        sides = [self._values(order.measure, period) for order in orders]
        units = sides[0].commonest_units(among)
        group = np.full(len(among), len(units))
        for place, unit in enumerate(units):
            group[sides[0].units[unit]] = place
        keys = [
            -values.amounts if order.descending else values.amounts for order, values in zip(orders, sides, strict=True)
        ]
        order = np.flatnonzero(among)
        order = order[np.lexsort([key[order] for key in (*reversed(keys), group)])]
        is_ranked = (group == 0) & sides[0].known
        why = self.columns.lacking(Heading(orders[0].measure, period), sides[0], units[:1], among & ~is_ranked)
        ranked, others = order[is_ranked[order]].tolist(), order[~is_ranked[order]].tolist()
        return Ranking(ranked, others, why, lambda one, other: all(key[one] == key[other] for key in keys))

    def _values(self, measure: Measure, period: Period | None) -> Values:
        plain, count = self.aggregates.within(measure, period), len(self.columns.companies)
        if plain is None:
            return Values([Settled("", gap=Gap(Reason.NOT_FOUND))], count)
        return self.columns.values(plain, period)

    def _compare(self, comparison: Comparison, period: Period | None) -> Truth:
        left, right = (self._values(side, period) for side in (comparison.left, comparison.right))
        holds, judged = np.zeros(len(left.known), bool), np.zeros(len(left.known), bool)
        for (one, of_one), (other, of_other) in product(left.units.items(), right.units.items()):
            if (factors := _factors(one, other, left, right)) is not None:
                pair = of_one & of_other
                holds |= pair & _SIGNS[comparison.sign](left.scaled(factors[0]), right.scaled(factors[1]))
                judged |= pair
        sides = ((comparison.left, left, right), (comparison.right, right, left))
        unknowns = [Unknown(~values.known, self._explainer(side, period, values)) for side, values, _ in sides]
        side, values, against = sides[left.is_constant]
        named = [unit for unit in against.units if unit and against.is_constant]
        commonest = [unit for unit in values.commonest_units(values.known)[:1] if unit != PERCENT]
        wanted = named or (commonest if against.is_constant else [])
        unknowns.append(Unknown(~judged & left.known & right.known, self._explainer(side, period, values, wanted)))
        return Truth(holds, judged & ~holds, tuple(unknowns))

    def _compare_words(self, comparison: Comparison, period: Period | None) -> Truth:
        values, words, sign = self._values(comparison.left, period), fold(comparison.right.text), comparison.sign
        holds = values.known & np.array(
            [_SIGNS[sign](fold(each.text or ""), words) for each in values.settled], np.bool_
        )
        explain = self._explainer(comparison.left, None, values)
        return Truth(holds, values.known & ~holds, (Unknown(~values.known, explain),))

    def _explainer(
        self, measure: Measure, period: Period | None, values: Values, wanted: Sequence[str | None] = ()
    ) -> Callable[[Mask], Sequence[Unjudged]]:
        return partial(self.columns.lacking, Heading(measure, period), values, wanted)


def _factors(unit: str | None, other: str | None, left: Values, right: Values) -> tuple[int, int] | None:
    """The powers of ten that put two units on one scale; None if they cannot be held against each other."""
    if unit == other:
        return 0, 0
    for own, side, bare, against in ((unit, left, other, right), (other, right, unit, left)):
        if bare is None and against.is_constant:
            return (0, 0) if not against.amounts[0] or _is_meant_by_bare_number(own, side) else None
    if {unit, other} != {PERCENT, None}:
        return None
    return (0, 2) if unit else (2, 0)


def _is_meant_by_bare_number(unit: str | None, side: Values) -> bool:
    """It is in the commonest currency. Against a percentage it could be points or a fraction."""
    is_money = Quantity(Decimal(0), unit).is_money
    return [unit] == side.commonest_units(side.known)[:1] if is_money else unit != PERCENT
