"""Printed totals among a table's records. The reader has dropped those that are plainly labelled."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, takewhile

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tieout.agents.risk import names
from tieout.domain.dataset import Column
from tieout.finance import frames
from tieout.reading.readers.common.names import is_one_of, listed

Row = Sequence[str | None]
Figures = NDArray[np.float64]
"""Floats will do, since they only decide which rows are sums."""
_ROUNDING, _CENTS = 0.002, 0.000001
_TELLING = ("totals", "statistics", "parts", "everything")
_FEW_ALIKE = 20


@dataclass(frozen=True)
class _Line:
    """A row that may be no record, or a stretch of rows that are."""

    rows: slice
    is_plain: bool = False
    """No record, whatever its figures."""
    is_likely: bool = False
    """Named as a total, or not at all."""
    fewest_parts: int = 0
    """If it may be a section's own row: how many rows beside it must add up to it. Otherwise none."""
    gaps: tuple[int, ...] = ()
    """Its empty columns, if they are all that sets it apart."""


def totals_among(cells: pl.DataFrame, columns: Sequence[Column], naming: Sequence[int]) -> list[int]:
    """A row that looks unlike a record is a total if it is the sum of rows beside it.

    Of many rows with the same gaps, a few are sums by chance. They are records, unless most of them are sums.
    """
    numbers = cells.select(str(at) for at, column in enumerate(columns) if column.type == "number")
    figures = numbers.cast(pl.Float64, strict=False).fill_null(0).to_numpy()
    odd = list(_odd_lines(cells, columns, naming))
    found = _totals(odd, figures)
    alike, sums = Counter(line.gaps for line in odd), Counter(line.gaps for line in odd if line.rows.start in found)
    usual = {gaps for gaps, count in alike.items() if gaps and count > max(_FEW_ALIKE, 2 * sums[gaps])}
    return sorted(
        _totals([line for line in odd if line.is_plain or line.gaps not in usual], figures) if usual else found
    )


def _totals(odd: Sequence[_Line], figures: Figures) -> Collection[int]:
    lines, start = [], 0
    for line in odd:
        lines += [_Line(slice(start, line.rows.start)), line] if start < line.rows.start else [line]
        start = line.rows.stop
    lines.append(_Line(slice(start, len(figures))))
    found: set[int] = set()
    kept: list[_Line] = []
    whole = run = np.zeros(figures.shape[1])
    for at, line in enumerate(lines):
        own = figures[line.rows].sum(axis=0)
        above = (figures[each.rows][::-1] for each in takewhile(_is_part, reversed(kept)))
        later = (lines[each] for each in range(at + 1, len(lines)) if not lines[each].is_plain)
        below = (figures[each.rows] for each in takewhile(_is_part, later))
        is_sum = line.is_likely and (_foots(own, whole) or _foots(own, run))
        if line.is_plain or is_sum or _sums_section(line, own, above) or _sums_section(line, own, below):
            found.add(line.rows.start)
            if not line.is_plain or _foots(own, run):
                run, kept = np.zeros_like(run), []
        else:
            whole, run = whole + own, run + own
            kept.append(line)
    return found


def _is_part(line: _Line) -> bool:
    return not line.fewest_parts


def _odd_lines(cells: pl.DataFrame, columns: Sequence[Column], naming: Sequence[int]) -> Iterator[_Line]:
    """Only rows that have a gap or a telling word, and the last, are looked at one by one."""
    usual = [at for at, column in enumerate(cells) if 2 * column.count() > cells.height]
    labels = naming or [at for at, column in enumerate(columns) if column.type == "text"]
    dates = [] if naming else [at for at, column in enumerate(columns) if column.type == "date"]
    words = [*(word for kind in _TELLING for word in names.WORDS[kind]), *(listed("asset_classes") if naming else ())]
    marks = [
        pl.col(frames.ROW) == cells.height - 1,
        pl.all_horizontal(True, *(pl.col(str(at)).is_null() for at in (*labels, *dates))),
        *(pl.col(str(at)).is_null() for at in usual if naming),
        *(frames.holding(cells[str(at)], words) for at in labels),
    ]
    for number, *row in cells.with_row_index(frames.ROW).filter(pl.any_horizontal(marks)).iter_rows():
        line = _line(number, row, columns, naming, usual, is_last=number == cells.height - 1)
        if line.is_plain or line.fewest_parts:
            yield line


def _line(
    number: int, row: Row, columns: Sequence[Column], naming: Sequence[int], usual: Sequence[int], is_last: bool
) -> _Line:
    cells = [(at, cell, column) for at, (cell, column) in enumerate(zip(row, columns, strict=True)) if cell]
    figures = sum(column.type == "number" for *_, column in cells)
    label = names.plain(" ".join(cell for at, cell, of in cells if (at in naming if naming else of.type == "text")))
    is_dated, gaps = any(column.type == "date" for *_, column in cells), tuple(at for at in usual if not row[at])
    rest, marks = names.words("totals").subn("", label)
    is_summary = label in names.WORDS["statistics"] and bool(gaps or naming)
    is_unnamed = not label and (bool(naming) or not is_dated)
    is_likely = is_unnamed or bool(marks and len(rest.split()) < 2 and sum(bool(row[at]) for at in naming) < 2)
    may_head = bool(naming and figures) and not names.is_cash(label)
    is_class = may_head and is_one_of("asset_classes", label)
    return _Line(
        slice(number, number + 1),
        is_plain=(not names.column_key(rest) if marks else is_last and figures == len(cells))
        or is_summary
        or names.words("parts").match(label) is not None
        or _is_everything(label, columns),
        is_likely=is_likely,
        fewest_parts=1 if is_class or is_likely else 2 if may_head and gaps else 0,
        gaps=() if marks or is_class or is_last else gaps,
    )


def _is_everything(label: str, columns: Sequence[Column]) -> bool:
    """ "All regions", under "Region"."""
    found = names.words("everything").match(label)
    rest = label[found.end() :].strip() if found else ""
    return bool(rest) and any(names.column_key(each.name) in (rest, rest.removesuffix("s")) for each in columns)


def _sums_section(line: _Line, own: Figures, beside: Iterator[Figures]) -> bool:
    """Any number of rows may be its section, so its largest figure must agree to the cent."""
    if not (line.fewest_parts and own.any()):
        return False
    at = int(abs(own).argmax())
    figure, sums = float(own[at]), accumulate(each for rows in beside for each in rows[:, at].tolist())
    return any(abs(figure - each) <= abs(figure) * _CENTS for each in islice(sums, line.fewest_parts - 1, None))


def _foots(own: Figures, sums: Figures) -> bool:
    return bool(((own != 0) & (abs(own - sums) <= abs(own) * _ROUNDING)).any())
