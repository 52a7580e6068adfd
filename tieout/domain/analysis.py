"""An analysis as the ledger keeps it: with all its inputs, so that it can be run again."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum

from tieout.domain.dataset import Records
from tieout.domain.fact import Source
from tieout.domain.query import QuerySpec
from tieout.domain.series import Series
from tieout.domain.table import ResultCell, ResultColumn


class Blend(StrEnum):
    """How several series make one equal-weight portfolio."""

    REBALANCED = "rebalanced"
    HELD = "held"


@dataclass(frozen=True, slots=True)
class Level:
    """A figure as a document prints it."""

    day: date
    value: Decimal
    source: Source
    fact_id: str | None = None


@dataclass(frozen=True, slots=True)
class Operand:
    series: Series
    """Within the window, with payouts allowed for."""
    column: str
    role: str
    last: date
    """The last date that the documents have, in or beyond the window."""
    cited: tuple[Level, ...]
    """The levels that results turn on, and one from each other document."""
    payouts: tuple[date, ...] = ()


@dataclass(frozen=True, slots=True)
class Result:
    amount: Decimal
    dates: tuple[date, ...] = ()


@dataclass(frozen=True, slots=True)
class Finding:
    function: str
    operands: tuple[int, ...]
    result: Result
    blend: Blend | None = None
    risk_free: Decimal | None = None


@dataclass(frozen=True, slots=True)
class ExtractRow:
    cells: tuple[ResultCell, ...]
    count: int
    """How many of the dataset's records give it."""
    sources: tuple[Source, ...] = ()
    """Those records, if they are few."""
    fact_id: str | None = None
    """Set where one cell of a long table is the whole result."""


@dataclass(frozen=True, slots=True)
class Extract:
    """What a query found in a dataset."""

    query: QuerySpec
    source: Source
    number: int
    """Which of its document's datasets that is."""
    columns: tuple[ResultColumn, ...]
    rows: tuple[ExtractRow, ...]
    matched: int
    """Rows of the result, before the limit."""
    records: int
    """How many passed the filter; with a weight, how many make up the whole."""
    tied: int = 0
    """Rows beyond the limit that tie with the last within it."""
    unjudged: int = 0
    """Records that lack what the filter tests."""
    blanks: int = 0
    """Records that passed, but lack a figure or, in a ranking, a group."""
    has_sums: bool = False
    """Whether any row of the result is of several records."""
    currencies: tuple[str, ...] = ()
    dates: tuple[tuple[str, str, str], ...] = ()
    """Each column of dates, with the first and last day among the records."""


@dataclass(frozen=True, slots=True)
class Totals:
    """Figures from a table, as an answer in words gives them."""

    column: str
    by: str
    unit: str | None
    rows: tuple[tuple[str, Decimal], ...]
    """What is added up, unless an `extract` gives the totals."""
    totals: tuple[tuple[str, Decimal], ...]
    source: Source
    dates: tuple[date, ...] = ()
    """The first and the last, in a dated table."""
    blanks: int = 0
    kind: str = "groups"
    """Or "cell", "total", "share", "count", or "values" for the words in a column."""
    table: str = ""
    """Whose rows they are."""
    only: tuple[str, ...] = ()
    top: int = 0
    """The groups that are asked for, by name or by rank. With neither, all."""
    cited: tuple[tuple[str, Source], ...] = ()
    """The rows of each such group, if they are few."""
    undated: int = 0
    without_cash: bool = False
    extract: Extract | None = None


@dataclass(frozen=True, slots=True)
class Omission:
    """What an analysis does not give, and why."""

    why: str
    subject: str = ""
    covered: tuple[date, ...] = ()


@dataclass(frozen=True, slots=True)
class Script:
    """Code that a model wrote, and how its run went."""

    code: str
    unit: str = "number"
    result: tuple[tuple[str, str], ...] = ()
    """Labelled figures, names or dates; one alone has an empty label."""
    fault: str | None = None
    output: str = ""
    rest: str = ""
    """What it printed beyond the limit on output."""


@dataclass(frozen=True, slots=True)
class Material:
    """What generated code may read, personal columns masked."""

    tables: tuple[Records, ...]
    sources: tuple[Source, ...]


@dataclass(frozen=True, slots=True)
class Analysis:
    operands: tuple[Operand, ...] = ()
    findings: tuple[Finding, ...] = ()
    totals: Totals | None = None
    declined: tuple[Omission, ...] = ()
    material: Material | None = None
    scripts: tuple[Script, ...] = ()
    """Two that agree."""
    choices: tuple[str, ...] = ()
    asks: tuple[str, ...] = ()
    """What the answer should single out: "day", "week", "largest", "smallest", "working"."""
    further: tuple[Totals, ...] = ()
    """Like `totals`, for other tables, portfolios or days."""
    extract: Extract | None = None
    """The result of a query that was asked as such."""

    @property
    def tallies(self) -> tuple[Totals, ...]:
        return (self.totals, *self.further) if self.totals else ()

    @property
    def sources(self) -> tuple[Source, ...]:
        levels = (level.source for operand in self.operands for level in operand.cited)
        return (
            *levels,
            *(each.source for each in (*self.tallies, self.extract) if each),
            *(self.material.sources if self.scripts and self.material else ()),
        )
