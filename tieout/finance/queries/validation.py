"""Reads a query as callers write it, and finds all its faults at once."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import TypeVar

from tieout.domain import limits
from tieout.domain.errors import Fault, InvalidQuery
from tieout.domain.quantity import PERCENT
from tieout.domain.query import (
    BASES,
    EXPANSIONS,
    MOVEMENTS,
    Comparison,
    Condition,
    Logic,
    Measure,
    Periods,
    Query,
    QuerySpec,
    comparisons,
)
from tieout.finance.formulas import FORMULAS
from tieout.finance.metrics import METRICS
from tieout.finance.queries import parsing, periods
from tieout.finance.queries.printing import spell

T = TypeVar("T")
_MOST_FIGURES = 1_000
_IN_WORDS = "An attribute is in words, and ranks nothing. Order by a figure."
_OF_DATASETS = ("year", "quarter", "month", "week", "period")
_SAME_UNIT = (
    *("at", "of", "prior", "ttm", "abs", "negate", "either", "mean", "median", "min", "max", "lower", "upper"),
    *("add", "subtract", "difference", "change", "average", *BASES),
)


@lru_cache(maxsize=256)
def read(spec: QuerySpec) -> Query:
    """Raises `InvalidQuery`."""
    faults = list(_too_many(spec))
    if faults:
        raise InvalidQuery(*faults)

    def one(parse: Callable[[str, str], T], text: str | None, field: str) -> T | None:
        try:
            return parse(text, field) if text is not None else None
        except InvalidQuery as error:
            faults.extend(error.faults)
            return None

    def each(parse: Callable[[str, str], T], texts: Iterable[str], field: str) -> dict[str, T]:
        found = {f"{field}[{at}]": one(parse, text, f"{field}[{at}]") for at, text in enumerate(texts)}
        return {place: tree for place, tree in found.items() if tree is not None}

    measures, groups = (each(parsing.parse_measure, getattr(spec, name), name) for name in ("measures", "group_by"))
    query = Query(
        measures=tuple(measures.values()),
        companies=spec.companies,
        company_list=spec.company_list,
        periods=tuple(each(parsing.parse_periods, spec.periods, "periods").values()),
        where=one(parsing.parse_condition, (spec.where or "").strip() or None, "where"),
        order_by=one(parsing.parse_order, (spec.order_by or "").strip() or None, "order_by") or (),
        limit=spec.limit,
        define=tuple(each(parsing.parse_definition, spec.define, "define").values()),
        dataset=spec.dataset,
        group_by=tuple(groups.values()),
    )
    faults += _of_whole(query, spec)
    if not query.dataset:  # What a dataset's columns allow, only the dataset can tell.
        faults += (Fault(field, why) for field, measure in measures.items() for why in _of_measure(measure, True))
        faults += (Fault("where", why) for each in comparisons(query.where) for why in _of_comparison(each))
        faults += (Fault("order_by", why) for order in query.order_by for why in _of_measure(order.measure))
        faults += (Fault("order_by", _IN_WORDS) for order in query.order_by if order.measure.op == "attribute")
        faults += (Fault("define", why) for defined in query.define for why in _of_definition(defined.args[0]))
        faults += _of_size(query)
    if faults:
        raise InvalidQuery(*dict.fromkeys(faults))
    return query


def is_percentage(measure: Measure) -> bool:
    """As far as can be told without the documents."""
    if measure.op is None:
        metric, formula = METRICS.get(measure.metric or ""), FORMULAS.get(measure.metric or "")
        return bool((metric and metric.unit == "percent") or (formula and formula.unit == PERCENT))
    is_rate = measure.op in ("growth", "qoq", "cagr", "percent") or measure.unit == PERCENT
    return is_rate or (measure.op in _SAME_UNIT and all(map(is_percentage, measure.args)))


def _too_many(spec: QuerySpec) -> Iterator[Fault]:
    most = dict.fromkeys(("measures", "define", "group_by"), limits.MEASURES_PER_QUERY)
    for field, limit in (most | {"companies": limits.COMPANIES_PER_QUERY, "periods": limits.PERIODS_PER_QUERY}).items():
        if len(getattr(spec, field)) > limit:
            yield Fault(field, f"There are {len(getattr(spec, field)):,}. Name at most {limit:,}.")


def _of_whole(query: Query, spec: QuerySpec) -> Iterator[Fault]:
    if not spec.measures:
        yield Fault("measures", "Name at least one, such as revenue. `tieout metrics` lists the ids.")
    if query.limit is not None and query.limit < 1:
        yield Fault("limit", "It must be 1 or more. Leave it out for all rows.")
    if query.group_by and not query.dataset:
        yield Fault("group_by", "Only a dataset's rows are grouped. Name one under `dataset`.")
    count = sum(len(periods.listed(each)) or each.count or 0 for each in query.periods)
    if count > limits.PERIODS_PER_QUERY:
        yield Fault("periods", f"They come to {count}. Ask for at most {limits.PERIODS_PER_QUERY}.")


def _of_measure(measure: Measure, is_column: bool = False) -> Iterator[str]:
    whole = measure.unlabelled
    for node in whole.nodes:
        if node.op in ("share", "weight", "distinct"):
            yield f"{node.op}() is for the rows of a dataset. For a part of a whole, write percent(a, b)."
        if node.op in _OF_DATASETS:
            yield f"{spell(node)} is not a figure. For a figure of another period, write revenue[FY2023]."
        if node.op in EXPANSIONS and not (is_column and node is whole):
            yield f"{node.op}() stands for several lines, so it can only be one of the measures, by itself."
        if any(arg.op == "optional" and arg not in node.optional_terms for arg in node.args):
            yield "optional() is for a term that is added or taken away, as in cash + optional(short_term_investments)."
        if node.op == "sum" and len(node.args) == 1 and not _adds_up(node.args[0], over_time=bool(node.periods)):
            yield f"{spell(node)} would mean nothing, as such figures do not add up. Use mean, or add up its parts."
        if node.op == "rank" and node is not whole:
            yield "rank() must stand alone, as in rank(revenue) <= 5."
        if node.op == "attribute" and node is not whole:
            yield f"{node.text} is in words, and cannot be calculated with."
        if (node.is_aggregate or node.op == "rank") and any(each.is_aggregate for each in node.nodes[1:]):
            yield f"{spell(node)} has one aggregate within another. Take one away."
        is_over_time = node.op not in ("add", "subtract", "multiply", "divide", "percent", "negate", "abs", "at")
        if is_over_time and node.op != "rank" and not node.is_aggregate and any(a.is_aggregate for a in node.nodes):
            yield f"An aggregate cannot stand within {node.op}(). Write, say, median({node.op}(revenue))."
    if is_column and all(node.op not in (None, "attribute", "cell", "count", "rows") for node in whole.nodes):
        yield f"{spell(whole)} rests on no printed figure. Name a metric."


def _adds_up(measure: Measure, over_time: bool) -> bool:
    metric, formula = METRICS.get(measure.metric or ""), FORMULAS.get(measure.metric or "")
    if is_percentage(measure) or (measure.op == "divide" and measure.args[1].op != "constant"):
        return False
    if metric:
        return not (over_time and metric.instant) and (over_time or metric.unit != "per_share")
    return formula is None or (formula.unit is None and _adds_up(formula.ways[0], over_time))


def _of_size(query: Query) -> Iterator[Fault]:
    """Periods within periods, and definitions within definitions, multiply."""
    bodies = {each.metric or each.text: each.args[0] for each in query.define}
    sizes: dict[str, int] = {}

    def count(runs: Iterable[Periods]) -> int:
        return sum(len(periods.listed(each)) or each.count or limits.PERIODS_PER_QUERY for each in runs) or 1

    def size(part: Measure | Condition) -> int:
        if isinstance(part, Comparison):
            return size(part.left) + size(part.right)
        if isinstance(part, Logic):
            return count(part.periods) * sum(map(size, part.parts))
        if not part.op and (name := part.metric or part.text) in bodies:
            if name not in sizes:
                sizes[name] = 1 if part.metric else _MOST_FIGURES + 1  # Within itself, an id is the printed figure.
                sizes[name] = size(bodies[name])
            return sizes[name]
        times = 2 if part.op in (*MOVEMENTS, "average", "change") else count(part.periods)
        return times * sum(map(size, part.args)) or 1

    parts: dict[str, Iterable[Measure | Condition]] = {
        "measures": query.measures,
        "where": [query.where] if query.where else [],
        "order_by": [each.measure for each in query.order_by],
    }
    for field, own in parts.items():
        if any(size(each) > _MOST_FIGURES for each in own):
            why = "Take away periods within periods, or a definition that leads back to itself."
            yield Fault(field, f"It would take more than {_MOST_FIGURES:,} figures for each company. {why}")


def _of_definition(body: Measure) -> Iterator[str]:
    allowed = (None, "constant", "days", "add", "subtract", "multiply", "divide", "percent")
    if any(node.op not in (*allowed, "average", "change", "prior", "optional", "either") for node in body.nodes):
        yield "A definition takes arithmetic, and average, change, prior, optional and either."
    else:
        yield from _of_measure(body)


def _of_comparison(comparison: Comparison) -> Iterator[str]:
    left, right = comparison.left, comparison.right
    if left.op == "attribute" or right.op in ("attribute", "text"):
        if (left.op, right.op) != ("attribute", "text") or comparison.sign not in ("=", "!=", "contains"):
            yield 'Only an attribute is held against words: auditor = "…", or contains(industry, "…").'
        return
    for one, other in ((left, right), (right, left)):
        yield from _of_measure(one)
        if is_percentage(one) and other.op == "constant" and other.value and not other.unit:
            points = (other.value * 100 if abs(other.value) < 1 else other.value).normalize()
            yield f"{spell(one)} is a percentage, so {spell(other)} could mean two things. Write {points:f}%."
