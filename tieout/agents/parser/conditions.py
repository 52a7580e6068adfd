"""A clause as a condition: what is judged, against what, and over which periods."""

from collections.abc import Sequence
from dataclasses import replace

from tieout.agents.parser import dates, measures
from tieout.agents.parser.clause import Clause, named_in
from tieout.agents.parser.comparisons import MIRRORED, Yardstick, joined, negated
from tieout.agents.parser.labels import AGGREGATES, IMPLIED, LENGTHS, MOVEMENTS, PACES, SIGNS, STATES
from tieout.agents.parser.measures import of
from tieout.agents.parser.movements import judged_in, moved
from tieout.agents.parser.phrases import Phrases, Unsayable
from tieout.agents.parser.values import FIXED, numbers_in
from tieout.domain.quantity import PERCENT
from tieout.domain.query import Comparison, Condition, Logic, Measure, Periods, comparisons
from tieout.finance.queries.periods import listed
from tieout.finance.queries.validation import is_percentage

_SHORTEST_STREAK = 2
_FIGURES = ("metric", "line", *IMPLIED)


def read(phrases: Phrases, when: dates.When, before: Sequence[Clause]) -> Clause:
    if phrases.of("text"):
        return _of_attribute(phrases)
    when = _with_streak(phrases, when, before)
    if len(when.periods) == 2 and phrases.of(*MOVEMENTS) and not phrases.of("every", "both", "streak", "any"):
        raise Unsayable  # "Fell in 2022 on 2021" names its base, and no second fall.
    is_repeated = phrases.of("every", "streak", "any") or not phrases.of(*MOVEMENTS) or when.periods[1:]
    is_series = when.is_several and bool(is_repeated) and not phrases.of("cagr", "period_mean", "period_sum")
    named, rival = _sides(phrases, before)
    yardstick = _yardstick(phrases, when, named, before, has_rival=rival is not None)
    parts = [_judged(each, rival, yardstick, is_series) for each in _each_way(named, phrases)]
    whole = joined("or" if Phrases(phrases[1:]).of("or") else "and", parts)
    if phrases.of("not") and (yardstick.signs or phrases.of(*STATES, *MOVEMENTS, *PACES, "between", "value")):
        if phrases.of("not")[1:] or (is_series and phrases.of("every", "streak")) or parts[1:]:
            raise Unsayable  # What the "not" covers is open.
        whole = negated(whole)
    periods = judged_in(when)
    if is_series:
        if yardstick.numbers[1:] and not phrases.of("every", "streak", "any"):
            raise Unsayable  # Two bounds and two dates are more likely two conditions.
        periods = _each_period(phrases, when)
        whole = Logic("any" if phrases.of("any") and not phrases.of("not") else "every", (whole,), periods)
    lent = named if measures.read(phrases) or not phrases.of(*STATES) else []  # "Profitable and growing"
    return Clause(tuple(lent), _shown(whole), whole, None, periods, yardstick.peers)


def _with_streak(phrases: Phrases, when: dates.When, before: Sequence[Clause]) -> dates.When:
    is_dated = phrases.of("period", "from", "span", "history")
    if phrases.of("every") and not is_dated and (runs := [c.periods for c in before if dates.is_several(c.periods)]):
        return when._replace(periods=runs[-1])
    if not phrases.of("streak") or (when.is_several and is_dated):
        return when
    end = when.periods[0].last if when.periods else None
    latest = Periods(count=_SHORTEST_STREAK, months=LENGTHS[phrases.role(LENGTHS) or "years"])
    return when._replace(periods=(Periods(end.shifted(-12), end) if end else latest,))


def _each_period(phrases: Phrases, when: dates.When) -> tuple[Periods, ...]:
    """Rising each year from 2022 to 2024 is two rises."""
    run, *others = when.periods
    if not run.first or others or not phrases.of("rise", "fall") or phrases.of("span", "value", "any", *FIXED):
        return when.periods
    try:
        return (Periods(listed(run)[1], run.last),)
    except ValueError:
        raise Unsayable from None


def _of_attribute(phrases: Phrases) -> Clause:
    named = measures.read(phrases)
    if [each.op for each in named] != ["attribute"]:
        raise Unsayable
    texts = (Measure(each.text, op="text") for each in phrases.of("text"))
    found = joined("or", [Comparison(named[0], "contains", text) for text in texts])
    return Clause((), tuple(named), negated(found) if phrases.of("not") else found)


