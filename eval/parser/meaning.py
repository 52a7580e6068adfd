"""Whether two queries mean the same: they do if they give the same table over thousands of random companies."""

import operator
import zlib
from dataclasses import replace
from functools import lru_cache, reduce

import numpy as np
from numpy.typing import NDArray

from tieout.agents.parser.features import unit_of
from tieout.domain.period import Period
from tieout.domain.query import LATEST, Comparison, Condition, Measure, Periods, Query, QuerySpec, comparisons
from tieout.finance.formulas import FORMULAS
from tieout.finance.metrics import METRICS
from tieout.finance.queries import periods, printing, validation

Column = NDArray[np.float64]
_COMPANIES, _YEAR, _YEARS_ON_FILE = 4000, 2025, 7
_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_ARITHMETIC = {"add": np.add, "subtract": np.subtract, "multiply": np.multiply, "divide": np.divide}
_SIGNED = ("profit", "flow", "eps", "equity", "retained", "change", "goodwill", "dividends", "buybacks", "debt")
_POOLED = {"sum": np.sum, "mean": np.mean, "median": np.median, "min": np.min, "max": np.max}


def is_same(got: QuerySpec, meant: QuerySpec) -> bool:
    """The same rows, in the same order if one is meant, with each column that is meant and is more than a filter."""
    ours, theirs = validation.read(got), validation.read(meant)
    if any(each.op == "rank" for each in theirs.measures):  # A place is shown in the ranking of all.
        theirs = replace(theirs, companies=ours.companies)
    if set(ours.companies) != set(theirs.companies) or ours.limit != theirs.limit:
        return False
    with np.errstate(all="ignore"):
        rows = [_rows(query, is_ordered=bool(theirs.order_by)) for query in (ours, theirs)]
        judged = {node for each in comparisons(theirs.where) for side in (each.left, each.right) for node in side.nodes}
        judged |= {node for each in theirs.order_by for node in each.measure.nodes}
        wanted = [
            each for each in theirs.measures if each not in judged and not (each.op == "count" and theirs.order_by)
        ]
        dated = _dated(theirs.periods)[-1:] if theirs.where else _dated(theirs.periods)
        given = [_values(each, period) for each in ours.measures for period in _dated(ours.periods)]
        has_all = all(any(np.allclose(_values(m, p), each) for each in given) for m in wanted for p in dated)
    is_listing = not (theirs.where or theirs.order_by)
    return np.array_equal(*rows) and has_all and (not is_listing or _dated(ours.periods) == dated or _is_dated(theirs))


def _is_dated(query: Query) -> bool:
    return any(node.periods for each in query.measures for node in each.nodes)


def _rows(query: Query, is_ordered: bool) -> NDArray[np.intp]:
    last = _dated(query.periods)[-1]
    rows = np.flatnonzero(_holds(query.where, last) if query.where else np.ones(_COMPANIES))
    if query.order_by and is_ordered:
        keys = _values(query.order_by[0].measure, last)[rows]
        rows = rows[np.argsort(-keys if query.order_by[0].descending else keys, kind="stable")]
    return rows[: query.limit]


def _dated(runs: tuple[Periods, ...]) -> list[Period]:
    found = set()
    for run in runs or (LATEST,):
        months = run.months or 12
        latest = (
            Period.closing(Period(_YEAR).closes - back * months, months)
            for back in range(run.count or 12 * _YEARS_ON_FILE // months)
        )
        found |= {Period(each.year, each.month, each.months or each.month) for each in periods.listed(run) or latest}
    return sorted(found, key=lambda each: (each.closes, each.months))


def _holds(condition: Condition, period: Period) -> NDArray[np.bool_]:
    if isinstance(condition, Comparison):
        if condition.right.op == "text":
            return _random(f"{condition.left.text} {condition.right.text.lower()}") > 0
        left, right = _values(condition.left, period), _values(condition.right, period)
        return _SIGNS.get(condition.sign, operator.ne)(left, right)
    dated = _dated(condition.periods) if condition.periods else [period]
    parts = [_holds(part, each) for part in condition.parts for each in dated]
    return (
        ~parts[0]
        if condition.op == "not"
        else reduce(np.logical_and if condition.op in ("and", "every") else np.logical_or, parts)
    )


@lru_cache(maxsize=2048)
def _values(measure: Measure, period: Period) -> Column:
    op, args = measure.op, measure.args
    if op is None:
        return _named(measure, period)
    if op == "constant":
        return np.full(_COMPANIES, float(measure.value or 0) / (100 if measure.unit == "%" else 1))
    if op in _ARITHMETIC or op == "percent":
        return _ARITHMETIC.get(op, np.divide)(*(_values(each, period) for each in args))
    if not args:  # A count is settled by the rows, and so is the same in any period.
        return _random(printing.spell(measure) + ("" if op == "count" else str(period)))
    own, dated = _values(args[0], period), _dated(measure.periods)
    if op in ("growth", "difference", "qoq", "cagr", "prior", "change"):
        years = int(measure.value or 1)
        base = dated[0] if measure.periods else period.shifted(-3 if op == "qoq" else -12 * years)
        was = _values(args[0], base)
        if op in ("difference", "change", "prior") or validation.is_percentage(args[0]):
            return was if op == "prior" else own - was
        rate = (own - was) / abs(was)
        return (
            np.sign(rate + 1) * abs(rate + 1) ** (12 / (period.closes - base.closes or 1)) - 1 if op == "cagr" else rate
        )
    if op in _POOLED:
        over = [_values(args[0], each) for each in dated]
        return _POOLED[op](over, axis=0) if measure.periods else np.full(_COMPANIES, _POOLED[op](own))
    match op:
        case "at":
            return _values(args[0], dated[0])
        case "of":
            return np.full(_COMPANIES, own[zlib.crc32(measure.text.encode()) % _COMPANIES])
        case "ttm":
            return _values(args[0], Period(period.year, period.month, 12))
        case "rank":
            return np.argsort(np.argsort(-own)) + 1.0
        case "negate" | "label" | "optional" | "either":
            return -own if op == "negate" else own
    return own * np.exp(_random(op) / 3)


def _named(measure: Measure, period: Period) -> Column:
    key = measure.metric or ""
    if measure.qualifiers:
        key = "".join(measure.text.lower().split())
    elif key in FORMULAS and (key not in METRICS or METRICS[key].unit == "percent"):
        return _values(FORMULAS[key].ways[0], period)
    is_amount = bool(measure.qualifiers) or unit_of(key) not in ("percent", "per_share")
    size = np.exp(_random("size") * 4 + 18) if is_amount else 0.3
    signs = np.sign(_random(f"{key} {period} sign") + 1) if any(word in key for word in _SIGNED) else 1
    return size * signs * np.exp(_random(key) + _random(f"{key} {period}") / 3)


def _random(name: str) -> Column:
    return np.random.default_rng(zlib.crc32(name.encode())).standard_normal(_COMPANIES)
