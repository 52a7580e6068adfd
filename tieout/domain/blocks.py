"""What a reader emits, whatever the format: text and tables in reading order, with no meaning attached."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from tieout.domain.period import Period
from tieout.domain.quantity import Quantity

if TYPE_CHECKING:
    import polars


class Box(NamedTuple):
    """Fractions of the page as displayed, from its top left corner."""

    left: float
    top: float
    right: float
    bottom: float


class Line(NamedTuple):
    offset: int
    """Where the printed line starts in its paragraph's text."""
    box: Box


@dataclass(frozen=True, slots=True)
class Text:
    """A paragraph or heading, with its wrapped lines joined. It never runs over a page."""

    text: str
    page: int | None = None
    heading: int | None = None
    """The heading's level, 1 being the highest; None for running text."""
    lines: tuple[Line, ...] = ()
    furniture: bool = False
    """A running head or foot, or a watermark: given once, after the body. It tells of the document alone."""
    scanned: bool = False


@dataclass(frozen=True, slots=True)
class Tag:
    """What the file itself says a figure is, as inline XBRL does. Its period's `end` and `months` are what count."""

    concept: str
    quantity: Quantity
    period: Period
    members: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Cell:
    """One printed value or label, whole: "$(1,250)" is one cell. Raised footnote marks are left out."""

    text: str
    row: int
    column: int
    row_span: int = 1
    column_span: int = 1
    indent: float = 0
    """How far a label is set in; only its order within a table means anything."""
    page: int | None = None
    box: Box | None = None
    tag: Tag | None = None


class Omitted(NamedTuple):
    """Rows of a long table that are held as columns of text, each named by its place in the table."""

    after: int
    """The row of the table's cells that they follow."""
    cells: "polars.DataFrame"


@dataclass(frozen=True, slots=True)
class Table:
    """The non-empty cells of a grid, row by row. A table that runs over pages is one table."""

    cells: tuple[Cell, ...]
    caption: str = ""
    """Only what the format marks as such, like a sheet's name. Other titles and unit lines are `Text` before it."""
    page: int | None = None
    scanned: bool = False
    omitted: tuple[Omitted, ...] = ()


Block = Text | Table
