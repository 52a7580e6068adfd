"""A whole message beside what was made of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tieout.agents.understanding.clauses import Reading
from tieout.agents.understanding.tokens import Token, Tokens, only
from tieout.domain.query import Measure
from tieout.domain.question import Operation, Question
from tieout.finance.formulas import FORMULAS, inputs


@dataclass(frozen=True)
class Message:
    question: Question
    tokens: Tokens
    reading: Reading
    before: Question | None

    @property
    def parts(self) -> Sequence[Question]:
        return self.question.parts or (self.question,)

    @cached_property
    def measures(self) -> list[Measure]:
        """All that is asked for, with the operands of each and the definitions that it uses."""
        found = [each for part in self.parts for measure in part.measures for each in _within(measure)]
        unused = [definition for part in self.parts for definition in part.definitions]
        while used := [each for each in unused if (each.metric or each.text) in keys(found)]:
            found += [each for definition in used for each in _within(definition.args[0])]
            unused = [each for each in unused if each not in used]
        return found

    @cached_property
    def ops(self) -> set[str]:
        return {each.op for each in self.measures if each.op and each.op != "either"}

    @cached_property
    def asking(self) -> list[Token]:
        """The question proper, without remarks, instructions and definitions."""
        return [token for question in self.reading.questions for token in question]

    @cached_property
    def afterthoughts(self) -> list[Token]:
        """What follows the name of the figure, and was not taken for part of the question."""
        taken = {token.start for token in self.asking}
        start = next((token.start for token in only(self.asking, "metric", "word")), 0)
        return [token for token in self.tokens if token.start > start and token.start not in taken]

    @cached_property
    def is_level(self) -> bool:
        """Whether it was read as figures at their periods, with nothing done to them."""
        return not self.ops and all(part.operation is Operation.VALUE for part in self.parts)

    @cached_property
    def is_bare(self) -> bool:
        """Whether it may be answered by whole lines of the statements, which no word narrows."""
        last_resorts = (each.args[-1] if each.op == "either" else each for part in self.parts for each in part.measures)
        return self.is_level and not any(leaf.qualifiers for each in last_resorts for leaf in each.leaves)

    def is_qualified_by(self, token: Token) -> bool:
        return not self.is_bare and any(token.text in word for each in self.measures for word in each.qualifiers)


def keys(measures: Sequence[Measure]) -> set[str]:
    """Their names, and all that their formulas are made of."""
    own = {key for each in measures for key in (each.metric, each.text) if key}
    ways = [way for key in own if key in FORMULAS for way in FORMULAS[key].ways]
    own |= {leaf.metric for way in ways for leaf in way.leaves if leaf.metric}
    return own | {each for key in own for each in inputs(key)}


def _within(measure: Measure) -> Iterator[Measure]:
    yield measure
    for arg in measure.args:
        yield from _within(arg)
