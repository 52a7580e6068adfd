"""A spreadsheet's value as its cell shows it, but with every digit kept."""

import re
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from openpyxl.utils.datetime import from_excel

from tieout.reading.readers.common.decoding import clean
from tieout.reading.readers.common.grid import Draft, leading_space

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\!_*].|General|[eE][-+]0+|.', re.IGNORECASE | re.DOTALL)
_DIGITS = ("0", "#", "?")
_POINTS_A_LEVEL = 9


class Style(NamedTuple):
    number_format: str
    indent: float = 0
    epoch: datetime | None = None
    """Set for a date format that files name by number alone, so that its values come as numbers."""

    def draft(self, value: object, row: int, column: int) -> Draft:
        if isinstance(value, str):
            return Draft(clean(value), row, column, indent=self.indent * _POINTS_A_LEVEL + leading_space(value))
        if self.epoch and isinstance(value, int | float):
            value = from_excel(value, self.epoch)
        return Draft(show(value, self.number_format), row, column, typed=True)


class _Format(NamedTuple):
    before: str
    after: str
    shift: int
    """The power of ten between the stored number and the one shown."""
    decimals: int
    width: int
    grouped: bool


def show(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _show_number(value, parse(number_format))
    if isinstance(value, date):
        return _show_date(value, number_format)
    return str(value)


def _show_number(value: float, shown: _Format) -> str:
    # Spreadsheets keep 15 digits; the rest is binary noise.
    number = Decimal(f"{round(value, 12):.15g}")
    if not number.is_finite():
        return str(number)
    number = number.scaleb(shown.shift).normalize()
    decimals = max(shown.decimals, -int(number.as_tuple().exponent))
    digits = f"{abs(number):{',' * shown.grouped}.{decimals}f}".zfill(shown.width)
    return f"{'-' * (number < 0)}{shown.before}{digits}{shown.after}"


def _show_date(value: date, number_format: str) -> str:
    parts = {token.lower() for token in _TOKEN.findall(number_format)}
    if "y" in parts and "d" not in parts:
        return f"{value:%Y-%m}" if "m" in parts else str(value.year)
    has_time = isinstance(value, datetime) and value.time() != time() and "h" in parts
    return f"{value:%Y-%m-%d %H:%M:%S}" if has_time else f"{value:%Y-%m-%d}"


@lru_cache(maxsize=1_000)
def parse(number_format: str) -> _Format:
    tokens = _TOKEN.findall(number_format)
    tokens = tokens[: tokens.index(";")] if ";" in tokens else tokens
    places = [index for index, token in enumerate(tokens) if token in _DIGITS or token.lower() == "general"]
    if not places or any(re.fullmatch(r"/|[eE][-+]0+", token) for token in tokens):
        return _Format("", "", 0, 0, 0, grouped=False)
    body, after = tokens[places[0] : places[-1] + 1], tokens[places[-1] + 1 :]
    shift = 2 * tokens.count("%") - 3 * after.count(",")
    point = next((index for index, token in enumerate(body) if _literal(token) == "." or token == "."), len(body))
    if body[point:] and body[point] != ".":  # 0!.0, draws a point of its own, to show 万.
        shift -= sum(token in _DIGITS for token in body[point:])
    width = len(body) if set(body) == {"0"} else 0
    before, unit = ("".join(map(_literal, part)) for part in (tokens[: places[0]], after))
    return _Format(before.strip(" +-()"), unit.rstrip(" )"), shift, body[point:].count("0"), width, "," in body)


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] in '"\\!':
        return token[1:].removesuffix('"')
    return token if len(token) == 1 and token not in ",.@" else ""
