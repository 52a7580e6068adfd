"""The registered functions. Percentages are in points."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from itertools import accumulate, pairwise
from operator import mul
from statistics import mean, stdev
from typing import NamedTuple

from tieout.domain.series import Series
from tieout.finance.series.windows import Uncovered, align, periods_per_year

_FEWEST_RETURNS = 3


class Drawdown(NamedTuple):
    depth: Decimal
    """Positive: 8.5 for a fall of 8.5%."""
    peak: date
    trough: date


class Extreme(NamedTuple):
    level: Decimal
    day: date
    """The first on which it stood there."""


def returns(series: Series) -> list[Decimal]:
    """Simple returns from each level to the next, as fractions."""
    return [later / earlier - 1 for earlier, later in pairwise(series.values)]


def period_return(series: Series) -> Decimal:
    return (series.values[-1] / series.values[0] - 1) * 100


def annualised_return(series: Series) -> Decimal:
    days = (series.dates[-1] - series.dates[0]).days
    return ((series.values[-1] / series.values[0]) ** (Decimal(365) / days) - 1) * 100


def step_volatility(series: Series) -> Decimal:
    periods_per_year(series)  # Steps of differing lengths have no one volatility.
    return stdev(sample_of(series)) * 100


def volatility(series: Series) -> Decimal:
    return stdev(sample_of(series)) * Decimal(periods_per_year(series)).sqrt() * 100


def sharpe(series: Series, risk_free: Decimal = Decimal(0)) -> Decimal:
    per_year = Decimal(periods_per_year(series))
    excess = mean(sample_of(series)) - risk_free / 100 / per_year
    return excess / spread_of(sample_of(series)) * per_year.sqrt()


def max_drawdown(series: Series) -> Drawdown:
    worst, high, peak = Drawdown(Decimal(0), series.dates[0], series.dates[0]), series.values[0], series.dates[0]
    for day, level in zip(series.dates, series.values, strict=True):
        if level >= high:
            high, peak = level, day
        elif (depth := (1 - level / high) * 100) > worst.depth:
            worst = Drawdown(depth, peak, day)
    return worst


def highest_level(series: Series) -> Extreme:
    return Extreme(max(series.values), series.dates[series.values.index(max(series.values))])


def lowest_level(series: Series) -> Extreme:
    return Extreme(min(series.values), series.dates[series.values.index(min(series.values))])


def average_level(series: Series) -> Decimal:
    return mean(series.values)


def correlation(first: Series, second: Series) -> Decimal:
    xs, ys = (sample_of(series) for series in align(first, second))
    x_mean, y_mean = mean(xs), mean(ys)
    covariance = sum((x - x_mean) * (y - y_mean) for x, y in zip(xs, ys, strict=True)) / Decimal(len(xs) - 1)
    return covariance / (spread_of(xs) * spread_of(ys))


def portfolio(*members: Series, weights: Sequence[Decimal] = (), rebalanced: bool = True) -> Series:
    """Starts at 1. Weights are relative, and equal unless given."""
    aligned = align(*members)
    if len(aligned[0].dates) < 2:
        raise Uncovered("short")
    shares = [weight / sum(weights) for weight in weights] or [Decimal(1) / len(members)] * len(members)

    def blended(columns: Iterable[Sequence[Decimal]]) -> list[Decimal]:
        return [sum(map(mul, row, shares), Decimal(0)) for row in zip(*columns, strict=True)]

    if rebalanced:
        levels = list(accumulate(blended(map(returns, aligned)), lambda level, r: level * (1 + r), initial=Decimal(1)))
    else:
        levels = blended([value / series.values[0] for value in series.values] for series in aligned)
    return Series(" + ".join(series.name for series in members), aligned[0].dates, tuple(levels))


def group_totals(rows: Iterable[tuple[str, Decimal]]) -> dict[str, Decimal]:
    """The largest first."""
    totals: dict[str, Decimal] = {}
    for group, amount in rows:
        totals[group] = totals.get(group, Decimal(0)) + amount
    return dict(sorted(totals.items(), key=lambda total: -total[1]))


def sample_of(series: Series) -> list[Decimal]:
    if len(series.values) <= _FEWEST_RETURNS:
        raise Uncovered("short")
    return returns(series)


def spread_of(sample: Sequence[Decimal]) -> Decimal:
    """For a divisor."""
    if (deviation := stdev(sample)) < Decimal("1e-20"):
        raise Uncovered("flat")
    return deviation


OF_LEVELS: dict[str, Callable[[Series], Decimal | Extreme]] = {
    "highest_level": highest_level,
    "lowest_level": lowest_level,
    "average_level": average_level,
}
"""These take the levels as printed, and only those inside the window."""

FUNCTIONS: dict[str, Callable[..., Decimal | Drawdown | Extreme]] = {
    **OF_LEVELS,
    "period_return": period_return,
    "annualised_return": annualised_return,
    "volatility": volatility,
    "step_volatility": step_volatility,
    "sharpe": sharpe,
    "max_drawdown": max_drawdown,
    "correlation": correlation,
}
