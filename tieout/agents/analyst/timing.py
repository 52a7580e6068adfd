"""The windows that a question asks about."""

import re
from dataclasses import replace
from datetime import date, timedelta

from tieout.agents.analyst.text import WORDS, Text, cue, phrases
from tieout.domain.period import FiscalCalendar, Period
from tieout.domain.series import Window
from tieout.finance.periods import Mention, find_periods
from tieout.finance.spelling import key

_LENGTHS = {
    "steps": ("steps", 1),
    "days": ("days", 1),
    "weeks": ("days", 7),
    "months": ("months", 1),
    "quarters": ("months", 3),
    "years": ("months", 12),
}
_UNITS = {key(word): unit for unit in _LENGTHS for word in WORDS["lengths"][unit]}
_LEAD = phrases(WORDS["lengths"]["leads"])
_UNIT = phrases(word for unit in _LENGTHS for word in WORDS["lengths"][unit])
_COUNT = rf"(?<![\d月第/.-])[1-9]\d{{0,2}}|{phrases(WORDS['numbers'])}"
_TRAILING = re.compile(rf"(?:({_LEAD}) ?)?(?:({_COUNT})[ -]?)?({_UNIT})")
_RANGE = re.compile(r" ?(?:to|through|until|till|[-–—~至到]) ?(?:the end of )?")
_FIRST_YEAR = 1900


def take_lengths(text: Text, today: date) -> list[Window]:
    """ "The last 12 weeks", "60-day", "今年以来"."""
    eve = timedelta(days=1)
    named = {
        "half_year": Window(months=6),
        "this_week": Window(days=7),
        "year_to_date": Window(start=today.replace(month=1, day=1) - eve),
        "last_month": Window((today.replace(day=1) - eve).replace(day=1) - eve, today.replace(day=1) - eve),
        "month_to_date": Window(start=today.replace(day=1) - eve),
    }
    windows: list[Window] = []
    windows += [Window()] if text.take(cue("whole"), "window") else []
    for match in list(_TRAILING.finditer(text.rest)):
        lead, count, unit = match[1], match[2], _UNITS[key(match[3])]
        is_year = not lead and match[3] == "年" and len(count or "") > 1  # 24年
        if not is_year and (count or (lead and lead != "last")):  # "Last year" is a calendar year.
            text.use(*match.span(), "window")
            field, size = _LENGTHS["steps" if match[3] == "day" and count else unit]
            windows.append(replace(Window(), **{field: size * int(WORDS["numbers"].get(count, count or 1))}))  # type: ignore[arg-type]
    return windows + [window for name, window in named.items() if text.take(cue(name, table="windows"), "window")]


def take_dates(text: Text, lengths: list[Window], today: date) -> list[Window]:
    """With the periods that it names. One day alone is a window that ends where it starts."""
    found = _periods(text.rest, today)
    if not found:
        return lengths
    between = text.rest[found[0].end : found[-1].start]
    is_range = len(found) == 2 and (_RANGE.fullmatch(between) or "between" in text.rest[: found[0].start][-9:])
    is_since, is_until = text.has("since"), text.has("until")
    spans = [_span(mention.period) for mention in found]
    text.said.setdefault("window", []).append(
        "between " * bool(is_range)
        + "since " * is_since
        + "as of " * is_until
        + text.rest[found[0].start : found[-1].end]
    )
    for mention in found:
        text.use(mention.start, mention.end)
    if is_range:
        return [*lengths, replace(spans[0], end=spans[1].end)]
    if len(spans) == 1 and lengths and (is_until or not is_since):
        return [replace(length, end=spans[0].end) for length in lengths]
    if len(spans) == 1 and (is_since or is_until):
        return [*lengths, Window(end=spans[0].end) if is_until else replace(spans[0], end=None)]
    # A period that is still running is covered as far as the data goes.
    return [*lengths, *(replace(span, end=None) if span.end and span.end > today else span for span in spans)]


def _periods(text: str, today: date) -> list[Mention]:
    """In "2020年1月3日到3月31日" and "March 3 to April 1, 2020", one year serves both."""
    dated = find_periods(text)
    found = find_periods(text, anchor=Period(dated[0].period.year if dated else today.year))
    if len(dated) == 1 and (end := dated[0].period.end):
        found = find_periods(text, anchor=Period(end.year))
    return [mention for mention in found if _FIRST_YEAR < mention.period.year < date.max.year]


def _span(period: Period) -> Window:
    calendar = FiscalCalendar()
    end = calendar.end_of(period)
    if period.is_instant:
        return Window(end, end, inclusive=True)
    return Window(calendar.end_of(Period.closing(end.year * 12 + end.month - period.months, 0)), end)
