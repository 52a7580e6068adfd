"""Long runs of records in a data file, which are kept as columns while the rows around them are read cell by cell.

Titles, headers and the bounds of tables are all found in the rows that are left, by the rules for any sheet.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import polars as pl

from tieout.domain import limits
from tieout.domain.blocks import Block, Omitted, Table
from tieout.finance import frames
from tieout.reading.readers.common import names, numerals
from tieout.reading.readers.common.decoding import clean
from tieout.reading.readers.common.grid import Draft, Row, is_figure

FEWEST_ROWS, FEWEST_CELLS = 1_000, 100_000
_ABOVE, _BELOW = 25, 50
"""The rows that are left on each side of where a table may start or end."""
_SHORTEST = 100
_UNTIDY = r"^ | $|  |[^ -~]"
_MARKED = r"\d[-/.,'’ ]\d|^[△▲]"
_MAY_BE_RESPELLED = r"^(?:\W{0,4}|[A-Z]{3} ?-?)\d"
_ISO_DATE = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}"


class NoRecords(Exception):
    """The rows that were set aside are no table's records. The file has to be read cell by cell."""


def is_long(rows: int, columns: int) -> bool:
    """A grid that is mostly empty would be far larger as columns than its file."""
    return rows >= FEWEST_ROWS and FEWEST_CELLS <= rows * columns <= 4 * limits.CELLS


def tidied(column: pl.Series, tidy: Callable[[str], str] = clean, also: str = "") -> pl.Series:
    """`also` is a pattern for other cells that `tidy` changes. An empty cell becomes null."""
    untidy = column.str.contains("|".join(filter(None, (_UNTIDY, "^$", also))))
    return frames.by_value(column, lambda text: tidy(text) or None, untidy)


@dataclass
class RecordRun:
    start: int
    cells: pl.DataFrame
    typed: dict[str, pl.Series] = field(default_factory=dict)
    """For a column, the cells whose spelling is beyond doubt."""
    points: int = 0
    """How many different figures have a decimal point that nothing can put in doubt."""
    placed: set[str] = field(default_factory=set)
    _spelled: dict[tuple[str, bool], dict[str, Draft]] = field(default_factory=dict)

    def spellings(self, dated: set[int]) -> Iterator[Draft]:
        """A cell for each different text that the file's way of writing may change. `dated` columns hold dates."""
        for column in self.cells:
            typed, at = self.typed.get(column.name), int(column.name)
            if typed is not None and at not in dated and typed.all():
                continue
            for is_typed in (False, True) if typed is not None and at in dated else (False,):
                own = column if typed is None else column.set(typed != is_typed, None)
                marked = own.str.contains(r"^\d" if at in dated else _MARKED)
                if not marked.any() or not (marked := marked & ~own.str.contains(_ISO_DATE)).any():
                    continue
                rows = marked.arg_true()
                rows = rows.gather(own.gather(rows).arg_unique())
                texts = own.gather(rows)
                plain = (
                    texts.str.contains(numerals.SETTLED) & ~texts.str.contains(numerals.DOUBTFUL) & (at not in dated)
                )
                self.points += int(plain.sum())
                rows = rows.filter(~plain & texts.str.contains(_MAY_BE_RESPELLED))
                pairs = zip(rows.to_list(), own.gather(rows).to_list(), strict=True)
                drafts = {text: Draft(text, self.start + row, at, typed=is_typed) for row, text in pairs}
                self._spelled[column.name, is_typed] = drafts
                yield from drafts.values()

    def respell(self) -> None:
        """As the cells that `spellings` gave have been."""
        for (name, is_typed), drafts in self._spelled.items():
            old = self.cells[name]
            new = frames.replaced(old, {text: draft.text for text, draft in drafts.items() if draft.text != text})
            self.cells = self.cells.with_columns(
                new.zip_with(self.typed[name] == is_typed, old) if name in self.typed else new
            )


def find_runs(grid: pl.DataFrame, kept: Iterable[int] = ()) -> list[range]:
    """The rows that can be set aside. No table starts among them, and each has a record on either side."""
    filled = frames.filled(grid).to_numpy()
    aside = np.ones(grid.height, bool)
    after_gap = np.flatnonzero((filled[1:] > 1) & (filled[:-1] < 2)) + 1
    headers = [at for at, row in zip(after_gap, grid[after_gap].iter_rows(), strict=True) if not _is_record(row)]
    written = np.flatnonzero(filled > 1)
    bounds = [0, *headers, written[-1] if len(written) else 0]
    for at in bounds:
        aside[max(at - _ABOVE, 0) : at + _BELOW] = False
    aside[bounds[-1] :] = False
    aside[list(kept)] = False
    for start, stop in pairwise(bounds):
        if filled[start:stop].sum() < FEWEST_CELLS // 2:
            aside[start:stop] = False
            continue
        for column in grid[start:stop]:  # Each column's place is learnt from a cell that is left.
            first = start + _BELOW + column[_BELOW:].is_not_null().arg_true()[:1].to_numpy()
            aside[first] = False
    edges = np.flatnonzero(np.diff(aside, prepend=False, append=False)).reshape(-1, 2).tolist()
    found = (_between_records(grid, start, stop) for start, stop in edges if stop - start >= _SHORTEST)
    return [rows for rows in found if rows]


def _is_record(row: Sequence[str | None]) -> bool:
    texts = list(filter(None, row))
    return len(texts) > 1 and any(map(is_figure, texts))


def _between_records(grid: pl.DataFrame, start: int, stop: int) -> range:
    before = next((at for at in range(start - 1, start + _ABOVE) if _is_record(grid.row(at))), stop)
    after = next((at for at in range(stop, stop - _ABOVE, -1) if _is_record(grid.row(at))), start)
    return range(before + 1, after)


def others(height: int, aside: Sequence[range]) -> list[int]:
    """The numbers of the rows that are left."""
    edges = [0, *(edge for rows in aside for edge in (rows.start, rows.stop)), height]
    return [at for start, stop in zip(edges[::2], edges[1::2], strict=True) for at in range(start, stop)]


def with_spellings(cells: list[Draft], runs: Sequence[RecordRun]) -> list[Draft]:
    """All that has a say in how the sheet's numbers and dates are written, in reading order."""
    if not runs:
        return cells
    dated = {cell.column for cell in cells if names.is_date(cell.text)}
    spellings = (draft for run in runs for draft in run.spellings(dated))
    return sorted([*cells, *spellings], key=lambda cell: (cell.row, cell.column))


def put_back(runs: Sequence[RecordRun], rows: list[Row], blocks: list[Block]) -> list[Block]:
    """Gives the table that was made of `rows` its columns of the runs."""
    drafts = [cell for row in rows for cell in row]
    if not (runs and len(blocks) == 1 and isinstance(table := blocks[0], Table) and len(table.cells) == len(drafts)):
        return blocks
    sources: dict[int, list[str]] = defaultdict(list)
    for source, place in {draft.column: cell.column for draft, cell in zip(drafts, table.cells, strict=True)}.items():
        sources[place].append(str(source))
    omitted = []
    for run in runs:
        cells = run.cells.select(pl.coalesce(own).alias(str(place)) for place, own in sorted(sources.items()))
        if (cells := cells.filter(frames.filled(cells) > 0)).height:
            omitted.append(Omitted(sum(row[0].row < run.start for row in rows) - 1, cells))
        run.placed.update(name for own in sources.values() for name in own)
    return [replace(table, omitted=tuple(omitted))]


def check_placed(runs: Sequence[RecordRun]) -> None:
    if any(column.name not in run.placed and column.count() for run in runs for column in run.cells):
        raise NoRecords
