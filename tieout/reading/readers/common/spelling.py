"""Spellings that only the whole file can settle: decimal commas, and the order of day and month.

A data file that leaves one open is refused. In a document, the cell stays as printed.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby, islice

from tieout.domain.blocks import Block, Table, Text
from tieout.domain.errors import Unreadable
from tieout.finance.words import has_hanzi
from tieout.reading.readers.common import names
from tieout.reading.readers.common.grid import Draft
from tieout.reading.readers.common.numerals import Locate, settle_numbers
from tieout.reading.readers.common.runs import RecordRun

_DATE = re.compile(
    r"(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?:[ T]0?0:00(?::00)?|( \d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?))?"
)
_SERIAL = re.compile(r"([2-6]\d{4})(?:\.0+)?")
_MONTH_END = re.compile(r"\d{4}-\d\d-(?:2[89]|3[01])")
_TOP_ROWS = 10
_SERIAL_ZERO = date(1899, 12, 30)
_SLASHED = re.compile(r"(?<![\d/.-])(\d\d?)([-/])(\d\d?)\2((?:19|20)\d\d|(?<=/)\d\d)(?![\d/-])")
_DAY_FIRST_MONEY = re.compile(r"[£€₹]|\b(?:(?:A|HK|S|NZ)\$|(?:GBP|EUR|INR|AUD|HKD|SGD|NZD|CHF|SEK|NOK|DKK)\b)")
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_SPELLED = re.compile(rf"\b(?:(\d)\d?(?:st|nd|rd|th)? {_MONTH}|{_MONTH} \d\d?),? (?:19|20)\d\d")


def settle(cells: Sequence[Draft], locate: Locate, runs: Sequence[RecordRun] = (), *, semicolons: bool = False) -> None:
    """Rewrites a data file's cells with a decimal point and ISO dates. `locate` names a cell's place.

    The cells include the `spellings` of the `runs`.
    """
    for cell in [*_under(names.is_date, cells), *_dates_across(cells)]:
        cell.text = _date_from_digits(cell.text)
    written = _written(cells)
    _settle_dates(written, locate)
    settle_numbers(written, locate, semicolons, "", sum(run.points for run in runs))
    for run in runs:
        run.respell()


def settle_document(cells: Sequence[Draft], texts: Sequence[str], *, iso: bool = True) -> Callable[[Text], Text]:
    """Rewrites a document's cells likewise, and gives what does the same for its paragraphs.

    Without `iso`, dates stay as printed unless they are day first.
    """
    written, prose = _written(cells), "\n".join(texts)
    is_day_first = _is_day_first("\n".join((prose, *(cell.text for cell in written))))
    for cell in written if is_day_first else ():
        cell.text = _dotted(cell.text)
    if iso or is_day_first:
        _settle_dates(written, None)
    marks = settle_numbers(written, None, False, prose)

    def respell(block: Text) -> Text:
        text = marks.in_prose(_dotted(block.text) if is_day_first else block.text)
        return block if text == block.text else replace(block, text=text)

    return respell


def settle_blocks(blocks: list[Block]) -> list[Block]:
    """The same for tables that are already laid out, and the text around them."""
    cells = [cell for block in blocks if isinstance(block, Table) for cell in block.cells]
    drafts = [Draft(cell.text, 0, 0) for cell in cells]
    respell = settle_document(drafts, [block.text for block in blocks if isinstance(block, Text)], iso=False)
    settled = (
        cell if cell.text == draft.text else replace(cell, text=draft.text)
        for cell, draft in zip(cells, drafts, strict=True)
    )
    return [
        replace(block, cells=tuple(islice(settled, len(block.cells)))) if isinstance(block, Table) else respell(block)
        for block in blocks
    ]


def _written(cells: Sequence[Draft]) -> list[Draft]:
    identifiers = set(map(id, _under(names.is_identifier, cells)))
    return [cell for cell in cells if not cell.typed and id(cell) not in identifiers]


def _is_day_first(text: str) -> bool:
    """By the dates in digits that can be read only one way; else by those in words; else by the currency."""
    if not (pairs := [(int(first), int(second)) for first, _, second, _ in _SLASHED.findall(text)]):
        return False
    if has_hanzi(text) and not any(len(year) == 4 for *_, year in _SLASHED.findall(text)):
        return False  # 24/03/05 opens with its year.
    lead = sum((first > 12) - (second > 12) for first, second in pairs)
    lead = lead or sum(1 if day else -1 for day in _SPELLED.findall(text))
    return lead > 0 if lead else _DAY_FIRST_MONEY.search(text) is not None


def _dotted(text: str) -> str:
    """A date with dots is day first wherever it is read."""
    return _SLASHED.sub(
        lambda day: day[0].replace(day[2], ".") if int(day[1]) <= 12 < int(day[4]) // 100 else day[0], text
    )


def _under(is_named: Callable[[str], bool], cells: Sequence[Draft]) -> Iterator[Draft]:
    """The cells that start with a digit and stand right below a column name of this kind, or below one another."""
    above: dict[int, Draft] = {}
    for cell in cells:
        if not cell.text[:1].isdigit():
            if not (names.is_gap(cell.text) or names.ends_with("totals", cell.text)):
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
