from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from html import escape

from tieout.domain.blocks import Box
from tieout.domain.fact import Aspect, Basis, Doubt, Footing, Standing
from tieout.domain.plan import Program, Shape
from tieout.domain.query import QuerySpec
from tieout.domain.question import Route
from tieout.domain.table import ResultTable
from tieout.domain.value import Input, Value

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

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        rows = ((f"[{cited.n}]", cited.title, cited.page or "", cited.quote) for cited in self.citations)
        table = "".join(f"<tr>{''.join(f'<td>{escape(str(cell))}</td>' for cell in row)}</tr>" for row in rows)
        return f'<p style="white-space: pre-line">{escape(self.text)}</p><table>{table}</table>'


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
