"""Spellings that only the whole file can settle: decimal commas, and the order of day and month.

A data file that leaves one open is refused. In a document, the cell stays as printed.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import groupby, islice

from tieout.domain.errors import Unreadable
from tieout.finance.words import has_hanzi
from tieout.reading.readers.common import names
from tieout.reading.readers.common.grid import Draft

Locate = Callable[[Draft], str]

_NUMBER = re.compile(
    r"([^\w.,]{0,4}|[A-Z]{3} ?-?)(\d[\d.,'’ ]{0,40}\d)((?:[eE][-+]?\d+)?[^\w.,]{0,4}(?:[A-Z]{3}|[kmx]|bn)?)"
)
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_POINT = re.compile(r"(?:\d+|\d{1,3}(?:,\d\d)*(?:[,'’ ]\d{3})+)\.\d+|\d{1,3}(?:,\d{2,3})+,\d{3}")
_COMMA = re.compile(r"(?:\d+|\d{1,3}(?:[.'’ ]\d{3})+),\d+|\d{1,3}(?:\.\d{3}){2,}")
_SPACED = re.compile(r"\d{1,3}(?:['’ ]\d{3})+(?:\.\d+)?")
_TO_POINT = str.maketrans(",.'’ ", ".,,,,")
_DATE = re.compile(
    r"(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?:[ T]0?0:00(?::00)?|( \d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?))?"
)
_SERIAL = re.compile(r"([2-6]\d{4})(?:\.0+)?")
_MONTH_END = re.compile(r"\d{4}-\d\d-(?:2[89]|3[01])")
_TOP_ROWS = 10
_SERIAL_ZERO = date(1899, 12, 30)


def settle(cells: Sequence[Draft], locate: Locate | None = None, *, semicolons: bool = False) -> None:
    """Rewrites cells with a decimal point and ISO dates. `locate` names a cell's place in a data file."""
    if locate:
        for cell in [*_under(names.is_date, cells), *_dates_across(cells)]:
            cell.text = _date_from_digits(cell.text)
    identifiers = set(map(id, _under(names.is_identifier, cells)))
    written = [cell for cell in cells if not cell.typed and id(cell) not in identifiers]
    _settle_dates(written, locate)
    _settle_numbers(written, locate, semicolons)


def _under(is_named: Callable[[str], bool], cells: Sequence[Draft]) -> Iterator[Draft]:
    """The cells that start with a digit and stand right below a column name of this kind, or below one another."""
    above: dict[int, Draft] = {}
    for cell in cells:
        if not cell.text[:1].isdigit():
            above[cell.column] = cell
        elif (name := above.get(cell.column)) and name.row < cell.row and is_named(name.text):
            yield cell


def _dates_across(cells: Sequence[Draft]) -> list[Draft]:
    """Month ends across the top that are written in digits alone, like 20241231 or 45657."""
    rows = (list(row) for _, row in islice(groupby(cells, lambda cell: cell.row), _TOP_ROWS))
    for label, *values in rows:
        days = [_date_from_digits(cell.text) for cell in values]
        if values and days[0] != values[0].text and all(map(_MONTH_END.fullmatch, days)):
            return values if names.is_date(label.text) or names.is_one_of("corners", label.text) else []
    return []


def _date_from_digits(text: str) -> str:
    if serial := _SERIAL.fullmatch(text):
        return str(_SERIAL_ZERO + timedelta(int(serial[1])))
    with suppress(ValueError):
        if len(text) == 8 and text.startswith(("19", "20")):
            return str(date.fromisoformat(text))
    return text


def _settle_dates(cells: list[Draft], locate: Locate | None) -> None:
    found = [(cell, match) for cell in cells if (match := _DATE.fullmatch(cell.text))]
    chinese = bool(found) and any(has_hanzi(cell.text) for cell in cells)
    readings = [(cell, match, options) for cell, match in found if (options := _readings(match, chinese))]
    orders = {"dmy", "mdy", "ymd"}.intersection(*(options for _, match, options in readings if len(match[1]) < 4))
    for cell, match, options in readings:
        days = {day for order, day in options.items() if order in orders} or set(options.values())
        if len(days) == 1:
            cell.text = f"{days.pop()}{match[5] or ''}"
        elif locate:
            raise Unreadable(
                f'{locate(cell)}: "{cell.text}" may be {" or ".join(sorted(map(str, days)))}, and no other date in the '
                "file settles it. Write the dates as YYYY-MM-DD and upload the file again."
            )


def _readings(match: re.Match[str], chinese: bool) -> dict[str, date]:
    first, mark, second, third = match.groups()[:4]
    orders = ["ymd"] if len(first) == 4 else ["dmy"] + ["mdy"] * (mark != "." or int(second) > 12) + ["ymd"] * chinese
    readings = {}
    for order in orders:
        year, month, day = ((first, second, third)[order.index(part)] for part in "ymd")
        # With dots, 1.2.10 is a section's number.
        if len(year) == 4 or (len(year) == 2 and (mark != "." or len(month) == len(day) == 2)):
            with suppress(ValueError):
                century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
                readings[order] = date(century + int(year), int(month), int(day))
    return readings


def _settle_numbers(cells: list[Draft], locate: Locate | None, semicolons: bool) -> None:
    numbers = [(cell, match) for cell in cells if not cell.text.isdigit() and (match := _NUMBER.fullmatch(cell.text))]
    doubtful, commas, points = [], [], 0
    for cell, match in numbers:
        if _EITHER.fullmatch(match[2]):
            doubtful.append(cell)
        elif _POINT.fullmatch(match[2]):
            points += 1
        elif _COMMA.fullmatch(match[2]):
            commas.append(cell)
    # One "12,34" among many "1,234" is likelier a slip than the file's way of writing.
    convincing = semicolons or not doubtful or len(commas) > len(doubtful) or any("." in cell.text for cell in commas)
    decimal_comma = len(commas) > points and convincing
    in_doubt = points > 0 if decimal_comma else (semicolons or bool(commas)) and points <= len(commas)
    if locate and doubtful and in_doubt:
        raise Unreadable(
            f'{locate(doubtful[0])}: the mark in "{doubtful[0].text}" may set off decimals or thousands, and the other '
            "numbers do not settle it. Save the file as XLSX, or as CSV with commas between fields and decimal points."
        )
    for cell, match in numbers:
        before, digits, after = match.groups()
        if decimal_comma and (_EITHER.fullmatch(digits) or _COMMA.fullmatch(digits)):
            cell.text = before + digits.translate(_TO_POINT) + after
        elif (locate or decimal_comma) and _SPACED.fullmatch(digits):
            cell.text = before + re.sub("['’ ]", ",", digits) + after
