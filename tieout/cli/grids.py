"""A result table on a terminal. No figure is ever cut: columns that do not fit go into a block below."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from tieout.cli.output import plain
from tieout.domain.grid import Entry, Grid

_NAME_WIDTH, _HEADING_WIDTH, _GAP = 64, 16, 2


def show_grid(grid: Grid) -> None:
    console = Console(highlight=False)
    room = console.width if console.is_terminal else 400
    if grid.lines and grid.headings and len(_blocks(grid.turned(), room)) < len(_blocks(grid, room)):
        grid = grid.turned()
    for block in _blocks(grid, room) if grid.lines else ():
        columns = {at: _column([entries[at] for _, entries in grid.lines]) for at in block}
        first = Column(_text(grid.corner), width=_name_width(grid, room), overflow="fold")
        table = Table(first, box=None, pad_edge=False)
        for at in block:
            table.add_column(_text(grid.headings[at]), width=_width(grid, at), justify="right", overflow="fold")
        for row, (name, _) in enumerate(grid.lines):
            table.add_row(_text(name), *(columns[at][row] for at in block))
        console.width = max(room, _name_width(grid, room) + sum(_width(grid, at) + _GAP for at in block))
        console.print(table)
        console.print()
    for lines, style in ((grid.totals, "bold"), (grid.notes, "yellow"), (grid.sources, "dim")):
        for line in lines:
            console.print(_text(f"  {line}"), style=style, soft_wrap=True)


def _text(text: str) -> Text:
    return Text(plain(text).replace("\n", " "))


def _column(entries: Sequence[Entry]) -> list[Text]:
    """The marks are padded alike, so that the figures end in line."""
    width = max(cell_len(_marks(entry)) for entry in entries)
    return [_text(entry.figure).append(set_cell_size(_marks(entry), width), "dim") for entry in entries]


def _marks(entry: Entry) -> str:
    return f" [{entry.marks}]" if entry.marks else ""


def _name_width(grid: Grid, room: int) -> int:
    return min(_NAME_WIDTH, room * 2 // 5, max(map(cell_len, (grid.corner, *(name for name, _ in grid.lines))))) or 1


def _width(grid: Grid, at: int) -> int:
    entries = [each[at] for _, each in grid.lines]
    figures, marks = max(cell_len(each.figure) for each in entries), max(cell_len(_marks(each)) for each in entries)
    word = max((len(each) for each in grid.headings[at].split() if each.isascii()), default=1)
    return max(min(_HEADING_WIDTH, cell_len(grid.headings[at])), min(2 * _HEADING_WIDTH, word), figures + marks)


def _blocks(grid: Grid, room: int) -> list[list[int]]:
    blocks: list[list[int]] = []
    free, used = room - _name_width(grid, room), 0
    for at in range(len(grid.headings)):
        if not blocks or used + _width(grid, at) + _GAP > free:
            blocks.append([])
            used = 0
        blocks[-1].append(at)
        used += _width(grid, at) + _GAP
    return blocks or [[]]
