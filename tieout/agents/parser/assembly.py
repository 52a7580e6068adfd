"""Puts a sentence's clauses together as a query."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from tieout.agents.parser import clauses, dates
from tieout.agents.parser.clause import Clause
from tieout.agents.parser.comparisons import joined
from tieout.agents.parser.labels import NAMES, ORDERS, STATEMENTS
from tieout.agents.parser.measures import of
from tieout.agents.parser.phrases import Phrases, Sentence, Unsayable
from tieout.agents.understanding.companies import Directory
from tieout.agents.understanding.timing import Clock
from tieout.domain.period import FiscalCalendar
from tieout.domain.query import EXPANSIONS, LATEST, Comparison, Condition, Measure, Order, Periods, Query
from tieout.finance.queries import built_in, validation

COUNT = Measure(op="count")
_LATEST_YEAR = Periods(count=1, months=12)


@dataclass
class Context:
    directory: Directory
    now: datetime
    last: Query | None = None
    """What a follow-up would edit."""
    implied: tuple[str, ...] = ()
    """The companies that a question naming none would be about."""

    def clock(self, companies: Sequence[str]) -> Clock:
        if len(companies) == 1:
            return Clock.of(self.directory.documents.about(*companies), self.now, ())
        return self._of_all

    @cached_property
    def _of_all(self) -> Clock:
        return replace(Clock.of(self.directory.documents, self.now, ()), calendar=FiscalCalendar())


def assemble(sentence: Sentence, context: Context, companies: tuple[str, ...] = ()) -> Query:
    """`companies` are meant if it names none."""
    whole = sentence.whole
    companies = companies_in(whole, context) or companies
    read = read_clauses(sentence, context, companies)
    periods, read = on_common_periods(read)
    if whole.of("drop", "reverse"):
        raise Unsayable
    where = condition_of(sentence, read)
    shown = [each for clause in read for each in clause.shown]
    order, limit = _order(sentence, read)
    if whole.of("place"):
        return _placed(shown, companies, periods)
    if limit and (later := _after_limit(sentence, read)):
        return within(Query(tuple(shown), companies, None, periods, None, order[:1], limit), later, sentence, periods)
    order, limit = _of_several(sentence, order, limit) if order[1:] else (order, limit)
    asked = [each for clause in read if not (clause.condition or clause.order) for each in clause.shown]
    if whole.of("count"):
        shown = [COUNT, *shown] if asked or order else [COUNT]
        periods = (dates.last_of(periods),) if periods else ()
    elif asked and all(each.is_aggregate for each in asked):
        shown = asked
    if stored := _stored(sentence, asked):
        shown, periods = [*stored.measures, *shown], periods or stored.periods
    if not shown or (COUNT in shown and not where):
        raise Unsayable
    return Query(tuple(dict.fromkeys(shown)), companies, None, periods, where, order, limit)


def companies_in(whole: Phrases, context: Context) -> tuple[str, ...]:
    named, left = (names_in(whole.of(*roles)) for roles in (("company", "stranger"), ("without",)))
    if not left:
        return named
    if not (kept := tuple(each for each in named or context.directory.companies if each not in left)):
        raise Unsayable
    return kept


def names_in(phrases: Phrases) -> tuple[str, ...]:
    """A name that is not on file stays as typed, for the answer to say so."""
    meant = [token.value if (token := each.token("company")) else (each.text,) for each in phrases]
    if any(len(companies) != 1 for companies in meant):
        raise Unsayable
    return tuple(dict.fromkeys(companies[0] for companies in meant))


def read_clauses(sentence: Sentence, context: Context, companies: Sequence[str], *before: Clause) -> list[Clause]:
    read = list(before)
    for phrases in sentence.clauses:
        read.append(clauses.read(phrases, read, lambda: context.clock(companies), is_of_one=len(companies) == 1))
    return read[len(before) :]


def on_common_periods(read: Sequence[Clause]) -> tuple[tuple[Periods, ...], list[Clause]]:
    """The query's periods, and the clauses with any others written into them."""
    dated = list(dict.fromkeys(each.periods for each in read if each.periods))
    if any(each[0].first for each in dated):  # "Three-year growth … to 2024" ends there.
        read = [
            replace(each, periods=()) if each.periods == (_LATEST_YEAR,) and _is_pooled(each) else each for each in read
        ]
        dated = list(dict.fromkeys(each.periods for each in read if each.periods))
    if len(dated) < 2:
        return dated[0] if dated and dated[0] != (LATEST,) else (), list(read)
    series = [each.periods for each in read if dates.is_several(each.periods) and not each.condition]
    single = [each[0] for each in dated if not dates.is_several(each)]
    if len(set(series)) > 1:
        raise Unsayable
    periods = series[0] if series else (dates.last_of(single),) if single else dated[0]
    last = dates.last_of(periods)
    is_own = [bool(each.periods) and not dates.is_several(each.periods) and each.periods != (last,) for each in read]
    return periods, [each.at(each.periods[0]) if own else each for each, own in zip(read, is_own, strict=True)]


def _is_pooled(clause: Clause) -> bool:
    return any(each.op == "cagr" for each in clause.shown)


