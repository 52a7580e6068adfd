"""The scale that a grid shows its amounts in, what its units are called, and their number formats."""

from collections.abc import Collection, Iterable
from decimal import Decimal
from statistics import median

from tieout.api.workbook.sheets import Book
from tieout.domain.quantity import PERCENT, Quantity
from tieout.domain.value import Value
from tieout.finance.vocabulary import load

# The largest scale that leaves a typical amount two digits before the point.
_SCALES = {"en": (6, 3), "zh": (8, 4)}
_MOST_DECIMALS = 4


def is_money(value: Value) -> bool:
    return Quantity(Decimal(0), value.unit).is_money


def in_full(value: Value) -> str:
    """The format of an input, with every digit that it has."""
    decimals = min(max(-int(Decimal(value.amount).as_tuple().exponent), 0), _MOST_DECIMALS)
    return _format(2, "%") if value.unit == PERCENT else _format(decimals)


class Units:
    def __init__(self, book: Book, values: Collection[Value]) -> None:
        self._book, self._words = book, load("wording")[book.language]
        sizes: dict[str | None, list[float]] = {"money": [], "shares": []}
        for value in (each for each in values if float(each.amount)):
            sizes.get(_kind(value), []).append(abs(float(value.amount)))
        self._scales = {
            kind: next((scale for scale in _SCALES[book.language] if median(found) >= 10 ** (scale + 1)), 0)
            for kind, found in sizes.items()
            if found
        }

    def scale(self, value: Value) -> int:
        return self._scales.get(_kind(value), 0)

    def name(self, values: Iterable[Value]) -> str:
        """Such as "USD million" or 万元. Of several currencies, it names each."""
        return ", ".join(dict.fromkeys(filter(None, map(self._name, values))))

    def brief(self, values: Collection[Value]) -> str:
        """For a header. Of several currencies it gives the scale alone, since each cell names its own."""
        if len({value.unit for value in values}) > 1 and all(map(is_money, values)):
            return ", ".join(dict.fromkeys(self._name(value, "") for value in values))
        return self.name(values)

    def format(self, value: Value, *, with_currency: bool = False) -> str:
        if value.unit in (PERCENT, "points"):
            return _format(1 if self._book.language == "en" else 2, "%")
        currency = value.unit if with_currency and is_money(value) and (value.unit or "").isalpha() else ""
        if self.scale(value):
            return _format(1 if self._book.language == "en" else 2, currency=currency)
        is_whole = "." not in value.amount and not value.per
        return _format(0 if is_whole else 1 if value.unit == "days" else 2, currency=currency)

    def _name(self, value: Value, unit: str | None = None) -> str:
        names, scale = self._words.get("names", {}), self._words["scales"].get(str(self.scale(value)), "")
        unit = names.get(value.unit, value.unit or "") if unit is None else unit
        text = self._book.say("money" if is_money(value) else "count", unit=unit, scale=scale.strip()).strip()
        return f"{text}/{names.get(value.per, value.per)}" if value.per else text


def _kind(value: Value) -> str | None:
    return None if value.per else "money" if is_money(value) else value.unit


def _format(decimals: int, suffix: str = "", currency: str | None = "") -> str:
    """Negatives in brackets, with the digits in line."""
    digits, before = f"#,##0{'.' * bool(decimals)}{'0' * decimals}{suffix}", f'"{currency} "' if currency else ""
    return f"{before}{digits}_);{before}({digits})"
