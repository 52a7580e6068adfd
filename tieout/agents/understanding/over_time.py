"""Definitions that spell out the operation over time, which must then not be done twice."""

from dataclasses import replace

from tieout.domain.query import Measure, Operation, Query
from tieout.finance.vocabulary import load

_SUBJECTS = {Operation.CHANGE: "change", Operation.GROWTH: "growth", Operation.AVERAGE: "mean", Operation.CAGR: "cagr"}


def settle(query: Query) -> Query:
    """In "revenue growth, defined as (FY24 revenue - FY23 revenue) / FY23 revenue", the formula says it all."""
    if query.operation not in _SUBJECTS or len(query.measures) != 1 or not query.definitions:
        return query
    (asked,), (defined, *others) = query.measures, query.definitions
    if (defined.metric or defined.text) not in (asked.metric, asked.text):
        return query
    (body,) = defined.args
    named = {leaf.metric or leaf.text for leaf in body.leaves if leaf.metric or leaf.qualifiers}
    if named and named == _from_earlier(body) and query.operation is not Operation.CAGR:
        return _as_one_value(query, body)
    only_restates = body.op and named == {asked.metric} and query.operation is not Operation.AVERAGE
    return replace(query, definitions=tuple(others)) if only_restates else query


def _as_one_value(query: Query, body: Measure) -> Query:
    is_rate = query.operation is Operation.CHANGE and body.op == "divide"
    wording = load("matching")["subjects"][query.language]["growth" if is_rate else _SUBJECTS[query.operation]]
    name = wording.format(query.measures[0].text)
    return replace(
        query,
        operation=Operation.VALUE,
        periods=query.periods[-1:],
        own_periods=tuple(periods[-1:] for periods in query.own_periods),
        measures=(Measure(name, qualifiers=(name,)),),
        definitions=(Measure(name, args=(body,)), *query.definitions[1:]),
        baseline=None,
        literal=None,
    )


def _from_earlier(measure: Measure) -> set[str]:
    if measure.op == "prior":
        return {leaf.metric or leaf.text for leaf in measure.leaves}
    return {key for arg in measure.args for key in _from_earlier(arg)}
