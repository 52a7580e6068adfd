"""Allowing for dividends and splits, from whichever columns of a table show them."""

from collections.abc import Callable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from itertools import pairwise

from tieout.domain.series import Series
from tieout.finance.series.windows import LONGEST_HOLIDAY

Row = Mapping[str, Decimal]
"""One day's figures by their role: "level", "previous", "accumulated", "change", "dividend" or "split"."""

_RARE = 0.2
_SPLIT_SIZED = Decimal("0.25")
_CHANGE_ROUNDING = Decimal("0.002")
_ONE = Decimal(1)


def reinvested(series: Series, rows: Mapping[date, Row]) -> tuple[Series, tuple[date, ...]]:
    """The series as if each payout had bought more units, and the days of the payouts."""
    factors = next((found for found in _readings(series, rows) if found), {})
    units, values = _ONE, []
    for day, value in zip(series.dates, series.values, strict=True):
        units *= factors.get(day, _ONE)
        values.append(value * units)
    return Series(series.name, series.dates, tuple(values)), tuple(factors)


def _readings(series: Series, rows: Mapping[date, Row]) -> Iterator[dict[date, Decimal]]:
    """By how much each payout multiplies a holding, according to each kind of column in turn."""
    yield _declared(rows)
    after_gap = {later for earlier, later in pairwise(sorted(rows)) if not rows[earlier].get("level")}
    after_gap |= {later for earlier, later in pairwise(series.dates) if (later - earlier).days > LONGEST_HOLIDAY}
    for role, imply in _IMPLIED.items():
        steps = [(a, b) for a, b in pairwise(series.dates) if role in rows[a] and role in rows[b]]
        factors = {later: factor for earlier, later in steps if (factor := imply(rows[earlier], rows[later])) != 1}
        # A column that disagrees with the levels on many days does not refer to the row before.
        if len(factors) <= max(_RARE * len(steps), role == "accumulated"):
            # Over a gap, "the day before" is a day that the table lacks.
            doubtful = set() if role == "accumulated" else after_gap
            yield {
                day: factor
                for day, factor in factors.items()
                if abs(factor - 1) > _SPLIT_SIZED or (factor > 1 and day not in doubtful)
            }


def _declared(rows: Mapping[date, Row]) -> dict[date, Decimal]:
    """A payout on a day with no level counts on the next day that has one."""
    factors, dividend, split = {}, Decimal(0), _ONE
    for day, row in sorted(rows.items()):
        dividend, split = dividend + row.get("dividend", 0), split * (row.get("split") or _ONE)
        if row.get("level", 0) > 0:
            if dividend or split != 1:
                factors[day] = split + dividend / row["level"]
            dividend, split = Decimal(0), _ONE
    return factors


def _by_previous_close(before: Row, now: Row) -> Decimal:
    agrees = abs(before["level"] - now["previous"]) <= _last_digit(before["level"], now["previous"]) / 2
    return _ONE if agrees or now["previous"] <= 0 else before["level"] / now["previous"]


def _by_accumulated(before: Row, now: Row) -> Decimal:
    paid = (now["accumulated"] - now["level"]) - (before["accumulated"] - before["level"])
    known = now["accumulated"] and before["accumulated"]
    return 1 + paid / now["level"] if known and abs(paid) > _last_digit(now["level"], before["level"]) else _ONE


def _by_change(before: Row, now: Row) -> Decimal:
    factor = (1 + now["change"] / 100) * before["level"] / now["level"]
    return factor if abs(factor - 1) > _CHANGE_ROUNDING else _ONE


def _last_digit(*figures: Decimal) -> Decimal:
    """A spreadsheet drops trailing zeros, so the finest of them tells the precision."""
    return _ONE.scaleb(min(-2, *(int(figure.as_tuple().exponent) for figure in figures)))


_IMPLIED: dict[str, Callable[[Row, Row], Decimal]] = {
    "previous": _by_previous_close,
    "accumulated": _by_accumulated,
    "change": _by_change,
}
