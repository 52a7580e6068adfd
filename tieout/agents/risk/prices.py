"""Price histories, their faults, and the returns that are left. No price is ever filled in."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from tieout.agents.risk import names
from tieout.agents.risk.sheets import DataFile, Sheet
from tieout.agents.risk.totals import Row
from tieout.domain.fact import Source
from tieout.domain.portfolio import Finding, Holding
from tieout.domain.series import Series
from tieout.finance.numbers import parse_number
from tieout.finance.portfolio.gauges import History
from tieout.finance.series import Uncovered, periods_per_year

_WINDOW, _FEWEST_RETURNS = 250, 20
_JUMP = Decimal("1.8")
_STALE_RUN = 5


class Quote(NamedTuple):
    close: Decimal
    adjusted: Decimal
    sheet: Sheet
    row: Row

    @property
    def source(self) -> Source:
        return self.sheet.source(self.row)


@dataclass
class Prices:
    """Of one security."""

    usable: dict[date, Quote] = field(default_factory=dict)
    jumps: list[date] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def gather(files: Sequence[DataFile], securities: Sequence[Holding], today: date) -> tuple[list[Prices], list[date]]:
    """Each security's prices, and the latest dates on which any has one. Two prices for a day are impossible."""
    places = {names.security_key(name): at for at, holding in enumerate(securities) for name in holding.names}
    quotes: list[dict[date, Quote]] = [{} for _ in securities]
    for sheet in (
        sheet
        for file in files
        for sheet in file.sheets
        if sheet.has("date") and not (sheet.is_positions or sheet.is_trades)
    ):
        for called, day, quote in _quotes(sheet, places):
            at = next((places[key] for key in map(names.security_key, reversed(called)) if key in places), None)
            if at is not None and day <= today:
                rival = quotes[at].get(day, quote)
                is_disputed = rival.sheet is sheet and rival.close != quote.close
                quotes[at][day] = quote._replace(close=Decimal(0)) if is_disputed else quote
    calendar = sorted({day for each in quotes for day in each})[-_WINDOW - 1 :]
    return [_examine(h.name, each, calendar) for h, each in zip(securities, quotes, strict=True)], calendar


def _quotes(sheet: Sheet, wanted: Collection[str]) -> Iterator[tuple[tuple[str, ...], date, Quote]]:
    """From a row for each security and day, a file for each security, or a column for each."""
    is_long = sheet.has("price", "adjusted")
    subjects = {at: _subjects(column.name) for at, column in enumerate(sheet.dataset.columns)}
    own = _subjects(sheet.dataset.name) + _subjects(sheet.file.stem)
    cells = sheet.cells
    if is_long and (naming := [cells[str(sheet.columns[role])] for role in ("name", "code") if sheet.has(role)]):
        held = [name for each in naming for name in each.drop_nulls().unique() if names.security_key(name) in wanted]
        cells = cells.filter(pl.any_horizontal(each.is_in(held) | each.is_null() for each in naming))
    elif not is_long:
        subjects = {
            at: called for at, called in subjects.items() if any(names.security_key(n) in wanted for n in called)
        }
    for row in cells.iter_rows() if subjects else ():
        if not (day := sheet.cell(row, "date")):
            continue
        if is_long:
            close, adjusted = (_number(sheet.cell(row, role)) for role in ("price", "adjusted"))
            level = adjusted if sheet.has("adjusted") else close
            found = [(sheet.names_in(row) or own, level if close is None else close, level)]
        else:
            found = [
                (called, price, price) for at, called in subjects.items() if (price := _number(row[at])) is not None
            ]
        for called, close, level in found:
            if close is not None and level is not None:
                yield called, date.fromisoformat(day), Quote(close, level, sheet, row)


def _subjects(title: str) -> tuple[str, ...]:
    """ "澄川医疗(609218)收盘价" goes by its name and by its code."""
    bare = names.words("columns", "price").sub(" ", names.words("noise").sub(" ", names.plain(title)))
    return (title, *filter(str.strip, bare.replace(")", "(").split("(")))


def _number(text: str | None) -> Decimal | None:
    quantity = parse_number(text) if text else None
    return quantity.amount if quantity else None


def _examine(name: str, quotes: dict[date, Quote], calendar: list[date]) -> Prices:
    days = [day for day in calendar if day in quotes]
    if not days:
        return Prices(findings=[Finding("no_prices", name)])
    levels = {day: quotes[day].adjusted for day in days if min(quotes[day].close, quotes[day].adjusted) > 0}
    faults: dict[str, list[date]] = defaultdict(list)
    faults["missing"] = [day for day in calendar if day not in quotes and day < days[-1]]
    faults["impossible"] = sorted({*days} - levels.keys() | _spikes(levels))
    levels = {day: level for day, level in levels.items() if day not in faults["impossible"]}
    runs = [list(run) for _, run in groupby(levels, levels.__getitem__)]
    faults["unchanged"] = [day for run in runs if len(run) >= _STALE_RUN for day in run[1:]]
    usable = [day for day in levels if day not in faults["unchanged"]]
    faults["jump"] = [later for earlier, later in pairwise(usable) if _leaps(levels[earlier], levels[later])]
    faults["stale"] = [day for day in usable[-1:] if day < calendar[-1]]
    findings = [
        Finding(kind, name, tuple(dates), quotes[dates[0] if dates[0] in quotes else days[0]].source)
        for kind, dates in faults.items()
        if dates
    ]
    return Prices({day: quotes[day] for day in usable}, faults["jump"], findings)


def _leaps(one: Decimal, other: Decimal) -> bool:
    return max(one, other) >= _JUMP * min(one, other)


def _spikes(levels: dict[date, Decimal]) -> set[date]:
    """Prices far from their neighbours, while those agree with each other."""
    days, prices = list(levels), list(levels.values())
    if len(days) < 3:
        return set()
    around = [(1, 2), *((at - 1, at + 1) for at in range(1, len(days) - 1)), (-2, -3)]
    return {
        day
        for day, (a, b) in zip(days, around, strict=True)
        if _leaps(levels[day], prices[a]) and _leaps(levels[day], prices[b]) and not _leaps(prices[a], prices[b])
    }


def history_of(prices: Sequence[Prices], calendar: list[date]) -> History | None:
    shared = [day for day in calendar if all(day in each.usable for each in prices)]
    following = dict(pairwise(calendar))
    unbroken = np.array([following[earlier] == later for earlier, later in pairwise(shared)], bool)
    sound = np.ones(len(unbroken), bool)
    for day in (day for each in prices for day in each.jumps):
        if 0 < (at := bisect_left(shared, day)) < len(shared):
            sound[at - 1] = False
    if (unbroken & sound).sum() < _FEWEST_RETURNS:
        return None
    try:
        per_year = periods_per_year(Series("", tuple(calendar), ()))
    except Uncovered:
        return None
    levels = np.array([[float(each.usable[day].adjusted) for each in prices] for day in shared])
    return History((levels[1:] / levels[:-1] - 1)[sound], unbroken[sound], per_year, shared[0], shared[-1])
