"""Results that cannot be right, or that mean nothing, however well their inputs were read."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from tieout.domain.errors import CalculationError
from tieout.domain.fact import Aspect, Fact
from tieout.domain.plan import Program
from tieout.domain.quantity import PERCENT
from tieout.finance.formulas import FORMULAS
from tieout.finance.programs import evaluate
from tieout.finance.vocabulary import load


class Flaw(NamedTuple):
    reason: str
    """A key of the wording's reasons."""
    key: str
    """The metric or formula that has it."""


def flaw_in(program: Program, facts: Mapping[str, Fact]) -> Flaw | None:
    """The first among a printed figure, a formula, and every formula within it."""
    try:
        if program.op == "fact" and (fact := facts.get(program.ref or "")):
            is_whole = fact.aspect is Aspect.LEVEL and not fact.basis.segment
            return _out_of_range(fact.metric or "", fact.quantity.amount) if is_whole else None
        return next(filter(None, (_of_formula(each, facts) for each in _formulas(program))), None)
    except CalculationError:
        return None


def _formulas(program: Program) -> Iterator[Program]:
    for arg in program.args:
        yield from _formulas(arg)
    if program.op == "formula":
        yield program


def _of_formula(program: Program, facts: Mapping[str, Fact]) -> Flaw | None:
    key, body = program.ref or "", program.args[0]
    while body.op in ("as_percent", "unit"):
        body = body.args[0]
    is_quotient = key in load("plausible")["positive_divisor"] and body.op == "divide"
    if is_quotient and evaluate(body.args[1], facts).amount < 0:
        return Flaw("negative_divisor", key)
    result = evaluate(program, facts)
    # The asker may want a margin as a ratio, or a ratio as a percentage.
    places = (FORMULAS[key].unit == PERCENT) - (result.unit == PERCENT) if key in FORMULAS else 0
    return _out_of_range(key, result.amount.scaleb(2 * places))


def _out_of_range(key: str, amount: Decimal) -> Flaw | None:
    bounds = load("plausible")
    is_within = bounds["at_least"].get(key, amount) <= amount <= bounds["at_most"].get(key, amount)
    return None if is_within else Flaw("out_of_range", key)
