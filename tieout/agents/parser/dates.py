"""The periods that a clause speaks of."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tieout.agents.parser.labels import LENGTHS
from tieout.agents.parser.phrases import Phrase, Phrases, Unsayable
from tieout.agents.understanding import timing, tokens
from tieout.domain.period import Period
from tieout.domain.query import LATEST, Periods
from tieout.finance.periods import Clue

Clocked = Callable[[], timing.Clock]
"""Called only for a date that needs it, since a clock reads every document's profile."""
_SHORT_YEARS = range(10, 40)


class When(NamedTuple):
    periods: tuple[Periods, ...] = ()
    base: Period | None = None
    """What a movement is measured from."""
    months_back: int | None = None
    """The same, where it is only "last year" or "the quarter before"."""

    @property
    def is_several(self) -> bool:
        return is_several(self.periods)


def is_several(periods: Sequence[Periods]) -> bool:
    return len(periods) > 1 or any(each.first != each.last if each.first else each.count != 1 for each in periods)


def last_of(periods: Sequence[Periods]) -> Periods:
    dated = [each.last for each in periods if each.last]
    if len(dated) < len(periods):
        return Periods(count=1, months=periods[-1].months)
    return Periods.of(max(dated, key=lambda period: period.closes))


def count_in(phrase: Phrase) -> int:
    """近四季度 is lexed as a date, and then its quarter is the count."""
    if (
        (number := phrase.token("number"))
        and number.value[1:] == (None, None)
        and number.value.amount in range(1, 1000)
    ):
        return int(number.value.amount)
    if (date := phrase.token("period")) and date.value.closes and not date.value.year:
        return int(date.value.closes // 3)
    if date and date.value.year and len(date.text) < 4:
        return int(date.value.year % 100)
    raise Unsayable


def read(clause: Phrases, clock: Clocked) -> When:
    dates = [(each.role, each) for each in clause.of("period", "from", "until", "base")]
    named = [_clue(each) for role, each in dates if role != "base"]
    year = next((clue.year for clue in reversed(named) if clue.year), None)
    parts = [clue for clue in named if clue.closes and not clue.has_year]
    if len(parts) == 1 and all(clue == Clue(clue.year) for clue in named if clue not in parts) and named[1:]:
        part = parts[0]  # "Q4 in 2022, 2023 and 2024"
        dates = [(role, _with(each, part)) for role, each in dates if role == "base" or _clue(each) != part]
    if any(clue.year for clue in named):  # "This half, that is 2025H1" names one period.
        said = {(clue.closes, clue.months) for clue in named if clue.year and clue.closes}
        dates = [(role, each) for role, each in dates if role != "period" or not _is_restated(_clue(each), said)]
    when, found = When(), {role: list[Period]() for role in ("period", "from", "until", "base")}
    for role, phrase in dates:
        clue = _clue(phrase)
        if role == "base" and not (clue.year or clue.closes) and (clue.back == 1 or clue.steps):
            when = when._replace(months_back=3 if clue.steps else 12)
        else:
            found[role].append(_period(phrase, clue if clue.has_year else clue._replace(year=year), clock))
    if any(found[role][1:] for role in ("from", "until", "base")):
        raise Unsayable
    first, last, base = (next(iter(found[role]), None) for role in ("from", "until", "base"))
    return when._replace(periods=_periods(clause, found["period"], first, last, clock), base=base)


def _with(year: Phrase, part: Clue) -> Phrase:
    return year._replace(tokens=(year.tokens[0]._replace(kind="period", value=_clue(year).over(part)),))


def _is_restated(clue: Clue, said: set[tuple[int, int | None]]) -> bool:
    return clue.back is not None and bool(said) and ((clue.closes, clue.months) in said or not clue.whole)


def _periods(
    clause: Phrases, named: list[Period], first: Period | None, last: Period | None, clock: Clocked
) -> tuple[Periods, ...]:
    lengths = {LENGTHS[each.role] for each in clause.of(*LENGTHS)}
    months, spans = min(lengths, default=None), clause.of("span")
    if first:
        runs = [Periods(first, last or _latest_like(first, months, clock())), *map(Periods.of, named)]
    elif spans and len(named) < 2:
        months = months or (3 if spans[0].token("period") else 12)
        count, last = count_in(spans[0]) * (max(lengths, default=months) // months), last or next(iter(named), None)
        if last is None:
            return (Periods(count=count, months=months),)
        last = Period.closing(last.closes, months)
        return (Periods(last.shifted(months - months * count), last),)
    elif named or last:
        runs = [Periods.of(each) for each in sorted({*named, *filter(None, [last])}, key=lambda each: each.closes)]
        is_by_quarter = any(each.tokens[0].value == Clue(named[0].year, months=3) for each in clause.of("period"))
        months = months or (3 if is_by_quarter or (clause.of("history") and not runs[1:]) else None)
    elif clause.of("latest") and not clause.of("history", "streak"):
        return (Periods(count=1, months=months) if months else LATEST,)
    else:
        return (Periods(months=months or 12),) if months or clause.of("history") else ()
    return tuple(divided(each, months) for each in runs)


def divided(run: Periods, months: int | None) -> Periods:
    """Years by quarter are their quarters."""
    assert run.first and run.last
    if not months or months >= max(run.first.months, run.last.months):
        return run
    return Periods(Period.closing(run.first.opens + months, months), Period.closing(run.last.closes, months))


def _latest_like(first: Period, months: int | None, clock: timing.Clock) -> Period:
    if clock.latest is None:
        raise Unsayable
    step = min(months or 12, 3 if first.months == 3 else 12)
    last = first.shifted((clock.latest.closes - first.closes) // step * step)
    return last if last.closes > first.closes else first


def _clue(phrase: Phrase) -> Clue:
    """The 22 of 22到24年 is a year only by its role."""
    if date := phrase.token("period"):
        clue: Clue = date.value
        return clue._replace(months=None) if clue == Clue(clue.year, months=3) else clue
    if (number := phrase.token("number")) and number.text.isdigit():
        year = int(number.text) + 2000 * (int(number.text) in _SHORT_YEARS)
        if year - 2000 in _SHORT_YEARS:
            return Clue(year)
    raise Unsayable


def _period(phrase: Phrase, clue: Clue, clock: Clocked) -> Period:
    if (
        clue.year
        and clue._replace(edge=None, months=None) == Clue(clue.year)
        and clue.edge != "start"
        and not clue.months
    ):
        return Period(clue.year)
    found, _ = timing.read([tokens.Token(frozenset({"period"}), phrase.text, 0, 0, clue)], clock(), ends_only=False)
    if len(found) != 1:
        raise Unsayable
    (period,) = found
    return Period(period.year, period.month, period.month) if period.is_instant and not period.end else period


def is_year_before(phrase: Phrase) -> bool:
    """上年 and "the prior year" count from the period under discussion; 去年 counts from today."""
    date, said = phrase.token("period"), tokens.Token(frozenset(), phrase.text, 0, 0)
    return bool(date and date.value.back == 1 and not date.value.closes and not timing.counts_from_today(said))
