"""Measuring a portfolio. Weights and results are fractions; what is not in securities is cash, which earns nothing."""

from dataclasses import dataclass
from datetime import date
from math import floor, sqrt

import numpy as np
from numpy.typing import NDArray

from tieout.domain.portfolio import Exposure, Gauge
from tieout.finance.series.windows import DAILY

Vector = NDArray[np.float64]
OF_WEIGHTS = (Exposure.POSITION, Exposure.SECTOR, Exposure.CASH)
OF_TAIL = (Exposure.VAR, Exposure.SHORTFALL)


@dataclass(frozen=True)
class History:
    """Simple returns, a row for each step between two dates on which every security has a usable price."""

    steps: Vector
    unbroken: NDArray[np.bool_]
    """False for a step that spans a gap: it is part of the path, but is no single period's return."""
    per_year: int
    first: date
    last: date

    @property
    def returns(self) -> Vector:
        return self.steps[self.unbroken]


@dataclass(frozen=True)
class Market:
    """The securities of one portfolio."""

    names: tuple[str, ...]
    sectors: tuple[str | None, ...]
    history: History | None = None

    def can_measure(self, gauge: Gauge) -> bool:
        if gauge.exposure in OF_WEIGHTS:
            return gauge.exposure is not Exposure.SECTOR or all(self.sectors)
        if self.history is None or gauge.exposure not in OF_TAIL:
            return self.history is not None
        return self.history.per_year == DAILY and tail_size(gauge, len(self.history.returns)) >= 1

    def measure(self, gauge: Gauge, weights: Vector) -> float:
        return self.tangent(gauge, weights)[0]

    def tangent(self, gauge: Gauge, weights: Vector) -> tuple[float, Vector]:
        """The level, and its slope along each weight."""
        if gauge.exposure is Exposure.CASH:
            return 1 - float(weights.sum()), -np.ones(len(weights))
        if gauge.exposure is Exposure.POSITION:  # A short position is as concentrated as a long one.
            slope = np.array([name == gauge.subject for name in self.names]) * np.where(weights < 0, -1.0, 1.0)
        elif gauge.exposure is Exposure.SECTOR:
            slope = np.array([sector == gauge.subject for sector in self.sectors], float)
        elif self.history is None:
            raise ValueError("There is no price history. Ask `can_measure` first.")
        elif gauge.exposure is Exposure.DRAWDOWN:
            return _drawdown(self.history.steps, weights)
        elif gauge.exposure is Exposure.VOLATILITY:
            slope = _volatility_slope(self.history, weights)
        else:
            slope = _tail_slope(gauge, losses(gauge, self.history), weights)
        return float(slope @ weights), slope


def losses(gauge: Gauge, history: History) -> Vector:
    return -history.returns * sqrt(gauge.days)


def tail_size(gauge: Gauge, days: int) -> float:
    """How many of the days lie beyond the confidence level."""
    return float(days * (100 - gauge.confidence) / 100)


def _volatility_slope(history: History, weights: Vector) -> Vector:
    centred = history.returns - history.returns.mean(axis=0)
    covariances = centred.T @ (centred @ weights) * history.per_year / (len(centred) - 1)
    slope: Vector = covariances / (sqrt(max(float(covariances @ weights), 0)) or 1)
    return slope


def _tail_slope(gauge: Gauge, lost: Vector, weights: Vector) -> Vector:
    """VaR is the worst loss outside the tail. Expected shortfall is the tail's mean, its last day counting in part."""
    worst_first, size = lost[np.argsort(-(lost @ weights), kind="stable")], tail_size(gauge, len(lost))
    shares = np.clip(size - np.arange(len(lost)), 0, 1) / size
    slope: Vector = worst_first[floor(size)] if gauge.exposure is Exposure.VAR else shares @ worst_first
    return slope


def _drawdown(steps: Vector, weights: Vector) -> tuple[float, Vector]:
    growth = 1 + steps @ weights
    path = np.concatenate([[1.0], np.cumprod(growth)])
    trough = int(np.argmin(path / np.maximum.accumulate(path)))
    peak = int(np.argmax(path[: trough + 1]))
    left = float(path[trough] / path[peak])
    return 1 - left, -left * (steps[peak:trough] / growth[peak:trough, None]).sum(axis=0)
