"""Decimal arithmetic with units. A plain number (a constant) is a `Decimal`; everything else is a `Quantity`."""

from dataclasses import replace
from decimal import Decimal

from tieout.domain.errors import CalculationError, UnitMismatch
from tieout.domain.quantity import PERCENT, Quantity

Number = Quantity | Decimal
_SINGULAR = {"shares": "share", "people": "person"}
_PLURAL = {singular: plural for plural, singular in _SINGULAR.items()}


def amount(number: Number) -> Decimal:
    return number if isinstance(number, Decimal) else number.amount


def with_amount(number: Number, value: Decimal) -> Number:
    return value if isinstance(number, Decimal) else replace(number, amount=value)


def common(numbers: tuple[Number, ...]) -> Number:
    """A number in the unit that all of them share."""
    quantities = [number for number in numbers if isinstance(number, Quantity)]
    if not quantities:
        return numbers[0]
    units = {quantity.unit for quantity in quantities} - {None}
    if len(units) > 1 or len({quantity.per for quantity in quantities}) > 1:
        found = " and ".join(sorted({_describe(quantity) for quantity in quantities}))
        raise UnitMismatch(f"Figures in {found} cannot be combined. Choose figures in one unit.")
    scales = {quantity.scale for quantity in quantities}
    if None in scales and scales - {None, 0}:
        raise UnitMismatch("One figure states its scale and another does not. Choose figures from one table.")
    scale = None if None in scales else min(scale or 0 for scale in scales)
    return replace(quantities[0], unit=next(iter(units), None), scale=scale)


def add(*numbers: Number) -> Number:
    if any(isinstance(number, Decimal) for number in numbers):  # 1 − 21% is 0.79.
        numbers = tuple(_as_fraction(number) for number in numbers)
    return with_amount(common(numbers), sum(map(amount, numbers), Decimal("0E+20")))


def negate(number: Number) -> Number:
    return with_amount(number, -amount(number))


def multiply(left: Number, right: Number) -> Number:
    if _is_percent(left) and isinstance(right, Decimal):
        return with_amount(left, amount(left) * right)
    left, right = _as_fraction(left), _as_fraction(right)
    product = amount(left) * amount(right)
    if isinstance(left, Decimal) or isinstance(right, Decimal):
        return with_amount(right if isinstance(left, Decimal) else left, product)
    if left.is_money and right.is_money:
        raise UnitMismatch("Two sums of money cannot be multiplied. Multiply by a count or a rate.")
    main, other = (right, left) if right.is_money or left.unit is None else (left, right)
    cancels = main.per is not None and other.unit in (_PLURAL.get(main.per), None)
    scale = None if None in (left.scale, right.scale) else max(left.scale or 0, right.scale or 0)
    return Quantity(product, main.unit, scale, None if cancels else main.per)


def divide(top: Number, bottom: Number) -> Number:
    if amount(bottom) == 0:
        raise CalculationError("The divisor is zero, so there is no such ratio.")
    if _is_percent(bottom) and not _is_percent(top):
        bottom = _as_fraction(bottom)
    quotient = amount(top) / amount(bottom)
    if isinstance(bottom, Decimal):
        return with_amount(top, quotient)
    if isinstance(top, Decimal):
        return Quantity(quotient)
    unstated = None if None in (top.scale, bottom.scale) else 0
    if top.is_money and bottom.per and not top.per:
        common((top, replace(bottom, per=None, scale=top.scale)))
        return Quantity(quotient, _PLURAL.get(bottom.per), unstated)
    if top.is_money and bottom.unit and not bottom.is_money:
        return Quantity(quotient, top.unit, unstated, _SINGULAR.get(bottom.unit, bottom.unit))
    common((top, bottom))
    return Quantity(quotient)


def as_percent(ratio: Number) -> Quantity:
    if isinstance(ratio, Quantity) and ratio.unit is not None:
        raise UnitMismatch(f"A figure in {_describe(ratio)} is not a percentage. Choose figures in one unit.")
    return Quantity(amount(ratio).scaleb(2), PERCENT)


def _is_percent(number: Number) -> bool:
    return isinstance(number, Quantity) and number.unit == PERCENT


def _as_fraction(number: Number) -> Number:
    return amount(number).scaleb(-2) if _is_percent(number) else number


def _describe(quantity: Quantity) -> str:
    return (quantity.unit or "an unstated unit") + (f" per {quantity.per}" if quantity.per else "")
