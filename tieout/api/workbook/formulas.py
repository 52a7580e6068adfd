"""Programs as Excel formulas. Percentages are fractions in a workbook, so "percent" is a plain division."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from statistics import fmean, median
from typing import NamedTuple

from tieout.domain.plan import Program
from tieout.domain.quantity import PERCENT
from tieout.domain.value import Value

# Excel's limits.
_MOST_CHARACTERS, _MOST_ARGUMENTS = 8000, 255
_IN_POINTS = (PERCENT, "points")


class Formula(NamedTuple):
    text: str
    result: float


class Function(NamedTuple):
    template: str
    apply: Callable[..., float]


FUNCTIONS = {
    "add": Function("SUM({all})", lambda *numbers: math.fsum(numbers)),
    "subtract": Function("({0}-{1})", operator.sub),
    "multiply": Function("({0}*{1})", operator.mul),
    "divide": Function("({0}/{1})", operator.truediv),
    "percent": Function("({0}/{1})", operator.truediv),
    "growth": Function("(({0}-{1})/ABS({1}))", lambda new, old: (new - old) / abs(old)),
    "cagr": Function("(({0}/{1})^(1/{2})-1)", lambda new, old, years: math.pow(new / old, 1 / years) - 1),
    "average": Function("AVERAGE({all})", lambda *numbers: fmean(numbers)),
    "median": Function("MEDIAN({all})", lambda *numbers: median(numbers)),
    "abs": Function("ABS({0})", abs),
    "negate": Function("(-{0})", operator.neg),
    "max": Function("MAX({all})", lambda *numbers: max(numbers)),
    "min": Function("MIN({all})", lambda *numbers: min(numbers)),
    "count": Function("COUNT({all})", lambda *numbers: len(numbers)),
    "count_above": Function("({above})", lambda limit, *numbers: sum(each > limit for each in numbers)),
    "count_below": Function("({below})", lambda limit, *numbers: sum(each < limit for each in numbers)),
    **dict.fromkeys(("formula", "unit", "as_percent", "end"), Function("{0}", float)),
}


def number(value: Value) -> float:
    return float(Decimal(value.amount).scaleb(-2 if value.unit in _IN_POINTS else 0))


def upper_end(handle: str) -> str:
    """The key of the second input that a range takes."""
    return f"{handle}/upper"


def of_program(program: Program | None, inputs: Mapping[str, Formula], value: Value) -> Formula | None:
    """None unless Excel can hold it and would come to the answer's own figure."""
    try:
        return _if_right(_translate(program, inputs, False), number(value)) if program else None
    except (KeyError, ValueError, ArithmeticError):
        return None


def over_range(function: str, cells: str, numbers: Sequence[float], expected: float) -> Formula | None:
    template, apply = FUNCTIONS[function]
    return _if_right(Formula(template.format(all=cells), apply(*numbers)), expected) if numbers else None


def _if_right(formula: Formula, expected: float) -> Formula | None:
    is_right = math.isclose(formula.result, expected, rel_tol=1e-7, abs_tol=1e-9)
    return formula if is_right and len(formula.text) <= _MOST_CHARACTERS else None


def _translate(program: Program, inputs: Mapping[str, Formula], is_upper: bool) -> Formula:
    if program.op == "fact":
        handle = program.ref or ""
        return inputs.get(upper_end(handle), inputs[handle]) if is_upper else inputs[handle]
    if program.op == "constant":
        text = f"({program.value:f}{'%' if program.ref in _IN_POINTS else ''})"
        return Formula(text, number(Value(str(program.value), program.ref)))
    if len(program.args) > _MOST_ARGUMENTS:
        raise ValueError("An Excel function takes at most 255 arguments.")
    is_upper = program.ref == "upper" if program.op == "end" else is_upper
    texts, results = zip(*(_translate(arg, inputs, is_upper) for arg in program.args), strict=True)
    above, below = ("+".join(f"N({text}{sign}{texts[0]})" for text in texts[1:]) or "0" for sign in "><")
    template, apply = FUNCTIONS[program.op]
    return Formula(template.format(*texts, all=",".join(texts), above=above, below=below), apply(*results))
