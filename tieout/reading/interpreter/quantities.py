"""A cell's unit and scale. The nearest statement wins, and a table's scale never reaches rates or counts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from tieout.domain.quantity import PERCENT, Quantity
from tieout.finance import metrics
from tieout.reading.interpreter.cues import MEASURE, plain
from tieout.reading.interpreter.measures import NONE, Measure, stated

_UNITS = {"percent": PERCENT, "shares": "shares", "people": "people"}
_RATE_IN_NAME = re.compile(r"\d\s?%")
_KINDS = ("percent", "per_share", "duration", "shares", "count", "ratio")


class Hint(NamedTuple):
    """What a row or a column says its figures are."""

    kind: str | None = None
    """"money", "people", or one of `_KINDS`."""
    measure: Measure = NONE


@lru_cache(maxsize=50_000)
def hint(texts: Sequence[str]) -> Hint:
    """From a label and its parents, or a column's headers; the nearest first."""
    kind, measure = None, NONE
    for text in texts:
        own, cues = stated(text), MEASURE(text)
        if kind is None and measure == NONE:
            kind = _kind(text, cues, own)
        measure = measure.over(own) if measure.unit is None or own.unit in (None, measure.unit) else measure
    return Hint(kind, measure)


def _kind(text: str, cues: frozenset[str], measure: Measure) -> str | None:
    words = plain(text)
    if measure.per == "share":
        return "per_share"
    if measure.unit and not measure.unit.isupper():
        return {PERCENT: "percent", "shares": "shares"}.get(measure.unit, "count")
    if "par" in cues:
        return "money"
    if _RATE_IN_NAME.search(words):
        cues -= {"percent"}
    if "shares" in cues and "percent" not in cues:
        # "Shares used in earnings per share" are shares; "Proceeds from shares" and "Price per share of…" are not.
        first = next((name for phrase in MEASURE.pattern.findall(words) for name in MEASURE.names(phrase)), None)
        cues -= {"per_share"} if first == "shares" else {"shares"} if first == "money" else set()
    kind = next((kind for kind in _KINDS if kind in cues), None)
    return kind if kind == "per_share" or not measure.scale else "money"


def measured(printed: Quantity, kind: str | None, near: Measure, table: Measure, currency: str | None) -> Quantity:
    """`near` is what the row and column state; `currency` the sign printed in them, or the document's."""
    if printed.unit == PERCENT or printed.scale is not None:
        needs_unit = printed.unit is None and printed.scale
        quantity = replace(printed, unit=near.unit or table.unit or currency) if needs_unit else printed
        return replace(quantity, per="share") if kind == "per_share" and quantity.is_money else quantity
    if printed.is_money and kind != "per_share":
        kind = "money"
    unit, scale, per = _reading(printed, kind, near, table, currency)
    if not scale:
        return Quantity(printed.amount, unit, scale, per, printed.upper)
    return Quantity(printed.amount.scaleb(scale), unit, scale, per, printed.upper and printed.upper.scaleb(scale))


def dollar_of(unit: str | None, declared: str | None) -> str | None:
    """A bare "$" is whichever dollar is declared."""
    return declared if unit == "USD" and declared and declared.isupper() and declared.endswith("D") else unit


@lru_cache(maxsize=4096)
def _money(*units: str | None) -> str | None:
    found = [unit for unit in units if unit and unit.isupper()]
    return dollar_of(found[0], found[1] if len(found) > 1 else None) if found else None


def _reading(
    printed: Quantity, kind: str | None, near: Measure, table: Measure, currency: str | None
) -> tuple[str | None, int | None, str | None]:
    if kind == "percent":
        return PERCENT, near.scale if near.scale == -2 else 0, None
    if kind == "per_share":
        cents = near.scale == -2
        return _money(printed.unit, near.unit, table.unit, currency), -2 if cents else 0, "share"
    if kind == "shares":
        stated_scale = near.scale if near.unit == "shares" else near.share_scale
        of_table = table.scale if table.unit == "shares" else table.share_scale
        return "shares", of_table if stated_scale is None else stated_scale, None
    if kind in ("count", "people", "duration"):
        own = (
            near
            if near.unit and not near.unit.isupper()
            else table
            if table.unit and not table.unit.isupper()
            else NONE
        )
        scale = near.scale if near.unit is None and near.scale else own.scale
        return own.unit or ("people" if kind == "people" else None), scale or 0, own.per
    if kind == "ratio" and abs(printed.amount) < 1000 and (printed.resolution < 1 or not near.over(table).scale):
        return (PERCENT if table.unit == PERCENT else None), 0, None
    both = near.over(table)
    if kind != "money" and both.unit and not both.unit.isupper():
        return both.unit, both.scale, both.per
    return _money(printed.unit, near.unit, table.unit, currency), both.scale, both.per


def unit_fits(quantity: Quantity, metric: str) -> bool:
    unit = metrics.METRICS[metric].unit
    if unit in ("money", "per_share"):
        return (quantity.unit is None or quantity.is_money) and (unit == "per_share") == (quantity.per == "share")
    return quantity.unit in (None, _UNITS.get(unit)) or (unit == "count" and not quantity.is_money)
