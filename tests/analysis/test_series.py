from datetime import date, timedelta
from decimal import Decimal

import empyrical
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tieout.domain.series import Window
from tieout.finance import series as fs
from tieout.finance.series.payouts import reinvested

MONDAY = date(2024, 1, 1)
moves = st.lists(st.integers(-900, 900), min_size=8, max_size=80).filter(lambda drawn: len(set(drawn)) > 2)
seeded = settings(derandomize=True, deadline=None, max_examples=25)


def made(values, freq="B", start=MONDAY, name="A"):
    days = pd.date_range(start, periods=len(values), freq=freq).date
    return fs.from_points(name, zip(days, (value and Decimal(str(value)) for value in values), strict=True))


def walk(basis_points, freq="B"):
    return made(list((pd.Series([0, *basis_points]) / 10_000 + 1).cumprod()), freq)


def changes(series):
    return pd.Series(map(float, series.values), pd.to_datetime(series.dates)).pct_change().dropna()


@seeded
@given(moves, st.sampled_from([("B", "daily", 252), ("W-FRI", "weekly", 52), ("ME", "monthly", 12)]))
def test_measures_agree_with_empyrical(drawn, spacing):
    freq, period, per_year = spacing
    series = walk(drawn, freq)
    theirs, years = changes(series), (series.dates[-1] - series.dates[0]).days / 365
    pairs = [
        (fs.period_return(series), empyrical.cum_returns_final(theirs) * 100),
        (fs.annualised_return(series), empyrical.annual_return(theirs, annualization=len(theirs) / years) * 100),
        (fs.volatility(series), empyrical.annual_volatility(theirs, period) * 100),
        (fs.sharpe(series, Decimal(2)), empyrical.sharpe_ratio(theirs, 0.02 / per_year, period)),
        (fs.max_drawdown(series).depth, -empyrical.max_drawdown(theirs) * 100),
    ]
    assert [float(ours) for ours, _ in pairs] == pytest.approx([expected for _, expected in pairs], abs=1e-8)


@seeded
@given(moves, moves)
def test_correlation_and_portfolios_agree_with_pandas(first, second):
    a, b = fs.align(walk([5, -7, *first]), walk([-3, 9, *second]))
    assert float(fs.correlation(a, b)) == pytest.approx(changes(a).corr(changes(b)), abs=1e-9)
    rebalanced = ((changes(a) + changes(b)) / 2 + 1).prod()
    assert float(fs.portfolio(a, b).values[-1]) == pytest.approx(rebalanced)
    held = fs.period_return(fs.portfolio(a, b, rebalanced=False))
    assert float(held) == pytest.approx(float(fs.period_return(a) + fs.period_return(b)) / 2, abs=1e-9)


def test_rows_are_sorted_and_zeros_and_blanks_are_gaps():
    points = [
        (MONDAY + timedelta(days), value and Decimal(value)) for days, value in [(3, 12), (2, 0), (1, None), (0, 10)]
    ]
    series = fs.from_points("A", points)
    assert (fs.period_return(series), fs.max_drawdown(series).depth) == (20, 0)


def test_a_drawdown_names_its_peak_and_trough():
    assert fs.max_drawdown(made([10, 12, 11, 9, 13, 12])) == (25, date(2024, 1, 2), date(2024, 1, 4))


def test_series_are_aligned_before_their_returns_are_taken():
    assert fs.correlation(made([1, 2, 9, 3, 5, 4]), made([2, 4, None, 6, 10, 8])) == pytest.approx(1)


@pytest.mark.parametrize(
    ("window", "first", "last"),
    [
        (Window(steps=5), "2024-03-22", "2024-03-29"),
        (Window(days=14), "2024-03-15", "2024-03-29"),
        (Window(months=1, end=date(2024, 2, 29)), "2024-01-31", "2024-02-29"),
        (Window(date(2024, 2, 29), date(2024, 3, 31)), "2024-02-29", "2024-03-29"),
    ],
)
def test_a_window_runs_from_the_last_level_on_or_before_its_start(window, first, last):
    dates = fs.cut(made([1] * 65), window).dates
    assert (str(dates[0]), str(dates[-1])) == (first, last)


@pytest.mark.parametrize(
    "window",
    [
        Window(steps=65),
        Window(months=4),
        Window(days=10**7),
        Window(start=date(2023, 12, 31)),
        Window(end=date(2024, 4, 1)),
    ],
)
def test_a_window_that_the_data_does_not_cover_is_declined(window):
    with pytest.raises(fs.Uncovered):
        fs.cut(made([1] * 65), window)


def test_a_missing_week_does_not_stand_in_for_the_start():
    with pytest.raises(fs.Uncovered):
        fs.cut(made([1, 2, None, 4, 5, 6], "W-FRI"), Window(days=21))


def test_ratios_of_a_flat_or_short_series_are_declined():
    for series in (made([1] * 9), made([1, 2])):
        with pytest.raises(fs.Uncovered):
            fs.sharpe(series)


@pytest.mark.parametrize(
    ("role", "column"),
    [
        ("dividend", [0, 0, 0, 1, 0, 0, 0]),
        ("previous", [10, 10, 10, 9, 9, 9, 9]),
        ("accumulated", [10] * 7),
        ("change", [0] * 7),
    ],
)
def test_a_dividend_is_no_loss_whichever_column_shows_it(role, column):
    series = made([10, 10, 10, 9, 9, 9, 9])
    rows = {
        day: {"level": level, role: Decimal(x)}
        for day, level, x in zip(series.dates, series.values, column, strict=True)
    }
    adjusted, days = reinvested(series, rows)
    assert (float(fs.period_return(adjusted)), days) == (pytest.approx(0), (date(2024, 1, 4),))


def test_a_previous_close_of_a_day_that_the_table_lacks_is_no_dividend():
    series = made(range(10, 30), "W-FRI")
    rows = {
        day: {"level": v, "previous": v - Decimal("1.5")} for day, v in zip(series.dates, series.values, strict=True)
    }
    assert reinvested(series, rows) == (series, ())
