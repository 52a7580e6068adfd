"""What an answer calls the figure it gives: the line in fact used, which is not always the asker's word for it."""

from functools import reduce

from tieout.agents.planner.figures import Figure
from tieout.agents.planner.labels import is_cell, printed, telling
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
    plain = of_measure(measure, language)
    if figure.measure is None or measure.op or len(figure.facts) > 1 or not is_cell(fact := figure.facts[0]):
        return plain
    if not measure.qualifiers:
        is_as_printed = language == "en" and metrics.label_words(fact.label) == metrics.label_words(measure.text)
        return _tidy(fact.label).lower() if is_as_printed and measure.text.islower() else plain
    names = list(dict.fromkeys(_tidy(text) for text in (fact.label, *fact.headers) if telling(text)[1]))
    cell = " ".join(names)
    is_readable = telling(fact.label)[1] and len(cell) <= _LONGEST and has_hanzi(cell) == (language == "zh")
    if not is_readable or (language == "en" and not all(printed(word) in printed(cell) for word in measure.qualifiers)):
        return plain
    table = metrics.name(measure.metric, language) if measure.metric else _tidy(fact.caption)
    if (
        len(names) > 1
        or (fact.metric and not fact.basis.segment)
        or not 0 < len(table) <= _LONGEST / 2
        or table in cell
    ):
        return cell
    return worded("part" if measure.metric else "of", language, cell, table)


def _tidy(label: str) -> str:
    return " ".join(metrics.bare(label).split()).strip(" /:,")
