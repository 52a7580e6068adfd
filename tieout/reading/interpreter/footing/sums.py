"""Finding the rows that add up to another, and telling a real sum from one that fits by chance."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tieout.reading.interpreter.figure import Figure

MOST_PARTS = 60
_MOST_ROUNDING = 3


@dataclass(slots=True, eq=False)
class Term:
    """A row's additive figures, by column."""

    label: str
    parents: tuple[str, ...]
    indent: float
    cues: frozenset[str]
    figures: dict[int, Figure]
    amounts: dict[int, float]
    is_sum: bool
    """Whether its label says so."""
    may_be_memo: bool = False
    """Whether it may only break down a row above, and so stay out of the sums."""


class Sum(NamedTuple):
    parts: list[Term]
    """The nearest first, with any that it passes over."""
    signs: tuple[int, ...]
    footing: list[int]
    """The columns in which it holds."""
    luck: float = 1
    """How often chance would give such a fit."""


Signs = Callable[[Term], tuple[int, ...]]
"""The ways a row may enter a sum, the likeliest first: added, taken away or left out."""


def find_sum(total: Term, nearest: Sequence[Term], signs: Signs, *, ways: int, chance: float) -> Sum | None:
    """The shortest run of the nearest rows that gives the total in every column, or failing that in the most.

    At most `ways` choices of sign are followed. A fit counts only if luck would give it less often than `chance`.
    """
    best: Sum | None = None
    nearest = nearest[:MOST_PARTS]
    pivots = sorted(total.amounts, key=lambda column: -abs(total.amounts[column]))
    for pivot in pivots[: 2 if total.is_sum or total.figures[pivots[0]].statement else 1]:
        for tried, chosen in _fits(total, nearest, signs, pivot, ways):
            parts = list(nearest[: len(chosen)])
            footing = [column for column in total.amounts if _holds(total, parts, chosen, column)]
            complete = len(footing) == len(total.amounts)
            luck = tried * _luck(total, parts, footing)
            if luck > (chance if complete else min(chance, 0.05)):
                continue
            if complete:
                return Sum(parts, chosen, footing, luck)
            if best is None or len(footing) > len(best.footing):
                best = Sum(parts, chosen, footing, luck)
    return best


def _fits(
    total: Term, nearest: Sequence[Term], signs: Signs, column: int, ways: int
) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Each choice of signs that works in one column, with how many were tried by then."""
    step = float(total.figures[column].quantity.resolution)
    states: list[tuple[float, tuple[int, ...]]] = [(total.amounts[column], ())]
    tried = 0
    for count, term in enumerate(nearest, 1):
        amount, slack, open_signs = term.amounts.get(column, 0), _slack(step, count), signs(term)
        states = [(left - sign * amount, (*chosen, sign)) for left, chosen in states for sign in open_signs][:ways]
        tried += len(states)
        for left, chosen in states:
            if -slack <= left <= slack and chosen[-1]:
                yield tried, chosen


def _slack(step: float, count: int) -> float:
    """Each part was rounded on its own, but the errors mostly cancel."""
    return step * (min(count // 2 + (count > 2), _MOST_ROUNDING) + 0.25)


def _holds(total: Term, parts: Sequence[Term], signs: Sequence[int], column: int) -> bool:
    added = sum(sign * part.amounts.get(column, 0) for part, sign in zip(parts, signs, strict=True))
    step = float(total.figures[column].quantity.resolution)
    return abs(added - total.amounts[column]) <= _slack(step, len(parts))


def _luck(total: Term, parts: Sequence[Term], columns: Sequence[int]) -> float:
    """Roughly how often unrelated figures of this size would fit in all these columns."""
    luck = 1.0
    for column in columns:
        step = float(total.figures[column].quantity.resolution)
        size = max(abs(term.amounts.get(column, 0)) for term in (total, *parts))
        luck *= min(1, 2 * _slack(step, len(parts)) / size) if size else 1
    return luck
