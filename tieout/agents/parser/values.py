"""The figures that a condition compares with."""

from decimal import Decimal

from tieout.agents.parser.features import unit_of
from tieout.agents.parser.lexer import Number
from tieout.agents.parser.phrases import Phrase, Phrases, Unsayable
from tieout.domain.quantity import PERCENT
from tieout.domain.query import Measure
from tieout.finance.queries.validation import is_percentage

ZERO = Measure(op="constant", value=Decimal(0))
FIXED = {"double": (">=", 100), "triple": (">=", 200), "halve": ("<=", -50), "digits": (">=", 10)}
"""The roles that are a bound in themselves, in points."""
_FRACTIONS = ("third", "fifth")


def percent(points: int) -> Measure:
    return Measure(op="constant", value=Decimal(points), unit=PERCENT)


def constant(number: Number, like: Measure) -> Measure:
    """In the measure's own kind of unit. A bare figure beside a percentage is in points, unless it is under 1."""
    value, unit = number.amount.scaleb(number.scale or 0), None if number.unit == "times" else number.unit
    kind = unit_of(like.metric) if like.metric and not like.op else None
    if is_percentage(like) and unit != PERCENT:
        if unit or number.scale:
            raise Unsayable
        value, unit = value * 100 if number.unit == "times" or abs(value) < 1 else value, PERCENT
    elif unit == PERCENT and kind == "other":
        value, unit = value / 100, None
    elif unit == PERCENT and value and not is_percentage(like) and not any(each.text for each in like.leaves):
        raise Unsayable
    elif kind == "per_share":
        unit = None
    return Measure(op="constant", value=Decimal(f"{value.normalize():f}"), unit=unit) if value else ZERO


def numbers_in(phrases: Phrases) -> list[Number]:
    """In "10 to 20%" and "1-5亿" the last lends its unit and scale."""
    found = [_number(each) for each in phrases.of("value")]
    return [found[-1]._replace(amount=each.amount) if each[1:] == (None, None) else each for each in found]


def is_amount(number: Number) -> bool:
    return bool(number.scale or number.unit not in (None, PERCENT, "times"))


def _number(phrase: Phrase) -> Number:
    found: list[Number] = [each.value for each in phrase.tokens if each.kind == "number"]
    if phrase.text.isdigit():  # 2000 is lexed as a year.
        return Number(Decimal(phrase.text))
    if phrase.text.lower().endswith(_FRACTIONS) and (len(found) == 1 or found[0].amount == 1):
        return Number(round(100 / found[-1].amount, 4), None, PERCENT)
    if len(found) == 2 and found[1].amount == 1 and found[1].scale:  # "Half a billion"
        return found[1]._replace(amount=found[0].amount)
    if phrase.text.lower().endswith("quarter"):
        return Number(Decimal(25), None, PERCENT)
    if len(found) != 1:
        raise Unsayable
    return found[0]
