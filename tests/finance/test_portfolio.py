"""Risk figures and the smallest rebalancing, against computations that share no code with them."""

from datetime import date
from decimal import Decimal
from itertools import product
from statistics import stdev

import numpy as np
import pytest
from scipy.optimize import minimize, minimize_scalar

from tieout.domain.portfolio import Exposure, Gauge, Remedy
from tieout.finance.portfolio.gauges import History, Market
from tieout.finance.portfolio.rebalancing import Bound, rebalance

VOLATILITY, VAR, SHORTFALL, DRAWDOWN, CASH = map(
    Gauge, (Exposure.VOLATILITY, Exposure.VAR, Exposure.SHORTFALL, Exposure.DRAWDOWN, Exposure.CASH)
)


def market_of(count=3, days=120, seed=1):
    random = np.random.default_rng(seed)
    steps = random.normal(0, 0.008, (days, 1)) + random.standard_t(4, (days, count)) * np.linspace(0.004, 0.015, count)
    history = History(steps, np.ones(days, bool), 252, date(2025, 1, 1), date(2025, 6, 30))
    return Market(tuple(f"s{n}" for n in range(count)), tuple("xy"[n % 2] for n in range(count)), history)


def by_hand(exposure, daily):
    """Of the portfolio's returns, along the last axis."""
    if exposure is Exposure.VOLATILITY:
        return daily.std(axis=-1, ddof=1) * 252**0.5
    if exposure is Exposure.VAR:
        return np.quantile(-daily, 0.95, axis=-1, method="inverted_cdf")
    if exposure is Exposure.SHORTFALL:
        return -np.sort(daily)[..., : daily.shape[-1] // 20].mean(axis=-1)
    path = np.cumprod(1 + daily, axis=-1)
    return (1 - path / np.maximum(np.maximum.accumulate(path, axis=-1), 1)).max(axis=-1)


@pytest.mark.parametrize("gauge", [VOLATILITY, VAR, SHORTFALL, DRAWDOWN], ids=lambda gauge: gauge.exposure)
def test_risk_figures_equal_their_textbook_definitions(gauge):
    market, weights = market_of(), np.array([0.5, -0.1, 0.4])
    assert market.measure(gauge, weights) == pytest.approx(by_hand(gauge.exposure, market.history.steps @ weights))


def test_a_tail_that_is_no_whole_number_of_days_follows_rockafellar_and_uryasev():
    market, weights = market_of(days=117), np.array([0.3, 0.3, 0.3])
    lost = -market.history.steps @ weights
    least = minimize_scalar(lambda v: v + np.maximum(lost - v, 0).mean() / 0.05, bracket=(0, 0.05), tol=1e-12)
    assert market.measure(SHORTFALL, weights) == pytest.approx(least.fun)
    assert market.measure(VAR, weights) == pytest.approx(least.x, rel=1e-5)
    assert market.measure(VOLATILITY, weights) == pytest.approx(stdev(lost) * 252**0.5)


def test_a_confidence_that_the_history_is_too_short_for_is_not_measured():
    assert not market_of(days=60).can_measure(Gauge(Exposure.VAR, confidence=Decimal(99)))


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("gauge", [VOLATILITY, VAR, SHORTFALL, DRAWDOWN], ids=lambda gauge: gauge.exposure)
def test_no_portfolio_on_a_grid_meets_the_limits_with_less_trading(gauge, seed):
    market, now = market_of(seed=seed), np.array([0.2, 0.3, 0.46])
    limit = market.measure(gauge, now) * 0.8
    bounds = [Bound(gauge, limit), Bound(CASH, 0.1), Bound(Gauge(Exposure.POSITION, "s0"), 0.6)]

    remedy, weights = rebalance(market, now, bounds, [False] * 3)

    grid = np.array(
        [each for each in product(np.arange(101) / 100, repeat=3) if 0.9 <= sum(each) <= 1 and each[0] <= 0.6]
    )
    allowed = grid[by_hand(gauge.exposure, grid @ market.history.steps.T) <= limit]
    assert remedy is (Remedy.FOUND if len(allowed) else Remedy.IMPOSSIBLE)
    if len(allowed):
        assert by_hand(gauge.exposure, market.history.steps @ weights) <= limit and 0.9 - 1e-8 <= weights.sum() <= 1
        assert np.abs(weights - now).sum() <= np.abs(allowed - now).sum(axis=1).min() + 1e-3


def test_with_many_securities_the_optimum_is_that_of_another_solver():
    market, now = market_of(count=30, days=250), np.full(30, 0.032)
    limit = market.measure(VOLATILITY, now) * 0.8
    room = {
        "type": "ineq",
        "fun": lambda sold: limit - by_hand(Exposure.VOLATILITY, market.history.steps @ (now - sold)),
    }
    other = minimize(np.sum, now / 2, bounds=[(0, 0.032)] * 30, constraints=room, tol=1e-10)
    _, weights = rebalance(market, now, [Bound(VOLATILITY, limit)], [False] * 30)
    assert np.abs(weights - now).sum() == pytest.approx(other.fun, abs=5e-4)


def test_limits_that_contradict_each_other_have_no_rebalancing():
    market = market_of()
    bounds = [Bound(CASH, 0.1), *(Bound(Gauge(Exposure.POSITION, name), 0.2) for name in market.names)]
    assert rebalance(market, np.array([0.3, 0.3, 0.3]), bounds, [False] * 3)[0] is Remedy.IMPOSSIBLE


def test_a_frozen_security_is_not_traded_and_a_short_is_covered():
    market, now = market_of(), np.array([0.4, -0.3, 0.3])
    bounds = [Bound(Gauge(Exposure.SECTOR, "x"), 0.5), Bound(Gauge(Exposure.POSITION, "s1"), 0.25)]
    assert rebalance(market, now, bounds, [True, False, False])[1] == pytest.approx([0.4, -0.25, 0.1])
