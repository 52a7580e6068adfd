"""Putting series in order, on shared dates, and within a window."""

from bisect import bisect_right
from calendar import monthrange
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from statistics import median_low

from tieout.domain.errors import CalculationError
from tieout.domain.series import Series, Window

DAILY, WEEKLY, MONTHLY = 252, 52, 12
_SPACINGS = {DAILY: (1, 4), WEEKLY: (5, 9), 26: (12, 16), MONTHLY: (26, 35), 4: (85, 96), 1: (355, 375)}
"""Observations a year, and the days that may lie between two of them."""
_REGULAR_SHARE = 0.75
LONGEST_HOLIDAY = 11


class Uncovered(CalculationError):
    """The data cannot carry the calculation. `why` is a key of `declined` in the vocabulary's analysis wording."""

    def __init__(self, why: str) -> None:
        super().__init__(f"The data cannot carry this calculation ({why}). Choose another window or add data.")
        self.why = why


def from_points(name: str, points: Iterable[tuple[date, Decimal | None]]) -> Series:
    """In any order. Zeros and blanks are gaps."""
    levels = sorted({day: value for day, value in points if value and value > 0}.items())
    return Series(name, tuple(day for day, _ in levels), tuple(value for _, value in levels))


def align(*several: Series) -> list[Series]:
    """Each on the dates that all of them have."""
    shared = set.intersection(*(set(series.dates) for series in several))
    return [_on(series, shared) for series in several]


def resample(series: Series, per_year: int) -> Series:
    """The last level of each week or month."""
    own = periods_per_year(series)
    if own == per_year:
        return series
    if own < per_year:
        raise Uncovered("coarse")
    last = {day.isocalendar()[:2] if per_year == WEEKLY else (day.year, day.month): day for day in series.dates}
    return _on(series, set(last.values()))


def periods_per_year(series: Series) -> int:
    gaps = _gaps(series.dates)
    for per_year, (shortest, longest) in _SPACINGS.items():
        if sum(shortest <= gap <= longest for gap in gaps) >= _REGULAR_SHARE * len(gaps):
            return per_year
    raise Uncovered("irregular")


def cut(series: Series, window: Window) -> Series:
    """From the last level on or before the window's start, to the last on or before its end."""
    spacing = median_low(_gaps(series.dates))
    last = _standing_on(series.dates, window.end, spacing) if window.end else len(series.dates) - 1
    end, start = window.end or series.dates[last], window.start
    is_daily = spacing <= _SPACINGS[DAILY][1]
    if window.months:
        start = _months_before(end, window.months)
    elif window.days or (window.steps and not is_daily):
        start = date.fromordinal(max(end.toordinal() - (window.days or window.steps), 1))
    first = _standing_on(series.dates, start, spacing) if start else last - window.steps if window.steps else 0
    if not 0 <= first < last:
        raise Uncovered("window")
    return Series(series.name, series.dates[first : last + 1], series.values[first : last + 1])


def _standing_on(dates: Sequence[date], day: date, spacing: int) -> int:
    """The observation that holds on a day. A holiday may lie between them, but not a missing observation."""
    at = bisect_right(dates, day) - 1
    age = (day - dates[at]).days
    if at < 0:
        holds = False
    elif spacing > _SPACINGS[DAILY][1]:
        holds = age < min(spacing, LONGEST_HOLIDAY)
    elif at < len(dates) - 1:
        holds = age < LONGEST_HOLIDAY
    else:  # Past the end of the data, only a weekend is known to have had no trading.
        holds = all((day - timedelta(days=back)).weekday() >= 5 for back in range(min(age, 3)))
    if not holds:
        raise Uncovered("window")
    return at


def _months_before(day: date, months: int) -> date:
    year, month = divmod(max(day.year * 12 + day.month - 1 - months, 12), 12)
    length = monthrange(year, month + 1)[1]
    is_month_end = day.day == monthrange(day.year, day.month)[1]
    return date(year, month + 1, length if is_month_end else min(day.day, length))


def _gaps(dates: Sequence[date]) -> list[int]:
    if len(dates) < 2:
        raise Uncovered("short")
    return [(later - earlier).days for earlier, later in pairwise(dates)]


def _on(series: Series, days: set[date]) -> Series:
    points = zip(series.dates, series.values, strict=True)
    return from_points(series.name, (point for point in points if point[0] in days))
