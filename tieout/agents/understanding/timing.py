"""When a question is about, given the time of asking, the company's fiscal year and what it has published."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from tieout.agents.understanding.tokens import Token, Tokens, has, only
from tieout.domain.document import PERIODIC, Document, Kind
from tieout.domain.period import FiscalCalendar, Period
from tieout.domain.question import Baseline
from tieout.finance.periods import Clue, resolve
from tieout.finance.vocabulary import load
from tieout.finance.words import fold

_REPORTS = (*PERIODIC, Kind.EARNINGS, Kind.PROSPECTUS)
_MOST_PERIODS = 24
_TREND_YEARS = 3


@dataclass(frozen=True)
class Clock:
    calendar: FiscalCalendar
    today: Period
    published: tuple[Period, ...]
    """The periods reported on, oldest first."""
    context: tuple[Period, ...] = ()
    """Those of the question before."""

    @classmethod
    def of(cls, documents: Sequence[Document], now: datetime, context: tuple[Period, ...]) -> "Clock":
        reports = [each.profile for each in documents if each.profile.kind in _REPORTS and each.profile.period]
        calendar = next(
            (profile.calendar for profile in reports or [each.profile for each in documents]), FiscalCalendar()
        )
        closes = sorted({profile.period.closes for profile in reports if profile.period})
        to_date = tuple(Period.closing(month, (month - 1) % 12 + 1) for month in closes)
        return cls(calendar, calendar.period(now.date().replace(day=28), 0), to_date, context)

    @property
    def latest(self) -> Period | None:
        return self.published[-1] if self.published else None

    @property
    def latest_year(self) -> Period | None:
        return self.latest and Period(self.latest.year - (self.latest.month < 12))


def read(tokens: Tokens, clock: Clock, *, ends_only: bool) -> tuple[tuple[Period, ...], Baseline | None]:
    """The periods named, oldest first, and what a change is measured from. `ends_only` leaves out a range's middle."""
    places = [at for at, token in enumerate(tokens) if token.has("period")]
    baselines = {at: _baseline(tokens, at) for at in places}
    named = [at for at in places if not baselines[at]]
    dated = {at: _named(tokens[at], clue, clock) for at, clue in _merged(tokens, named).items()}
    for at, period in dated.items():  # "The June 2023 10-Q" is of the quarter.
        names_span = any(each.has("document") or each.text == "quarter" for each in tokens[at + 1 : at + 2])
        if period and period.months == 1 and period.month % 3 == 0 and names_span:
            dated[at] = Period(
                period.year, period.month, 12 if period.month == 12 and tokens[at + 1].has("document") else 3
            )
    found = _with_ranges(tokens, {at: period for at, period in dated.items() if period}, ends_only)
    found = _widened(tokens, found or _implied(tokens, clock), clock, ends_only)
    cued = Baseline.PREVIOUS if has(tokens, "previous") else Baseline.YEAR_AGO if has(tokens, "year_ago") else None
    return in_order(found)[-_MOST_PERIODS:], next(filter(None, baselines.values()), cued)


def in_order(periods: Iterable[Period]) -> tuple[Period, ...]:
    return tuple(sorted(dict.fromkeys(periods), key=lambda period: (period.closes, period.months)))


def _baseline(tokens: Tokens, at: int) -> Baseline | None:
    """比上年末 and "from a year ago" count from the period asked about, not from today."""
    clue = tokens[at].value
    is_relative = clue.year is None and not clue.closes and not clue.month and clue.back != 0
    if not is_relative or not has(tokens[max(at - 2, 0) : at], "against"):
        return None
    return Baseline.PREVIOUS if clue.steps else Baseline.YEAR_START if clue.edge else Baseline.YEAR_AGO


def _merged(tokens: Tokens, places: list[int]) -> dict[int, Clue]:
    """A part of a year goes with the nearest year named: "2024年…期末", "in FY2023, for the third quarter"."""
    clues: dict[int, Clue] = {at: tokens[at].value for at in places}
    years = [at for at in places if clues[at].year or clues[at].whole or (clues[at].back and clues[at].closes)]
    used = set()
    for at in (at for at in places if at not in years and years):
        nearest = min(years, key=lambda other: abs(other - at))
        part, year = clues[at], tokens[nearest].value
        if part.back:
            clues[at] = year._replace(year=year.year - part.back) if year.year else part
        elif part._replace(back=None).clashes(year):
            clues[at] = part._replace(year=year.year, back=year.back)
            used |= {nearest} if year.closes == part.closes else set()
        else:
            clues[at] = year.over(part._replace(back=None))
            used.add(nearest)
    return {at: clue for at, clue in clues.items() if at not in used}


