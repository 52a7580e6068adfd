from dataclasses import dataclass
from datetime import date
from decimal import Decimal


@dataclass(frozen=True, slots=True)
class Series:
    """Positive levels (NAVs, prices) on rising dates."""

    name: str
    dates: tuple[date, ...]
    values: tuple[Decimal, ...]


@dataclass(frozen=True, slots=True)
class Window:
    """The part of a series that a question is about. With nothing set, all of it."""

    start: date | None = None
    """The day whose closing level is the base: 31 December, for the year after it."""
    end: date | None = None
    inclusive: bool = False
    """Whether `start` is a day that the question names, and so itself within the window."""
    days: int = 0
    months: int = 0
    steps: int = 0
    """Lengths back from the end: in calendar days, in months, or in trading days."""
