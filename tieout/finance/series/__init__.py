"""Calculations over dated levels. Each raises `CalculationError` where the data cannot carry it."""

from tieout.finance.series.measures import (
    FUNCTIONS,
    OF_LEVELS,
    Drawdown,
    annualised_return,
    correlation,
    group_totals,
    max_drawdown,
    period_return,
    portfolio,
    returns,
    sharpe,
    step_volatility,
    volatility,
)
from tieout.finance.series.windows import Uncovered, align, cut, from_points, periods_per_year, resample

__all__ = [
    "FUNCTIONS",
    "OF_LEVELS",
    "Drawdown",
    "Uncovered",
    "align",
    "annualised_return",
    "correlation",
    "cut",
    "from_points",
    "group_totals",
    "max_drawdown",
    "period_return",
    "periods_per_year",
    "portfolio",
    "resample",
    "returns",
    "sharpe",
    "step_volatility",
    "volatility",
]
