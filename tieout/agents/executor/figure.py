"""A program with the facts that it uses, and what a reader should know of them."""

from dataclasses import dataclass

from tieout.domain.errors import CalculationError
from tieout.domain.fact import Fact
from tieout.domain.plan import Note, Program
from tieout.domain.quantity import Quantity
from tieout.domain.query import Measure
from tieout.finance import programs


@dataclass(frozen=True, slots=True)
class Figure:
    program: Program
    facts: tuple[Fact, ...] = ()
    notes: tuple[Note, ...] = ()
    measure: Measure | None = None
    """What was in fact found, which may be a stand-in for what was asked."""

    def value(self) -> Quantity | None:
        try:
            return programs.evaluate(self.program, {fact.id: fact for fact in self.facts})
        except CalculationError:
            return None


def combine(op: str, *figures: Figure) -> Figure:
    return Figure(
        programs.call(op, *(figure.program for figure in figures)),
        tuple({fact.id: fact for figure in figures for fact in figure.facts}.values()),
        tuple(dict.fromkeys(note for figure in figures for note in figure.notes)),
    )
