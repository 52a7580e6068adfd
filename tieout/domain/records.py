"""A result table as data, with exact values: for CSV and pandas."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from tieout.domain.grid import remarks
from tieout.domain.table import Reference, ResultCell, ResultColumn, ResultTable

if TYPE_CHECKING:
    import pandas


class CellRecord(NamedTuple):
    kind: str
    """ "cell", "total" or "left_out"."""
    row: int | None
    """From 1. A dataset's rows have nothing else to tell them apart."""
    company: str | None
    measure: str | None = None
    label: str | None = None
    period: str | None = None
    ends: str | None = None
    value: Decimal | None = None
    upper: Decimal | None = None
    unit: str | None = None
    text: str | None = None
    missing: str | None = None
    notes: tuple[str, ...] = ()
    citations: tuple[Reference, ...] = ()


def records(table: ResultTable) -> Iterator[CellRecord]:
    for at, row in enumerate(table.rows, 1):
        yield from (_record("cell", at, row.company, *each) for each in zip(table.columns, row.cells, strict=True))
    yield from (_record("total", None, None, total.column, total.cell) for total in table.totals)
    yield from (CellRecord("left_out", None, each.company, missing=each.reason) for each in table.left_out)


def as_frame(table: ResultTable, long: bool) -> "pandas.DataFrame":
    import pandas

    frame = pandas.DataFrame(list(records(table)), columns=CellRecord._fields, dtype=object) if long else _wide(table)
    frame.attrs = {
        "left_out": {each.company: each.reason for each in table.left_out},
        "totals": {(each.column.measure, each.column.period): _held(each.cell) for each in table.totals},
        "matched": table.matched,
        "notes": list(remarks(table)),
    }
    return frame


def _wide(table: ResultTable) -> "pandas.DataFrame":
    """Each unit has a column of its own, so that no sum or sort can mix currencies."""
    import pandas

    names, values, repeats = [], [], Counter((column.measure, column.period) for column in table.columns)
    for at, column in enumerate(table.columns):
        cells = [row.cells[at] for row in table.rows]
        measure = column.label if repeats[column.measure, column.period] > 1 else column.measure
        for unit in dict.fromkeys(_unit(cell) for cell in cells if cell.value) or [column.unit]:
            names.append((measure, column.period or "", unit or ""))
            values.append([_held(cell) if not cell.value or _unit(cell) == unit else None for cell in cells])
    columns = pandas.MultiIndex.from_tuples(names, names=["measure", "period", "unit"])
    index = pandas.Index([row.company for row in table.rows], name="company")
    return pandas.DataFrame(list(zip(*values, strict=True)), index, columns, dtype=object)


def _held(cell: ResultCell) -> Decimal | tuple[Decimal, Decimal] | str | None:
    """A range is a pair, since its low end alone would pass for the figure."""
    if cell.value is None:
        return cell.text
    amount = Decimal(cell.value.amount)
    return amount if cell.value.upper is None else (amount, Decimal(cell.value.upper))


def _unit(cell: ResultCell) -> str | None:
    return "/".join(filter(None, (cell.value.unit, cell.value.per))) or None if cell.value else None


def _record(kind: str, row: int | None, company: str | None, column: ResultColumn, cell: ResultCell) -> CellRecord:
    amounts = (cell.value.amount, cell.value.upper) if cell.value else (None, None)
    value, upper = (None if each is None else Decimal(each) for each in amounts)
    place = (row, company, column.measure, column.label, column.period, cell.ends)
    return CellRecord(kind, *place, value, upper, _unit(cell), cell.text, cell.missing, cell.notes, cell.citations)
