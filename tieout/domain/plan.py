from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from tieout.domain.document import Document
from tieout.domain.fact import Attribute, Fact, Passage, Source
from tieout.domain.period import Period
from tieout.domain.quantity import Quantity
from tieout.domain.query import Measure, QuerySpec
from tieout.domain.question import Question


@dataclass(frozen=True, slots=True)
class Program:
    """An expression over fact handles and constants. `tieout.finance.programs` lists the operations."""

    op: str
    args: tuple["Program", ...] = ()
    ref: str | None = None
    """A fact's id, or the id of the formula that `args[0]` spells out."""
    value: Decimal | None = None

    @property
    def handles(self) -> tuple[str, ...]:
        own = (self.ref,) if self.op == "fact" and self.ref else ()
        return tuple(dict.fromkeys(own + tuple(handle for arg in self.args for handle in arg.handles)))


class NoteKind(StrEnum):
    SUPERSEDED = "superseded"
    """The figure used replaces `Note.facts[0]`."""
    RESTATED = "restated"
    """A later report restates the figure used as `Note.facts[0]`."""
    CONFLICT = "conflict"
    """`Note.facts` print another figure, and rank lower."""
    DERIVED = "derived"
    """Not printed as such, like a quarter worked out from year-to-date figures."""
    PRINTED = "printed"
    """No standard defines it, and this is the company's own figure."""
    BY_FORMULA = "by_formula"
    """No standard defines it, and no figure of the company's own was found."""
    STAND_IN = "stand_in"
    """`Note.facts[0]` leaves out the minorities' share, and was used for a figure that has it."""
    BORROWED = "borrowed"
    """The period's own statement does not give it, and a later report or a summary does."""
    RECLASSIFIED = "reclassified"
    """A later report prints the period without this line."""
    NEGATIVE_BASE = "negative_base"
    """A growth rate from a loss or an outflow."""
    WITH_LEASES = "with_leases"
    """`Note.facts[0]` was counted whole as debt, as no note says what it holds."""


@dataclass(frozen=True, slots=True)
class Note:
    kind: NoteKind
    facts: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Task:
    """One part of an answer. It has a program, or spans, or excerpts; with none, `subject` was not found."""

    subject: str
    """What is given, in the question's language, without company or period: "毛利率", "revenue growth"."""
    entity: str | None = None
    period: Period | None = None
    program: Program | None = None
    spans: tuple[str, ...] = ()
    """Names, years or phrases taken from the facts in `support` or from the excerpts."""
    support: tuple[str, ...] = ()
    """Ids of the facts that spans rest on; with no spans or program, of rival figures that nothing settles."""
    excerpts: tuple[Source, ...] = ()
    confidence: float = 1.0
    notes: tuple[Note, ...] = ()
    declined: str = ""
    """Why there is no program, where one could be made but not trusted."""
    measure: Measure | None = None
    """What the executor was asked for."""
    offers: tuple[str, ...] = ()
    """With no program, the ids of facts that may be the one meant, the best first."""

    @property
    def handles(self) -> tuple[str, ...]:
        noted = (handle for note in self.notes for handle in note.facts)
        return (*(self.program.handles if self.program else ()), *self.support, *noted)


class Reason(StrEnum):
    UNKNOWN_COMPANY = "unknown_company"
    NO_REPORT = "no_report"
    NOT_REPORTED = "not_reported"
    NOT_FOUND = "not_found"
    NO_INPUT = "no_input"
    DISAGREE = "disagree"
    SCALE = "scale"
    SCAN = "scan"
    RANGE = "range"
    NEGATIVE_BASE = "negative_base"
    NOT_ASKED = "not_asked"
    OTHER_UNIT = "other_unit"
    UNLIKE_GROUPS = "unlike_groups"
    UNCALCULABLE = "uncalculable"
    DECLINED = "declined"
    EMBARGOED = "embargoed"


@dataclass(frozen=True, slots=True)
class Gap:
    """Why a query has no figure for a company."""

    reason: Reason
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Outcome:
    task: Task
    quantity: Quantity | None = None
    error: str | None = None
    doubted: str | None = None
    """The id of the fact whose doubt keeps the figure from being claimed."""
    gap: Gap | None = None


class Shape(StrEnum):
    PARTS = "parts"
    """Each task stands alone. One task is the common case."""
    LARGEST = "largest"
    SMALLEST = "smallest"
    """A comparison, and which end of it the verdict names."""
    TREND = "trend"
    GUIDANCE = "guidance"
    """Two tasks: the guidance, then the actual figure."""


@dataclass(frozen=True, slots=True)
class Plan:
    tasks: tuple[Task, ...] = ()
    shape: Shape = Shape.PARTS
    planner: str = "rules"


@dataclass(frozen=True, slots=True)
class Evidence:
    """What retrieval found for one question, each kind best first."""

    documents: tuple[Document, ...] = ()
    """The documents searched."""
    facts: tuple[Fact, ...] = ()
    passages: tuple[Passage, ...] = ()
    degraded: tuple[str, ...] = ()
    complete: bool = False
    """Whether these are all the facts and passages of the documents searched."""
    likely_pages: int = 1
    """How many of the passages' first pages the search could not tell apart."""
    attributes: tuple[Attribute, ...] = ()


@dataclass(frozen=True, slots=True)
class Result:
    program: Program
    quantity: Quantity


@dataclass(frozen=True, slots=True)
class Conversation:
    """All that a follow-up may refer to."""

    question: Question
    """The last question, as understood."""
    results: tuple[Result, ...] = ()
    """The last few figures given, the newest last."""
    answered: bool = True
    """False if the last question gave no figure, so that "that" refers to nothing."""
    earlier: Question | None = None
    """The question before the last, if it gave a figure."""
    offers: tuple[QuerySpec, ...] = ()
    """The queries of what the last answer offered."""
