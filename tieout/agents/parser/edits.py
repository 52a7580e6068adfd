"""A follow-up, as a change to the last query."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from tieout.agents.parser import assembly, dates, measures
from tieout.agents.parser.assembly import COUNT, Context
from tieout.agents.parser.clause import Clause
from tieout.agents.parser.comparisons import joined
from tieout.agents.parser.labels import LENGTHS, MOVEMENTS, NAMES, SIGNS, STATEMENTS
from tieout.agents.parser.phrases import Phrases, Sentence, Unsayable
from tieout.agents.parser.values import constant, numbers_in
from tieout.domain.query import Comparison, Condition, Logic, Measure, Periods, Query, comparisons


def edit(last: Query, sentence: Sentence, context: Context) -> Query:
    whole = sentence.whole
    is_picked = any(each.op == "cell" for each in last.measures)
    if (
        last.dataset
        or is_picked
        or not _columns(last)
        or whole.of("comps")
        or (whole.of("place") and not _is_placing(last))
    ):
        raise Unsayable
    query = _with_companies(last, whole, context)
    if names := [each.role for each in whole.of(*STATEMENTS)] or (STATEMENTS if whole.of("statements") else ()):
        rows = tuple(Measure(name, op="rows") for name in names)
        query = replace(query, measures=(*(query.measures if whole.of("add") else ()), *rows))
    if whole.of("reverse"):
        if not query.order_by:
            raise Unsayable
        query = replace(query, order_by=tuple(replace(by, descending=not by.descending) for by in query.order_by))
    if whole.of("everyone"):
        query = _widened(query)
    if len(sentence.clauses) == 1 and (adjusted := _adjusted(query, sentence.clauses[0])):
        return replace(adjusted, measures=(COUNT,)) if whole.of("count") else adjusted
    signed = {each.left for each in comparisons(query.where) if each.right.value == 0 and whole.of("them")}
    before = Clause(
        tuple(each for each in _plain(query) if each not in signed),
        _columns(query),
        order=next(iter(query.order_by), None),
    )
    periods, read = assembly.on_common_periods(assembly.read_clauses(sentence, context, query.companies, before))
    if periods and whole.of("add") and not any(each.shown for each in read):
        query = replace(query, periods=(*query.periods, *periods))
    elif periods and any(each.shown for each in read) and whole.of("add", "them") and query.periods and query.where:
        read = [each.at(periods[0]) if each.periods and not dates.is_several(periods) else each for each in read]
    elif periods:
        query = _dated(query, periods)
    query = _with_clauses(query, sentence, read)
    if whole.of("count"):
        return replace(query, measures=(COUNT,), order_by=(), limit=None)
    return query


def _with_companies(query: Query, whole: Phrases, context: Context) -> Query:
    named, dropped = assembly.names_in(whole.of("company", "stranger")), assembly.names_in(whole.of("without"))
    named, dropped = ((), named + dropped) if whole.of("drop") else (named, dropped)
    if dropped:
        kept = tuple(each for each in query.companies or context.directory.companies if each not in dropped)
        if not kept or query.company_list:
            raise Unsayable
        return replace(query, companies=kept)
    if named and whole.of("add"):
        if not query.companies:
            raise Unsayable
        return replace(query, companies=tuple(dict.fromkeys((*query.companies, *named))))
    if named and len(named) == 1:  # Of one company, the figures are wanted whether or not it passes.
        return Query(_columns(query), named, periods=query.periods, define=query.define)
    return replace(query, companies=named, company_list=None) if named else query


def _widened(query: Query) -> Query:
    if query.measures == (COUNT,):
        return replace(query, measures=_columns(query))
    return replace(query, limit=None) if query.limit else replace(query, companies=(), where=None)


def _adjusted(query: Query, phrases: Phrases) -> Query | None:
    """For a clause that means nothing alone: another bound, the period before, another length of period."""
    roles = {each.role for each in phrases}
    if "value" in roles and roles <= {"value", "between", *SIGNS}:
        return _rebounded(query, phrases, comparisons(query.where))
    if (
        "value" in roles
        and roles <= {"value", "between", "growth", *SIGNS, *NAMES}
        and (named := measures.read(phrases))
    ):
        sought = measures.of("growth", named[0]) if "growth" in roles else named[0]
        own = [each for each in comparisons(query.where) if each.left == sought]
        if len(own) == 1 and not named[1:] and {SIGNS[each][0] for each in roles & set(SIGNS)} <= {own[0].sign[0]}:
            return _rebounded(query, phrases, own)
    if roles <= set(SIGNS) and len(query.measures) == 1 and query.measures[0].op in ("mean", "median"):
        (pooled,) = query.measures  # "Who is above it?"
        if query.where or not pooled.is_aggregate:
            raise Unsayable
        return replace(query, measures=pooled.args, where=Comparison(pooled.args[0], SIGNS[phrases[0].role], pooled))
    date = phrases[0].token("period") if roles == {"period"} else None
    is_by_quarter = "quarters" in roles or bool(date and date.value.steps)
    if roles - set(LENGTHS) == {"earlier"} or (date and (date.value.steps or dates.is_year_before(phrases[0]))):
        if not query.periods or not all(each.first and each.last for each in query.periods):
            raise Unsayable
        months = -3 if is_by_quarter else -12
        moved = (Periods(p.first.shifted(months), p.last.shifted(months)) for p in query.periods if p.first and p.last)
        return _dated(query, tuple(moved))
    if roles == {"quarters"} and query.periods and all(each.first for each in query.periods):
        return _dated(query, tuple(dates.divided(each, 3) for each in query.periods))
    return None


def _rebounded(query: Query, phrases: Phrases, among: Sequence[Comparison]) -> Query:
    bounded = [each for each in among if each.right.op == "constant"]
    bounded, numbers = [each for each in bounded if each.right.value] or bounded, numbers_in(phrases)
    if len(bounded) != len(numbers) or len({each.left for each in bounded}) != 1:
        raise Unsayable
    changed = {}
    for old, number in zip(bounded, numbers, strict=True):
        if (old.right.value or 0) < 0 or ((old.right.value or 0) >= 10**4 and not number.scale):
            raise Unsayable
        sign = phrases.role(SIGNS) if len(numbers) == 1 else None
        unit = number.unit or (old.right.unit if number.scale else None)
        changed[old] = Comparison(
            old.left, SIGNS[sign] if sign else old.sign, constant(number._replace(unit=unit), old.left)
        )
    return replace(query, where=_mapped(query.where, lambda each: changed.get(each, each)))


def _dated(query: Query, periods: tuple[Periods, ...]) -> Query:
    """Periods that are written into a measure or condition would stay behind."""
    sides = [side for each in comparisons(query.where) for side in (each.left, each.right)]
    if any(node.periods for each in (*query.measures, *sides) for node in each.nodes):
        raise Unsayable
    where = query.where
    if any(isinstance(each, Logic) and each.periods for each in (where, *getattr(where, "parts", ()))):
        if not (isinstance(where, Logic) and where.periods and dates.is_several(periods)):
            raise Unsayable
        where = replace(where, periods=periods)
    return replace(query, periods=periods, where=where)


def _with_clauses(query: Query, sentence: Sentence, read: Sequence[Clause]) -> Query:
    whole, shown = sentence.whole, tuple(each for clause in read for each in clause.shown)
    where, orders = assembly.condition_of(sentence, read), tuple(each.order for each in read if each.order)
    is_new = any(measures.read(each) or each.of(*MOVEMENTS) for each in sentence.clauses)
    if _is_placing(query) and len(shown) == 1 and is_new and not where:
        return _instead(query, shown)
    if all(each.op == "rows" and each.text not in STATEMENTS for each in query.measures) and is_new:
        notes = [each for clause in sentence.clauses for each in clause.of("metric", "line")]
        return replace(query, measures=tuple(Measure(each.text, op="rows") for each in notes))
    if whole.of("drop") and shown:
        kept = tuple(each for each in query.measures if each not in shown)
        if len(kept) in (0, len(query.measures)) or where or orders:
            raise Unsayable
        return replace(query, measures=kept)
    is_aggregate = any(each.is_aggregate for each in shown)
    is_excluding = bool(sentence.clauses and sentence.clauses[0].of("not"))  # The next in line move up.
    is_about_them = bool(whole.of("them", "add"))
    is_filtered = where and not orders and not is_excluding and (whole.of("them") or not query.where)
    is_reordered = orders and is_new and is_about_them and not sentence.clauses[0].of("sort")
    if query.limit and (is_aggregate or is_filtered or is_reordered):
        return assembly.within(query, read, sentence, query.periods)
    limit = assembly.limit_of(sentence) if orders or whole.of("limit") else None
    if orders:
        if orders[1:]:
            raise Unsayable
        if query.limit and is_new and whole.of("them"):  # "Sort those by margin" keeps the same rows.
            return replace(assembly.within(query, read, sentence, query.periods), limit=limit)
        limit = query.limit if limit == 1 and not is_new and not whole.of("limit") and query.limit else limit
        query = replace(query, order_by=orders, limit=limit or query.limit)
    elif limit:
        if not query.order_by:
            raise Unsayable
        query = replace(query, limit=limit)
    if where:
        is_narrowing = query.where and (is_about_them or orders or is_excluding)
        if (
            not is_narrowing
            and query.where
            and len({each.left for each in comparisons(Logic("and", (query.where, where)))}) > 1
        ):
            raise Unsayable  # Whether it replaces the last condition or joins it is open.
        query = replace(query, where=joined("and", [query.where, where]) if query.where and is_narrowing else where)
    if not shown:
        return query
    if is_aggregate:
        return replace(query, measures=shown, order_by=())
    is_of_the_same = not any(measures.read(each) for each in sentence.clauses)  # "And the growth?"
    if where or orders or is_about_them or (is_of_the_same and not query.order_by):
        return replace(query, measures=tuple(dict.fromkeys((*_columns(query), *shown))))
    return _instead(query, shown)


def _instead(query: Query, shown: tuple[Measure, ...]) -> Query:
    """ "And net profit?" asks the same of another measure. If the same could mean two things, it is shown beside."""
    (old, *others), (new, *more) = _plain(query) or (COUNT,), shown
    if not query.where and not query.order_by and all(not each.is_aggregate for each in query.measures):
        is_like = not (others or more or new.op) and old != COUNT and not any(e.op == "rows" for e in query.measures)
        return replace(query, measures=tuple(_swapped(e, old, new) for e in query.measures) if is_like else shown)
    if others or more or any(each.right.value and each.left == old for each in comparisons(query.where)):
        return replace(query, measures=tuple(dict.fromkeys((*_columns(query), *shown))))
    if new.op and _columns(query)[0].op:
        old = _columns(query)[0]

    def swap(measure: Measure) -> Measure:
        return _swapped(measure, old, new)

    return replace(
        query,
        measures=tuple(dict.fromkeys(map(swap, query.measures))),
        where=_mapped(query.where, lambda each: Comparison(swap(each.left), each.sign, swap(each.right))),
        order_by=tuple(replace(by, measure=swap(by.measure)) for by in query.order_by),
    )


def _is_placing(query: Query) -> bool:
    return any(each.op == "rank" for each in query.measures)


def _columns(query: Query) -> tuple[Measure, ...]:
    """Its measures by company, also where it gave only a count or an aggregate."""
    own = [each.args[0] if each.is_aggregate else each for each in query.measures if each != COUNT]
    return tuple(dict.fromkeys(own or (each.left for each in comparisons(query.where))))


def _plain(query: Query) -> tuple[Measure, ...]:
    """What its columns are movements of."""
    moved = ("growth", "difference", "qoq", "cagr", "prior", "rank")
    return tuple(dict.fromkeys(each.args[0] if each.op in moved else each for each in _columns(query)))


def _swapped(measure: Measure, old: Measure, new: Measure) -> Measure:
    return new if measure == old else replace(measure, args=tuple(_swapped(each, old, new) for each in measure.args))


def _mapped(condition: Condition | None, change: Callable[[Comparison], Comparison]) -> Condition | None:
    if isinstance(condition, Logic):
        return replace(condition, parts=tuple(filter(None, (_mapped(each, change) for each in condition.parts))))
    return condition and change(condition)
