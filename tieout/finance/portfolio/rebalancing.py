"""The least trading that meets every limit.

A linear program is solved, each limit that its solution breaks adds a constraint, and so on until none is broken.
The limits are convex, so a tangent cuts off no portfolio that meets them. Only VaR is not: it takes a yes-or-no
variable for each day, saying whether that day's loss is one of those allowed beyond it.
"""

import time
from collections.abc import Sequence
from math import floor, log
from typing import NamedTuple

import numpy as np

from tieout.domain.portfolio import Exposure, Gauge, Remedy
from tieout.finance.portfolio.gauges import OF_WEIGHTS, Market, Vector, losses, tail_size

TOLERANCE = 1e-8
_MARGIN = 1e-4
"""Risk limits are aimed at from this far inside, as a share of the limit, so that the tangents get there."""
_MOST_SECONDS = 20
_POINTS = 100
_INFEASIBLE = 2


class Bound(NamedTuple):
    gauge: Gauge
    level: float
    is_floor: bool = False

    def is_broken_by(self, level: float) -> bool:
        return (self.level - level if self.is_floor else level - self.level) > TOLERANCE


def rebalance(market: Market, now: Vector, bounds: Sequence[Bound], frozen: Sequence[bool]) -> tuple[Remedy, Vector]:
    """No new security, short position or borrowing is proposed, and `frozen` securities are not traded."""
    program, weights = _Program(market, now, frozen), now
    deadline = time.monotonic() + _MOST_SECONDS
    while (left := deadline - time.monotonic()) > 0:
        broken = [bound for bound in bounds if bound.is_broken_by(market.measure(bound.gauge, weights))]
        if not broken:
            return Remedy.NOT_NEEDED if weights is now else Remedy.FOUND, weights
        # VaR is the costly one, and often met once the others are.
        for bound in [each for each in broken if each.gauge.exposure is not Exposure.VAR] or broken:
            program.exclude(bound, weights)
        solved = program.solve(left)
        if isinstance(solved, Remedy):
            return solved, now
        weights = solved
    return Remedy.UNDECIDED, now


class _Program:
    """Its variables are what is bought of each security, what is sold, and then the days excused from a VaR limit."""

    def __init__(self, market: Market, now: Vector, frozen: Sequence[bool]) -> None:
        self._market, self._now = market, now
        invested = max(1.0, float(now.sum()))
        self._gross = invested - 2 * float(now[now < 0].sum())
        most = [np.where(now < 0, -now, self._gross), np.maximum(now, 0)]
        self._most = np.concatenate(most) * np.tile(np.logical_not(frozen), 2)
        self._cuts: list[tuple[Vector, float]] = [(np.ones(len(now)), invested)]
        self._days: dict[tuple[Bound, int], Vector] = {}
        self._allowed: dict[Bound, int] = {}

    def exclude(self, bound: Bound, weights: Vector) -> None:
        gauge, history = bound.gauge, self._market.history
        if gauge.exposure is Exposure.VAR and history:
            lost = losses(gauge, history)
            self._allowed[bound] = floor(tail_size(gauge, len(lost)))
            self._days |= {(bound, int(day)): lost[day] for day in np.flatnonzero(lost @ weights > _aim(bound))}
            return
        level, slope = self._market.tangent(gauge, weights)
        room = _aim(bound) - level
        if gauge.exposure is Exposure.DRAWDOWN:  # Convex only in logarithms.
            room = (1 - level) * log((1 - level) / (1 - _aim(bound)))
        sign = -1 if bound.is_floor else 1
        self._cuts.append((sign * slope, sign * (room + float(slope @ weights))))

    def solve(self, seconds: float) -> Vector | Remedy:
        from scipy.optimize import Bounds, LinearConstraint, milp

        count, days = len(self._now), len(self._days)
        slopes = np.array([*(slope for slope, _ in self._cuts), *self._days.values()])
        tops = np.array([*(top for _, top in self._cuts), *(_aim(bound) for bound, _ in self._days)])
        excuses = np.zeros((len(slopes), days))
        excuses[len(self._cuts) :] = -np.diag([np.abs(lost).max() * self._gross for lost in self._days.values()])
        # In points, since the solver's tolerances are absolute.
        rows = LinearConstraint(
            np.hstack([slopes, -slopes, excuses * _POINTS]), ub=(tops - slopes @ self._now) * _POINTS
        )
        quotas = [
            LinearConstraint(np.array([0] * 2 * count + [own == bound for own, _ in self._days], float), ub=allowed)
            for bound, allowed in self._allowed.items()
        ]
        result = milp(
            np.concatenate([self._costs(), np.zeros(days)]),
            constraints=[rows, *quotas],
            integrality=[0] * 2 * count + [1] * days,
            bounds=Bounds(0, np.concatenate([self._most * _POINTS, np.ones(days)])),
            options={"time_limit": seconds},
        )
        if not result.success:
            return Remedy.IMPOSSIBLE if result.status == _INFEASIBLE else Remedy.UNDECIDED
        weights: Vector = self._now + (result.x[:count] - result.x[count : 2 * count]) / _POINTS
        return weights

    def _costs(self) -> Vector:
        """Among equally small rebalancings, the one that sells the larger positions and buys the smaller."""
        return np.concatenate([1 + _MARGIN * self._now, 1 - _MARGIN * self._now])


def _aim(bound: Bound) -> float:
    return bound.level if bound.gauge.exposure in OF_WEIGHTS else bound.level * (1 - _MARGIN)
