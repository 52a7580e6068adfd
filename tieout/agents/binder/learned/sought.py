"""What the scorer is told of a question."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from tieout.agents.binder.learned.lexicon import words
from tieout.domain.fact import Basis
from tieout.domain.period import Period
from tieout.domain.query import Measure
from tieout.domain.question import Operation, Question
from tieout.finance.periods import spellings

_MOST_WORDS = 40
_ACRONYM = re.compile(r"(?<![A-Za-z&])([A-Z]{2,6})s?(?![A-Za-z&])")


@dataclass(frozen=True)
class Sought:
    text: str
    """All that was said, which tells the kind of figure."""
    name: str
    """The words that name the figure."""
    measures: tuple[Measure, ...]
    period: Period | None = None
    basis: Basis = Basis()
    unit: str | None = None
    operation: Operation = Operation.VALUE
    wants_figure: bool = True

    @classmethod
    def of(cls, question: Question) -> "Sought":
        """The whole question, read as the name of one printed figure."""
        leaves = [leaf.text for measure in question.measures for leaf in measure.leaves]
        name = without_periods(question.topic)
        # A follow-up has words from the question before.
        name = " ".join([name, *(text for text in leaves if not set(words(text)) <= set(words(question.topic)))])
        period = max(question.periods, key=lambda each: each.closes, default=None)
        basis, unit = question.basis, question.unit
        return cls(
            question.text, name, question.measures, period, basis, unit, question.operation, question.wants_figure
        )

    @classmethod
    def line(cls, measure: Measure, period: Period | None, basis: Basis) -> "Sought":
        """One name of a calculation or a query."""
        missing = [word for word in measure.qualifiers if word not in measure.text]
        name = " ".join((measure.text or (measure.metric or "").replace("_", " "), *missing))
        return cls(name, name, (replace(measure, text=name),), period, basis)

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(words(self.name)))[:_MOST_WORDS]

    @cached_property
    def acronyms(self) -> dict[str, str]:
        """By their word, the letters of those that are written in capitals: CCB, RSUs."""
        return {words(found[0])[0]: found[1].lower() for found in _ACRONYM.finditer(self.name)}

    @cached_property
    def metric_words(self) -> dict[str, list[bool]]:
        """For each metric of the dictionary that it names, which of its words do so."""
        qualifiers = {word for leaf in self.leaves for text in leaf.qualifiers for word in words(text)}
        named = {leaf.metric: set(words(leaf.text)) - qualifiers for leaf in self.leaves if leaf.metric}
        return {metric: [word in own for word in self.words] for metric, own in named.items()}

    @cached_property
    def leaves(self) -> tuple[Measure, ...]:
        return tuple(leaf for measure in self.measures for leaf in measure.leaves)


@lru_cache(maxsize=20_000)
def without_periods(text: str) -> str:
    for start, end, _ in reversed(spellings(text)):
        text = f"{text[:start]} {text[end:]}"
    return text
