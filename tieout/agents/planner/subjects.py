"""What an answer calls the figure it gives: the line in fact used, which is not always the asker's word for it."""

from functools import partial, reduce

from tieout.agents.binder.labels import is_cell, printed, telling
from tieout.agents.executor.figures import Figure
from tieout.domain.fact import Fact
from tieout.domain.query import Measure
from tieout.domain.question import Question
from tieout.finance import metrics
from tieout.finance.synonyms import atoms
from tieout.finance.vocabulary import load
from tieout.finance.words import has_hanzi

_LONGEST = 60


def worded(key: str, language: str, *names: str) -> str:
    return str(load("matching")["subjects"][language][key]).format(*names)


def of_measure(measure: Measure, language: str) -> str:
    if measure.op in ("either", "prior", "optional"):
        as_said = [arg for arg in measure.args if arg == Measure(measure.text, qualifiers=arg.qualifiers)]
        return of_measure((as_said or measure.args)[-1], language)
    if measure.op in ("constant", "days"):
        return measure.text
    if not measure.op:
        return _of_name(measure, language)
    op, names = measure.op, [of_measure(arg, language) for arg in measure.args]
    if not all(names):
        return measure.text
    return reduce(partial(worded, op, language), names) if len(names) > 1 else worded(op, language, *names)


def _of_name(measure: Measure, language: str) -> str:
    """A qualified name is in the asker's words, from the first that names something to the last."""
    text, words = measure.text.strip(" 的是有为了"), measure.qualifiers
    if measure.metric and (not words or text.replace(" ", "") == "".join(words).replace(" ", "")):
        name = metrics.name(measure.metric, language)
        return worded("qualified", language, text, name) if words else name
    if measure.metric or not words or not all(word in text for word in words):
        return text
    return text[text.index(words[0]) : text.rindex(words[-1]) + len(words[-1])]


def across(op: str, question: Question) -> str:
    """For one figure made of several measures, or of several companies' figures."""
    language, is_companies = question.language, len(question.entities) > 1
    names = question.entities if is_companies else [of_measure(measure, language) for measure in question.measures]
    joiner = {"average": "add", "growth": "against"}.get(op, op)
    subject = reduce(partial(worded, joiner, language), names)
    subject = worded("of", language, of_measure(question.measures[0], language), subject) if is_companies else subject
    return worded("mean", language, subject) if op == "average" else subject


def of_figure(figure: Figure, asked: Measure, language: str) -> str:
    measure, fact = figure.measure, figure.facts[0] if len(figure.facts) == 1 else None
    if measure is None or measure.op or fact is None or not is_cell(fact):
        return of_measure(measure or asked, language)
    if measure.qualifiers:
        return _of_cell(fact, measure, language) or of_measure(measure, language)
    is_as_asked = measure.text.islower() and metrics.label_words(fact.label) == metrics.label_words(measure.text)
    return _tidy(fact.label).lower() if is_as_asked and language == "en" else of_measure(measure, language)


def _of_cell(fact: Fact, measure: Measure, language: str) -> str | None:
    """A cell that was matched loosely goes by its own row, column and table, so that the reader sees which it is."""
    names = list(dict.fromkeys(_tidy(text) for text in (fact.label, *fact.headers) if telling(text)[1]))
    cell = " ".join(names)
    if not cell or not telling(fact.label)[1] or len(cell) > _LONGEST or has_hanzi(cell) != (language == "zh"):
        return None
    if language == "en" and not all(printed(word) in printed(cell) for word in measure.qualifiers):
        return None
    table = metrics.name(measure.metric, language) if measure.metric else _tidy(fact.caption)
    says_all = (fact.metric and not fact.basis.segment) or set(atoms(measure.text)) <= set(atoms(cell))
    if (says_all and measure.metric) or len(names) > 1 or not 0 < len(table) <= _LONGEST / 2 or table in cell:
        return cell
    return worded("part" if measure.metric else "of", language, cell, table)


def _tidy(label: str) -> str:
    return " ".join(metrics.bare(label).split()).replace("/ ", " ").replace(" /", " ").strip(" /:,")