def condition_of(sentence: Sentence, read: Sequence[Clause]) -> Condition | None:
    """ "Or" binds tighter here than "and" does: "lost money or shrank, and has debt"."""
    groups: list[list[Condition]] = []
    for phrases, clause in zip(sentence.clauses, read, strict=True):
        if clause.condition and groups and phrases[0].role == "or":
            groups[-1].append(clause.condition)
        elif clause.condition:
            groups.append([clause.condition])
    return joined("and", [joined("or", group) for group in groups]) if groups else None


def limit_of(sentence: Sentence) -> int | None:
    """As stated; or one, for "which is the largest?"."""
    if len(stated := {dates.count_in(each) for each in sentence.whole.of("limit")}) > 1:
        raise Unsayable
    ends = [each for each in sentence.clauses if each.of("most", "least", "best", "worst") and not each.of("sort")]
    is_one = any(not each.of("desc", "asc") for each in ends) and not sentence.whole.of("several")
    return stated.pop() if stated else 1 if is_one else None


def within(ranked: Query, later: Sequence[Clause], sentence: Sentence, periods: tuple[Periods, ...]) -> Query:
    """A condition, an order or an aggregate over the first few of a ranking."""
    if ranked.where or not ranked.order_by:
        raise Unsayable
    by = ranked.order_by[0]
    place = of("rank", by.measure if by.descending else of("negate", by.measure))
    first = Comparison(place, "<=", Measure(op="constant", value=Decimal(ranked.limit or 0)))
    where = joined("and", [first, *(each.condition for each in later if each.condition)])
    order = tuple(each.order for each in later if each.order)
    shown = [each for clause in later for each in clause.shown]
    shown = [COUNT] if sentence.whole.of("count") else shown if shown[0].is_aggregate else [by.measure, *shown]
    limit = 1 if order and not sentence.whole.of("several") else None
    order = order or (ranked.order_by if not shown[0].is_aggregate else ())
    return Query(tuple(dict.fromkeys(shown)), ranked.companies, None, periods, where, order, limit)


def _order(sentence: Sentence, read: Sequence[Clause]) -> tuple[tuple[Order, ...], int | None]:
    """A later clause on the same measure may only add the direction. With both ends asked for, all are ranked."""
    ways: dict[Measure, list[Order]] = {}
    stated: dict[Measure, set[bool]] = {}
    for phrases, clause in zip(sentence.clauses, read, strict=True):
        if clause.order and not (clause.order.measure in ways and phrases.of(*ORDERS) == phrases.of("sort")):
            ways.setdefault(clause.order.measure, []).append(clause.order)
            ends = phrases.of("most", "least", "best", "worst")
            stated.setdefault(clause.order.measure, set()).update([clause.order.descending] if ends else [])
    limit = limit_of(sentence) if ways or sentence.whole.of("limit") else None
    if limit and not ways:
        raise Unsayable
    if any(len(each) > 1 for each in stated.values()):
        if sentence.whole.of("limit"):
            raise Unsayable
        return tuple(Order(measure, True) for measure in ways), None
    return tuple(orders[-1] for orders in ways.values()), limit


def _of_several(
    sentence: Sentence, order: tuple[Order, ...], limit: int | None
) -> tuple[tuple[Order, ...], int | None]:
    """A second order settles ties. Who leads on each of two measures is seen in the table of all."""
    contests = [each for each in sentence.clauses if each.of("most", "least", "best", "worst") and each.of(*NAMES)]
    if not contests:
        return order, limit
    if not contests[1:] or sentence.whole.of("limit"):
        raise Unsayable
    return order[:1], None


def _after_limit(sentence: Sentence, read: Sequence[Clause]) -> Sequence[Clause]:
    """The clauses that are about the rows that the limit keeps."""
    first = next(at for at, each in enumerate(read) if each.order)
    later = [each for each in read[first + 1 :] if not each.order or each.order.measure != read[first].shown[0]]
    aggregates = [each for each in read if any(measure.is_aggregate for measure in each.shown)]
    is_nested = sentence.whole.of("them") and any(each.condition or each.order for each in later)
    if (is_nested or aggregates) and any(each.condition for each in read[: first + 1]):
        raise Unsayable
    return later if is_nested else aggregates


def _placed(shown: Sequence[Measure], companies: tuple[str, ...], periods: tuple[Periods, ...]) -> Query:
    """Where one company stands is seen in the ranking of all."""
    if not shown or not companies:
        raise Unsayable
    placed = list(dict.fromkeys(each.args[0] if each.is_aggregate else each for each in shown))
    columns = dict.fromkeys((*(each for measure in placed for each in (measure, of("rank", measure))), *shown))
    return Query(tuple(columns), companies if companies[2:] else (), None, periods, None, (Order(placed[0], True),))


def _stored(sentence: Sentence, asked: Sequence[Measure]) -> Query | None:
    whole = sentence.whole
    if whole.of("comps") and not asked:
        return validation.read(built_in.queries()["comps"].query)
    names = [each.role for each in whole.of(*STATEMENTS)] or (STATEMENTS if whole.of("statements") else ())
    if not names or (asked and not whole.of(*STATEMENTS)):
        return None
    if any(each.op not in EXPANSIONS for each in asked) or any(each.of("adjusted", "ttm") for each in sentence.clauses):
        raise Unsayable  # "Revenue from the income statement" is a look-up.
    if any(each.of("parent") for each in sentence.clauses):
        raise Unsayable
    rows = tuple(Measure(name, op="rows") for name in dict.fromkeys(names))
    return Query(rows, periods=validation.read(built_in.queries()["spread"].query).periods)
