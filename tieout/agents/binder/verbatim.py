"""A line of the statements that is printed in the asker's very words is the one meant, however those words parse."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from tieout.agents.binder.authority import same_size, table_of
from tieout.agents.binder.labels import is_cell, telling
from tieout.agents.binder.lookup import Library, covers
from tieout.agents.understanding.tokens import metric_named
from tieout.domain.fact import Aspect, Fact, Statement
from tieout.domain.period import Period
from tieout.domain.plan import Note
from tieout.domain.query import Measure
from tieout.domain.question import Operation, Question
from tieout.finance import metrics
from tieout.finance.periods import spellings
from tieout.finance.spelling import aligned, any_of
from tieout.finance.synonyms import Atoms, atoms
from tieout.finance.vocabulary import load

_ASKING = rf"(?:{any_of(load('matching')['asking'])}|[\s?,.，。？'’]|(?<=')s\b)"
_EDGES = re.compile(rf"^{_ASKING}{{1,24}}|{_ASKING}{{1,24}}$")
_LINES = (Statement.INCOME, Statement.BALANCE, Statement.CASH_FLOW)
_HALVES = ({"current_assets", "noncurrent_assets"}, {"current_liabilities", "noncurrent_liabilities"})
_LONGEST = 200


def reworded(question: Question, library: Library) -> Question:
    """The question as one for a single line, if all that it says besides when and whose is that line's label."""
    if question.baseline or question.extreme or question.definitions or len(question.topic) > _LONGEST:
        return question
    name = _name(question.topic)
    lines = _lines(name, library.facts)
    if not lines or metric_named(name) or len(spellings(question.topic)) > len(question.periods):
        return question
    if len(question.measures) == 1 and not question.unexplained and question.metrics == (lines[0].metric,):
        return question
    line = Measure(name, qualifiers=(name,))
    return replace(question, measures=(line,), operation=Operation.VALUE, literal=None)


def rows(measure: Measure, library: Library, period: Period | None, scope: str | None) -> list[Fact]:
    """The line of that name; or two, where the balance sheet prints it as both current and non-current."""
    if not all(set(atoms(word)) <= set(atoms(measure.text)) for word in measure.qualifiers):
        return []
    dated = [fact for fact in _lines(measure.text, library.facts) if covers(fact.period, period, None)]
    found = library.in_best_report(dated, period, scope)
    found = [fact for fact in found if fact.statement is not Statement.CASH_FLOW] or found
    if len(found) == 2 and _are_halves(*found):
        return found
    known = metrics.METRICS.get(measure.metric or "")
    if known and not measure.qualifiers:  # The dictionary knows better, unless the row is a namesake.
        found = found if all(fact.metric in known.namesakes and not known.instant for fact in found) else []
    return found[:1] if all(same_size(fact, found[0]) for fact in found) else []


def as_corrected(row: Fact, library: Library) -> tuple[Fact, tuple[Note, ...]]:
    corrections = (fact for fact in library.facts if library.authority.corrects(fact) and fact.period == row.period)
    return library.authority.current(
        row, [row, *(fact for fact in corrections if _words(fact.label) == _words(row.label))]
    )


def _name(topic: str) -> str:
    text = aligned(topic)
    for start, end, _ in reversed(spellings(text)):
        text = f"{text[:start]} {text[end:]}"
    return _EDGES.sub("", " ".join(text.split()))


def _lines(name: str, facts: Sequence[Fact]) -> list[Fact]:
    words = _words(name)
    named = (fact for fact in facts if words and fact.statement in _LINES and _words(fact.label) == words)
    return [fact for fact in named if _is_whole_line(fact)]


def _is_whole_line(fact: Fact) -> bool:
    is_level = is_cell(fact) and fact.aspect is Aspect.LEVEL and not fact.basis.adjusted
    is_part = fact.basis.segment and fact.statement is not Statement.BALANCE
    return is_level and not is_part and not any(telling(header)[1] for header in fact.headers)


@lru_cache(maxsize=50_000)
def _words(label: str) -> Atoms:
    words = atoms(metrics.bare(label))
    return words[1:] if words[:1] == ("total",) and len(words) > 2 else words


def _are_halves(one: Fact, other: Fact) -> bool:
    if one.statement is not Statement.BALANCE or table_of(one) != table_of(other) or one.source.row == other.source.row:
        return False
    sections = {metrics.identify(text) for fact in (one, other) for text in fact.parents}
    return any(halves <= sections for halves in _HALVES)
