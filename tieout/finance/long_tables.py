"""The passages and facts of a long table. None is stored: each is made from the columns when it is cited."""

from decimal import Decimal

import polars as pl

from tieout.domain.dataset import Dataset
from tieout.domain.fact import Fact, Passage, Source
from tieout.domain.quantity import Quantity
from tieout.finance import frames
from tieout.finance.numbers import parse_number

_ROWS_A_PASSAGE = 20
_BAR = " | "


class LongTable:
    def __init__(self, document_id: str, dataset: Dataset) -> None:
        self._document_id, self._dataset = document_id, dataset
        stored, places = frames.unpack(dataset.data), list(map(str, range(len(dataset.columns))))
        self.cells = stored.select(places)
        self._printed = stored.select(pl.col(f"printed {at}" if f"printed {at}" in stored else at) for at in places)

    def source(self, row: int) -> Source:
        return Source(self._document_id, self._line(row), passage=self._dataset.first + row // _ROWS_A_PASSAGE, row=row)

    def passage(self, number: int) -> Passage | None:
        start = (number - self._dataset.first) * _ROWS_A_PASSAGE
        lines = list(map(self._line, range(start, min(start + _ROWS_A_PASSAGE, self.cells.height))))
        header = _BAR.join(column.name for column in self._dataset.columns)
        text = "\n".join([self._dataset.name, header, *lines])
        return Passage(self._document_id, number, text, is_table=True) if lines else None

    def number(self, row: int, column: int) -> int:
        """Of the cell's fact."""
        return self._dataset.first + row * self.cells.width + column

    def fact(self, reading: str, number: int) -> Fact | None:
        """None unless that cell holds a figure."""
        row, at = divmod(number - self._dataset.first, self.cells.width)
        columns = self._dataset.columns
        if row >= self.cells.height or columns[at].type != "number" or (amount := self.cells[row, at]) is None:
            return None
        printed = self._printed.row(row)
        label = " ".join(
            text for text, column in zip(printed, columns, strict=True) if text and column.type != "number"
        )
        quote, shown = _BAR.join((label, columns[at].name, printed[at])), parse_number(printed[at])
        scale = Decimal(amount).adjusted() - shown.printed.adjusted() if shown and shown.amount else 0
        return Fact(
            f"{reading}.{number}",
            None,
            label,
            Quantity(Decimal(amount), columns[at].unit, scale),
            Source(self._document_id, quote, passage=self.source(row).passage, row=row, column=at),
            headers=(columns[at].name,),
            caption=self._dataset.name,
        )

    def _line(self, row: int) -> str:
        return _BAR.join(filter(None, self._printed.row(row)))
