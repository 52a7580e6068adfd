"""Pages set in columns, and tables set side by side."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from tieout.reading.readers.pdf import cues
from tieout.reading.readers.pdf.shapes import Drawing, Grid, Run

Region = tuple[list[Run], list[Grid]]
_GUTTER = 7.0


def split(runs: list[Run], grids: list[Grid], drawing: Drawing, depth: int = 0) -> list[Region]:
    """Parts of the page that each read from top to bottom, in reading order."""
    if len(runs) < 6 or depth > 6:
        return [(runs, grids)]
    left, right = min(run.left for run in runs), max(run.right for run in runs)
    for gutter in _gutters(runs, left, right) + [
        grid.area.right + _GUTTER for grid in grids if grid.area.right < right - 60
    ]:
        for top, bottom in _clear_bands(runs, grids, drawing, gutter):
            band = [run for run in runs if top < run.base < bottom]
            if not (_are_columns(band, gutter, left, right) or _flanks_grid(band, grids, gutter)):
                continue
            parts: list[Region] = [([], []) for _ in range(4)]
            for run in runs:
                parts[0 if run.base <= top else 3 if run.base >= bottom else 1 + (run.left > gutter)][0].append(run)
            for grid in grids:
                y = (grid.area.top + grid.area.bottom) / 2
                parts[0 if y <= top else 3 if y >= bottom else 1 + (grid.area.right > gutter)][1].append(grid)
            return [region for part in parts for region in split(*part, drawing, depth + 1)]
    return [(runs, grids)]


def _is_wordy(run: Run) -> bool:
    return run.right - run.left > 2 * run.size and not run.text[0].isdigit() and not cues.is_figure(run.text)


def _gutters(runs: list[Run], left: float, right: float) -> list[float]:
    """Places near the middle just before which several lines of words start."""
    low, high = left + 0.28 * (right - left), left + 0.72 * (right - left)
    starts = Counter(round(run.left) for run in runs if low < run.left < high and (_is_wordy(run) or run.text == "•"))
    return sorted(x - 3.5 for x, count in starts.most_common(4) if count >= 3)


def _clear_bands(runs: list[Run], grids: list[Grid], drawing: Drawing, x: float) -> Iterator[tuple[float, float]]:
    """The stretches of the page over which nothing crosses the gutter that ends at `x`."""
    crossing = [(run.top, run.bottom) for run in runs if run.left < x and run.right > x]
    crossing += [(at, at) for at, start, end in drawing.horizontals if start < x - 2 * _GUTTER and end > x + _GUTTER]
    crossing += [(grid.area.top, grid.area.bottom) for grid in grids if grid.area.left < x - 10 < grid.area.right]
    crossing += [(shade.top, shade.bottom) for shade in drawing.shades if shade.left < x - 5 < shade.right]
    top = -1.0
    for start, end in [*sorted(crossing), (1e9, 1e9)]:
        if start - top > 25:
            yield top, start
        top = max(top, end)


def _are_columns(band: list[Run], x: float, left: float, right: float) -> bool:
    """Whether each side reads by itself, as prose or as labels with their figures."""
    one, other = [run for run in band if run.left < x], [run for run in band if run.left >= x]
    (prose, rows, lines), (other_prose, other_rows, other_lines) = _tally(one, left, x), _tally(other, x, right)
    if min(prose + rows, other_prose + other_rows) < 2:
        return False
    if abs(x - (left + right) / 2) < 0.08 * (right - left):
        return min(4 * (prose + rows) - lines, 4 * (other_prose + other_rows) - other_lines) >= 0 and (
            min(prose + rows, other_prose + other_rows) > 2 or prose > 1
        )
    # Off the middle, rows of figures beside words are more likely one table with a column of remarks.
    return rows < 2 and 2 * prose >= lines and 2 * (other_prose + other_rows) >= other_lines


def _flanks_grid(band: list[Run], grids: list[Grid], x: float) -> bool:
    """Whether text stands beside a ruled table."""
    return any(
        sum(grid.area.top < run.base < grid.area.bottom and (run.left > x) != (grid.area.right > x) for run in band) > 2
        for grid in grids
    )


def _tally(runs: list[Run], left: float, right: float) -> tuple[int, int, int]:
    """How many lines are full of prose, how many are labels with figures, and how many there are in all."""
    lines: dict[int, list[Run]] = {}
    for run in runs:
        lines.setdefault(round(run.base), []).append(run)
    prose = rows = 0
    for line in lines.values():
        line.sort(key=lambda run: run.left)
        first, last = line[0], line[-1]
        if first.left > left + 4 * first.size:
            continue
        if cues.is_amount(last.text) or last.text in cues.SUFFIXES:
            rows += _is_wordy(first) and not _alternates(line)
        elif all(after.left - before.right < 2 * first.size for before, after in pairwise(line)):
            prose += last.right - first.left > max(0.7 * (right - left), 12 * first.size)
    return prose, rows, len(lines)


def _alternates(line: list[Run]) -> bool:
    """Whether words follow figures, as they do in the middle of one wide table."""
    first_figure = min((run.left for run in line if cues.is_amount(run.text)), default=1e9)
    return any(run.left > first_figure and _is_wordy(run) for run in line)