def _named(token: Token, clue: Clue, clock: Clock) -> Period | None:
    if clue.year:
        period = resolve(clue, clock.calendar, clock.latest)
        return period.shifted(12) if period and _is_calendar_year(token, clock) else period
    if clue.steps and clock.context:
        return resolve(clue, clock.calendar, clock.context[0])
    if clue.steps:
        return resolve(clue, clock.calendar, Period.closing(-(-clock.today.closes // 3) * 3, 3))
    if clue.back and clock.context and not counts_from_today(token):
        return resolve(clue, clock.calendar, clock.context[0])
    if clue.back is not None and counts_from_today(token):
        period = resolve(clue, clock.calendar, Period(clock.today.year))
        unfinished = (
            period and period.months == 12 and not clue.back and clock.latest and clock.latest.year == period.year
        )
        return clock.latest if unfinished else period
    last = clock.context[-1] if clock.context else None
    anchor = Period(last.year, last.month, last.months or last.month) if last else clock.latest
    if anchor and (clock.context or clue.months == anchor.months) and clue.months and clue == Clue(months=clue.months):
        return Period.closing(anchor.closes, clue.months)
    period = resolve(clue, clock.calendar, anchor)
    is_to_come = period and not clock.context and clock.latest and period.closes > clock.latest.closes
    return period.shifted(-12) if period and is_to_come else period


def counts_from_today(token: Token) -> bool:
    """去年 does; 上年 and "the prior year" count from the period under discussion."""
    return any(word in fold(token.text) for word in load("questions")["from_today"]) and not any(
        word in fold(token.text) for word in load("questions")["same_period"]
    )


def _is_calendar_year(token: Token, clock: Clock) -> bool:
    """A bare "2024", of a company whose fiscal 2025 ends in January 2025, is that fiscal year."""
    return (
        token.text.rstrip("年").isdigit()
        and bool(clock.published)
        and clock.calendar.end_month <= 2
        and not clock.calendar.lag
    )


def _with_ranges(tokens: Tokens, dated: dict[int, Period], ends_only: bool) -> list[Period]:
    found = list(dated.values())
    for at, first in dated.items():
        last = dated.get(at + 2)
        joined = last and (tokens[at + 1].has("through") or has(tokens[max(at - 1, 0) : at], "between"))
        if last and joined and not ends_only:
            step = 3 if first.months == last.months == 3 else 12
            found += [last.shifted(-back) for back in range(step, last.closes - first.closes, step)]
    return found


def _implied(tokens: Tokens, clock: Clock) -> list[Period]:
    if has(tokens, "earlier", "later") and clock.context:
        return [period.shifted(12 if has(tokens, "later") else -12) for period in clock.context]
    if clock.latest and has(tokens, "latest_quarter", "last_quarters"):
        return [Period.closing(clock.latest.closes, 3)]
    if clock.latest and has(tokens, "trailing"):
        return [clock.latest]
    if has(tokens, "latest"):
        return []
    if clock.context and not has(tokens, "latest_year", "last_years"):
        return list(clock.context)
    yearly = has(tokens, "latest_year", "last_years", "years", "trend", "every_year", "every_quarter", "cagr")
    return [clock.latest_year] if yearly and clock.latest_year else []


def _widened(tokens: Tokens, found: list[Period], clock: Clock, ends_only: bool) -> list[Period]:
    if has(tokens, "trailing"):
        return [Period.closing(period.closes, 12) for period in found]
    if has(tokens, "every_quarter") and all(period.months > 3 for period in found):
        return [Period.closing(month, 3) for period in found for month in range(period.opens + 3, period.closes + 1, 3)]
    if len(found) != 1:
        return found
    if has(tokens, "earlier") and has(tokens, "period") and not ends_only:
        return [found[0].shifted(-12), found[0]]
    counted = only(tokens, "last_years", "years", "last_quarters")
    count = counted[0].value if counted else _TREND_YEARS if has(tokens, "trend", "every_year", "cagr") else 1
    step = 3 if has(counted, "last_quarters") else 12
    if has(tokens, "cagr") and (counted or not has(tokens, "period")):
        return [found[0].shifted(-12 * count), found[0]]
    if not counted and has(tokens, "period") and not has(tokens, "trend"):
        return found
    return [found[0].shifted(-step * back) for back in range(max(count, 1))]