def _cut(phrases: Phrases) -> tuple[Phrases, Phrases]:
    return phrases.cut(*(("than",) if phrases.of("than") else (*SIGNS, "outgrew", "value")))


def _sides(phrases: Phrases, before: Sequence[Clause]) -> tuple[list[Measure], Measure | None]:
    """What is judged, and the measure that it is held against, if any."""
    head, tail = _cut(phrases)
    if head.of(*_FIGURES) and tail.of(*_FIGURES):
        left, (right, *more) = measures.read(head), measures.read(tail)
        if more:
            raise Unsayable
        return left, None if [right] == left and not phrases.of("value") else right
    named = named_in(phrases, before)
    if not tail.of(*_FIGURES) or phrases.of(*MOVEMENTS, "peer", "base", *AGGREGATES) or any(map(is_percentage, named)):
        return named, None
    units = [each.unit for each in numbers_in(phrases)]
    if len(named) == 2 and units == [PERCENT]:  # "Over 10% of revenue on research"
        return named[1:], named[0]
    if len(named) == 2 and not units and not phrases.of("than"):  # "Could cover debt from cash"
        return named[:1], named[1]
    if (units == [PERCENT] or phrases.of("than")) and before and before[-1].named:  # "…and over 8% of sales"
        return list(before[-1].named), named[0]
    return named, None


def _yardstick(
    phrases: Phrases, when: dates.When, named: Sequence[Measure], before: Sequence[Clause], has_rival: bool
) -> Yardstick:
    signs = [SIGNS[each.role] for each in phrases.of(*SIGNS)] or [">"] * bool(phrases.of("outgrew"))
    if phrases.of("better", "worse") and any(lower := [measures.is_better_lower(each) for each in named]):
        if not all(lower):
            raise Unsayable
        signs = [MIRRORED[sign] for sign in signs]
    peers = phrases.of("peer", *AGGREGATES)
    if peers and has_rival:
        raise Unsayable
    if signs and before and not (peers or has_rival or phrases.of("value", "base", *FIXED)):
        peers = before[-1].peers  # "Bigger than Norvale, but with a lower margin"
    return Yardstick(phrases, when, signs, numbers_in(phrases), peers)


def _each_way(named: Sequence[Measure], phrases: Phrases) -> Sequence[Measure]:
    """Up both on the year and on the quarter is two conditions."""
    if phrases.of("qoq") and phrases.of("growth") and phrases.of("both"):
        return [of(op, each) for each in named for op in ("growth", "qoq")]
    return named


def _judged(named: Measure, rival: Measure | None, yardstick: Yardstick, is_series: bool) -> Condition:
    phrases, when = yardstick.phrases, yardstick.when
    measure = named if named.op in ("growth", "qoq") else moved(named, phrases, when, is_series=is_series)
    if rival is None:
        return yardstick.held(_as_compared(measure, yardstick))
    if [each.unit for each in yardstick.numbers] == [PERCENT, PERCENT] and not phrases.of(*MOVEMENTS):
        return yardstick.held(of("percent", named, rival))
    head, tail = _cut(phrases)
    if tail.of(*MOVEMENTS) and not head.of(*MOVEMENTS) and is_percentage(named):
        measure = named
    if tail.of(*MOVEMENTS) or not is_percentage(rival):
        rival = moved(rival, phrases, when, is_series=is_series)
    if is_percentage(measure) != is_percentage(rival) and measure.metric and rival.metric:
        raise Unsayable
    return yardstick.against(measure, rival)


def _as_compared(measure: Measure, yardstick: Yardstick) -> Measure:
    """A quotient is a percentage or a multiple, as the figure beside it is."""
    if measure.op not in ("percent", "divide") or not yardstick.numbers:
        return measure
    number = yardstick.numbers[0]
    is_share = number.unit == PERCENT or (measure.op == "percent" and not number.unit and number.amount >= 5)
    return replace(measure, op="percent" if is_share else "divide")


def _shown(condition: Condition) -> tuple[Measure, ...]:
    """The figures that settle it for each company."""
    sides = (side for each in comparisons(condition) for side in (each.left, each.right))
    own = (side.args[1] if side.op == "multiply" else side for side in sides)
    return tuple(dict.fromkeys(each for each in own if each.op not in ("constant", "of") and not each.is_aggregate))
