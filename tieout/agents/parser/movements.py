"""A measure over time: its growth, its change, or its sum or mean over periods."""

from decimal import Decimal

from tieout.agents.parser import dates, measures
from tieout.agents.parser.features import unit_of
from tieout.agents.parser.labels import MOVEMENTS
from tieout.agents.parser.measures import of
from tieout.agents.parser.phrases import Phrases, Unsayable
from tieout.agents.parser.values import FIXED, is_amount, numbers_in
from tieout.domain.query import Measure, Periods


def moved(measure: Measure, phrases: Phrases, when: dates.When, *, is_series: bool = False) -> Measure:
    """With its movement, or its sum or mean over time. `is_series`: it is wanted for each period."""
    first = when.periods[0].first if when.is_several and not is_series else None
    base = tuple(Periods.of(each) for each in [when.base or first] if each)
    years = when.periods[0].count if when.is_several and when.periods[0].months == 12 else None
    if phrases.of("cagr") or (phrases.of(*MOVEMENTS) and when.is_several and not (is_series or base)):
        if phrases.of("cagr") and phrases.of("span") and not phrases.of("from"):
            base, years = (), dates.count_in(phrases.of("span")[0])
        if not (base or years) or (not phrases.of("cagr") and phrases.of("value", *FIXED)):
            raise Unsayable
        return Measure(op="cagr", args=(measure,), periods=base, value=None if base else Decimal(years or 0))
    if phrases.of("qoq") or when.months_back == 3:
        measure = of("qoq", measure)
    elif phrases.of(*MOVEMENTS, "outgrew"):
        is_days = measure.metric and unit_of(measure.metric) == "days" and phrases.of("value")
        in_amounts = (
            phrases.of("amount")
            or (is_days and not numbers_in(phrases)[0].unit)
            or any(is_amount(each) for each in numbers_in(phrases))
        )
        base = () if phrases.of("period_mean") else base
        measure = Measure(op="difference" if in_amounts else "growth", args=(measure,), periods=base)
    if over_time := phrases.role(("period_mean", "period_sum")):
        if not when.is_several:
            raise Unsayable
        return Measure(op=over_time.removeprefix("period_"), args=(measure,), periods=when.periods)
    return measure


def is_fall(phrases: Phrases, measure: Measure) -> bool:
    if judged := phrases.role(("improved", "worsened")):
        return (judged == "worsened") != measures.is_better_lower(measure)
    return bool(phrases.of("fall", "negative"))


def earlier(measure: Measure, when: dates.When) -> Measure:
    if when.base:
        return Measure(op="at", args=(measure,), periods=(Periods.of(when.base),))
    if when.months_back != 12:
        raise Unsayable
    return of("prior", measure)


def judged_in(when: dates.When) -> tuple[Periods, ...]:
    return (dates.last_of(when.periods),) if when.periods else ()
