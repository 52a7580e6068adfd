"""Building, running and spelling out programs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

from tieout.domain.errors import CalculationError
from tieout.domain.fact import Fact
from tieout.domain.plan import Program
from tieout.domain.quantity import Quantity
from tieout.finance.arithmetic import Number, add, amount, as_percent, common, divide, multiply, negate, with_amount
from tieout.finance.fit import Origin, check_fit


def fact(source: Fact) -> Program:
    return Program("fact", ref=source.id)


def constant(value: Decimal | int, unit: str | None = None) -> Program:
    return Program("constant", ref=unit, value=Decimal(value))


def call(op: str, *args: Program) -> Program:
    return Program(op, args)


def formula(formula_id: str, body: Program) -> Program:
    return Program("formula", (body,), ref=formula_id)


def in_unit(unit: str, body: Program) -> Program:
    """Names the unit of a plain ratio, such as "days"."""
    return Program("unit", (body,), ref=unit)


def end_of(end: str, body: Program) -> Program:
    """The "lower" or "upper" end of a range."""
    return Program("end", (body,), ref=end)


def _absolute(number: Number) -> Number:
    return with_amount(number, abs(amount(number)))


def _growth(new: Number, old: Number) -> Number:
    return as_percent(divide(add(new, negate(old)), _absolute(old)))


def _cagr(new: Number, old: Number, years: Number) -> Number:
    if min(amount(new), amount(old), amount(years)) <= 0:
        raise CalculationError("Compound growth needs two positive figures from different years.")
    return as_percent(amount(divide(new, old)) ** (1 / amount(years)) - 1)


def _extreme(pick: Callable[..., Decimal]) -> Callable[..., Number]:
    return lambda *numbers: with_amount(common(numbers), pick(map(amount, numbers)))


def _count(sign: int) -> Callable[..., Number]:
    return lambda limit, *numbers: Quantity(Decimal(sum(sign * (amount(n) - amount(limit)) > 0 for n in numbers)))


@dataclass(frozen=True)
class Operator:
    apply: Callable[..., Number]
    spelling: str
    """A template over the operands; for any number of them, `{all}` joins them with `separator`."""
    binding: int = 3
    separator: str = ", "


OPERATORS = {
    "add": Operator(add, "{all}", 1, " + "),
    "subtract": Operator(lambda a, b: add(a, negate(b)), "{0} − {1}", 1),
    "multiply": Operator(multiply, "{0} × {1}", 2),
    "divide": Operator(divide, "{0} / {1}", 2),
    "percent": Operator(lambda a, b: as_percent(divide(a, b)), "{0} / {1}", 2),
    "as_percent": Operator(as_percent, "{0}"),
    "growth": Operator(_growth, "({0} − {1}) / |{1}|", 2),
    "cagr": Operator(_cagr, "({0} / {1})^(1/{2}) − 1", 1),
    "average": Operator(lambda *n: divide(add(*n), Decimal(len(n))), "({all}) / {count}", 2, " + "),
    "abs": Operator(_absolute, "|{all}|"),
    "negate": Operator(negate, "−{0}"),
    "max": Operator(_extreme(max), "max({all})"),
    "min": Operator(_extreme(min), "min({all})"),
    "count": Operator(lambda *n: Quantity(Decimal(len(n))), "count({all})"),
    "count_above": Operator(_count(1), "count_above({all})"),
    "count_below": Operator(_count(-1), "count_below({all})"),
}
_UNCHECKED = {"count", "count_above", "count_below"}


def evaluate(program: Program, facts: Mapping[str, Fact]) -> Quantity:
    """Raises `CalculationError` rather than mix units, periods, companies or bases."""
    number, _ = _run(program, facts)
    return Quantity(number) if isinstance(number, Decimal) else number


def _run(program: Program, facts: Mapping[str, Fact]) -> tuple[Number, Origin]:
    if program.op == "fact":
        if program.ref is None or program.ref not in facts:
            raise CalculationError(f"There is no fact {program.ref}. Use the handle of a retrieved fact.")
        return facts[program.ref].quantity, Origin.of(facts[program.ref])
    if program.op == "constant" and program.value is not None:
        unit, _, per = (program.ref or "").partition("/")
        return (Quantity(program.value, unit, per=per or None) if unit else program.value), Origin()

    numbers, origins = zip(*(_run(arg, facts) for arg in program.args), strict=True) if program.args else ((), ())
    used = tuple(source for origin in origins for source in origin.facts)
    if program.op == "formula":
        return numbers[0], Origin(program.ref or "", used)
    if program.op == "unit":
        return Quantity(amount(numbers[0]), program.ref), origins[0]
    if program.op == "end" and isinstance(whole := numbers[0], Quantity):
        chosen = whole.upper if program.ref == "upper" and whole.upper is not None else whole.amount
        return replace(whole, amount=chosen, upper=None), origins[0]
    if program.op not in OPERATORS or not numbers:
        raise CalculationError(f"“{program.op}” is not an operation. Use one of {', '.join(OPERATORS)}.")
    if any(isinstance(number, Quantity) and number.upper is not None for number in numbers):
        raise CalculationError("A range cannot be calculated with. Ask for the range itself.")
    if program.op not in _UNCHECKED:
        for other in origins[1:]:
            check_fit(program.op, origins[0], other)
    return OPERATORS[program.op].apply(*numbers), Origin(_measure(program.op, origins), used)


def _measure(op: str, origins: tuple[Origin, ...]) -> str:
    measures = list(dict.fromkeys(origin.measure for origin in origins if origin.facts))
    # Sums, differences and averages of one measure over time are still that measure.
    if len(measures) == 1 and op in ("add", "subtract", "average", "abs", "negate", "max", "min"):
        return measures[0]
    return f"{op}({','.join(measures)})"


def spell(program: Program, name: Callable[[str], str]) -> str:
    """The program as a formula to read, with `name(handle)` for each fact."""
    return _spell(program, name)[0]


def _spell(program: Program, name: Callable[[str], str]) -> tuple[str, int]:
    if program.op == "fact":
        return name(program.ref or ""), 4
    if program.op == "constant":
        return f"{program.value:,f}{'%' if program.ref == '%' else ''}", 4
    if program.op in ("formula", "unit", "end", "as_percent"):
        return _spell(program.args[0], name)
    operator = OPERATORS[program.op]
    if program.op == "growth" and program.args[1].op == "abs":
        operator = replace(operator, spelling="({0} − {1}) / {1}")
    operands = [_spell(arg, name) for arg in program.args]
    bracketed = [
        f"({text})" if binding < operator.binding + (position > 0) else text
        for position, (text, binding) in enumerate(operands)
    ]
    listed = operator.separator.join(text for text, _ in operands)
    return operator.spelling.format(*bracketed, all=listed, count=len(operands)), operator.binding
