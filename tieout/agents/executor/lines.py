"""A query's line in the asker's own words, as names that the binder can look for."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from tieout.agents import understanding
from tieout.domain.document import Document
from tieout.domain.fact import Basis, Statement
from tieout.domain.query import Measure
from tieout.domain.question import Operation, Question
from tieout.finance import metrics
from tieout.finance.formulas import FORMULAS
from tieout.finance.metrics import METRICS
from tieout.finance.queries.parsing import line
from tieout.finance.words import has_hanzi, terms


def name_of(measure: Measure, language: str) -> str:
    if not measure.metric:
        return measure.text
    language = ("zh" if has_hanzi(measure.text) else "en") if measure.text else language
    return f"{measure.text} {metrics.name(measure.metric, language)}".strip()


def read(words: str, measure: Measure, company: str | None, documents: Sequence[Document]) -> Question:
    """Its first measure is any of the others. A row of exactly these words comes first, however they parse."""
    asked = f"{company or ''}的{words}是多少" if has_hanzi(words) else f"What was {company or 'it'}'s {words}?"
    said = understanding.understand(asked, documents, {}, datetime.now(UTC), are_chosen=True)
    is_whole = not (said.periods or said.unread or said.unknown_entities or said.parts)
    is_name = is_whole and len(said.measures) == 1 and said.operation is Operation.VALUE
    named = said.measures[0] if is_name else said.literal if is_whole else None
    if measure.metric and measure.text:
        ways = [Measure(words, measure.metric, (*(["adjusted"] if said.basis.adjusted else []), measure.text))]
    elif named and named.metric and not named.qualifiers:
        ways = [named if said.basis != Basis() or set(terms(words)) <= set(terms(named.text)) else line(words)]
    else:
        ways = list(dict.fromkeys(filter(None, (line(words), named))))
    either = Measure(words, op="either", args=tuple(ways))
    return Question(asked, measures=(either, *ways), basis=said.basis, topic=words, unit=said.unit if is_name else None)


def by_names(measure: Measure, language: str, every: bool) -> Question | None:
    """With a name to search by for each metric that is no line of the statements, or for `every` one."""

    def named(node: Measure) -> Measure:
        known = METRICS.get(node.metric or "")
        is_indicator = known and (known.statement is Statement.HIGHLIGHTS or known.unit == "per_share")
        is_indicator = is_indicator and node.metric not in FORMULAS
        if node.metric and not node.text and (every or is_indicator):
            return replace(node, text=metrics.name(node.metric, language))
        return replace(node, args=tuple(map(named, node.args)))

    searched = named(measure)
    topic = " ".join(leaf.text for leaf in searched.leaves if leaf.text)
    return Question(topic, measures=(searched,), topic=topic) if every or searched != measure else None
