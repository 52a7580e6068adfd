"""Periods as a query spells them: FY2024, 2025H1, 2025-9M, 2025Q3, 2025Q3-TTM, a date, a range, "last 8 quarters"."""

import re
from datetime import date

from tieout.domain import limits
from tieout.domain.period import FiscalCalendar, Period
from tieout.domain.query import LATEST, Periods

_YEAR = r"(?:19|2\d)\d\d"
_ONE = rf"{_YEAR}-\d\d-\d\d|(?:FY ?)?{_YEAR}(?:-?[QH]\d(?:-?(?:TTM|LTM))?|-\d\d?M|M\d\d?(?:/\d\d?M)?)|FY ?{_YEAR}"
_UNITS = {"year": 12, "half": 6, "halve": 6, "quarter": 3}
_ON_FILE = rf"latest(?: ({'|'.join(_UNITS)}))?|(?:last (\d{{1,3}})|all) ({'|'.join(_UNITS)})s?"
PATTERN = rf"(?i:(?:{_ONE}|{_YEAR}) ?\.\. ?(?:{_ONE}|{_YEAR})|{_ONE}|{_ON_FILE})"
"""Finds one within an expression, where a year alone is a number."""
_PARTS = re.compile(rf"(?:FY ?)?({_YEAR})(?:-?([QH])(\d)(-?(?:TTM|LTM))?|-(\d\d?)M|M(\d\d?)(?:/(\d\d?)M)?)?")
_FORMS = "Write FY2024, 2025H1, 2025-9M, 2025Q3, 2025Q3-TTM, 2024-12-31, a range with .. or “last 8 quarters”."


def parse(text: str) -> Periods:
    """Raises `ValueError`, with a message for the user."""
    text = " ".join(text.split())
    if found := re.fullmatch(_ON_FILE, text.lower()):
        if not found[3]:
            return Periods(count=1, months=_UNITS[found[1]]) if found[1] else LATEST
        if found[2] and not 0 < int(found[2]) <= limits.PERIODS_PER_QUERY:
            raise ValueError(f"Ask for 1 to {limits.PERIODS_PER_QUERY} periods.")
        return Periods(count=int(found[2]) if found[2] else None, months=_UNITS[found[3]])
    start, dots, end = text.upper().partition("..")
    periods = Periods(_one(start.strip()), _one((end if dots else start).strip()))
    listed(periods)
    return periods


def _one(text: str) -> Period:
    if re.fullmatch(rf"{_YEAR}-\d\d-\d\d", text):
        try:
            day = date.fromisoformat(text)
        except ValueError:
            raise ValueError(f"There is no such day as {text}.") from None
        return FiscalCalendar().period(day, 0)
    if not (found := _PARTS.fullmatch(text)):
        raise ValueError(f"“{text[:40]}” is not a period. {_FORMS}")
    year, kind, number, trailing, to_date, last_month, length = found.groups()
    month = months = int(to_date or 12)
    if kind:
        months = 3 if kind == "Q" else 6
        month = months * int(number)
    elif last_month:
        month, months = int(last_month), int(length or 1)
    if not (0 < month <= 12 and months):
        raise ValueError(f"A year has no {text}. {_FORMS}")
    return Period(int(year), month, 12 if trailing else months)


def listed(periods: Periods) -> list[Period]:
    """Those of a range, the earliest first. Only the documents can tell which the latest are."""
    first, last = periods.first, periods.last
    if first is None or last is None or first == last:
        return [first] if first else []
    if first.is_instant and last.is_instant:
        step = 12 if first.month == last.month else 3
    elif first.months == last.months:
        step = first.months if 12 % first.months == 0 and first.month % first.months == 0 else 12
        step = 3 if first.months == 12 and (first.month, last.month) != (12, 12) else step
    else:
        raise ValueError(f"{spell_one(first)} and {spell_one(last)} differ in length. A range is of like periods.")
    count, rest = divmod(last.closes - first.closes, step)
    if count < 1 or rest:
        raise ValueError(f"No like periods lead from {spell_one(first)} to {spell_one(last)}. Name the earlier first.")
    if count >= limits.PERIODS_PER_QUERY:
        raise ValueError(f"The range has {count + 1} periods. Ask for at most {limits.PERIODS_PER_QUERY}.")
    between = (first.shifted(step * at) for at in range(1, count))
    dated = (Period(each.year, each.month, 0, FiscalCalendar().end_of(each)) if first.end else each for each in between)
    return [first, *dated, last]


def spell(periods: Periods) -> str:
    if periods.first and periods.last:
        return "..".join(map(spell_one, dict.fromkeys((periods.first, periods.last))))
    unit = {12: "year", 6: "half", 3: "quarter", None: ""}[periods.months]
    if periods.count == 1:
        return f"latest {unit}".strip()
    return f"{f'last {periods.count}' if periods.count else 'all'} {'halves' if unit == 'half' else f'{unit}s'}"


def spell_one(period: Period) -> str:
    """A balance with no day goes by the year to its date, which means the same for a balance."""
    year, month, months = period.year, period.month, period.months or period.month
    if period.is_instant and period.end:
        return period.end.isoformat()
    if months == 12 and month % 3 == 0:
        return f"FY{year}" if month == 12 else f"{year}Q{month // 3}-TTM"
    if months in (3, 6) and month % months == 0:
        return f"{year}{'Q' if months == 3 else 'H'}{month // months}"
    if months == month > 1:
        return f"{year}-{month}M"
    return f"{year}M{month}" + (f"/{months}M" if months > 1 else "")
