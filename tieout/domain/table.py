"""An answer of several figures: a row for each company, and a column for each measure and period."""

from dataclasses import dataclass

from tieout.domain.plan import Program
from tieout.domain.value import Input, Value


@dataclass(frozen=True, slots=True)
class Reference:
    """The gist of the answer's citation `n`."""

    n: int
    document_id: str
    page: int | None
    quote: str


@dataclass(frozen=True, slots=True)
class ResultColumn:
    measure: str
    """As a query spells it."""
    period: str | None = None
    unit: str | None = None
    """None also where the cells differ in their units."""
    label: str = ""
    level: int = 0
    """In a spread, how far the report indents the line."""
    is_total: bool = False
    section: str = ""
    """In a spread, the statement or note that the line is from."""


@dataclass(frozen=True, slots=True)
class ResultCell:
    value: Value | None = None
    citations: tuple[Reference, ...] = ()
    missing: str | None = None
    """Why it has neither a value nor a text."""
    text: str | None = None
    """A fact in words, or a dataset's group."""
    figure: str | None = None
    """The value as a reader would write it."""
    ends: str | None = None
    """The period's last day for this company."""
    program: Program | None = None
    """Over the `fact_id`s of the table's inputs."""
    restated: bool = False
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ResultRow:
    company: str | None
    cells: tuple[ResultCell, ...]


@dataclass(frozen=True, slots=True)
class LeftOut:
    company: str
    reason: str


@dataclass(frozen=True, slots=True)
class Total:
    """One figure for all the companies, such as their count or median."""

    column: ResultColumn
    cell: ResultCell
    companies: int


@dataclass(frozen=True, slots=True)
class ResultTable:
    columns: tuple[ResultColumn, ...]
    rows: tuple[ResultRow, ...]
    left_out: tuple[LeftOut, ...] = ()
    matched: int = 0
    """The rows that passed the filter, before the limit."""
    totals: tuple[Total, ...] = ()
    notes: tuple[str, ...] = ()
    inputs: tuple[Input, ...] = ()
    """Each printed figure that a cell rests on."""
    caption: str = ""
    """Set if the answer's text only spells the table out: whoever draws the table shows this in its place."""
