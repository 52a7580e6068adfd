"""Tells what a clause is, and reads those that are columns or an order."""

from collections.abc import Sequence

from tieout.agents.parser import conditions, dates, measures
from tieout.agents.parser.clause import PROFIT, Clause, named_in
from tieout.agents.parser.comparisons import joined
from tieout.agents.parser.labels import AGGREGATES, IMPLIED, MOVEMENTS, ORDERS, PACES, SIGNS, STATES
from tieout.agents.parser.measures import of
from tieout.agents.parser.movements import earlier, is_fall, judged_in, moved
from tieout.agents.parser.phrases import Phrases, Unsayable
from tieout.agents.parser.values import FIXED, ZERO
from tieout.domain.query import Comparison, Condition, Measure, Order, Periods
from tieout.finance.queries.validation import is_percentage

_CONDITIONS = (
    *(*SIGNS, *STATES, *FIXED, *PACES, "rise", "fall", "improved", "worsened"),
    *("between", "value", "not", "text", "outgrew", "single_digit"),
)
_ENDS = {"most": "max", "least": "min"}


def read(phrases: Phrases, before: Sequence[Clause], clock: dates.Clocked, *, is_of_one: bool) -> Clause:
    """`before` lends its measures to a clause that names none."""
    dated = phrases.of("period", "from", "until", "base")
    if before and [each.role for each in dated] == ["period"] and dates.is_year_before(dated[0]):
        rest = Phrases(each for each in phrases if each != dated[0])
        if (clause := read(rest, before, clock, is_of_one=is_of_one)).condition:
            return clause.at(None)
    when = dates.read(phrases, clock)
    if is_of_one and when.is_several and (pooled := phrases.role((*AGGREGATES, *_ENDS))):
        return _over_time(phrases, when, _ENDS.get(pooled, pooled))
    if phrases.of(*ORDERS):
        return _ordering(phrases, when, before)
    is_habit = phrases.of("streak", "any") or (phrases.of("every") and phrases.of("dividends_paid", "buybacks"))
    if phrases.of(*_CONDITIONS) or is_habit:
        return conditions.read(phrases, when, before)
    return _columns(phrases, when, before)


def _over_time(phrases: Phrases, when: dates.When, op: str) -> Clause:
    """Of one company, a mean or a peak is over its periods."""
    if phrases.of(*_CONDITIONS) or not (named := measures.read(phrases)):
        raise Unsayable
    shown = (Measure(op=op, args=(moved(each, phrases, when, is_series=True),), periods=when.periods) for each in named)
    return Clause(tuple(named), tuple(shown), periods=judged_in(when))


def _columns(phrases: Phrases, when: dates.When, before: Sequence[Clause]) -> Clause:
    if phrases.of("than", "peer"):
        raise Unsayable
    named = measures.read(phrases)
    if not named and not phrases.of(*MOVEMENTS, *AGGREGATES):
        return Clause(periods=(*map(Periods.of, filter(None, [when.base])), *when.periods))
    if not named:  # "Revenue and profit, with growth rates" is of both.
        plain = [each for clause in before for each in (clause.shown if phrases.of(*AGGREGATES) else clause.named)]
        amounts = [each for each in plain if not is_percentage(each)]
        is_last_only = phrases.of(*MOVEMENTS) and before and (before[-1].named != before[-1].shown or not amounts)
        named = named_in(phrases, before) if is_last_only or not plain else amounts if phrases.of(*MOVEMENTS) else plain
        if phrases.of(*AGGREGATES) and not plain:
            raise Unsayable
    is_one_figure = bool(phrases.of("cagr", "period_mean", "period_sum"))
    shown = [moved(each, phrases, when, is_series=not is_one_figure) for each in named]
    if ops := [each.role for each in phrases.of(*AGGREGATES)]:
        is_share = any(node.is_aggregate for node in shown[0].nodes)
        shown = shown if is_share else [of(op, each) for each in shown for op in dict.fromkeys(ops)]
    if phrases.of("segments"):
        shown = [of("segments", each) for each in shown]
    elif phrases.of("breakdown"):
        shown = [Measure(each.text, op="rows") for each in phrases.of("metric", "line")]
    periods = judged_in(when) if is_one_figure else when.periods
    if (when.base or when.months_back) and not phrases.of(*MOVEMENTS):  # "2024 against 2023" shows both.
        if when.base and periods:
            periods = (Periods.of(when.base), *periods)
        else:
            shown += [earlier(each, when) for each in shown]
    return Clause(tuple(named), tuple(shown), periods=periods)


def _ordering(phrases: Phrases, when: dates.When, before: Sequence[Clause]) -> Clause:
    if phrases.of(*SIGNS, "value", "not", "peer", "than", *AGGREGATES) or (phrases.of("every") and when.is_several):
        raise Unsayable
    if phrases.of("metric", "line") and not phrases.of("over", "per"):  # "The most profitable by return on equity"
        phrases = Phrases(each for each in phrases if each.role not in IMPLIED)
    if not (before or phrases.of("most", "least", *MOVEMENTS) or measures.read(phrases)):
        raise Unsayable
    named, state = named_in(phrases, before), phrases.role(("negative", "positive"))
    kept = None
    if state and (state == "positive" or not measures.may_be_negative(named[0])):  # "Loss-makers, by revenue"
        signed = named[0] if measures.may_be_negative(named[0]) else PROFIT
        kept = Comparison(signed, ">" if state == "positive" else "<", ZERO)
        phrases = Phrases(each for each in phrases if each.role != state)
    if named[1:] and measures.read(phrases):
        raise Unsayable
    is_own = measures.read(phrases) or phrases.of(*MOVEMENTS)
    if not is_own and (ordered := [each.order.measure for each in before if each.order]):
        named = ordered[-1:]
    elif not is_own and (columns := [each.shown[0] for each in before if each.shown and not each.condition]):
        named = columns[:1]
    measure = moved(named[0], phrases, when)
    if when.is_several and measure == named[0]:
        raise Unsayable
    way = phrases.role(("asc", "desc", "least", "worst", "best"))
    is_descending = way not in ("asc", "least", "worst")
    is_descending ^= way in ("best", "worst") and measures.is_better_lower(measure)
    condition: Condition | None = kept
    if phrases.of("negative") and phrases.of("rise", "fall"):
        raise Unsayable
    if is_fall(phrases, measure):  # The largest fall or loss is the lowest figure, and only of those that had one.
        condition = joined("and", [*filter(None, [kept]), Comparison(measure, "<", ZERO)])
        is_descending = way in ("least", "asc")
    elif phrases.of("to_positive", "to_negative", *FIXED, *PACES):
        raise Unsayable
    return Clause(tuple(named[:1]), (measure,), condition, Order(measure, is_descending), judged_in(when))
