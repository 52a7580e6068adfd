"""What an answer calls the figure it gives: the line in fact used, which is not always the asker's word for it."""

from functools import reduce

from tieout.agents.planner.figures import Figure
from tieout.agents.planner.labels import is_cell, telling
from tieout.domain.query import Measure, Query
from tieout.finance import metrics
from tieout.finance.vocabulary import load
from tieout.finance.words import has_hanzi

_LONGEST = 60


def worded(key: str, language: str, *names: str) -> str:
    return str(load("matching")["subjects"][language][key]).format(*names)


def of_measure(measure: Measure, language: str) -> str:
    if measure.op in ("either", "prior", "optional"):
        return of_measure(measure.args[0], language)
    if measure.op in ("constant", "days"):
        return measure.text
    if not measure.op:
        name = metrics.name(measure.metric, language) if measure.metric else ""
        if measure.qualifiers and name and not has_hanzi(measure.text):
            return f"{' '.join(measure.qualifiers)} {name}"
        return _trimmed(measure) if measure.qualifiers or not name else name
    names = [of_measure(arg, language) for arg in measure.args]
    if not all(names):
        return measure.text
    op = measure.op
    return (
        reduce(lambda left, right: worded(op, language, left, right), names)
        if names[1:]
        else worded(op, language, *names)
    )


def across(op: str, query: Query) -> str:
    """For one figure made of several measures, or of several companies' figures."""
    language, is_companies = query.language, len(query.entities) > 1
    names = query.entities if is_companies else [of_measure(measure, language) for measure in query.measures]
    joiner = {"average": "add", "growth": "against"}.get(op, op)
    subject = reduce(lambda left, right: worded(joiner, language, left, right), names)
    subject = worded("of", language, of_measure(query.measures[0], language), subject) if is_companies else subject
    return worded("mean", language, subject) if op == "average" else subject


def _trimmed(measure: Measure) -> str:
    """The asker's words, from the first that names something to the last."""
    text = measure.text
    if measure.metric or not measure.qualifiers or not all(word in text for word in measure.qualifiers):
        return text.strip(" 的是有为了")
    return text[text.index(measure.qualifiers[0]) : text.rindex(measure.qualifiers[-1]) + len(measure.qualifiers[-1])]


def of_figure(figure: Figure, asked: Measure, language: str) -> str:
    """A cell that was matched loosely goes by its own row, column and table, so that the reader sees which it is."""
    measure = figure.measure or asked
    if figure.measure is None or measure.op or not measure.qualifiers or len(figure.facts) > 1:
        return of_measure(measure, language)
    (fact,) = figure.facts
    names = [metrics.bare(text).strip() for text in (fact.label, *fact.headers) if telling(text)[1]]
    cell = ("" if language == "zh" else " ").join(dict.fromkeys(names))
    if not is_cell(fact) or not telling(fact.label)[1] or len(cell) > _LONGEST or has_hanzi(cell) != (language == "zh"):
        return of_measure(measure, language)
    if len(names) > 1 or (measure.metric and fact.metric == measure.metric and not fact.basis.segment):
        return cell
    table = metrics.name(measure.metric, language) if measure.metric else metrics.bare(fact.caption).strip()
    return worded("of", language, cell, table) if 0 < len(table) <= _LONGEST / 2 and table not in cell else cell
