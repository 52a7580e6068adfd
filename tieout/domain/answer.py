from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from html import escape
from typing import TYPE_CHECKING

from tieout.domain.blocks import Box
from tieout.domain.fact import Aspect, Basis, Doubt, Footing, Standing
from tieout.domain.grid import Grid, lay_out
from tieout.domain.plan import Program, Shape
from tieout.domain.query import QuerySpec
from tieout.domain.question import Route
from tieout.domain.records import as_frame
from tieout.domain.table import Reference, ResultCell, ResultColumn, ResultRow, ResultTable
from tieout.domain.value import Input, Value

if TYPE_CHECKING:
    import pandas

BASE_VERSION = "base"


class Status(StrEnum):
    RUNNING = "running"
    ANSWERED = "answered"
    EVIDENCE_ONLY = "evidence_only"
    CLARIFY = "clarify"
    NOT_FOUND = "not_found"
    REFUSED = "refused"
    PENDING_REVIEW = "pending_review"
    FAILED = "failed"

    @property
    def is_final(self) -> bool:
        return self not in (Status.RUNNING, Status.PENDING_REVIEW)


@dataclass(frozen=True, slots=True)
class Citation:
    n: int
    document_id: str
    page: int | None
    quote: str
    title: str = ""
    company: str | None = None
    section: tuple[str, ...] = ()
    box: Box | None = None
    fact_id: str | None = None
    passage: int | None = None
    notice: str | None = None
    """Set once the document has been withdrawn or erased."""
    publisher: str | None = None
    """Set if the source is a third party's research."""


@dataclass(frozen=True, slots=True)
class Calculation:
    expression: str
    inputs: tuple[Input, ...] = ()
    program: Program | None = None
    """Over the inputs' `fact_id`s, so that it can be run again."""
    code: str | None = None
    """For an analysis of a dataset, the code that ran."""


@dataclass(frozen=True, slots=True)
class Claim:
    """One statement of an answer. Together, the claims with values are the rows of its table or chart."""

    text: str
    citations: tuple[int, ...] = ()
    subject: str = ""
    company: str | None = None
    period: str | None = None
    value: Value | None = None
    figure: str | None = None
    """The value as `text` shows it."""
    calculation: Calculation | None = None
    confidence: float = 1.0
    program: Program | None = None
    """Set for a look-up too, which has no calculation to show."""


@dataclass(frozen=True, slots=True)
class Offer:
    """A printed figure that may be the one wanted. It is no claim."""

    label: str
    value: Value
    citation: Citation
    query: QuerySpec
    """Send it as a query to pick this one."""


@dataclass(frozen=True, slots=True)
class Curve:
    """A dated series to draw, such as the net value that a drawdown was found in."""

    name: str
    points: tuple[tuple[date, Decimal], ...]
    marked: tuple[date, ...] = ()


@dataclass(frozen=True, slots=True)
class Answer:
    id: str
    status: Status
    route: Route | None = None
    text: str = ""
    value: Value | None = None
    spans: tuple[str, ...] | None = None
    citations: tuple[Citation, ...] = ()
    calculation: Calculation | None = None
    degraded: tuple[str, ...] = ()
    claims: tuple[Claim, ...] = ()
    shape: Shape = Shape.PARTS
    curves: tuple[Curve, ...] = ()
    choices: tuple[str, ...] = ()
    """With status `clarify`: send one as the next question of the conversation."""
    question: str = ""
    conversation_id: str | None = None
    as_of: datetime | None = None
    version: str = BASE_VERSION
    """Of the rules, prompts and models that answered."""
    query: QuerySpec | None = None
    """What was run. None where nothing was: a greeting, a refusal, a question back."""
    table: ResultTable | None = None
    """Set when it gives several figures."""
    offers: tuple[Offer, ...] = ()
    """With no figure: at most three, the best first. In a conversation, "1" picks the first."""

    @property
    def caption(self) -> str:
        """What to show above its table, or in place of one."""
        return self.table.caption if self.table and self.table.caption and self.is_tabular else self.text

    @property
    def is_tabular(self) -> bool:
        """Whether it reads best as a table."""
        return self.table is not None and self.status is Status.ANSWERED and self.value is None

    def as_table(self) -> ResultTable:
        """Its `table`; or, with none, its figures in the same form."""
        if self.table:
            return self.table
        claims = [claim for claim in self.claims if claim.value]
        asked = self.query.measures if self.query and len(self.query.measures) == len(claims) == 1 else ()
        measures = asked or [each.subject for each in claims]
        columns = tuple(ResultColumn(measures[at], each.period, label=each.subject) for at, each in enumerate(claims))
        rows = tuple(
            ResultRow(company, tuple(self._cell(each) if each.company == company else ResultCell() for each in claims))
            for company in dict.fromkeys(claim.company for claim in claims)
        )
        return ResultTable(columns, rows, matched=len(rows))

    def _cell(self, claim: Claim) -> ResultCell:
        cited = (self.citations[n - 1] for n in claim.citations)
        references = tuple(Reference(each.n, each.document_id, each.page, each.quote) for each in cited)
        return ResultCell(claim.value, references, figure=claim.figure)

    def grid(self) -> Grid:
        return lay_out(self.as_table(), {cited.document_id: cited.title for cited in self.citations})

    def to_pandas(self, *, long: bool = False) -> "pandas.DataFrame":
        """Exact `Decimal`s by company, under measure, period and unit; `attrs` has `left_out`, `totals` and `notes`.

        `long` gives a row for each cell, with its citations or why it is missing, and for each company left out.
        """
        return as_frame(self.as_table(), long)

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        if not self.is_tabular:
            cited = ((f"[{each.n}]", each.title, each.page or "", each.quote) for each in self.citations)
            return _paragraph(self.text) + _html_table(cited)
        grid = self.grid()
        rows = ((name, *entries) for name, entries in ((grid.corner, grid.headings), *grid.lines))
        return _paragraph(self.caption) + _html_table(rows) + _paragraph(*grid.totals, *grid.notes, *grid.sources)


def _paragraph(*lines: str) -> str:
    return f'<p style="white-space: pre-line">{escape(chr(10).join(lines))}</p>'


def _html_table(rows: Iterable[Iterable[object]]) -> str:
    lines = ("".join(f"<td>{escape(str(cell))}</td>" for cell in row) for row in rows)
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


@dataclass(frozen=True, slots=True)
class CitedFact:
    """A fact as callers see it."""

    id: str
    company: str | None
    label: str
    metric: str | None
    period: str | None
    value: Value
    basis: Basis
    standing: Standing
    aspect: Aspect
    footing: Footing
    citation: Citation
    doubt: Doubt | None = None


@dataclass(frozen=True, slots=True)
class Calculated:
    value: Value
    calculation: Calculation | None
    citations: tuple[Citation, ...]
