from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta

# A 52/53-week year ends within a week of a month's end.
_WEEK = timedelta(days=7)


@dataclass(frozen=True, slots=True)
class Period:
    """`months` months that end with month `month` of fiscal year `year`; an instant if `months` is 0.

    FY2024 is (2024, 12, 12), its third quarter (2024, 9, 3), its first nine months (2024, 9, 9),
    and the balance at its half-year (2024, 6, 0).
    """

    year: int
    month: int = 12
    months: int = 12
    end: date | None = None
    """The last day, where the document gives it."""

    @property
    def is_instant(self) -> bool:
        return self.months == 0

    @property
    def closes(self) -> int:
        """Its end on a line of months, for ordering and arithmetic."""
        return self.year * 12 + self.month

    @property
    def opens(self) -> int:
        return self.closes - self.months

    @classmethod
    def closing(cls, closes: int, months: int) -> "Period":
        year, month = divmod(closes - 1, 12)
        return cls(year, month + 1, months)

    def shifted(self, months: int) -> "Period":
        return Period.closing(self.closes + months, self.months)

    def at_start(self) -> "Period":
        return Period.closing(self.opens, 0)

    def at_end(self) -> "Period":
        return Period(self.year, self.month, 0, self.end)

    def same_as(self, other: "Period") -> bool:
        same_day = self.end is None or other.end is None or abs(self.end - other.end) <= _WEEK
        return same_day and (self.closes, self.months) == (other.closes, other.months)


@dataclass(frozen=True, slots=True)
class FiscalCalendar:
    end_month: int = 12
    lag: int = 0
    """1 where a year is named for the calendar year before its end ("fiscal 2022" ends in January 2023)."""

    def period(self, end: date, months: int) -> Period:
        settled = end - _WEEK
        closes = settled.year * 12 + settled.month + 12 - self.end_month - 12 * self.lag
        named = Period.closing(closes, months)
        return Period(named.year, named.month, months, end)

    def end_of(self, period: Period) -> date:
        if period.end:
            return period.end
        year, month = divmod(period.closes - 13 + self.end_month + 12 * self.lag, 12)
        return date(year, month + 1, monthrange(year, month + 1)[1])
