"""Rows of a balance sheet that hold more than a formula wants. The note on the row says how much."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from tieout.agents.binder.authority import same_size, table_of
from tieout.agents.binder.labels import headings, is_cell, is_total
from tieout.agents.binder.lookup import Library
from tieout.domain.fact import Aspect, Fact
from tieout.finance.metrics import identify, label_words
from tieout.finance.sums import SUMS, Place, plain, row_pattern


def is_mixed(name: str, row: Fact) -> bool:
    return bool(row.quantity.amount and row_pattern(name).search(plain(row.label)))


def other_than_debt(row: Fact, library: Library) -> list[Fact] | None:
    """The leases and the like among the non-current liabilities due within a year. None if no note tells."""
    tables = list(_notes(row, library))
    for table in tables:
        parts = [each for each in table if not is_total(each) and not _says("of_which", each.label)]
        gap = abs(sum(each.quantity.amount for each in parts) - row.quantity.amount)
        if _says("all_maturing", *headings(table[0])) and gap <= row.quantity.resolution * len(parts) / 2:
            places = [(each, _place(each)) for each in parts if each.quantity.amount]
            if all(place is not Place.UNKNOWN for _, place in places):
                return [each for each, place in places if place is Place.OUT]
    # The note on leases takes off their current part, which may be the whole row.
    cells = (each for table in tables if _says("lease_notes", *headings(table[0])) for each in table)
    return next(([each] for each in cells if _says("maturing", each.label) and same_size(each, row)), None)


def trade_part(row: Fact, library: Library) -> Fact | None:
    """What is owed to suppliers, in the note on a row such as "Accounts payable and accrued liabilities"."""
    name = set(label_words(row.label))
    found = [
        each
        for table in _notes(row, library)
        for each in table
        if identify(each.label) == row.metric and 0 < each.quantity.amount <= abs(row.quantity.amount)
        if not is_mixed("mixed_payables", each)
        and any(name <= set(label_words(text)) for text in (*headings(each), *each.parents))
    ]
    return found[0] if found and all(same_size(each, found[0]) for each in found) else None


def _notes(row: Fact, library: Library) -> Iterator[Sequence[Fact]]:
    """Each column that a table outside the statements has for the row's date. The row's own report comes first."""
    cells = (each for each in library.facts if is_cell(each) and each.aspect is Aspect.LEVEL and not each.statement)
    dated = {
        each.id: each
        for each in cells
        if each.period
        and row.period
        and each.period.closes == row.period.closes
        and each.quantity.unit == row.quantity.unit
    }

    def column(cell: Fact) -> tuple[bool, tuple[str, int], int]:
        return cell.source.document_id != row.source.document_id, table_of(cell), cell.source.column or 0

    return (list(table) for _, table in groupby(sorted(dated.values(), key=column), column))


def _place(part: Fact) -> Place:
    """As its non-current part would be placed on the balance sheet."""
    return SUMS["total_debt"].place(row_pattern("maturing").sub("", plain(part.label)))


def _says(name: str, *texts: str) -> bool:
    return any(row_pattern(name).search(plain(text)) for text in texts)
