"""Definitions that spell out the operation over time, which must then not be done twice."""

from dataclasses import replace

from tieout.domain.query import Measure
from tieout.domain.question import Operation, Question
from tieout.finance.vocabulary import load

_SUBJECTS = {Operation.CHANGE: "change", Operation.GROWTH: "growth", Operation.AVERAGE: "mean", Operation.CAGR: "cagr"}


def settle(question: Question) -> Question:
    """In "revenue growth, defined as (FY24 revenue - FY23 revenue) / FY23 revenue", the formula says it all."""
    if question.operation not in _SUBJECTS or len(question.measures) != 1 or not question.definitions:
        return question
    (asked,), (defined, *others) = question.measures, question.definitions
    if (defined.metric or defined.text) not in (asked.metric, asked.text):
        return question
    (body,) = defined.args
    named = {leaf.metric or leaf.text for leaf in body.leaves if leaf.metric or leaf.qualifiers}
    if named and named == _from_earlier(body) and question.operation is not Operation.CAGR:
        return _as_one_value(question, body)
    only_restates = body.op and named == {asked.metric} and question.operation is not Operation.AVERAGE
    return replace(question, definitions=tuple(others)) if only_restates else question


def _as_one_value(question: Question, body: Measure) -> Question:
    is_rate = question.operation is Operation.CHANGE and body.op == "divide"
    wording = load("matching")["subjects"][question.language]["growth" if is_rate else _SUBJECTS[question.operation]]
    name = wording.format(question.measures[0].text)
    return replace(
        question,
        operation=Operation.VALUE,
        periods=question.periods[-1:],
        own_periods=tuple(periods[-1:] for periods in question.own_periods),
        measures=(Measure(name, qualifiers=(name,)),),
        definitions=(Measure(name, args=(body,)), *question.definitions[1:]),
        baseline=None,
        literal=None,
    )


def _from_earlier(measure: Measure) -> set[str]:
    if measure.op == "prior":
        return {leaf.metric or leaf.text for leaf in measure.leaves}
    return {key for arg in measure.args for key in _from_earlier(arg)}
