"""The rows that add up to a stretch of a scale, such as receivables over a year old."""

from collections.abc import Sequence
from dataclasses import replace

from tieout.agents.binder.authority import table_of
from tieout.agents.binder.labels import is_cell, is_total
from tieout.agents.binder.lookup import Library
from tieout.domain.fact import Aspect, Fact
from tieout.domain.period import Period
from tieout.domain.query import Measure
from tieout.finance.bands import Band, band_in
from tieout.finance.metrics import bare

_LABELS_TRIED = 6


def rows_of(measure: Measure, library: Library, period: Period | None, scope: str | None) -> list[Fact]:
    band = band_in(measure.text) if measure.qualifiers else None
    return _in_band(band, measure, library, period, scope) if band else []


def is_band_of(part: Measure, whole: Measure) -> bool:
    band = band_in(part.text)
    return bool(band and band.scale != "rank" and not whole.qualifiers and whole.metric == part.metric)


def total_of(rows: Sequence[Fact], library: Library) -> Fact | None:
    """Receivables are aged before the allowance, so a band's share is of its table's total and not the statement's."""
    below = [fact for fact in _column(rows[0], library) if is_cell(fact) and fact.source.row > rows[0].source.row]
    return next(filter(is_total, below), None)


def _in_band(band: Band, measure: Measure, library: Library, period: Period | None, scope: str | None) -> list[Fact]:
    """The column is the one that a question about any one of the band's rows would be answered from."""
    labels = dict.fromkeys(bare(fact.label).strip() for fact in library.facts if is_cell(fact))
    inside = [label for label in labels if (own := band_in(label)) and band.holds(own)]
    others = tuple(word for word in measure.qualifiers if word not in band.text and band.text not in word)
    for label in inside[:_LABELS_TRIED]:
        text = measure.text.replace(" ", "").replace(band.text, f" {label} ")
        found = library.phrase(replace(measure, text=text, qualifiers=(*others, label)), period, scope)
        if found and is_cell(found.fact) and not found.notes:
            rows = _of_column(band, found.fact, _column(found.fact, library))
            if found.fact in rows:
                return rows
    return []


def _of_column(band: Band, cell: Fact, column: Sequence[Fact]) -> list[Fact]:
    """None if a row straddles the band's edge, or if one may be missing."""
    beside = [fact for fact in column if fact.parents == cell.parents and not is_total(fact)]
    banded = {own: fact for fact in beside if (own := band_in(fact.label)) and own.scale == band.scale}
    rows = {own: fact for own, fact in banded.items() if sum(wider.holds(own) for wider in banded) == 1}
    inside = sorted(filter(band.holds, rows))
    if not all(band.holds(own) or band.is_apart_from(own) for own in rows):
        return []
    amounts = [rows[own].quantity.amount for own in sorted(rows)]
    if band.scale == "rank" and amounts != sorted(amounts, reverse=True):  # Then 客户1 is only a name.
        return []
    whole = sum(amounts)
    foots = any(abs(fact.quantity.amount - whole) <= fact.quantity.resolution for fact in column if is_total(fact))
    is_filled = [band.low, *(own.high for own in inside)] == [*(own.low for own in inside), band.high]
    is_single = len(banded) == sum(bool((own := band_in(fact.label)) and own in banded) for fact in beside)
    return [rows[own] for own in inside] if is_single and (is_filled or (foots and band.scale != "rank")) else []


def _column(cell: Fact, library: Library) -> list[Fact]:
    place = table_of(cell), cell.source.column, cell.headers, cell.period
    column = [
        fact for fact in library.facts if (table_of(fact), fact.source.column, fact.headers, fact.period) == place
    ]
    return sorted((fact for fact in column if fact.aspect is not Aspect.CHANGE), key=lambda fact: fact.source.row)
